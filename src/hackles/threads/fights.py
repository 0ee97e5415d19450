"""Groups a thread's hostile comments into exchanges, and says how likely each is to be a fight."""

from collections import deque
from collections.abc import Callable
from operator import attrgetter

from hackles.schemas.events import Kind
from hackles.schemas.records import Entry
from hackles.threads.hostility import Features, HostileComment, Hostility

FightModel = Callable[[Features], float]
"""The probability that a comment is part of a fight."""
KEPT_COMMENTS = 100
RUDE = 0.15
"""Milder comments count in the sums, and join no exchange: they would link everybody."""
SUSPECT = 0.15
"""No exchange is a fight until a comment in it scores this for attack, however much it swears."""
THREAT = 0.8
"""The probability that a threat is given, so that it alerts at every sensitivity."""
CHAIN_REACH = 3  # replies
SAME_SITTING_SECONDS = 6 * 3600
_SEVERITY = attrgetter("probability", "size")


class Exchange:
    """Hostile comments that share people or a reply chain."""

    def __init__(self) -> None:
        self.comments: deque[HostileComment] = deque(maxlen=KEPT_COMMENTS)
        self.size = 0
        self.latest = self.probability = 0.0
        """The probability of a fight at its latest comment, and the highest at any."""
        self.incident_id = ""
        """That of its latest alert."""
        self._suspect = False
        self._no_attack, self._one_attack = 1.0, 0.0

    def add(self, comment: HostileComment, modelled: float) -> None:
        """Whatever the model says, a threat makes a fight, and so do two attacks.

        It learnt from few threats, and from few fights that stay out of long reply chains.
        """
        self.comments.append(comment)
        self.size += 1
        self._suspect |= comment.attack >= SUSPECT
        two_attacks = 0.0
        if comment.is_attack:
            real = comment.attack
            self._one_attack = self._one_attack * (1 - real) + self._no_attack * real
            self._no_attack *= 1 - real
            two_attacks = 1 - self._no_attack - self._one_attack
        self.latest = max(modelled * self._suspect, two_attacks, THREAT * comment.is_threat)
        self.probability = max(self.probability, self.latest)

    def remove(self, comment_id: str) -> int:
        """For an edit to take its place. Returns 1 if it was an attack."""
        if earlier := next((one for one in self.comments if one.id == comment_id), None):
            self.comments.remove(earlier)
        return bool(earlier and earlier.is_attack)

    def keep_last(self, comments: int) -> None:
        while len(self.comments) > comments:
            self.comments.popleft()


class Fights:
    def __init__(self, model: FightModel) -> None:
        self._hostility, self._model = Hostility(), model
        self._by_person: dict[int, Exchange] = {}
        self._by_comment: dict[str, tuple[Exchange, int]] = {}
        """The exchange that a reply would join, and how many replies away that is."""
        self._at_poster: Exchange | None = None
        self.attacks, self.peak = 0, 0.0

    def add(self, entry: Entry) -> Exchange | None:
        """If it is a hostile comment: the exchange that it has joined."""
        if entry.kind == Kind.POST:
            self._hostility.add_post(entry)
            return None
        comment = self._hostility.add(entry)
        above = self._by_comment.get((comment or entry).parent_id)
        if not comment or comment.features.rudeness < RUDE:
            if above and above[1] < CHAIN_REACH:
                self._by_comment.setdefault(entry.id, (above[0], above[1] + 1))
            return None
        exchange = self._exchange_of(comment, above[0] if above else None)
        if entry.revision:
            self.attacks -= exchange.remove(comment.id)
        exchange.add(comment, self._model(comment.features))
        self._by_comment[comment.id] = exchange, 1
        self._by_person[comment.author] = exchange
        if not comment.parent_id:
            self._at_poster = exchange
        else:
            self._by_person[comment.target] = exchange
        self.attacks += comment.is_attack
        self.peak = max(self.peak, exchange.latest)
        return exchange

    def _exchange_of(self, comment: HostileComment, above: Exchange | None) -> Exchange:
        """The worst that it has a part in, so that quarrels which meet go on as one."""
        found = [above, self._by_person.get(comment.author), self._by_person.get(comment.target)]
        if not comment.parent_id and self._at_poster:
            # Several who turn on the poster, one after another, are one exchange.
            last = self._at_poster.comments[-1]
            if not last.parent_id and comment.at - last.at <= SAME_SITTING_SECONDS:
                found.append(self._at_poster)
        return max(filter(None, found), key=_SEVERITY, default=None) or Exchange()
