"""Every step from dumps with votes to the starter models' folder."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from msgspec.structs import astuple
from scipy.sparse import vstack
from tqdm import tqdm

from hackles.models.forecast import boosted
from hackles.models.forecast.card import CARD, HEADS_FILE, TREES
from hackles.models.forecast.metrics import Flags
from hackles.models.forecast.recipe.heads import fit_heads, targets
from hackles.models.forecast.recipe.votes import Votes, read_votes
from hackles.models.forecast.text_features import (
    TextVectors,
    as_posted,
    grams,
    in_units,
    text_vectors,
)
from hackles.models.text.card import SHIPPED
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.markdown import own_words
from hackles.models.text.scorer import Matrix, Scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Event, Item, Kind
from hackles.schemas.inputs import INPUTS, TEXT_FEATURES
from hackles.schemas.models import Examples
from hackles.schemas.records import Entry
from hackles.threads.engine import FOREVER, Engine
from hackles.threads.features import Snapshot, input_matrix
from hackles.threads.thread import START

log = logging.getLogger(__name__)
FOLDS = 4
WITHOUT_POST = 4  # one thread in this many is played without its post, as many dumps are
ROUNDS = 180
SAMPLED = 4  # one in this many forecasts of unflagged comments is kept
FEWEST_FLAGS = 100
CHUNK = 8192


def train_starter(dumps: Sequence[str], work: Path, out: Path, model: Path = SHIPPED) -> None:
    """On the text model in `model`. Its outputs stay in `work`, for a second call to reuse."""
    events, votes = read_votes(dumps)
    taught, fold = votes.taught, (votes.lots % FOLDS)[votes.subreddit]
    flags = (votes.flagged & taught).sum()
    if flags < FEWEST_FLAGS or len(set(fold[votes.flagged & taught])) < 2:
        raise HacklesError(
            f"The starter needs at least {FEWEST_FLAGS} controversial comments, from many "
            f"subreddits. These files give it {flags}, from {len(votes.names)}."
        )
    there = np.array([event.state == "present" for event in events])
    words = encode([as_posted(events[row].text) for row in np.flatnonzero(there)], model, work)

    # The trees must learn from features as unsure as those of a subreddit that the heads never saw.
    wanted, text_features = (
        targets(votes)[there],
        np.full((len(events), len(TEXT_FEATURES)), np.nan, np.float32),
    )
    for part in np.unique(fold[taught]):
        log.info("Fitting the heads without fold %d of %d", part + 1, FOLDS)
        heads = fit_heads(words, wanted, (taught & (fold != part))[there])
        text_features[there & (fold == part)] = heads.text_features(words)[fold[there] == part]
    out.mkdir(parents=True, exist_ok=True)
    fit_heads(words, wanted, taught[there]).save(out)

    log.info("Playing the threads, and growing the trees")
    examples = play(events, votes, text_features, taught)
    trees = boosted.grow(examples, ROUNDS)
    (out / TREES).write_text(trees, "utf-8")
    (out / HEADS_FILE).chmod(0o644)
    logits = boosted.Forest(trees).logits(examples.inputs)
    ordinary = np.column_stack([examples.inputs, logits])[~examples.controversial].T
    digest = hashlib.sha256((out / HEADS_FILE).read_bytes() + trees.encode()).hexdigest()
    card = {
        "name": f"starter-{digest[:8]}",
        "comments": int((votes.known & taught).sum()),
        "controversial": int(flags),
        "subreddits": len(set(votes.subreddit[taught])),
        "held_out": [votes.names[index] for index in np.unique(votes.subreddit[~taught])],
        "scales": {
            name: [round(float(how(values)), 4) for how in (np.nanmean, np.nanstd)]
            for name, values in zip((*INPUTS, "logit"), ordinary, strict=True)
        },
    }
    (out / CARD).write_text(json.dumps(card, indent=2) + "\n")


def encode(texts: Sequence[str], model: Path, work: Path) -> TextVectors:
    work.mkdir(parents=True, exist_ok=True)
    scorer, dense, marks = Scorer(CpuNetwork(model)), [], []
    for start in tqdm(range(0, len(texts), CHUNK), "Encoding", disable=None):
        chunk = texts[start : start + CHUNK]
        digest = hashlib.sha256("\0".join([scorer.network.name, *chunk]).encode()).hexdigest()
        path = work / f"{digest[:24]}.npy"
        if not path.exists() and (encoding := scorer.encode(chunk)[1]):
            np.save(work / "partial.npy", text_vectors(chunk, encoding()).dense.astype(np.float16))
            (work / "partial.npy").replace(path)
        dense.append(np.load(path))
        marks.append(grams(scorer.network.split([own_words(text) for text in chunk])))
    return TextVectors(np.vstack(dense, dtype=np.float32), vstack(marks, "csr"))


def play(events: Sequence[Event], votes: Votes, text_features: Matrix, rows: Flags) -> Examples:
    """Runs these rows through the engine that serves forecasts, and samples what it emits."""
    threads: dict[str, list[Entry]] = defaultdict(list)
    row_of, fields = {}, len(Item.__struct_fields__)
    for row, units in zip(
        np.flatnonzero(rows).tolist(), in_units(text_features[rows]), strict=True
    ):
        event = events[row]
        if event.kind is Kind.COMMENT:
            row_of[event.id] = row
        elif not crc32(event.id.encode()) % WITHOUT_POST:
            continue
        stamps: tuple[Any, ...] = [], "", 0, 1, units
        threads[event.thread_id].append(Entry(*astuple(event)[:fields] + stamps))

    def snapshots() -> Iterator[list[Snapshot]]:
        engine = Engine(lambda inputs: np.zeros(len(inputs)))
        for thread_id, entries in threads.items():
            engine.load(thread_id, entries, START)
        yield from (output.snapshots for output in engine.run(FOREVER))

    rng, matrices, kept = np.random.default_rng(0), [], []
    for part in snapshots():
        origins = np.array([row_of[snapshot.id] for snapshot in part], int)
        lucky = votes.flagged[origins] | (rng.integers(SAMPLED, size=len(part)) == 0)
        if len(chosen := np.flatnonzero(votes.known[origins] & lucky)):
            matrices.append(input_matrix([part[index] for index in chosen]))
            kept.append(origins[chosen])
    origins = np.concatenate(kept)
    flagged, times = votes.flagged[origins], np.array([events[row].at for row in origins])
    return Examples(
        np.vstack(matrices),
        flagged,
        np.where(flagged, 1.0, SAMPLED),
        votes.subreddit[origins].astype(object),
        votes.thread[origins].astype(object),
        times,
        times,
    )
