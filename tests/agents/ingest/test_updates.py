"""Updates to stored items, through a crash at each of their writes."""

import pytest

from hackles.agents.alerting.store import Incidents
from hackles.agents.retention.store import Erasures
from hackles.schemas.events import Batch, ItemUpdate, Kind
from hackles.storage.journal import Store
from tests.support.erasure import NOW, live
from tests.support.records import batches, comment, post
from tests.support.stores import rows
from tests.support.world import open_shard

YESTERDAY = NOW - 25 * 3600
UPDATES = [
    ItemUpdate(Kind.COMMENT, "deleted", "", "deleted", NOW),
    ItemUpdate(Kind.COMMENT, "flagged", "", "controversial", NOW),
    ItemUpdate(Kind.COMMENT, "removed", "", "removed", NOW),
    ItemUpdate(Kind.POST, "t1", "", "locked", NOW),
    ItemUpdate(Kind.POST, "t1", "", "removed", NOW),
]
WRITES = {
    "erasure": (Erasures, "order"),
    "label": (Store, "add_labels"),
    "outcome": (Store, "add_post_outcomes"),
    "action": (Incidents, "add_actions"),
}


class CrashError(Exception):
    pass


@pytest.mark.parametrize("after", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("write", WRITES)
def test_a_batch_sent_again_after_a_crash_has_each_effect_once(new_store, reader, write, after):
    owner, name = WRITES[write]
    original = getattr(owner, name)

    def crash(self, records):
        if records and after:
            original(self, records)
        if records:
            raise CrashError

    store = new_store()
    earlier = [comment(id_, time=YESTERDAY) for id_ in ("deleted", "flagged", "removed")]
    shard = live(store, reader, [post(time=YESTERDAY - 1), *earlier])
    batch = Batch(batches([comment("new", time=NOW)], 1)[0].events, NOW, updates=UPDATES)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, crash)
        with pytest.raises(CrashError):
            shard.process(batch)

    (checkpoint,) = store.checkpoints()
    assert checkpoint.clock < NOW
    open_shard(store, reader, checkpoint).process(batch)
    Erasures(store.client).sweep()
    has_text = {row["id"]: row["body"] is not None for row in rows(store, "comments")}
    assert (has_text["deleted"], has_text["flagged"], has_text["new"]) == (False, True, True)
    labels = store.client.query("SELECT id, controversial FROM labels FINAL").result_rows
    assert labels == [("flagged", True)]
    assert store.removed({"t1"}) == {"t1"}
    actions = sorted(row["action"] for row in rows(store, "actions"))
    assert actions == ["locked", "removed", "removed_comment"]
    assert [row["horizon"] for row in rows(store, "forecasts") if row["id"] == "new"] == [0]
