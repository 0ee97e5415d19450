from hackles.agents.learning.job import LearningJob
from hackles.app.models import load_versions
from tests.support.records import T0
from tests.support.stores import rows
from tests.support.world import DAY_SECONDS, play, world


def test_a_communitys_accuracy_is_shown_once_it_has_enough_labels(new_store, reader):
    records = world(days=1)
    store = play(new_store(), reader, records, learn=False)
    LearningJob(load_versions(store), False).keep_score(T0 + 3 * DAY_SECONDS)
    flagged = sum(record.get("controversiality", 0) for record in records)
    (enough,), (too_few,) = (rows(store, "accuracy", fewest=n) for n in (flagged, flagged + 1))
    assert (enough["subreddit"], enough["labels"], enough["controversial"]) == (
        "testing",
        240,
        flagged,
    )
    days = store.client.query("SELECT auc FROM accuracy WHERE horizon = 60").result_columns[0]
    assert min(days) - 0.001 <= enough["auc"] <= max(days) + 0.001
    assert too_few["auc"] is None
