import pytest

from tests.support.console import live_console


@pytest.fixture(scope="module")
def live(tmp_path_factory, reader):
    """Shared by a module's tests, each of which makes threads of its own."""
    with live_console(tmp_path_factory.mktemp("console"), reader) as served:
        yield served
