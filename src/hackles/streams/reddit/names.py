"""Reddit's ids and subreddits' names."""

import re

from hackles.schemas.errors import BadRecordError

ID = re.compile(r"(?:(t[13])_)?([\w-]{1,64})", re.ASCII)
NAME = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_SUBREDDIT_PLACE = re.compile(r"(?:(?:https?://)?[\w.]*reddit\.com)?/?r/([^/?#]*).*", re.I)


def subreddit_name(typed: str) -> str:
    """`News`, `r/News`, `/r/news/` and the subreddit's address are all `news`."""
    place = _SUBREDDIT_PLACE.fullmatch(typed.strip())
    name = place[1] if place else typed.strip()
    if not NAME.fullmatch(name) or not name.strip("."):
        raise BadRecordError(f"{typed!r} is not the name of a subreddit")
    return name.lower()
