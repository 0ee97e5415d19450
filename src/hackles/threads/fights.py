"""Groups a thread's hostile comments into exchanges, and says how likely each is to be a fight."""

from collections import deque
from collections.abc import Callable, Sequence

from hackles.schemas.events import Kind
from hackles.schemas.records import Entry
from hackles.threads.hostility import NOBODY, HostileComment, Hostility

FightModel = Callable[[Sequence[float]], float]
"""From a comment's `FEATURES`: the probability that it is part of a fight."""
KEPT_COMMENTS = 100
RUDE = 0.25
"""Milder comments count in the sums, and join no exchange: they would link everybody."""
CHAIN_REACH = 3  # replies
SAME_SITTING_SECONDS = 6 * 3600


class Exchange:
    """Hostile comments that share people or a reply chain."""

    __slots__ = ("comments", "incident_id", "latest", "probability", "size")

    def __init__(self) -> None:
        self.comments: deque[HostileComment] = deque(maxlen=KEPT_COMMENTS)
        self.size = 0
        self.latest = self.probability = 0.0
        """The probability of a fight at its latest comment, and the highest at any."""
        self.incident_id = ""
        """That of its latest alert."""

    def keep_last(self, comments: int) -> None:
        while len(self.comments) > comments:
            self.comments.popleft()


class Fights:
    __slots__ = (
        "_by_comment",
        "_by_person",
        "_hostility",
        "_model",
        "_unthreaded",
        "attacks",
        "peak",
    )

    def __init__(self, model: FightModel) -> None:
        self._hostility, self._model = Hostility(), model
        self._by_person: dict[int, Exchange] = {}
        self._by_comment: dict[str, tuple[Exchange, int]] = {}
        """The exchange that a reply would join, and how many replies away that is."""
        self._unthreaded: Exchange | None = None
        self.attacks, self.peak = 0, 0.0

    def add(self, entry: Entry) -> Exchange | None:
        """If it is a hostile comment: the exchange that it has joined."""
        if entry.kind == Kind.POST:
            self._hostility.add_post(entry)
            return None
        comment, above = self._hostility.add(entry), self._by_comment.get(entry.parent_id)
        if not comment or max(entry.score("rudeness") or 0, comment.attack) < RUDE:
            if above and above[1] < CHAIN_REACH:
                self._by_comment.setdefault(entry.id, (above[0], above[1] + 1))
            return None
        exchange = self._exchange_of(comment, above[0] if above else None)
        probability = max(self._model(comment.features), comment.threat * comment.is_threat)
        exchange.comments.append(comment)
        exchange.size, exchange.latest = exchange.size + 1, probability
        exchange.probability = max(exchange.probability, probability)
        self._by_comment[comment.id] = exchange, 1
        self._by_person[comment.author] = exchange
        if not comment.parent_id:
            self._unthreaded = exchange
        elif comment.target != NOBODY:
            self._by_person[comment.target] = exchange
        self.attacks += comment.is_attack
        self.peak = max(self.peak, probability)
        return exchange

    def _exchange_of(self, comment: HostileComment, above: Exchange | None) -> Exchange:
        """The largest that it has a part in, so that quarrels which meet go on as one."""
        found = [above, self._by_person.get(comment.author), self._by_person.get(comment.target)]
        if not comment.parent_id and self._unthreaded:
            # Without parents, only the order tells what belongs together.
            last = self._unthreaded.comments[-1]
            if not last.parent_id and comment.at - last.at <= SAME_SITTING_SECONDS:
                found.append(self._unthreaded)
        return max(filter(None, found), key=lambda one: one.size, default=None) or Exchange()
