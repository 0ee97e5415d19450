"""`hackles.research`, called as its page shows."""

import pytest

from hackles import research
from tests.support.outside import ANGRY
from tests.support.shapes import EMOTIONS

COLUMNS = """id thread_id subreddit parent_id created_utc author removed controversial position
    body"""


@pytest.fixture
def comments(product):
    folder = product.hackles.folder / "store"
    return research.load_store(data=folder, subreddits=["testing"], clickhouse=None)


def test_score():
    scores = research.score([ANGRY, "Merci beaucoup !"], model=None, device="cpu")
    assert list(scores)[:10] == EMOTIONS
    assert scores["anger"][0] > 0.5 > scores["anger"][1]


def test_load_store(comments):
    assert {*COLUMNS.split(), *EMOTIONS} <= set(comments)
    assert set(comments.subreddit) == {"Testing"}
    row = comments.set_index("id").loc["old0c3"]
    assert (row.thread_id, row.parent_id, row.body) == ("old0", "old0c2", ANGRY)
    assert (row.position, row.controversial, row.removed) == (3, 1, False)


def test_load_dump_in_a_program_of_its_own(product):
    program = (
        "from hackles import research;"
        "frame = research.load_dump('history.ndjson', subreddits=['other'], data='notebook');"
        "print(*frame.id, *frame)"
    )
    assert {"lastc0", *COLUMNS.split(), *EMOTIONS} <= set(product.hackles.python(program).split())


def test_measures_of_a_frame_of_ones_own(comments):
    own = comments[["thread_id", "subreddit", "created_utc", "controversial", *EMOTIONS]]
    for measure in (research.emotion_gap, research.emotional_impact):
        wide = measure(own, min_comments=5)
        assert (list(wide.index), list(wide)[:10]) == (["Testing"], EMOTIONS)
    assert research.emotion_gap(own)["anger"]["Testing"] > 0
    tidy = research.measures(comments, min_comments=5, controversial_from=1, seed=0)
    assert {"subreddit", "measure", "emotion", "value", "low", "high"} <= set(tidy)
    assert {"emotion_gap", "emotional_impact", "reply_impact"} <= set(tidy.measure)


def test_bad_input_raises_the_named_error(comments):
    with pytest.raises(research.HacklesError):
        research.measures(comments.drop(columns="anger"))
