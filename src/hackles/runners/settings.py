"""Settings: flags over `HACKLES_*` variables over one TOML file over the defaults."""

import difflib
import math
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from platformdirs import user_data_dir

from hackles.schemas.errors import HacklesError
from hackles.schemas.records import LABEL_HOURS

_SERVER = r" *(kafka://)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})? *"
Address = Annotated[str, msgspec.Meta(pattern=r"^https?://[^/\s]")]


class Settings(msgspec.Struct, frozen=True):
    data: Annotated[str, msgspec.Meta(min_length=1)] = user_data_dir("hackles", appauthor=False)
    clickhouse: str | None = None
    model: str | None = None
    device: Literal["auto", "cpu", "cuda"] = "auto"
    alert_heat: Annotated[float, msgspec.Meta(gt=0)] = 3.5
    learn: bool = True
    label_hours: Annotated[float, msgspec.Meta(gt=0, le=24 * 30)] = LABEL_HOURS
    poll_seconds: Annotated[float, msgspec.Meta(gt=0, le=600)] = 5
    reddit_client_id: str = ""
    reddit_client_secret: str = ""
    reddit_username: Annotated[str, msgspec.Meta(pattern=r"^(/?u/)?[A-Za-z0-9_-]*$")] = ""
    reddit_api_url: Address = "https://oauth.reddit.com"
    reddit_auth_url: Address = "https://www.reddit.com"
    kafka: Annotated[str, msgspec.Meta(pattern=rf"^{_SERVER}(,{_SERVER})*$")] = "127.0.0.1:9092"
    kafka_prefix: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,200}$")] = "hackles"
    kafka_partitions: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 4
    kafka_tls: bool = False
    kafka_ca_file: str = ""
    kafka_cert_file: str = ""
    kafka_key_file: str = ""
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str = ""
    kafka_password: str = ""
    metrics_host: str = "127.0.0.1"
    metrics_port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0
    grafana_token: str = ""

    @property
    def label_seconds(self) -> int:
        return math.ceil(3600 * self.label_hours)


def load_settings(config: str | None = None, **flags: object) -> Settings:
    names = Settings.__struct_fields__
    path = Path(config or os.environ.get("HACKLES_CONFIG") or "hackles.toml").expanduser()
    named = config or os.environ.get("HACKLES_CONFIG")
    layers: dict[str, Mapping[str, object]] = {
        str(path): _read(path) if named or path.exists() else {},
        "the HACKLES_* variables": {
            name: value for name in names if (value := os.environ.get(f"HACKLES_{name.upper()}"))
        },
        "the command line": {name: value for name, value in flags.items() if value is not None},
    }
    merged: dict[str, object] = {}
    for source, values in layers.items():
        for name in values.keys() - names:
            near = difflib.get_close_matches(name.lower(), names, 1)
            advice = f"Did you mean `{near[0]}`?" if near else f"There are: {', '.join(names)}."
            raise HacklesError(f"{source}: there is no setting `{name}`. {advice}")
        if "data" in values:
            merged.pop(
                "clickhouse", None
            )  # the folder that was asked for beats a server that was not
        merged |= values
        try:
            settings = msgspec.convert(merged, Settings, strict=False)
        except msgspec.ValidationError as error:
            problem, _, name = str(error).rpartition(" - at `$.")
            raise HacklesError(f"Bad setting `{name} in {source}: {problem}.") from None
    return settings


def _read(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise HacklesError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError as error:
        raise HacklesError(f"{path} is not TOML in UTF-8: {error}.") from None
