"""The manual against the product, and against itself."""

import re
from pathlib import Path

import pytest

from hackles.app.settings import Settings
from hackles.cli import hackles

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def commands(group, path):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{path} {name}", command
        yield from commands(command, f"{path} {name}")


def test_every_command_flag_and_setting_is_documented():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))
    for name, command in commands(hackles, "hackles"):
        assert name in manual
        for flag in (flag for option in command.params for flag in option.opts if flag[0] == "-"):
            assert flag in manual
    for setting in Settings.__struct_fields__:
        assert f"`{setting}`" in manual


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
