import json
from contextlib import ExitStack

import pytest

from tests.support.browser import DESKTOP, chromium, problems_on
from tests.support.console import live_console


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def live(tmp_path_factory, reader):
    """Shared by a module's tests, each of which makes threads of its own."""
    with live_console(tmp_path_factory.mktemp("console"), reader) as served:
        yield served


@pytest.fixture
def visit(live, browser):
    """Opens a page of the console as somebody. No page may fail, or ask another host."""
    watched = []
    with ExitStack() as stack:

        def open_page(path, who="one", device=DESKTOP, **options):
            page = stack.enter_context(browser.new_page(**device, **options))
            watched.append(problems_on(page, live.address))
            page.add_init_script(f"localStorage.who ??= {json.dumps(who)}")
            page.goto(live.address + path)
            page.wait_for_selector("html[data-ready]")
            return page

        yield open_page
    assert not any(watched), watched
