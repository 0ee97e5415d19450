"""Drops what a poller has already passed on, since every listing repeats most of the last."""

from collections import OrderedDict
from collections.abc import Hashable

from hackles.schemas.events import VOTES, Batch

REMEMBERED = 100_000
_MATTERS = {"locked": "lock", "unlocked": "lock", "anonymous": "author", "deleted": "deletion"}


class ChangeFilter:
    """What it has forgotten passes again, which is harmless: storing a repeat changes nothing."""

    def __init__(self) -> None:
        self._last: OrderedDict[int, int] = OrderedDict()

    def changes(self, batch: Batch) -> Batch:
        """Votes are left out too. They count only when the labeler reads them."""
        return Batch(
            [
                e
                for e in batch.events
                if self._is_new((e.kind, e.id), (e.text, e.selftext, e.state))
            ],
            0,
            [letter for letter in batch.dead_letters if self._is_new(letter.source, letter.reason)],
            updates=[
                one
                for one in batch.updates
                if one.what not in VOTES
                and self._is_new((one.kind, one.id, _MATTERS.get(one.what)), one.what)
            ],
        )

    def _is_new(self, subject: Hashable, state: Hashable) -> bool:
        """Only hashes are kept, so no text outlasts its erasure here."""
        key, now = hash(subject), hash(state)
        before, self._last[key] = self._last.pop(key, None), now
        if len(self._last) > REMEMBERED:
            self._last.popitem(last=False)
        return before != now
