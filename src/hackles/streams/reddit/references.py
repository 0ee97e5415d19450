"""Reads the ids and addresses by which a user names a comment, a thread or a subreddit."""

import re

from hackles.schemas.erasure import COMMENT, SUBREDDIT, THREAD
from hackles.streams.reddit.names import ID, NAME, subreddit_name

_STARTS = {"comment": COMMENT, "t1": COMMENT, "thread": THREAD, "t3": THREAD}
_ADDRESS = re.compile(r".*/comments/([\w-]+)(?:/[^/?#]*(?:/([\w-]+))?)?/?(?:[?#].*)?", re.ASCII)
_SUBREDDIT = re.compile(r"(?:(?:https?://)?[\w.]*reddit\.com)?/?r/[^/]+/?", re.I)


def targets(typed: str, kind: str) -> list[str]:
    """A bare word needs its `kind`."""
    if address := _ADDRESS.fullmatch(typed):
        thread_id, comment_id = address.groups()
        return [*([COMMENT + comment_id] if comment_id else []), THREAD + thread_id]
    if _SUBREDDIT.fullmatch(typed) or (kind == "subreddit" and NAME.fullmatch(typed)):
        return [SUBREDDIT + subreddit_name(typed)]
    if (match := ID.fullmatch(typed)) and (start := _STARTS.get(match[1] or kind)):
        return [start + match[2]]
    return []
