import pandas as pd
import pytest

from hackles import research
from hackles.models.text.card import other_scores
from hackles.research import EMOTIONS, HacklesError
from tests.support.hostility import INSULT, fight
from tests.support.records import ANGRY, CALM, T0, comment, dump

SCORES = [*EMOTIONS, *other_scores()]


def test_a_missing_text_gives_a_row_of_nan():
    texts = pd.Series([ANGRY, "[removed]", None, float("nan"), pd.NA, ""], index=list("uvwxyz"))
    scores = research.score(texts)
    assert (list(scores), scores.loc["u", "anger"] > 0.5) == (SCORES, True)
    assert scores.loc["v":].isna().all(axis=None)
    assert research.score([]).shape == (0, len(SCORES))
    with pytest.raises(HacklesError, match="`text 1` is not text"):
        research.score([CALM, 7])


def test_a_frame_is_scored_beside_its_own_columns():
    frame = pd.DataFrame({"anger": [1, 2], "Review": [CALM, ANGRY]}, index=[9, 9])
    scored = research.score(frame)
    assert list(scored) == ["input_anger", "Review", *SCORES]
    assert (scored["anger"] > 0.5).to_dict() == {9: True}
    with pytest.raises(HacklesError, match="column=NAME"):
        research.score(frame.assign(Answer=CALM))
    assert (research.score(frame.assign(Answer=CALM), column="Answer")["anger"] < 0.5).all()


def test_a_frame_loads_like_a_file_and_keeps_its_columns_out_of_the_store(tmp_path):
    frame = pd.DataFrame(
        {
            "id": ["t1_b", "t1_a", "t1_c", "t1_d"],
            "post_id": "p",
            "subreddit": "testing",
            "author": ["synthetic_x", "synthetic_y", None, "synthetic_x"],
            "created": pd.to_datetime([T0 + 9, T0, T0 + 20, None], unit="s"),
            "text": [ANGRY, CALM, None, CALM],
            "score": [-4, 7, 1, 0],
        },
        index=[10, 20, 30, 40],
    )
    with pytest.warns(UserWarning, match="1 record could not be read, first the data frame:4"):
        loaded = research.load_dump(frame, data="store")
    kept = ["author", "text", "score"]
    assert loaded[kept].equals(frame[kept][:3])
    assert loaded[["input_id", "id", "position"]].values.tolist()[0] == ["t1_b", "b", 1]
    assert (loaded.loc[10, "anger"] > 0.5, loaded.loc[30, SCORES].isna().all()) == (True, True)
    stored = research.load_store("store", until=T0 + 10)
    assert (list(stored["id"]), list(stored)[-len(SCORES) :]) == (["a", "b"], SCORES)
    files = (path for path in (tmp_path / "store").rglob("*") if path.is_file())
    assert not any(b"synthetic_" in path.read_bytes() for path in files)


def test_threads_their_fights_and_their_forecasts(tmp_path):
    records = [*(one | {"body": INSULT} for one in fight()), comment("calm", "t2", score=5)]
    path = dump(tmp_path / "in", records)
    loaded = research.load_dump(path, keep=True, data="store").set_index("id")
    assert loaded.loc["calm", ["score", "author"]].tolist() == [5, records[-1]["author"]]
    assert research.threads(data="store")["comments"].tolist() == [len(records) - 1, 1]
    forecasts = research.forecasts(pd.DataFrame(records[-1:]), data="store")
    assert forecasts[["id", "horizon"]].values.tolist() == [["calm", n] for n in (0, 5, 15, 60)]
    fights = research.fights(data="store")
    assert list(fights["thread_id"]) == ["t1"]
    assert {"probability", "comment_ids", "link"} <= set(fights)
