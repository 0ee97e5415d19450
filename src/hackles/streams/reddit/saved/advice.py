"""Tells a user which column is missing or in doubt, and what to type."""

import shlex
from collections.abc import Sequence

from hackles.formatting import listed, plain
from hackles.streams.reddit.saved.layout import COMMENT_NEEDS, Layout
from hackles.streams.reddit.saved.permalinks import permalink_parts

_POST_NEEDS = ("id", "subreddit", "created_utc", "title")
_NOUNS = {"link_id": "thread", "created_utc": "time", "body": "text", "parent_id": "parent"}
_LISTED = 40


def advice(layout: Layout, all_names: Sequence[str], *, has_subreddit: bool) -> str:
    """Why rows cannot be read, and the flag to type. Empty if the columns are not to blame."""
    all_names = all_names or layout.columns.names
    names = [f"`{plain(name, 40)}`" for name in all_names[:_LISTED]]
    more = len(all_names) - len(names)
    found = f"Its columns are {', '.join(names)}{f' and {more:,} more' if more else ''}."
    if layout.texts_only and layout.columns.absent:
        return f"It has no column `{plain(layout.columns.absent[0])}`. {found}"
    for field, rivals in layout.doubts.items():
        flags = (f"--column {shlex.quote(f'{field}={plain(name)}')}" for name in rivals)
        noun = _NOUNS.get(field, field)
        return f"More than one column could be the {noun}. {found} Add {' or '.join(flags)}."
    given = "subreddit" if has_subreddit and not layout.addresses else ""
    if not (missing := [field for field in _missing(layout) if field != given]):
        return ""
    nouns = listed([f"the {_NOUNS.get(field, field)}" for field in missing])
    flags = (f"--column {field}=NAME" for field in missing)
    alone = " If all is from one subreddit, --subreddit NAME says which."
    return f"No column was found for {nouns}. {found} Add {' '.join(flags)}." + alone * (
        "subreddit" in missing and not layout.addresses
    )


def _missing(layout: Layout) -> list[str]:
    if layout.texts_only:
        return [] if "body" in layout.own else ["body"]
    is_posts = layout.title and not (layout.has_own_text or "parent_id" in layout.own)
    found = set(dict(layout.post if is_posts else layout.comment))
    if layout.follows_parents and "t3_" in str(layout.columns.sample(layout.own["parent_id"])):
        found.add("link_id")
    for column in layout.addresses:
        for parts in filter(None, map(permalink_parts, layout.columns.sample(column))):
            fields = "subreddit", "id" if is_posts else "link_id", "id"
            found.update(field for field, part in zip(fields, parts, strict=True) if part)
    return [f for f in (_POST_NEEDS if is_posts else COMMENT_NEEDS) if f not in found]
