"""Stores item updates: as erasures, labels, post outcomes, and moderators' actions."""

from collections.abc import Iterator, Sequence

from hackles.agents.alerting.store import Incidents
from hackles.agents.retention.store import Erasures
from hackles.schemas.communities import Describe
from hackles.schemas.erasure import AUTHOR, Erasure, name_of
from hackles.schemas.events import VOTES, Event, ItemUpdate, Kind, Label
from hackles.schemas.incidents import Action, handling
from hackles.storage.journal import Place, Store

_ERASING = {"deleted": "", "anonymous": AUTHOR}
_Placed = list[tuple[ItemUpdate, Place]]
_OF_COMMENTS = {
    "removed": "removed_comment",
    "withheld": "removed_comment",
    "up": "restored_comment",
}
# A thread's state, and the action that leads to it.
_CHANGES = {
    "locked": ("locked", True, "locked"),
    "unlocked": ("locked", False, "unlocked"),
    "removed": ("removed", True, "removed"),
    "withheld": ("removed", True, "removed"),
    "deleted": ("removed", True, "removed"),
    "up": ("removed", False, "restored"),
}


class UpdateHandler:
    """Storing the same updates again changes nothing."""

    def __init__(self, store: Store, delay: int, describe: Describe) -> None:
        """Votes are in, and a post has stayed up, `delay` seconds after posting."""
        self._store, self.delay, self._describe = store, delay, describe
        self._erasures = Erasures(store.client, store.clock)
        self._incidents = Incidents(store.client, store.clock)

    def file(
        self, updates: Sequence[ItemUpdate], live: bool = True, arrived: Sequence[Event] = ()
    ) -> None:
        """A replay's updates were read long afterwards, so they silence no alert.

        A live update of an unknown item waits until that item is among those that have `arrived`.
        """
        self._erasures.order(
            [
                Erasure(_ERASING[one.what] + name_of(one.kind, one.id), whole=False)
                for one in updates
                if one.what in _ERASING
            ]
        )
        if live:
            updates = [*self._store.early_updates(arrived), *updates]
        places = self._store.places(updates)
        if live and (early := [one for one in updates if (one.kind, one.id) not in places]):
            self._store.keep_early_updates(early)
            places |= self._store.places(early)  # another shard may have just stored one
        placed = [(n, places[n.kind, n.id]) for n in updates if (n.kind, n.id) in places]
        placed.sort(key=lambda pair: pair[0].at)
        self._store.add_labels(self._labels(placed))
        self._store.add_post_outcomes(list(self._post_outcomes(placed)))
        if live:
            self._incidents.add_actions(list(self._actions(placed)))

    def _labels(self, placed: _Placed) -> list[Label]:
        """A flag that was read too early is unknown. Learning takes a label from when it came."""
        now = self._store.clock.now()
        return [
            Label(one.id, *place, now, VOTES[one.what])
            for one, place in placed
            if one.what in VOTES and one.at >= place.created_utc + self.delay
        ]

    def _post_outcomes(self, placed: _Placed) -> Iterator[tuple[str, int, bool]]:
        """That a post is up counts once it has been for long enough, or if it was put back."""
        posts = [(one, place) for one, place in placed if one.kind is Kind.POST]
        removed = self._store.removed({one.id for one, _ in posts if one.what == "up"})
        for one, place in posts:
            settled = one.at >= place.created_utc + self.delay or one.id in removed
            if one.what == "removed":
                removed.add(one.id)
                yield one.id, one.at, True
            elif one.what == "up" and settled:
                yield one.id, one.at, False

    def _actions(self, placed: _Placed) -> Iterator[Action]:
        """The last word on each matter, where it is newer than what is known, and differs."""
        latest: dict[tuple[Kind, str, str], tuple[ItemUpdate, Place]] = {}
        for one, place in placed:
            if one.what in _CHANGES and (one.kind is Kind.POST or one.what in _OF_COMMENTS):
                latest[one.kind, one.id, _CHANGES[one.what][0]] = one, place
        logs = self._incidents.actions({place.thread_id for _, place in latest.values()})
        for one, (thread_id, subreddit, _) in latest.values():
            log, at_ms = logs[thread_id], 1000 * one.at
            who = self._describe(subreddit).platform
            if one.kind is Kind.COMMENT:
                own, verb = [a for a in log if a.comment_id == one.id], _OF_COMMENTS[one.what]
                state, last = (own[-1].action, own[-1].at_ms) if own else ("restored_comment", 0)
                if verb != state and one.at >= last // 1000:
                    yield Action(thread_id, subreddit, max(at_ms, last + 1), who, verb, 0, one.id)
                continue
            matter, wanted, verb = _CHANGES[one.what]
            verbs = {verb for about, _, verb in _CHANGES.values() if about == matter}
            last = max((action.at_ms for action in log if action.action in verbs), default=0)
            if getattr(handling(log), matter) != wanted and one.at >= last // 1000:
                yield Action(thread_id, subreddit, max(at_ms, last + 1), who, verb)
