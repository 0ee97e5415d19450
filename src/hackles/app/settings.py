"""Settings: flags over `HACKLES_*` variables over one TOML file over the defaults."""

import difflib
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, field
from platformdirs import user_data_dir

from hackles.app.platforms import community_name, describe
from hackles.app.settings_file import read_settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.policy import Policies, Policy
from hackles.schemas.records import LABEL_HOURS, TEXT_HOURS
from hackles.storage.folder import Folder

CONSOLE_PORT, PUSH_PORT = 8470, 8471
_HOST = r"([\w.-]{1,200}|\[[\da-fA-F]*:[\da-fA-F:]+\])(:\d{1,5})?"
_SERVER = rf" *(kafka://)?{_HOST} *"
_LISTS = {"notify": r"\s+"} | dict.fromkeys(("exempt", "exempt_flairs", "screen_hosts"), r"\s*,\s*")
_GOES_AT_THE_TOP = "It goes at the top of the file, above every [table]."
_EXPECTED = {
    "quiet_hours": 'it should look like "23:00-07:00"',
    "sensitivity": 'it should be "low", "normal" or "high"',
    "fight_sensitivity": 'it should be "low", "normal" or "high"',
    "mention": 'it should be the id of a Discord role, like "123456789012345678", or of a Slack '
    'user group, like "S0123ABCD"',
    "exempt": 'it should list any of "stickied", "bots" and "moderators"',
    "console_url": 'it should look like "https://mods.example.org", with no path',
    "heartbeat_url": "it should start with https:// or http://",
    "push_token": "it should be 16 to 200 letters, digits or signs, with no space",
    "kafka": 'it should look like "host:9092,other:9092"',
}
Address = Annotated[str, Meta(pattern=r"^https?://[^/\s]")]
Kind = TypeVar("Kind")
Port = Annotated[int, Meta(ge=0, le=65535)]


