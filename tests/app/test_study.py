"""Which stored comments may be studied together."""

import pytest

from hackles import research
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.models.text.card import EARLIER_MODELS
from tests.support.records import quarrel
from tests.support.world import play


def store_with_one_thread_scored_by(model, folder, reader):
    with writing(Settings(data=str(folder)), "replay") as store:
        play(store, reader, [*quarrel("old"), *quarrel("new")], learn=False)
        store.client.command(
            f"ALTER TABLE journal UPDATE emotion_model = '{model}', scores = map() "
            "WHERE thread_id = 'old' SETTINGS mutations_sync = 1"
        )
    return folder


def test_an_upgraded_store_is_studied_whole(tmp_path, reader):
    folder = store_with_one_thread_scored_by(min(EARLIER_MODELS), tmp_path / "store", reader)
    comments = research.load_store(folder)
    known = comments.groupby("thread_id")[["anger", "attack"]].count()
    assert known.to_dict("index") == {
        "old": {"anger": 10, "attack": 0},
        "new": {"anger": 10, "attack": 10},
    }
    assert "attack" in set(research.measures(comments)["emotion"])


def test_the_scores_of_somebody_elses_model_are_not_mixed_in(tmp_path, reader):
    folder = store_with_one_thread_scored_by("custom-1234", tmp_path / "store", reader)
    with pytest.raises(research.HacklesError, match="cannot be compared"):
        research.load_store(folder)
