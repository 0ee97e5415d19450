"""A Discourse community is a whole forum or one of its categories, named by its address."""

import re
from collections.abc import Collection, Mapping

_PAGES = "latest|top|new|hot|unread|categories|about"
_FORUM = rf"(https?://[^/]+(?:/(?!(?:c|t|u|r|post|comment|{_PAGES})(?:/|$))[\w-]+)?)"
_COMMUNITY = re.compile(
    rf"{_FORUM}(?:(/c/(?:[\w%-]+/)+(\d+))(?:/none|/all)?(?:/l/\w+)?|/(?:{_PAGES}))?"
)
TOPIC = re.compile(rf"{_FORUM}/t/(?:(?!\d+/)[\w%-]+/)?(\d+)(?:/(\d+))?")
"""The forum, the topic, and a post's number in it."""


def parts_of(address: str) -> tuple[str, str, int] | None:
    """The forum's address, and the category's path and id; the last two are empty for a forum.

    >>> parts_of("https://example.org/forum/c/help/billing/12/l/top")
    ('https://example.org/forum', '/c/help/billing/12', 12)
    """
    found = _COMMUNITY.fullmatch(address)
    return (found[1], found[2] or "", int(found[3] or 0)) if found else None


def by_category(communities: Collection[str]) -> dict[int, str]:
    """The whole forum is category 0."""
    return {parts[2]: name for name in communities if (parts := parts_of(name))}


def community_of(category: int, watched: Mapping[int, str], parents: Mapping[int, int]) -> str:
    """The narrowest that holds this category; empty if none does."""
    parent = parents.get(category, 0)
    return next(filter(None, map(watched.get, (category, parent, parents.get(parent, 0), 0))), "")
