"""The subreddit, thread and comment that a permalink names."""

import re

_PERMALINK = re.compile(
    r"(?:\br/([\w.:-]+)/|/)comments/(\w+)(?:/[^/?#]*/(\w+)(?=[/?#.]|\s*$))?|//redd\.it/(\w+)",
    re.ASCII,
)


def permalink_parts(address: object) -> tuple[str | None, str, str | None] | None:
    """None if it is no permalink.

    >>> permalink_parts("https://old.reddit.com/r/News/comments/abc/a_title/def/?context=3")
    ('News', 'abc', 'def')
    >>> permalink_parts("https://redd.it/abc")
    (None, 'abc', None)
    """
    found = _PERMALINK.search(address, 0, 2000) if isinstance(address, str) else None
    return (found[1], found[2] or found[4], found[3]) if found else None
