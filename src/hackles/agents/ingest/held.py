"""Holds back the timers' snapshots of a community whose own source is behind the shard's clock.

Other sources move the clock on, so comments and alerts never wait. But a 5-minute snapshot that
was stored during an outage would lack the replies that come after it, for good.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from hackles.schemas.communities import community_key
from hackles.schemas.records import STALE_SECONDS
from hackles.threads.features import Snapshot


class HeldSnapshots:
    def __init__(self, watermark: int) -> None:
        """Until a batch tells the watermarks, this one holds for all; 0 holds nothing back."""
        self._watermarks: Mapping[str, int] = {"": watermark} if watermark else {}
        self._held: dict[str, dict[tuple[str, int], Snapshot]] = defaultdict(dict)

    def follow(self, watermarks: Mapping[str, int]) -> None:
        self._watermarks = watermarks

    def earliest(self) -> int:
        """0 if none is held. After a crash, the timers from this time on must fire again."""
        return min((one.at for held in self._held.values() for one in held.values()), default=0)

    def is_outdated(self, thread_id: str, at: int) -> bool:
        """Whether an entry of this time belongs in a snapshot that is held."""
        return any(one.at > at for one in self._held.get(thread_id, {}).values())

    def drop(self, thread_id: str, default: int) -> int:
        """Returns the time from which the thread's snapshots must be made again."""
        return min((one.at for one in self._held.pop(thread_id, {}).values()), default=default)

    def sift(self, snapshots: list[Snapshot]) -> list[Snapshot]:
        """Returns those that need not wait. One that is made again replaces the one held."""
        if not (self._watermarks or self._held):
            return snapshots
        for one in snapshots:
            if one.horizon:
                self._held[one.thread_id][one.id, one.horizon] = one
        return [one for one in snapshots if not one.horizon]

    def release(self, clock: int) -> list[Snapshot]:
        """Those that are complete. A comment that is later than `STALE_SECONDS` is only context."""
        ready: list[Snapshot] = []
        for thread_id, held in list(self._held.items()):
            until = max(self._watermark(held.values(), clock), clock - STALE_SECONDS)
            ready += [held.pop(key) for key, one in list(held.items()) if one.at <= until]
            if not held:
                del self._held[thread_id]
        return ready

    def _watermark(self, snapshots: Iterable[Snapshot], clock: int) -> int:
        name = community_key(next(iter(snapshots)).subreddit)
        return self._watermarks.get(name) or self._watermarks.get("", clock)
