import pytest

from hackles.app.settings import load_settings
from hackles.app.settings_file import read_settings
from hackles.schemas.errors import HacklesError


def test_flags_beat_variables_beat_the_file(tmp_path, monkeypatch):
    text = "\ufeffalert_heat = 4\r\npoll_seconds = 9\r\nmodel = 'file'\r\n"
    (tmp_path / "hackles.toml").write_text(text)
    monkeypatch.setenv("HACKLES_POLL_SECONDS", "2.5")
    monkeypatch.setenv("HACKLES_MODEL", "variable")
    settings = load_settings(model="flag", device=None)
    assert (settings.alert_heat, settings.poll_seconds, settings.model) == (4, 2.5, "flag")


def test_a_folder_asked_for_beats_a_configured_server(monkeypatch):
    monkeypatch.setenv("HACKLES_CLICKHOUSE", "http://127.0.0.1:8123")
    assert load_settings().clickhouse
    assert load_settings(data="here").clickhouse is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alert_haet = 3", "Did you mean `alert_heat`"),
        ("alert_heat = 'high'", "Bad setting `alert_heat` in hackles.toml"),
        ("device = 'gpu'", "Bad setting `device`"),
        ("data = ''", "Bad setting `data`"),
    ],
)
def test_mistakes(tmp_path, text, message):
    (tmp_path / "hackles.toml").write_text(text)
    with pytest.raises(HacklesError, match=message):
        load_settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[subreddits.news]\ndaily_alert = 3", "Did you mean `daily_alerts`"),
        ("[subreddits.news]\npoll_seconds = 3", "top of the file"),
        ('[subreddits.news]\n[subreddits."r/News"]', "two tables for r/news"),
        ('[subreddits.news]\ntimezone = "Paris"', "like Europe/Paris"),
        ('timezone = "new york"', "like America/New_York"),
        ('sensitivity = "medium"', '"low", "normal" or "high"'),
        ('console_url = "http://[host]"', "with no path"),
        ('[console_users]\ntimezone = "Europe/Paris"', "not a user"),
        ('quiet_hours = "11pm-7am"', "23:00-07:00"),
        ('webhook = "https://example.org/hunter2"', "needs a `webhook_secret`"),
        ('console_users = {mod = "hunter2"}', "length >= 12"),
    ],
)
def test_a_bad_policy_is_explained_without_its_secret(tmp_path, text, message):
    (tmp_path / "hackles.toml").write_text(text)
    with pytest.raises(HacklesError, match=message) as error:
        load_settings()
    assert "hunter2" not in str(error.value)


def test_subreddits_from_a_variable_keep_their_tables(tmp_path, monkeypatch):
    (tmp_path / "hackles.toml").write_text("[subreddits.News]\nshadow = true\n[subreddits.other]")
    monkeypatch.setenv("HACKLES_SUBREDDITS", "r/news, france")
    own = load_settings().policies().own
    assert {name: policy.shadow for name, policy in own.items()} == {"news": True, "france": False}


def test_names_and_keywords_in_any_case(tmp_path):
    text = (
        'Device = "CPU "\nexempt = ["Bots"]\n[Console_Users]\nMod-One = "Twelve-Letters"\n'
        "[SUBREDDITS.News]\ndaily-alerts = 2\n"
    )
    (tmp_path / "hackles.toml").write_text(text)
    assert read_settings(tmp_path / "hackles.toml") == {
        "device": "cpu",
        "exempt": ["bots"],
        "console_users": {"Mod-One": "Twelve-Letters"},
        "subreddits": {"News": {"daily_alerts": 2}},
    }


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"learn = true\nLearn = false", "sets `learn` twice"),
        (b"learn = True", "true and false in lower case"),
        (b'data = "C:\\Users\\me"', "single quotes"),
        ("data = “here”".encode(), "curly quotes"),
        ("learn = true".encode("utf-16"), "Save it as UTF-8"),
        (b"a = " + b"[" * 10**4, "nested too deeply|not TOML"),
        (b"\n" * 2**21, "over 1 MiB"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_how_to_mend_it(tmp_path, data, message):
    (tmp_path / "hackles.toml").write_bytes(data)
    with pytest.raises(HacklesError, match=message):
        read_settings(tmp_path / "hackles.toml")
