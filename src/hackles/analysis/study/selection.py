"""Which discussions the study is of, and the data-set table."""

from typing import Any

import numpy as np
from msgspec import Struct

from hackles.analysis.discussions import Discussions
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Whole


class Choices(Struct, frozen=True):
    min_comments: int = 5
    controversial_from: int = 1
    """A discussion is controversial if it has this many controversial comments."""
    max_discussions: int | None = None
    """In each subreddit; a larger one is sampled."""
    seed: int = 0

    def random(self, *purpose: str) -> np.random.Generator:
        """Each subreddit draws its own numbers, so its figures do not depend on the others."""
        return np.random.default_rng([self.seed, *"/".join(purpose).encode()])


def by_subreddit(comments: Discussions) -> dict[str, Whole]:
    """Each one's rows, the largest first."""
    names, groups = np.unique(comments.subreddit.astype(str), return_inverse=True)
    rows = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    return dict(sorted(zip(names.tolist(), rows, strict=True), key=lambda item: -len(item[1])))


def select(comments: Discussions, choices: Choices) -> Discussions:
    thread = comments.thread
    kept = np.bincount(thread)[thread] >= choices.min_comments
    if not kept.any():
        raise HacklesError(
            f"None of the {len(np.unique(thread)):,} discussions has {choices.min_comments} "
            "comments or more, so there is nothing to study."
        )
    if choices.max_discussions:
        for name, rows in by_subreddit(comments).items():
            threads = choices.random("sample", name).permutation(
                np.unique(thread[rows][kept[rows]])
            )
            kept[rows] &= np.isin(thread[rows], threads[: choices.max_discussions])
    return comments if kept.all() else comments.where(kept)


def describe(comments: Discussions, choices: Choices) -> dict[str, Any]:
    """One row of the data-set table."""
    flags, thread = comments.controversial, comments.thread
    known, count = int((~np.isnan(flags)).sum()), int(thread[-1]) + 1
    return {
        "discussions": count,
        "comments": len(flags),
        "mean_length": len(flags) / count,
        "labelled": known,
        "controversial": int((flags == 1).sum()),
        "share_controversial": float((flags == 1).sum() / known) if known else None,
        "controversial_discussions": int(
            (np.bincount(thread, flags == 1) >= choices.controversial_from).sum()
        ),
        "share_removed": float(comments.removed.mean()),
    }
