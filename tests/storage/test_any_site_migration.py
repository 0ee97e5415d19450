"""Rows from before Hackles read other sites than Reddit."""

import pytest

from hackles.agents.learning.store import Learning
from hackles.agents.retention.store import Erasures
from hackles.schemas.events import DeadLetter
from hackles.schemas.models import OnlineState
from hackles.storage.migrate import migrate
from tests.support.records import T0, comment
from tests.support.stores import rows
from tests.support.world import play


@pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
def test_spellings_placeholders_and_erasures_are_brought_up_to_date(new_store, reader):
    records = [
        comment(subreddit="Spelled", controversiality=1),
        comment("c2", "t2", body="[removed]", subreddit="other"),
    ]
    store = play(new_store(), reader, records)
    learning = Learning(store.client, store.clock, "starter")
    learning.add_states([OnlineState("spelled", T0, labels=7)])
    store.add_dead_letters([DeadLetter("r/spelled:'t1_x'", "why", "digest")], "watch")
    for change in (
        *(
            f"{t} UPDATE subreddit = 'spelled' WHERE thread_id = 't2'"
            for t in ("journal", "thread_summaries")
        ),
        "texts UPDATE state = 'present' WHERE 1",
        "communities DELETE WHERE 1",
        "migrations DELETE WHERE version > 8",
    ):
        store.client.command(f"ALTER TABLE {change} SETTINGS mutations_sync = 2")
    store.client.insert("erasures", [["t1_gone", True], ["r/lost", True]], ["name", "whole"])

    migrate(store.client)
    assert [(row["subreddit"], row["comments"]) for row in rows(store, "subreddits")] == [
        ("Spelled", 2)
    ]
    assert learning.states(["Spelled", "spelled"], T0, T0) == [OnlineState("Spelled", T0, labels=7)]
    assert [row["removed"] for row in rows(store, "discussions", subreddits=[])] == [0, 1]
    assert store.client.command("SELECT subreddit FROM dead_letters") == "spelled"
    names = "t1_gone", "comment/gone", "r/lost", "community/lost"
    assert {name for name, _ in Erasures(store.client).times(names)} == set(names[1::2])
