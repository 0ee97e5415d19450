"""Who answers whom in a thread, and in what words: the part of it that only forecasts read."""

from collections import defaultdict
from collections.abc import Sequence
from math import nan
from random import Random
from zlib import crc32

from msgspec import Struct

from hackles.schemas.emotions import UNIT
from hackles.schemas.inputs import FEELINGS, HEAD_SPREAD, HEADS, INCIVILITY, TEXT_FEATURES
from hackles.schemas.records import Entry
from hackles.threads.positions import Positions
from hackles.threads.tone import FeatureSum, feature_count


def _made_up(item_id: str) -> list[int]:
    """Text features that could be any text's, and are always the same for one id."""
    random = Random(item_id)
    common = random.gauss()
    values = (
        0.5 + HEAD_SPREAD * (0.8 * common + 0.6 * random.gauss())
        if feature in (*HEADS, "length")
        else (feature in (*FEELINGS, *INCIVILITY)) * (0.002 + random.random() ** 12)
        for feature in TEXT_FEATURES
    )
    return [round(UNIT * min(1, max(0, value))) for value in values]


def _whole(text_features: list[int]) -> list[int]:
    """A text that was stored before hostility was scored counts as civil."""
    missing = len(TEXT_FEATURES) - len(text_features)
    return text_features + [0] * missing if missing else text_features


class Seat(Struct, gc=False):
    """One comment's place in the conversation."""

    author: int
    parent_author: int | None
    """None under the post, or under a comment that had not arrived."""
    created_utc: int
    arrived: int
    branch: int
    """The position of the top-level comment that it descends from."""
    exchange: int
    """How many replies in a row two people have now traded, not counting the first."""
    authors: int
    text_features: FeatureSum
    on_arrival: tuple[float, ...] = ()
    new_repliers: int = 0
    seconds_to_last_reply: float = nan


class Context:
    __slots__ = (
        "_branches",
        "_donors",
        "_exchanges",
        "_posted",
        "_poster",
        "_received",
        "_written",
        "seats",
    )

    def __init__(self) -> None:
        self.seats: dict[str, Seat] = {}
        self._written: dict[int | None, FeatureSum] = {}
        self._received: dict[int, FeatureSum] = defaultdict(int)
        self._branches: dict[int, FeatureSum] = defaultdict(int)
        self._donors: list[Sequence[int]] = []
        self._exchanges = 0
        self._poster: int | None = None
        self._posted = nan

    def add_post(self, post: Entry) -> Sequence[int]:
        """Returns the text features that stand for it."""
        self._poster, self._posted = post.author, post.created_utc
        return _whole(post.text_features or _made_up(post.id))

    def text_features_of(self, comment: Entry) -> Sequence[int]:
        """Its own; or, if its text is gone, those of an earlier comment picked at random.

        A dump shows which comments were deleted later, and a live stream does not. A gap or a
        constant in their place would let a model see that.
        """
        donors = self._donors
        if comment.text_features:
            donors.append(_whole(comment.text_features))
            return donors[-1]
        if not donors:
            return _made_up(comment.id)
        return donors[crc32(comment.id.encode()) % len(donors)]

    def add(
        self,
        comment: Entry,
        text_features: Sequence[int],
        summed: FeatureSum,
        siblings: int,
        table: Positions,
    ) -> None:
        """Call it once the comment is in `table`."""
        author, time, position = comment.author, comment.created_utc, len(table) - 1
        earlier = self._written.get(author, 0)
        if comment.poster:
            self._poster = author
        seat = Seat(author, None, time, comment.at, position, 0, table.authors, summed)
        if parent := self.seats.get(comment.parent_id):
            seat.parent_author, seat.branch = parent.author, parent.branch
            if parent.parent_author == author != parent.author:
                seat.exchange = parent.exchange + 1
                self._exchanges += 1
            parent.new_repliers += not earlier
            parent.seconds_to_last_reply = time - parent.created_utc
            self._received[parent.author] += summed
        self.seats[comment.id] = seat
        self._written[author] = earlier + summed
        self._branches[seat.branch] += summed
        seat.on_arrival = (
            time - self._posted,
            author == self._poster,
            parent is not None and parent.author == self._poster,
            feature_count(earlier),
            seat.exchange,
            siblings,
            parent.created_utc - self._posted if parent else nan,
            seat.branch,
            table.share_within(3600),
            table.share_within(4 * 3600),
            table.seconds_for(5),
            *text_features,
        )

    def changing(self, seat: Seat, table: Positions) -> tuple[float, ...]:
        """The last of the inputs in `CHANGING`, from `branch_share` on."""
        comments, authors = len(table), table.authors
        return (
            feature_count(self._branches[seat.branch]) / comments,
            self._exchanges / comments,
            authors / comments,
            authors - seat.authors,
            seat.new_repliers,
            seat.seconds_to_last_reply,
        )

    def sums(self, seat: Seat) -> tuple[FeatureSum, FeatureSum, FeatureSum, FeatureSum]:
        """The author's other comments, replies to the author, the parent's author's comments,
        and the rest of the branch."""
        return (
            self._written[seat.author] - seat.text_features,
            self._received.get(seat.author, 0),
            self._written.get(seat.parent_author, 0),
            self._branches[seat.branch] - seat.text_features,
        )
