"""A time, in any usual spelling, as seconds since 1970."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.errors import BadRecordError, HacklesError

EARLIEST = 631_152_000  # 1990
_LONGEST = 80
_SPREADSHEET_DAYS = range(38_500, 73_000)
_AS_ISO = "write it as YYYY-MM-DD hh:mm:ss"
_UNREADABLE = "not a number of seconds since 1970, nor a date and time"
_ROUNDED = re.compile(r"\d(?:[.,]\d{1,8})?e\+\d+", re.I)
_GROUPED = re.compile(r"(\d(?:[,.'’ \xa0\u202f]\d{3}){3}|\d{10})(?:[.,]\d*)?")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d{4}|\d ?[ap]m", re.I)
_CLOCK = re.compile(r"([^:+]*[ T]\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(?![:.\d])")
_YEAR_FIRST = re.compile(r"\d{4}")
_YEAR_ANYWHERE = re.compile(r"\d\d[/-](0\d|1[0-2])[/-]\d\d\b")
_DAY_FIRST = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|(?<=\d{4}) \(.*\)$")
_WHOLE_DAYS = re.compile(r"\d{4}(?:-\d\d){0,2}")
_AGO = re.compile(r"(\d{1,6}) ?(h|d|w)(?:ours?|ays?|eeks?)?(?: ago)?", re.I)
_UNITS = {"h": 3600, "d": 86_400, "w": 604_800}
# Two dates with no part in common show up any part that the text lacks.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


def seconds(value: object, name: str, clock: Clock = SYSTEM_CLOCK) -> int:
    """A time with no zone is in UTC. Raises `BadRecordError` rather than guess."""
    try:
        found = value if type(value) is int else int(_number(value))
    except BadRecordError as error:
        raise BadRecordError(f"`{name}` is {error}") from None
    except (ValueError, ArithmeticError):
        raise BadRecordError(f"`{name}` is {'missing' if value is None else _UNREADABLE}") from None
    if found in _SPREADSHEET_DAYS:
        raise BadRecordError(f"`{name}` is {found}, a spreadsheet's day number: {_AS_ISO}")
    if found > clock.now() + 86_400:
        raise BadRecordError(f"`{name}` is {min(found, 10**19)}, in the future (milliseconds?)")
    return found


def bound(value: object, name: str, clock: Clock) -> int:
    """The start or end of a span. It may also be a day, a month or a year, or a time ago: `7d`."""
    text = str(value).strip()
    if ago := _AGO.fullmatch(text):
        return int(clock.now()) - int(ago[1]) * _UNITS[ago[2].lower()]
    if _WHOLE_DAYS.fullmatch(text):
        text = f"{(text + '-01-01')[:10]} 00:00"
    elif not (_TIME_OF_DAY.search(text) or text.replace(".", "", 1).isdigit()):
        text += " 00:00"
    with suppress(BadRecordError, ValueError, ArithmeticError):
        if (found := int(_number(text))) >= EARLIEST or not text.isdigit() or not found:
            return found
    raise HacklesError(
        f"`{name}` is not clear as {str(value)!r}. Write it as 2024-01-31, as 2024-01-31T18:00, "
        "as seconds since 1970, or as 7d for seven days ago."
    )


def _number(value: object) -> float:
    if isinstance(value, float):
        return value
    if isinstance(value, datetime):
        return timestamp(value)
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise ValueError
    if value.isdigit():
        return int(value)
    if _ROUNDED.fullmatch(text := value.strip()):
        raise BadRecordError(
            f"{text}, rounded by a spreadsheet: format the column as whole numbers and save again"
        )
    if grouped := _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", grouped[1]))
    with suppress(ValueError):
        return float(text)
    return _written(text)


def _written(text: str) -> float:
    if not _TIME_OF_DAY.search(text):
        _readings(text)
        raise BadRecordError("a date with no time of day")
    with suppress(ValueError):
        return timestamp(datetime.fromisoformat(text.removesuffix(" UTC")))
    # dateutil is slow, so it reads each hour once.
    hour, past = text, 0
    if clock := _CLOCK.match(text):
        hour, past = f"{clock[1]}:00{text[clock.end() :]}", 60 * int(clock[2]) + int(clock[3] or 0)
    readings = _readings(hour)
    if len(readings) > 1 or _YEAR_ANYWHERE.match(text):
        raise BadRecordError(f"{text}, where the date's parts could swap: {_AS_ISO}")
    return min(readings) + past


@lru_cache(2**14)
def _readings(text: str) -> frozenset[float]:
    from dateutil import parser  # slow to load, and every command imports this module

    text = _BEFORE_OFFSET.sub("", text)  # dateutil reads GMT+2 as two hours behind
    orders = (
        [False] if _YEAR_FIRST.match(text) else [True] if _DAY_FIRST.match(text) else [False, True]
    )
    first, second, *others = (
        timestamp(parser.parse(text, default=default, dayfirst=day_first, tzinfos=_offset))
        for default, day_first in [(_DEFAULTS[1], orders[0]), *((_DEFAULTS[0], o) for o in orders)]
    )
    if first != second:
        raise ValueError
    return frozenset((first, *others))


def _offset(zone: str | None, offset: int | None) -> int:
    if zone and offset is None:
        raise BadRecordError("in a zone that is only named: give UTC, or an offset such as -05:00")
    return offset or 0


def timestamp(moment: datetime) -> float:
    """A time with no zone is in UTC."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
