"""Predecessors and successors by reply tree: parent and ancestors, replies and descendants."""

from collections.abc import Sequence
from math import isnan, nan

from msgspec import Struct

from hackles.threads.tone import Tone

REACH = 5
"""Ancestors and descendants are counted this many replies away, which keeps a comment O(1)."""
POST = ""
_NOTHING = (0,) * REACH


class Node(Struct, gc=False):
    """A comment or the post; or, with only `below` set, one that is known from replies to it."""

    parent_id: str | None = None
    created_utc: float = nan
    tone: Tone = 0
    depth: float = nan
    below: Sequence[Tone] = _NOTHING
    """The sums of its descendants, level by level."""


class Tree:
    __slots__ = ("_waiting", "nodes")

    def __init__(self) -> None:
        self.nodes = {POST: Node(depth=-1)}
        self._waiting: dict[str, list[str]] = {}

    def add_post(self, created_utc: int, tone: Tone) -> None:
        self.nodes[POST].created_utc, self.nodes[POST].tone = created_utc, tone

    def add(self, comment_id: str, parent_id: str, created_utc: int, tone: Tone) -> None:
        """The parent may come later, or never."""
        nodes = self.nodes
        early = nodes.get(comment_id)
        node = nodes[comment_id] = Node(parent_id, created_utc, tone)
        if parent_id not in nodes:
            nodes[parent_id] = Node()
        rising = [tone]
        if early:
            node.below = early.below
            rising += early.below
        for distance, ancestor in enumerate(self.ancestors(node)):
            below = ancestor.below = list(ancestor.below)
            for level, added in enumerate(rising[: REACH - distance], distance):
                below[level] += added
        depth = nodes[parent_id].depth + 1
        if isnan(depth):
            self._waiting.setdefault(parent_id, []).append(comment_id)
        else:
            self._settle(comment_id, depth)

    def ancestors(self, node: Node) -> list[Node]:
        """Nearest first. The post is the last, if it is within reach."""
        found: list[Node] = []
        while node.parent_id is not None and len(found) < REACH:
            node = self.nodes[node.parent_id]
            found.append(node)
        return found

    def _settle(self, comment_id: str, depth: float) -> None:
        """Each comment is given its depth once, when its path to the post is complete."""
        unsettled = [(comment_id, depth)]
        while unsettled:
            comment_id, depth = unsettled.pop()
            self.nodes[comment_id].depth = depth
            if comment_id in self._waiting:
                unsettled += [(reply, depth + 1) for reply in self._waiting.pop(comment_id)]
