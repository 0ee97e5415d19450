"""Rules for the source and the tests that no linter checks."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent


def nodes(pattern, kind):
    for path in ROOT.glob(pattern):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, kind):
                yield str(path.relative_to(ROOT)), node


def test_no_class_name_is_used_twice():
    homes = defaultdict(list)
    for path, node in nodes("src/**/*.py", ast.ClassDef):
        homes[node.name.lstrip("_")].append(path)
    assert homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_nothing_imports_a_test_module():
    imports = [
        (path, f"{getattr(node, 'module', '')}.{alias.name}")
        for path, node in nodes("tests/**/*.py", ast.Import | ast.ImportFrom)
        for alias in node.names
    ]
    assert imports
    assert [(path, name) for path, name in imports if ".test_" in name] == []
