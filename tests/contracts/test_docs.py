"""The manual against the product, and against itself."""

import re
from pathlib import Path

import pytest

from hackles.app.settings import Settings
from hackles.cli import hackles

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def commands(group, path):
    """Each command that can be run, with its full name."""
    for name, command in getattr(group, "commands", {}).items():
        if getattr(command, "invoke_without_command", True):
            yield f"{path} {name}", command
        yield from commands(command, f"{path} {name}")


COMMANDS = dict(commands(hackles, "hackles"))


def sections():
    page = (ROOT / "docs/commands.md").read_text()
    return dict(re.findall(r"^## `(hackles [^`]*)`\n(.*?)(?=^## |\Z)", page, re.M | re.S))


def test_the_commands_page_has_a_section_for_each_command_and_no_other():
    assert sections().keys() == COMMANDS.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_section_lists_exactly_its_flags(name):
    """In the first column of its table, or on its line of shared flags."""
    listing = re.findall(r"^(?:\| `-(?:\\\||[^|])*|\[Shared flags\].*)", sections()[name], re.M)
    listed = set(re.findall(r"`(--[\w-]+)", " ".join(listing)))
    options = [option for option in COMMANDS[name].params if not getattr(option, "hidden", False)]
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert listed == {flag for flag in flags if flag.startswith("--")}


def test_every_setting_has_a_row_on_the_configuration_page():
    page = (ROOT / "docs/operators/configuration.md").read_text()
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|[^|]*", page, re.M)))
    assert set(Settings.__struct_fields__) - set(listed) == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
