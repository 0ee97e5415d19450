"""Tone's answers, from days whose angriest community, hour and thread are known."""

import csv
import io

import pytest

from tests.support.hostility import ATTACK, POLITE, RANT
from tests.support.media import add_posts
from tests.support.records import comment, post

DAY, HOUR = 1_700_006_400, 3600  # a midnight in UTC
SPAN = {"start": DAY, "end": DAY + 24 * HOUR}


def talk(thread, subreddit, hour, body, size=12):
    time = DAY + hour * HOUR
    said = [comment(f"{thread}c{n}", thread, time + n, body) for n in range(size)]
    return [one | {"subreddit": subreddit} for one in (post(thread, time, f"={thread}"), *said)]


@pytest.fixture(scope="module", autouse=True)
def days(live, reader):
    records = [*talk("before", "turned", -5, POLITE), *talk("rant", "turned", 9, RANT)]
    records += [*talk("kind", "turned", 9, POLITE), *talk("long", "cross", -5, RANT)]
    records += [*talk("still", "cross", 14, RANT), *talk("jibes", "hostile", 20, ATTACK)]
    records.append(comment("mild", "still", DAY + 14 * HOUR + 60, POLITE, subreddit="cross"))
    add_posts(live.store, reader, [*records, *talk("lone", "tiny", 3, RANT, 1)], live=False)


def test_communities_side_by_side(live):
    found = live.get("tone/communities", **SPAN).json()
    leaders = {name: row["display"] for name, row in found["leaders"].items()}
    assert leaders == {"anger": "r/cross", "hostile": "r/hostile", "change": "r/turned"}
    rows = [(row["subreddit"], row["comments"], row["hostile"]) for row in found["communities"]]
    assert rows == [("cross", 13, 0), ("turned", 24, 0), ("hostile", 12, 1), ("tiny", 1, 0)]


def test_one_furious_comment_is_no_peak(live):
    tone = live.get("tone", **SPAN).json()
    assert max(tone["periods"], key=lambda period: period["anger"])["few"]
    assert (tone["step"], tone["peak"]) == (1800, DAY + 14 * HOUR)
    hours = [(row["time"] - DAY) // HOUR for row in live.get("tone/hours", **SPAN).json()]
    assert hours == [14, 9, 20, 3]


def test_periods_are_round_in_the_users_zone(live):
    offset = 5 * HOUR + 1800
    week = live.get("tone", end=SPAN["end"], hours=168, utc_offset=offset).json()
    assert week["step"] == 3 * HOUR
    assert {(period["time"] + offset) % week["step"] for period in week["periods"]} == {0}


def test_the_threads_behind_a_peak_and_each_view_as_csv(live):
    def saved(view, **query):
        reply = live.get(view, format="csv", **query)
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))

    behind = saved("tone/threads", start=DAY + 9 * HOUR, end=DAY + 10 * HOUR, limit=1)
    assert [row["title"] for row in behind] == ["'=rant", "'=kind"]
    assert live.get("tone/threads", sort="hostile", **SPAN).json()[0]["thread_id"] == "jibes"
    assert saved("tone/hours", utc_offset=HOUR, **SPAN)[0]["time"] == "2023-11-15T15:00:00+01:00"
    assert [row["comments"] for row in saved("tone", **SPAN)] == ["1", "24", "13", "12"]
    assert saved("tone/communities", sort="change", **SPAN)[0]["display"] == "r/turned"
