"""Reads the ids and addresses by which a user names a comment, a thread or a subreddit."""

import re

from hackles.schemas.erasure import COMMENT, SUBREDDIT, THREAD
from hackles.streams.reddit.names import ID, subreddit_name

_STARTS = {
    "comment": COMMENT,
    "t1": COMMENT,
    "thread": THREAD,
    "t3": THREAD,
    "subreddit": SUBREDDIT,
}
_SUBREDDIT = re.compile(r"(?:(?:https?://)?[\w.]*reddit\.com)?/?r/[^/]+/?", re.I)
_ADDRESS = re.compile(r".*/comments/([\w-]+)(?:/[^/?#]*(?:/([\w-]+))?)?/?(?:[?#].*)?", re.ASCII)


def target_name(typed: str, kind: str = "") -> str | None:
    """Of what a user typed. A bare word needs its `kind`: comment, thread or subreddit."""
    start, name = _STARTS.get(kind, ""), None
    if address := _ADDRESS.fullmatch(typed):
        thread_id, comment_id = address.groups()
        name = COMMENT + comment_id if comment_id and start != THREAD else THREAD + thread_id
    elif _SUBREDDIT.fullmatch(typed) or (start == SUBREDDIT and "/" not in typed):
        name = SUBREDDIT + subreddit_name(typed)
    elif (match := ID.fullmatch(typed)) and (own := _STARTS.get(match[1], start)):
        name = own + match[2]
    return name if name and name.startswith(start) else None
