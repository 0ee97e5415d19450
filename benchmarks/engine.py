"""The engine's cost for a comment, at the start and the end of a 50,000-comment thread."""

import random

from benchmarks.common import seconds, table
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.app.platforms import describe
from hackles.app.settings import Settings
from hackles.models.forecast.boosted import load_starter, probabilities
from hackles.schemas.events import Kind
from hackles.schemas.inputs import TEXT_FEATURES
from hackles.schemas.records import Entry
from hackles.threads.engine import Engine
from hackles.threads.features import feature_columns, input_matrix
from hackles.threads.thread import START

COMMENTS, SLICE, BATCH, ROUNDS = 50_000, 1_000, 100, 5
STARTER = load_starter()


def thread(shape: str, gap: float) -> list[Entry]:
    rng = random.Random(0)
    entries = []
    for n in range(COMMENTS):
        parent = "" if not n else f"c{n - 1:05}" if shape == "chain" else "c00000"
        at, emotions = 1_700_000_000 + int(n * gap), [rng.randrange(2000) for _ in range(10)]
        text_features = [rng.randrange(10_000) for _ in TEXT_FEATURES]
        item = (
            Kind.COMMENT,
            f"c{n:05}",
            "t",
            "bench",
            parent,
            at,
            at,
            0,
            rng.randrange(COMMENTS // 3),
        )
        entries.append(
            Entry(*item, False, False, False, emotions, "model", 0.1, 0.2, text_features, 0.5)
        )
    return entries


RULES = AlertThresholds(Settings().policies()).rules(describe)


def first_and_last(entries: list[Entry]) -> tuple[float, float]:
    engine = Engine(lambda inputs: probabilities(STARTER.forest.logits(inputs)), RULES)
    engine.load("t", [], START)

    def feed(start: int) -> None:
        for first in range(start, start + SLICE, BATCH):
            engine.add(batch := entries[first : first + BATCH])
            for output in engine.run(batch[-1].at):
                feature_columns(output.snapshots)
                input_matrix(output.snapshots)

    times = [seconds(lambda s=start: feed(s)) for start in range(0, COMMENTS, SLICE)]
    return times[0], times[-1]


def main() -> None:
    # At these two paces both slices fire timers alike: nearly all of theirs, or none.
    rows = []
    for shape in ("star", "chain"):
        for pace, gap in {"one a minute": 60, "all within five minutes": 0.005}.items():
            entries = thread(shape, gap)
            first, last = map(
                min, zip(*(first_and_last(entries) for _ in range(ROUNDS)), strict=True)
            )
            costs = (f"{time / SLICE * 1e6:.1f}" for time in (first, last))
            rows.append((f"{shape}, {pace}", *costs, f"{last / first:.2f}"))
    table(["Thread", "First thousand, µs each", "Last thousand", "Ratio"], rows)


if __name__ == "__main__":
    main()
