from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import BadRecordError
from hackles.streams.reddit.parsing import read_at, time_of
from hackles.streams.times import seconds

MOMENT = 1_492_124_590


@pytest.mark.parametrize(
    "spelling",
    [
        " 1492124590.7 ",
        "1492124590,0",
        "1,492,124,590",
        "1 492 124 590",
        "1.49212459E9",
        "1.492124590e+09",
        "2017-04-13T23:03:10.5Z",
        "2017-04-13 23:03:10 UTC",
        "2017/04/13 23:03:10",
        "13.04.2017 23:03:10",
        "13/04/2017 23:03:10",
        "4/13/2017 11:03:10 PM",
        "13-Apr-17 23:03:10",
        "Thu, 13 Apr 2017 18:03:10 -0500",
        "Fri Apr 14 2017 04:33:10 GMT+0530 (India Standard Time)",
        datetime(2017, 4, 13, 23, 3, 10),
    ],
)
def test_spellings(spelling):
    assert seconds(spelling, "time") == MOMENT


@pytest.mark.parametrize(
    ("spelling", "reason"),
    [
        ("01/02/2024 10:00", "could swap"),
        ("17/04/13 10:00", "could swap"),
        ("1.49E+09", "rounded by a spreadsheet"),
        ("1,49212E+09", "rounded by a spreadsheet"),
        (42838.96, "a spreadsheet's day number"),
        ("2017-04-13", "no time of day"),
        ("April 13 23:03", "nor a date"),
        ("2017-04-13 18:03 CST", "offset"),
        ("see you at 10:30", "nor a date"),
        (True, "not a number"),
        (None, "missing"),
    ],
)
def test_nothing_is_guessed(spelling, reason):
    with pytest.raises(BadRecordError, match=reason):
        time_of(spelling, "time", SYSTEM_CLOCK)


@given(
    st.integers(1_200_000_000, 1_700_000_000),
    st.integers(-48, 56),
    st.sampled_from(["%b %d, %Y %I:%M:%S %p %z", "%d.%m.%Y %H:%M:%S.%f%z", "%Y/%m/%d %X %z"]),
)
def test_any_time_in_any_zone_reads_back(moment, quarters, form):
    zone = timezone(timedelta(minutes=15 * quarters), "")
    assert (
        seconds(datetime.fromtimestamp(moment, UTC).astimezone(zone).strftime(form), "") == moment
    )


def test_when_a_record_was_read():
    assert read_at({"retrieved_utc": "2017-04-13 23:03:10"}) == MOMENT
    assert read_at({"retrieved_on": MOMENT - 9, "_meta": {"retrieved_2nd_on": MOMENT}}) == MOMENT
    assert read_at({}) is read_at({"retrieved_on": -1}) is None
