"""Runs the whole study."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hackles.analysis.discussions import Discussions, Surroundings, surroundings
from hackles.analysis.study import ablation
from hackles.analysis.study.ablation import Score
from hackles.analysis.study.measures import Estimate, discussion_tones, measure
from hackles.analysis.study.selection import Choices, by_subreddit, describe, select
from hackles.models.text.devices import cores
from hackles.schemas.models import Numbers

OwnFeatures = Callable[[Discussions], NDArray[Any] | None]
"""Hackles's inputs for these comments, if the store has them."""


class Part(NamedTuple):
    """The results for one subreddit, or for all pooled."""

    dataset: dict[str, Any]
    tones: Numbers
    kinds: Numbers
    """As `discussion_tones` gives them."""
    measures: dict[str, Estimate]
    scores: dict[tuple[str, str], Score]
    """By folding and feature set. Those with too little data are missing."""


class Study(NamedTuple):
    choices: Choices
    ablated: bool
    pooled: Part
    subreddits: dict[str, Part]


def run_study(comments: Discussions, choices: Choices, own: OwnFeatures | None) -> Study:
    """Without `own` there is no ablation."""
    comments = select(comments, choices)
    around = surroundings(comments)

    def part(name: str, some: Discussions, near: Surroundings) -> Part:
        measures = measure(some, near, choices, choices.random("bootstrap", name))
        return Part(describe(some, choices), *discussion_tones(some, choices), measures, {})

    parts, jobs = {}, []
    for name, rows in by_subreddit(comments).items():
        some, near = comments.where(rows), around.where(rows)
        parts[name] = part(name, some, near)
        if own and len(sample := ablation.balanced(some, choices.random("balance", name))):
            some, near = some.where(sample), near.where(sample)
            tables = {
                s: ablation.paper_set(s, some.emotions, near) for s in list(ablation.SETS)[:-1]
            }
            if (ours := own(some)) is not None:
                tables["hackles"] = ours
            jobs += [(name, f, s, some, tables[s]) for f in ablation.FOLDINGS for s in tables]

    def ablate(name: str, folding: str, set_: str, some: Discussions, table: NDArray[Any]) -> None:
        flags, random = some.controversial == 1, choices.random(folding, name)
        if (folds := ablation.FOLDINGS[folding](flags, some.thread, random)) is not None:
            scores = ablation.cross_validate(table, flags, folds, choices.seed)
            parts[name].scores[folding, set_] = ablation.score(flags, scores, some.thread, random)

    with ThreadPoolExecutor(cores()) as pool:
        done = pool.map(lambda job: ablate(*job), jobs)
        try:
            list(tqdm(done, "Ablation", len(jobs), leave=False, disable=None))
        finally:
            pool.shutdown(cancel_futures=True)
    pooled = part("", comments, around) if len(parts) > 1 else next(iter(parts.values()))
    return Study(choices, bool(own), pooled, parts)


def mean_auc(study: Study, folding: str, set_: str) -> float:
    found = [
        p.scores[folding, set_].value
        for p in study.subreddits.values()
        if (folding, set_) in p.scores
    ]
    return float(np.mean(found)) if found else np.nan
