"""The thread tables and heat, worked out slowly from the manual's definitions.

Its constants are its own, so that a change to the engine's must be made twice, on purpose.
"""

from itertools import pairwise
from math import exp, nan, sqrt

from hackles.schemas.events import Kind
from tests.support.oracle_inputs import TEXT_FEATURES, UNIT, inputs, mean

HORIZONS = (5, 15, 60)
REACH = 5
ANGER, TOPIC = 0, TEXT_FEATURES.index("topic")


def expected_snapshots(entries):
    """By comment id and horizon, the time and the features."""
    expected = {}
    for entry in entries:
        if entry.kind != Kind.COMMENT:
            continue
        thread = sorted((e for e in entries if e.thread_id == entry.thread_id), key=order)
        if not entry.backfilled_at:
            known = [e for e in thread if e.order <= entry.order]
            expected[entry.id, 0] = {"at": entry.at, **features(entry, known, 0)}
        for horizon in HORIZONS:
            due = max(entry.created_utc + 60 * horizon, entry.at + 1)
            if due > entry.backfilled_at:
                known = [e for e in thread if e.at < due]
                expected[entry.id, horizon] = {"at": due, **features(entry, known, horizon)}
    return expected


def order(entry):
    return entry.order


def features(comment, known, horizon):
    comments = [e for e in known if e.kind == Kind.COMMENT]
    by_id = {e.id if e.kind == Kind.COMMENT else "": e for e in known}
    here = comments.index(comment)
    before, after = comments[:here], comments[here + 1 :]
    times = [max(c.created_utc for c in comments[: n + 1]) for n in range(len(comments))]

    def path(entry):
        """The ids above it: up to the post, or to the first that is missing."""
        parent = by_id.get(entry.parent_id)
        return [entry.parent_id, *(path(parent) if entry.parent_id and parent else [])]

    above, parent = path(comment), by_id.get(comment.parent_id)
    replies = [c for c in comments if c.parent_id == comment.id]
    descendants = [c for c in comments if comment.id in path(c)[:REACH]]
    tables = {
        "predecessors": len(before),
        "predecessor_authors": len({c.author for c in before}),
        "seconds_since_first": times[here] - times[0],
        "predecessor_gap": mean([b - a for a, b in pairwise(times[:here])]),
        "successors": len(after),
        "successor_authors": len({c.author for c in after}),
        "seconds_to_last": times[-1] - times[here],
        "successor_gap": mean([b - a for a, b in pairwise(times[here + 1 :])]),
        "depth": len(above) - 1 if above[-1] == "" else nan,
        "reply_delay": comment.created_utc - parent.created_utc if parent else nan,
        "replies": len(replies),
        "descendants": len(descendants),
        "heat": heat_of(comments),
        "predecessor_tone": tone(before),
        "successor_tone": tone(after),
        "parent_tone": tone([parent] if parent else []),
        "ancestor_tone": tone([by_id[id] for id in above[:REACH] if id in by_id]),
        "reply_tone": tone(replies),
        "descendant_tone": tone(descendants),
    }
    sets = {"parent": [parent] if parent else [], "descendant": descendants, "successor": after}
    return tables | {"inputs": inputs(comment, known, tables, sets) | {"horizon": horizon}}


def forecast_of(predecessors):
    """Stands in for the starter."""
    return (predecessors + 1) / 256


def heat_of(comments):
    counted = [c for c in comments if c.emotions and not c.bot and not c.moderator]
    times = [max(c.created_utc for c in counted[: n + 1]) for n in range(len(counted))]
    total = squares = 0
    for n, c in enumerate(counted):
        later, age = len(counted) - 1 - n, times[-1] - times[n]
        weight = 0.5 ** (later / 20) * 0.5 ** (age / (6 * 3600))
        z = 0.5 * (c.emotions[ANGER] / UNIT - c.usual_anger) / c.anger_spread
        if c.usual_topic:
            ratio = forecast_of(comments.index(c)) / (0.019 * exp(9.84 * (c.usual_topic - 0.5)))
            z += 0.2 * (ratio - 1)
            z += 0.12 * (c.text_features[TOPIC] / UNIT - c.usual_topic) * 12
        total += weight * z
        squares += weight**2
    return total / sqrt(squares + 4)


def tone(entries):
    return [mean([e.emotions[n] / UNIT for e in entries if e.emotions]) for n in range(10)]
