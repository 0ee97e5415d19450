"""Changes to the settings file come into force while a process runs."""

import pytest

from hackles.app.alerts import Routing
from hackles.app.reloading import SettingsReloader
from hackles.app.settings import load_settings

NOTIFY = 'notify = ["json://127.0.0.1/first"]\n'


@pytest.fixture
def edit(tmp_path):
    """Writes the file, and gives the names of the routes then in use, and the warning."""
    path = tmp_path / "hackles.toml"
    path.write_text(NOTIFY)
    settings = load_settings(alert_heat=9)
    routing, reloader = Routing(settings), SettingsReloader(settings, Routing)

    def edit(text, glances=2):
        path.unlink() if text is None else path.write_text(text)
        for _ in range(glances):
            reloader.run()
        assert settings.policies().of("news").alert_heat == 9
        return routing.names("news"), reloader.warning

    return edit


def test_shadow_mode_and_new_routes_come_into_force(edit):
    first, _ = edit(NOTIFY)
    assert edit(NOTIFY + "shadow = true") == ([], "")
    second, _ = edit(NOTIFY + '[subreddits.news]\nnotify = ["json://127.0.0.1/second"]')
    assert (len(first), len(second), first == second) == (1, 1, False)


@pytest.mark.parametrize("broken", ["shadow = maybe", 'notify = ["nosuch://a"]', None])
def test_the_last_good_settings_outlast_a_broken_or_missing_file(edit, broken):
    first, _ = edit(NOTIFY)
    names, warning = edit(broken)
    assert (names, "last good settings" in warning) == (first, True)
    assert edit(NOTIFY) == (first, "")


def test_a_file_caught_half_saved_changes_nothing(edit):
    edit(NOTIFY + "shadow = true")
    assert edit(NOTIFY, glances=1) == ([], "")


def test_what_needs_a_restart_is_named(edit):
    _, warning = edit(NOTIFY + 'text_hours = 3\nscreen_model = "a"\ndaily_alerts = 1')
    assert warning == "Restart Hackles to apply the change to: text_hours, screen_model."
