import pytest

from hackles.analysis.backtest import backtest
from hackles.app.dumps import Dumps
from hackles.app.replay import replay
from hackles.app.settings import load_settings
from hackles.app.slices import slice_of, within
from hackles.app.stores import reading
from hackles.cli.results import TABLES
from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import HacklesError
from hackles.schemas.tables import rows
from tests.support.records import T0, comment, dump

JANUARY = 1_704_067_200
RECORDS = [
    *(comment(f"a{n}", "ta", T0 + 100 * n, subreddit="Apples") for n in range(4)),
    comment("b0", "tb", T0 + 100, subreddit="Pears", author="AutoModerator"),
    comment("b1", "tb", T0 + 900, subreddit="Pears", distinguished="moderator"),
]


def replayed(tmp_path, *part, **columns):
    settings = load_settings(data=str(tmp_path / "store"), learn=False)
    dumps = Dumps([str(dump(tmp_path / "in", RECORDS))], slice_of(*part), columns)
    replay(dumps, settings, lambda *_: None)
    return reading(settings, "test")


@pytest.mark.parametrize(
    "typed",
    [
        "2024",
        "2024-01",
        "2024-01-01",
        "1 Jan 2024",
        "2023-12-31T19:00-05:00",
        JANUARY,
        "1704067200",
    ],
)
def test_a_time_in_any_usual_spelling(typed):
    assert slice_of([], typed).since == JANUARY


def test_a_time_ago():
    assert slice_of([], "7d").since == pytest.approx(SYSTEM_CLOCK.now() - 7 * 86_400, abs=60)


@pytest.mark.parametrize("typed", ["01/02/2024", "soon", "", "20240101", "2024-13-01", "nan"])
def test_an_unclear_time_is_refused(typed):
    with pytest.raises(HacklesError, match="`since` is not clear"):
        slice_of([], typed)


def test_an_empty_span_is_refused():
    with pytest.raises(HacklesError, match="later than"):
        slice_of([], "2024-01-01", "2024-01-01")


def test_every_table_can_be_sliced(tmp_path):
    with replayed(tmp_path, []) as everything:
        read = within(everything, slice_of(["r/APPLES"], T0 + 100, T0 + 300))
        assert [row["id"] for row in rows(read("comments"))] == ["a1", "a2"]
        assert [row["id"] for row in rows(read("features"))] == ["a1", "a2"]
        for table in TABLES:
            assert all(row["thread_id"] == "ta" for row in rows(read(table)))
        pears = rows(within(everything, slice_of(["pears"]))("comments"))
        assert [(row["bot"], row["moderator"]) for row in pears] == [(1, 0), (0, 1)]
        with pytest.raises(
            HacklesError, match=r"nothing from r/pear\. It has r/Pears and r/Apples"
        ):
            within(everything, slice_of(["apples", "pear"]))


def test_a_backtest_reports_on_its_part_of_a_store(tmp_path):
    with replayed(tmp_path, []) as read:
        for part, size in ((slice_of(["apples"]), 4), (slice_of([], T0 + 100, T0 + 300), 3)):
            assert backtest(within(read, part), False, load_settings().policies()).comments == size


def test_a_replay_keeps_to_its_part(tmp_path):
    with pytest.raises(HacklesError, match=r"nothing from r/plums\. It has r/"):
        replayed(tmp_path, ["apples", "plums"])
    with pytest.raises(HacklesError, match="No file has a column `Auteur`"):
        replayed(tmp_path, [], author="Auteur")
    with replayed(tmp_path, [], T0 + 100, T0 + 300) as read:
        assert [row["id"] for row in rows(read("comments"))] == ["a1", "b0", "a2"]
