"""The TOML file of settings, as people type it."""

import tomllib
from pathlib import Path
from typing import Any

from hackles.schemas.errors import HacklesError

LARGEST_FILE = 2**20


def read_settings(path: Path) -> dict[str, Any]:
    """Settings' names in any letter case, and with `-` for `_`. Users' names stay as typed."""
    settings = _named(_parsed(path), path)
    if isinstance(tables := settings.get("subreddits"), dict):
        settings["subreddits"] = {
            name: _named(table, path) if isinstance(table, dict) else table
            for name, table in tables.items()
        }
    return settings


def _parsed(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
        if len(text) > LARGEST_FILE:
            raise HacklesError(f"{path} is over {LARGEST_FILE >> 20} MiB: is it the settings file?")
        return tomllib.loads(text.rstrip("\x1a"))
    except OSError as error:
        raise HacklesError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise HacklesError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise HacklesError(f"{path} is nested too deeply to be settings.") from None
    except ValueError as error:
        raise HacklesError(f"{path} is not TOML: {error}.{_advice(text, error)}") from None


def _advice(text: str, error: ValueError) -> str:
    if "Unescaped" in str(error) or "hex value" in str(error):
        return " Put a path with backslashes in 'single quotes'."
    if any(sign in text for sign in "“”‘’\xa0"):
        return " Look for curly quotes or no-break spaces, as word processors leave."
    return ' Text goes in "quotes", and true and false in lower case.' * ("value" in str(error))


def _named(table: dict[str, Any], path: Path) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for typed, value in table.items():
        if (name := "_".join(typed.lower().replace("-", " ").split())) in named:
            raise HacklesError(f"{path} sets `{name}` twice.")
        named[name] = _keyword(name, value)
    return named


def _keyword(name: str, value: Any) -> Any:
    if name == "exempt" and isinstance(value, list):
        return [word.strip().lower() if isinstance(word, str) else word for word in value]
    if name in ("device", "exempt") and isinstance(value, str):
        return value.strip().lower()
    if name == "kafka_sasl_mechanism" and isinstance(value, str):
        return value.strip().upper()
    return value
