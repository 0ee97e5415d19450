"""Runs the whole study."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hackles.analysis.discussions import Discussions, Surroundings, surroundings, with_scores
from hackles.analysis.study import ablation
from hackles.analysis.study.ablation import Score
from hackles.analysis.study.measures import Estimate, discussion_tones, measure
from hackles.analysis.study.selection import Choices, by_subreddit, describe, select
from hackles.models.text.devices import cores
from hackles.schemas.communities import Describe, without_site
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.models import Numbers, Whole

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
    scores: tuple[str, ...]
    """The columns of each measure: the emotions, and then the other scores that the data has."""
    shown: dict[str, str]
    """Each subreddit as its platform writes it."""

    @property
    def sets(self) -> list[str]:
        has_others = len(self.scores) > len(EMOTIONS)
        return [name for name in ablation.SETS if has_others or name != "m+hostility"]


class _View(NamedTuple):
    """The comments with one family of scores, which a comment has all of or none of."""

    comments: Discussions
    around: Surroundings
    width: int

    def where(self, rows: Whole) -> "_View":
        return _View(self.comments.where(rows), self.around.where(rows), self.width)


def run_study(
    comments: Discussions,
    choices: Choices,
    own: OwnFeatures | None,
    community: Describe = without_site,
) -> Study:
    """Without `own` there is no ablation."""
    comments = select(comments, choices)
    everyone = [_View(comments, surroundings(comments), len(EMOTIONS))]
    if others := comments.other_names:
        hostile = with_scores(comments, others)
        everyone.append(_View(hostile, surroundings(hostile), len(others)))

    parts, jobs = {}, []
    for name, rows in by_subreddit(comments).items():
        views = [view.where(rows) for view in everyone]
        parts[name], some = _measured(name, views, choices), views[0].comments
        if own and len(sample := ablation.balanced(some, choices.random("balance", name))):
            tables, some = _tables([view.where(sample) for view in views], own), some.where(sample)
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
    pooled = _measured("", everyone, choices) if len(parts) > 1 else next(iter(parts.values()))
    shown = {name: community(name).display for name in parts}
    return Study(choices, bool(own), pooled, parts, (*EMOTIONS, *others), shown)


def _measured(name: str, views: list[_View], choices: Choices) -> Part:
    def joined(arrays: Iterable[Numbers]) -> Numbers:
        return np.hstack([a[..., : view.width] for a, view in zip(arrays, views, strict=True)])

    each = [
        measure(v.comments, v.around, choices, choices.random("bootstrap", name)) for v in views
    ]
    measures = {}
    for key, first in each[0].items():
        value, low, high = (joined(one[key][:3][n] for one in each) for n in range(3))
        measures[key] = Estimate(value, low, high, first.controversial)
    tones, kinds = zip(*(discussion_tones(view.comments, choices) for view in views), strict=True)
    return Part(describe(views[0].comments, choices), joined(tones), kinds[0], measures, {})


def _tables(views: list[_View], own: OwnFeatures) -> dict[str, NDArray[Any]]:
    (comments, around, _), *others = views
    tables = {s: ablation.paper_set(s, comments.emotions, around) for s in ablation.PAPER_SETS}
    for hostile, near, width in others:
        # Where only some have the scores, having them could itself tell of the flag.
        if not np.isnan(hostile.emotions).any():
            added = ablation.hostility_features(hostile.emotions, near, width)
            tables["m+hostility"] = np.hstack([tables["m"], added])
    if (ours := own(comments)) is not None:
        tables["hackles"] = ours
    return tables


def measure_grid(study: Study, name: str) -> tuple[Numbers, Numbers]:
    """By subreddit and score: the values that have enough data, and which are clearly not 0."""
    estimates = [part.measures[name] for part in study.subreddits.values()]
    values = np.array([np.where(np.isnan(e.low), np.nan, e.value) for e in estimates])
    return values, np.array([e.low * e.high > 0 for e in estimates])


def auc_grid(study: Study, sets: Iterable[str]) -> Numbers:
    """By subreddit and set, with the paper's folds."""
    found = [part.scores for part in study.subreddits.values()]
    return np.array(
        [[one.get(("auc", s), ablation.NO_SCORE).value for one in found] for s in sets]
    ).T


def hostility_gain(study: Study, folding: str) -> Score:
    """What hostility adds to set m's ROC-AUC, as a mean over subreddits, with a paired interval."""
    pairs = [
        (part.scores[folding, "m+hostility"], part.scores[folding, "m"])
        for part in study.subreddits.values()
        if (folding, "m+hostility") in part.scores
    ]
    if not pairs:
        return ablation.NO_SCORE
    draws = np.mean([np.subtract(more.draws, less.draws) for more, less in pairs], axis=0)
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return Score(float(np.mean([more.value - less.value for more, less in pairs])), low, high)


def mean_auc(study: Study, folding: str, set_: str) -> float:
    found = [
        p.scores[folding, set_].value
        for p in study.subreddits.values()
        if (folding, set_) in p.scores
    ]
    return float(np.mean(found)) if found else np.nan
