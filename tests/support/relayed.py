"""Commands that a running `watch` answers, run in this process to save a start for each."""

import json

from click.testing import CliRunner

from hackles.cli import hackles as command


def ask(hackles, *arguments, raw=False):
    """The JSON lines that it prints or, if `raw`, the bytes."""
    result = CliRunner().invoke(command, arguments, env=hackles.variables, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    out = result.stdout_bytes
    return out if raw else [json.loads(line) for line in out.splitlines()]
