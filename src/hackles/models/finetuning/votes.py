"""Examples that teach the encoder what draws votes, for the starter's heads to read."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from hackles.models.finetuning.material import SHORT, Example, Material, example
from hackles.models.forecast.recipe.votes import Votes, mean_of_others
from hackles.schemas.models import Numbers

REPLIES, OTHERS = 0.8, 0.22  # the shares kept of replies to opposed comments, and of the rest
PRIOR = 20  # comments at the overall rate, added to each subreddit's
TOPIC = 3


def vote_examples(material: Material, second_round: bool) -> Iterator[Example]:
    """Each comment comes in one round only. What is seen twice is partly learnt by heart, and the
    starter's trees would trust the wording more than new comments deserve."""
    comments, votes, rng = material.comments, material.comments.votes, np.random.default_rng(0)
    targets = _targets(votes)
    share = np.where(votes.opposed, 1, np.where(targets[:, 2] == 1, REPLIES, OTHERS))
    usable = comments.trainable & comments.first_dump & votes.known & votes.taught
    rows = np.flatnonzero(usable & (rng.random(len(share)) < share))
    offsets = logit(_rates(targets[rows], votes.subreddit[rows]).clip(0.001, 0.999))
    offsets[:, TOPIC] = offsets[:, TOPIC].mean()
    now = (rng.random(len(rows)) < 0.5) != second_round
    texts = comments.texts[rows[now]]
    material.score_emotions(text for text in texts if len(text) < SHORT)
    for text, target, offset in zip(texts, targets[rows[now]], offsets[now], strict=True):
        emotions = material.emotions[text] if len(text) < SHORT else None
        one = example(text, votes=target, emotions=emotions)
        yield one._replace(windows=1, offsets=offset)


def _targets(votes: Votes) -> Numbers:
    """Flagged; flagged or downvoted; the same of the parent; of the thread; the score's rank."""
    opposed = np.where(votes.known, votes.opposed, np.nan)
    topic = np.minimum(1, 3 * mean_of_others(votes.thread, opposed, doubt=5))
    above = np.append(opposed, np.nan)[votes.parent]
    return np.column_stack([votes.flagged, opposed, above, topic, votes.ranks()])


def _rates(targets: Numbers, subreddits: np.ndarray) -> Numbers:
    """Each row's subreddit's. Measured from these, the model cannot gain by learning its jargon."""
    columns = []
    for column in targets.T:
        total, count = (
            np.bincount(subreddits, part) for part in (np.nan_to_num(column), ~np.isnan(column))
        )
        columns.append(((total + PRIOR * np.nanmean(column)) / (count + PRIOR))[subreddits])
    return np.column_stack(columns)
