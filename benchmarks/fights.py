"""Fight alerts beside three simpler rules, each set to alert on as many threads.

First replay all of the labelled threads' subreddits, since heat needs their baselines:

hackles replay comments.zst submissions.zst --data STORE
python -m benchmarks.fights measure.ndjson STORE --toxic-bert scores.json
"""

import argparse
import json
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
from msgspec.structs import replace

from benchmarks.common import table
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.analysis.preview import store
from hackles.app.settings import Settings
from hackles.app.stores import reading
from hackles.models.fights.labelled import (
    FirstAlert,
    LabelledThread,
    fight_figures,
    first_fight,
    read_labels,
)
from hackles.models.text.markdown import own_words
from hackles.schemas.communities import without_site
from hackles.schemas.events import Kind
from hackles.schemas.policy import SENSITIVITIES
from hackles.threads import heat

RELEASED_HEAT = {"ANGER_WEIGHT": 0.65, "FORECAST_WEIGHT": 0.2, "TOPIC_WEIGHT": 0.2}
LONGEST = 256  # tokens that toxic-bert reads
RESAMPLES = 1000
PARENTLESS = 70  # percent
Course = list[tuple[float, FirstAlert]]
"""A rule's value at each comment of a thread, and the alert that it would raise there."""


def unthreaded(thread: LabelledThread) -> LabelledThread:
    """As on a forum, where most replies name no parent."""
    entries = [
        replace(entry, parent_id="") if crc32(entry.id.encode()) % 100 < PARENTLESS else entry
        for entry in thread.entries
    ]
    return replace(thread, entries=entries)


def by_heat(thread: LabelledThread, forecasts: dict[str, float | None]) -> Course:
    """0.3.0's formula and its link to the angriest recent comment, on today's scores."""
    course, gauge, recent = [], heat.Heat(), []
    with patch.multiple(heat, **RELEASED_HEAT):
        for entry in thread.entries:
            if (forecast := forecasts[entry.id]) is None or entry.kind == Kind.POST:
                continue
            recent = [*recent[1 - heat.RECENT :], (entry.score("anger") or 0, entry.id)]
            if gauge.add(entry, forecast):
                course.append((gauge.value, FirstAlert(entry.id, max(recent)[1])))
    return course


def by_rate(thread: LabelledThread) -> Course:
    times = [entry.at for entry in thread.entries]
    return [
        (n + 1 - bisect_left(times, entry.at - 3600), FirstAlert(entry.id, entry.id))
        for n, entry in enumerate(thread.entries)
    ]


def by_score(thread: LabelledThread, scores: dict[str, float]) -> Course:
    return [(scores[e.id], FirstAlert(e.id, e.id)) for e in thread.entries if e.id in scores]


def toxic_bert(texts: dict[str, str], cache: Path) -> dict[str, float]:
    """Its `insult`, which finds attacks best of its outputs."""
    if not cache.exists():
        from hackles.models.finetuning.teachers import Detoxify

        model = Detoxify()
        scores = model.score([own_words(text) for text in texts.values()], LONGEST)
        insults = scores[:, model.outputs.index("insult")].tolist()
        cache.write_text(json.dumps(dict(zip(texts, insults, strict=True))))
    return json.loads(cache.read_text())


def as_often(threads: list[LabelledThread], courses: list[Course], share: float) -> list:
    """The first alerts at the highest threshold that alerts on this weighted share of threads."""
    peaks = np.array([max((value for value, _ in course), default=-np.inf) for course in courses])
    order, weights = np.argsort(-peaks), np.array([thread.weight for thread in threads])
    bar = peaks[order[np.searchsorted(weights[order].cumsum() / weights.sum(), share - 1e-9)]]
    return [next((alert for value, alert in course if value >= bar), None) for course in courses]


def cells(threads: list[LabelledThread], alerts: list) -> Iterator[object]:
    """Each share with a 90% interval, from resampling the threads."""
    figures = fight_figures(threads, alerts)
    draws = np.random.default_rng(0).integers(len(threads), size=(RESAMPLES, len(threads)))
    again = [fight_figures([threads[n] for n in d], [alerts[n] for n in d]) for d in draws]
    low, high = np.nanpercentile(again, [5, 95], axis=0)
    yield f"{figures.alerts} ({figures.share_of_threads:.1%})"
    yield from (f"{figures[n]:.2f} ({low[n]:.2f} to {high[n]:.2f})" for n in range(2, len(figures)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("store")
    parser.add_argument("--toxic-bert", type=Path, help="run it too, and keep its scores here")
    arguments = parser.parse_args()
    labels, forecasts = read_labels([arguments.labels]), {}
    with reading(Settings(data=arguments.store), "benchmark") as read:
        for journal in store.journals(read, list(labels)):
            labels[journal[0][0].thread_id].entries = [entry for entry, _ in journal]
            forecasts |= {entry.id: forecast for entry, forecast in journal}
        threads = [thread for thread in labels.values() if thread.entries]
        ids = {(e.thread_id, e.id) for thread in threads for e in thread.entries if e.scores}
        texts = {id_: one.body for id_, one in store.comments(read, ids).items() if one.body}

    alerts = {}
    for level in SENSITIVITIES:
        rules = AlertThresholds(Settings(sensitivity=level).policies()).rules(without_site)
        alerts[f"Fights, `{level}`"] = [first_fight(thread, rules) for thread in threads]
    rules = AlertThresholds(Settings().policies()).rules(without_site)
    alerts["Fights, `normal`, without parents"] = [
        first_fight(unthreaded(thread), rules) for thread in threads
    ]
    others = {
        "0.3.0's heat": [by_heat(thread, forecasts) for thread in threads],
        "Comments in the last hour": [by_rate(thread) for thread in threads],
    }
    if arguments.toxic_bert:
        insults = toxic_bert(texts, arguments.toxic_bert)
        others["One insult, by toxic-bert"] = [by_score(thread, insults) for thread in threads]
    share = fight_figures(threads, alerts["Fights, `normal`"]).share_of_threads
    alerts |= {name: as_often(threads, courses, share) for name, courses in others.items()}
    print(f"{len(threads)} threads, {sum(t.verdict == 'fight' for t in threads)} of them fights.")
    head = ["Rule", "Alerts", "Precision", "Recall", "Link is hostile", "Attacks after the alert"]
    table(head, ((name, *cells(threads, found)) for name, found in alerts.items()))


if __name__ == "__main__":
    main()
