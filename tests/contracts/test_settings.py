"""Settings' names, defaults and variables.

No command prints the settings, so this alone among the contracts reads them from the inside.
"""

import tomllib

import pytest

from hackles.app.settings import load_settings

DEFAULTS = {
    "device": "auto",
    "alert_heat": 3.5,
    "sensitivity": "normal",
    "exempt": ["stickied", "bots", "moderators"],
    "daily_alerts": 5,
    "timezone": "UTC",
    "digest_hour": 9,
    "shadow": False,
    "modmail": False,
    "learn": True,
    "label_hours": 24,
    "poll_seconds": 5,
    "text_hours": 48,
    "number_days": 180,
    "push_host": "127.0.0.1",
    "push_port": 8471,
    "screen_practice": False,
    "reddit_api_url": "https://oauth.reddit.com",
    "reddit_auth_url": "https://www.reddit.com",
    "console_host": "127.0.0.1",
    "kafka": "127.0.0.1:9092",
    "kafka_prefix": "hackles",
    "kafka_partitions": 4,
    "kafka_tls": False,
    "kafka_sasl_mechanism": "SCRAM-SHA-512",
    "metrics_host": "127.0.0.1",
    "metrics_port": 0,
}
POLICY = """
alert_heat = 2.5
sensitivity = "low"
exempt = ["bots", "stickied"]
exempt_flairs = ["Megathread", "Daily chat"]
daily_alerts = 2
quiet_hours = "23:00-07:00"
timezone = "Europe/Paris"
digest_hour = 8
shadow = true
notify = ["json://127.0.0.1/a", "json://127.0.0.1/b"]
modmail = true
webhook = "https://hooks.example/a"
webhook_secret = "sixteen characters"
screen_model = "a-model"
screen_practice = true
"""
OTHERS = """
data = "a-store"
clickhouse = "http://127.0.0.1:8123/hackles"
model = "a-model"
device = "cpu"
learn = false
label_hours = 12.5
poll_seconds = 7.5
text_hours = 24.5
number_days = 3
push_token = "sixteen-characters"
push_host = "127.0.0.2"
push_port = 1
screen_hosts = ["images.example", "http://127.0.0.1:8000"]
reddit_client_id = "id"
reddit_client_secret = "secret"
reddit_username = "synthetic_user"
reddit_password = "password"
reddit_refresh_token = "token"
reddit_api_url = "http://127.0.0.1:2"
reddit_auth_url = "http://127.0.0.1:3"
console_host = "127.0.0.3"
console_port = 4
console_url = "https://mods.example"
console_users = { first = "twelve-letters", second = "another-twelve" }
kafka = "one:9092,two:9092"
kafka_prefix = "prefix"
kafka_partitions = 8
kafka_tls = true
kafka_ca_file = "ca.pem"
kafka_cert_file = "cert.pem"
kafka_key_file = "key.pem"
kafka_username = "user"
kafka_password = "password"
kafka_sasl_mechanism = "PLAIN"
metrics_host = "127.0.0.4"
metrics_port = 5
grafana_token = "token"
"""
EVERY = tomllib.loads(POLICY + OTHERS)


@pytest.fixture(autouse=True)
def no_variables(isolated, monkeypatch):
    monkeypatch.delenv("HACKLES_DATA")
    monkeypatch.delenv("HACKLES_CONSOLE_PORT")


def values(settings, names):
    return {name: getattr(settings, name) for name in names}


def as_variable(name, value):
    if isinstance(value, dict):
        return " ".join(map(":".join, value.items()))
    if isinstance(value, list):
        return (" " if name == "notify" else ",").join(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def test_the_defaults():
    settings = load_settings()
    assert values(settings, DEFAULTS) == DEFAULTS
    assert not any(values(settings, EVERY.keys() - DEFAULTS.keys() - {"data"}).values())
    assert settings.data.endswith("/hackles")


def test_every_setting_in_the_file_and_a_policy_for_a_subreddit(tmp_path):
    (tmp_path / "hackles.toml").write_text(f"{POLICY}{OTHERS}[subreddits.news]{POLICY}")
    settings = load_settings()
    assert values(settings, EVERY) == EVERY
    assert list(settings.subreddits) == ["news"]


def test_every_setting_as_a_variable(monkeypatch):
    for name, value in (EVERY | {"subreddits": ["news", "france"]}).items():
        monkeypatch.setenv(f"HACKLES_{name.upper()}", as_variable(name, value))
    settings = load_settings()
    assert values(settings, EVERY) == EVERY
    assert list(settings.subreddits) == ["news", "france"]


def test_a_flag_beats_a_variable_which_beats_the_named_file(tmp_path, monkeypatch):
    (tmp_path / "other.toml").write_text('Alert-Heat = 1\nsubreddits = ["news"]')
    monkeypatch.setenv("HACKLES_CONFIG", "other.toml")
    assert load_settings().alert_heat == 1
    monkeypatch.setenv("HACKLES_ALERT_HEAT", "2")
    assert (load_settings().alert_heat, load_settings(alert_heat=3).alert_heat) == (2, 3)
