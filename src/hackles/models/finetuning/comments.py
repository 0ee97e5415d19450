"""The training comments, with their labels and their votes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.models.finetuning.datasets import TRUTH, Labels, digest
from hackles.models.forecast.metrics import Flags
from hackles.models.forecast.recipe.votes import Votes, read_votes
from hackles.models.forecast.text_features import as_posted
from hackles.models.text.markdown import own_words
from hackles.models.text.scorer import Matrix
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Kind
from hackles.schemas.models import Numbers, Whole

FEWEST_ATTACKS = 10


class Comments(NamedTuple):
    """A row for each post and comment."""

    ids: list[str]
    texts: NDArray[np.object_]
    """As the model reads them. Empty for a post, a bot's comment, or a text that is gone."""
    labels: NDArray[np.str_]
    """Empty where there is none."""
    weights: Numbers
    """In a thread that was labelled whole, the number of threads that it stands for; else 0."""
    exchange: Flags
    """Whether the author also wrote what their parent answers."""
    votes: Votes
    first_dump: Flags
    """Only these teach anything but their own labels."""

    @property
    def whole(self) -> Flags:
        """Kept out of training, for calibration and for what is fitted to the scores later."""
        return np.asarray((self.weights > 0) & (self.texts != ""))

    @property
    def trainable(self) -> Flags:
        return np.asarray((self.weights == 0) & (self.texts != ""))

    def sample_of_whole(self, share: float) -> tuple[Whole, Numbers]:
        """Rows and weights: all the hostile comments of whole threads, and a share of the rest."""
        chances = np.where(self.labels == "none", share, 1)
        lucky = np.random.default_rng(0).random(len(chances)) < chances
        rows = np.flatnonzero(self.whole & lucky)
        return rows, 1 / chances[rows]

    def truth(self, rows: Whole) -> Matrix:
        return np.array([TRUTH[label] for label in self.labels[rows]], np.float32)

    def context(self) -> Matrix:
        """What a teacher may know beyond the text: votes, which the student can never see."""
        parent, opposed = self.votes.parent, self.votes.opposed
        columns = parent < 0, opposed, self.votes.score < -3, opposed[parent] & (parent >= 0)
        return np.column_stack([*columns, self.exchange]).astype(np.float32)


def read_comments(dumps: Sequence[str], labelled_only: Sequence[str], labels: Labels) -> Comments:
    events, votes = read_votes([*dumps, *labelled_only])
    main = len(read_votes(dumps)[0]) if labelled_only else len(events)
    texts = [
        own_words(as_posted(e.words or "")) if e.kind is Kind.COMMENT and not e.bot else ""
        for e in events
    ]
    authors, parent = np.array([event.author for event in events]), votes.parent
    grandparent = np.where(parent >= 0, parent[parent], -1)
    comments = Comments(
        [event.id for event in events],
        np.array(texts, object),
        np.array([labels.of(event.id, event.thread_id) for event in events]),
        np.array([labels.threads.get(digest(event.thread_id), 0.0) for event in events]),
        (grandparent >= 0) & (authors[grandparent] == authors),
        votes,
        np.arange(len(events)) < main,
    )
    attacks = comments.labels == "attack"
    if min(attacks[comments.whole].sum(), attacks[comments.trainable].sum()) < FEWEST_ATTACKS:
        raise HacklesError(
            f"Training needs {FEWEST_ATTACKS} labelled attacks in whole threads, and as many in "
            "excerpts. Give the dumps that the labels were made from."
        )
    return comments