class SiteKey(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For a private forum."""

    api_key: Annotated[str, Meta(pattern=r"^[!-~]*$")] = ""
    api_username: Annotated[str, Meta(pattern=r"^[!-~]*$")] = ""


class Settings(Policy, frozen=True, kw_only=True, dict=True):
    """Its own policy is that of any subreddit without a table in `subreddits`."""

    data: Annotated[str, Meta(min_length=1)] = user_data_dir("hackles", appauthor=False)
    clickhouse: str | None = None
    model: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    learn: bool = True
    label_hours: Annotated[float, Meta(gt=0, le=24 * 30)] = LABEL_HOURS
    poll_seconds: Annotated[float, Meta(gt=0, le=600)] = 5
    subreddits: dict[str, dict[str, Any]] = field(default_factory=dict)
    sites: dict[str, SiteKey] = field(default_factory=dict)
    reddit_client_id: str = ""
    reddit_client_secret: str = ""
    reddit_username: Annotated[str, Meta(pattern=r"^(/?u/)?[A-Za-z0-9_-]*$")] = ""
    reddit_password: str = ""
    reddit_refresh_token: str = ""
    reddit_api_url: Address = "https://oauth.reddit.com"
    reddit_auth_url: Address = "https://www.reddit.com"
    console_host: str = "127.0.0.1"
    console_port: Port | None = None
    console_url: Annotated[str, Meta(pattern=rf"^(https?://{_HOST}/?)?$")] = ""
    console_users: dict[str, Annotated[str, Meta(min_length=12)]] = field(default_factory=dict)
    kafka: Annotated[str, Meta(pattern=rf"^{_SERVER}(,{_SERVER})*$")] = "127.0.0.1:9092"
    kafka_prefix: Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,200}$")] = "hackles"
    kafka_partitions: Annotated[int, Meta(ge=1, le=1024)] = 4
    kafka_tls: bool = False
    kafka_ca_file: str = ""
    kafka_cert_file: str = ""
    kafka_key_file: str = ""
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str = ""
    kafka_password: str = ""
    metrics_host: str = "127.0.0.1"
    metrics_port: Port = 0
    grafana_token: str = ""
    push_token: Annotated[str, Meta(pattern=r"^([!-~]{16,200})?$")] = ""
    push_host: str = "127.0.0.1"
    push_port: Port = PUSH_PORT
    text_hours: Annotated[float, Meta(gt=0, le=24 * 366)] = TEXT_HOURS
    number_days: Annotated[int, Meta(ge=3, le=36_600)] = 180
    screen_hosts: list[str] = field(default_factory=list)
    heartbeat_url: Annotated[str, Meta(pattern=r"^(https?://[^/\s]\S*)?$")] = ""

    @property
    def folder(self) -> Folder:
        return Folder(Path(self.data))

    @property
    def label_seconds(self) -> int:
        return math.ceil(3600 * self.label_hours)

    @property
    def text_seconds(self) -> int:
        return math.ceil(3600 * self.text_hours)

    def site(self, address: str) -> SiteKey:
        found = (key for typed, key in self.sites.items() if _site_of(typed) == address)
        return next(found, SiteKey())

    def console_address(self) -> str:
        """Where links in messages lead, unless this process serves the console itself."""
        return (
            self.console_url.rstrip("/") or f"http://127.0.0.1:{self.console_port or CONSOLE_PORT}"
        )

    def reread(self) -> "Settings":
        """As `load_settings` finds them now, from the same file and flags."""
        again: Callable[[], Settings] = vars(self).get("_reread", lambda: self)
        return again()

    def policies(self) -> Policies:
        """The same object each time, so that a reload reaches all who hold it."""
        return self._policies

    @cached_property
    def _policies(self) -> Policies:
        shared = {name: getattr(self, name) for name in Policy.__struct_fields__}
        own = {}
        for typed, values in self.subreddits.items():
            source = f"[subreddits.{typed}]"
            if (name := community_name(typed)) in own:
                raise HacklesError(f"The settings have two tables for {describe(name).display}.")
            own[name] = convert(shared | _checked(values, shared, source), Policy, source)
        return Policies(Policy(**shared), own)


def _site_of(typed: str) -> str:
    return describe(community_name(typed if "://" in typed else f"https://{typed}")).site


def settings_path(config: str | None) -> Path:
    return Path(config or os.environ.get("HACKLES_CONFIG") or "hackles.toml").expanduser()


def load_settings(config: str | None = None, **flags: object) -> Settings:
    names, path = Settings.__struct_fields__, settings_path(config)
    named = config or os.environ.get("HACKLES_CONFIG") or path.exists()
    layers: dict[str, Mapping[str, object]] = {
        str(path): read_settings(path) if named else {},
        "the HACKLES_* variables": {
            name: value for name in names if (value := os.environ.get(f"HACKLES_{name.upper()}"))
        },
        "the command line": {name: value for name, value in flags.items() if value is not None},
    }
    merged: dict[str, Any] = {}
    for source, values in layers.items():
        if "data" in values:  # the folder that was asked for beats a server that was not
            merged.pop("clickhouse", None)
        checked = _checked(values, names, source)
        # A variable picks the subreddits. Their tables in the file still hold.
        if isinstance(values.get("subreddits"), str):
            tables = merged.get("subreddits", {})
            own = {community_name(typed): table for typed, table in tables.items()}
            checked["subreddits"] = {
                n: own.get(community_name(n), {}) for n in checked["subreddits"]
            }
        merged |= checked
        settings = convert(merged, Settings, source)
    for name in settings.console_users.keys() & names:
        raise HacklesError(f"`{name}` is a setting, and not a user. {_GOES_AT_THE_TOP}")
    policies = settings.policies()
    for policy in (policies.default, *policies.own.values()):
        if policy.webhook and len(policy.webhook_secret) < 16:
            raise HacklesError("`webhook` needs a `webhook_secret` of 16 characters or more.")
    # A file that has been read must not go missing unnoticed.
    vars(settings)["_reread"] = partial(load_settings, str(path) if named else None, **flags)
    return settings


def _checked(values: Mapping[str, object], names: Collection[str], source: str) -> dict[str, Any]:
    """With no unknown name, and with lists and tables where text stands for them."""
    checked: dict[str, Any] = dict(values)
    for name, value in values.items():
        if name not in names:
            near = difflib.get_close_matches(name.lower(), names, 1)
            advice = f"Did you mean `{near[0]}`?" if near else f"There are: {', '.join(names)}."
            if name in Settings.__struct_fields__:
                advice = _GOES_AT_THE_TOP
            raise HacklesError(f"{source}: there is no setting `{name}`. {advice}")
        if name.endswith("sensitivity") and isinstance(value, str):
            checked[name] = value.strip().lower()
        elif name == "mention" and isinstance(value, str | int):  # also as the services write it
            checked[name] = re.sub(r"<(@&|!subteam\^)(\w+)(\|.*)?>", r"\2", str(value).strip())
        elif name in _LISTS and isinstance(value, str):
            checked[name] = list(filter(None, re.split(_LISTS[name], value.strip())))
        elif name == "console_users" and isinstance(value, str):
            checked[name] = dict(user.partition(":")[::2] for user in value.split())
        elif name == "subreddits" and isinstance(value, str | list):
            listed = value.replace(",", " ").split() if isinstance(value, str) else value
            checked[name] = {str(subreddit): {} for subreddit in listed}
    return checked


def convert(values: Mapping[str, object], kind: type[Kind], source: str) -> Kind:
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        problem = _EXPECTED.get(name.rstrip("`").partition("[")[0], problem)
        raise HacklesError(f"Bad setting {name and f'`{name} '}in {source}: {problem}.") from None
