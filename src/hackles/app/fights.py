"""Fits the fight model on files."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from hackles.models.fights.labelled import FightFigures, LabelledThread, read_labels, with_entries
from hackles.models.fights.model import SHIPPED
from hackles.models.fights.recipe import cross_validate, fit
from hackles.models.text.loading import load_scorer
from hackles.models.text.scorer import Scorer
from hackles.schemas.policy import FIGHT_THRESHOLDS
from hackles.streams.fields import author_hash
from hackles.streams.reddit.saved.dumps import read_dump


def labelled_threads(
    dumps: Sequence[str], labels: Sequence[Path], scorer: Scorer
) -> list[LabelledThread]:
    records = (record for dump in dumps for record in read_dump(dump, author_hash(b"")))
    return with_entries(read_labels(labels), records, scorer)


def train_fights(
    dumps: Sequence[str], labels: Sequence[Path], out: Path, model: str | None
) -> dict[str, FightFigures]:
    """Returns the cross-validated figures at each sensitivity."""
    out.mkdir(parents=True, exist_ok=True)
    threads = labelled_threads(dumps, labels, load_scorer(model))
    (out / SHIPPED.name).write_bytes(msgspec.json.format(msgspec.json.encode(fit(threads))) + b"\n")
    measured = cross_validate(threads, list(FIGHT_THRESHOLDS.values()))
    return dict(zip(FIGHT_THRESHOLDS, measured, strict=True))
