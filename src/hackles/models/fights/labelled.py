"""Whole threads with a verdict and labelled comments, and how well alerts find their fights."""

from collections.abc import Iterable, Sequence
from math import nan
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import astuple

from hackles.models.forecast.text_features import in_units
from hackles.models.text.scorer import Scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Event, Item
from hackles.schemas.records import Entry
from hackles.threads.alerts import AlertRules, ThreadAlerts


class LabelledThread(msgspec.Struct):
    """A line of a labels file. `entries` are filled in from the dumps."""

    thread_id: str
    verdict: Literal["fight", "borderline", "calm"]
    attack: set[str]
    jab: set[str]
    abuse: set[str]
    weight: float = 1.0
    """How many threads it stands for."""
    entries: list[Entry] = msgspec.field(default_factory=list)

    def is_hostile(self, comment_id: str) -> bool:
        return any(comment_id in ids for ids in (self.attack, self.jab, self.abuse))


class FirstAlert(NamedTuple):
    raised_by: str
    opens: str
    """These are comments' ids."""


class FightFigures(NamedTuple):
    """Each thread counts by its weight, except in `alerts`."""

    alerts: int
    share_of_threads: float
    precision: float
    recall: float
    hostile_links: float
    attacks_after: float
    """The share of the caught fights' attacks that came after their alerts."""


def read_labels(paths: Iterable[Path]) -> dict[str, LabelledThread]:
    decoder, found = msgspec.json.Decoder(LabelledThread), dict[str, LabelledThread]()
    for path in paths:
        try:
            found |= {one.thread_id: one for one in decoder.decode_lines(path.read_bytes())}
        except msgspec.MsgspecError as error:
            raise HacklesError(f"{path} is not a file of labelled threads: {error}.") from None
    return found


def with_entries(
    labels: dict[str, LabelledThread], records: Iterable[object], scorer: Scorer
) -> list[LabelledThread]:
    """Those threads that `records` have, with their events scored and in order."""
    wanted = {(e.kind, e.id): e for e in records if isinstance(e, Event) and e.thread_id in labels}
    events = sorted(wanted.values(), key=lambda event: event.order)
    scores = in_units(scorer.start([event.words for event in events])())
    for event, units in zip(events, scores, strict=True):
        item = astuple(event)[: len(Item.__struct_fields__)]
        no_emotions: tuple[Any, ...] = [], "", 0, 1
        entry = Entry(*item, *no_emotions)
        entry.scores = dict(zip(scorer.outputs, units, strict=False))
        labels[event.thread_id].entries.append(entry)
    return [thread for thread in labels.values() if thread.entries]


def first_fight(thread: LabelledThread, rules: AlertRules) -> FirstAlert | None:
    alerts = ThreadAlerts(rules)
    raised = (alert for entry in thread.entries for alert in alerts.add(entry, None).alerts)
    return next((FirstAlert(one.comment_ids[-1], one.comment_id) for one in raised), None)


def fight_figures(
    threads: Sequence[LabelledThread], alerts: Sequence[FirstAlert | None]
) -> FightFigures:
    alerted = [(thread, alert) for thread, alert in zip(threads, alerts, strict=True) if alert]
    caught = [(thread, alert) for thread, alert in alerted if thread.verdict == "fight"]
    sent, right = (sum(thread.weight for thread, _ in part) for part in (alerted, caught))
    return FightFigures(
        len(alerted),
        _share(sent, sum(thread.weight for thread in threads)),
        _share(right, sent),
        _share(right, sum(thread.weight for thread in threads if thread.verdict == "fight")),
        _share(sum(thread.weight * thread.is_hostile(a.opens) for thread, a in alerted), sent),
        _share(
            sum(thread.weight * _attacks_after(thread, a.raised_by) for thread, a in caught),
            sum(thread.weight * len(thread.attack) for thread, _ in caught),
        ),
    )


def _attacks_after(thread: LabelledThread, comment_id: str) -> int:
    ids = [entry.id for entry in thread.entries]
    return len(thread.attack.intersection(ids[ids.index(comment_id) + 1 :]))


def _share(part: float, whole: float) -> float:
    return part / whole if whole else nan
