"""Tells whether a row is a comment, a post, or about a community or a user."""

from hackles.streams.files.dialect import Row
from hackles.streams.reddit.saved.aliases import squashed
from hackles.streams.reddit.saved.cells import bare_id, is_nothing
from hackles.streams.reddit.saved.layout import POSITION, Layout
from hackles.streams.reddit.saved.permalinks import permalink_parts

NO_PARENT = ("0", 0, "0.0", "-1", -1, "root")
_TYPES = {
    **dict.fromkeys(("comment", "comments", "reply", "t1", "t1_"), "comment"),
    **dict.fromkeys(("post", "posts", "submission", "thread", "t3", "t3_"), "post"),
    **dict.fromkeys(("community", "subreddit", "t5", "t5_"), "community"),
    **dict.fromkeys(("user", "redditor", "t2", "t2_"), "user"),
}


def kind_of(layout: Layout, row: Row, comment: Row) -> str:
    """`comment` has the fields that the row would have as a comment."""
    has_text = not is_nothing(comment.get("body"))
    has_title = bool(layout.title) and not is_nothing(row[layout.title or ""])
    if has_text and layout.texts_only:
        return "comment"
    said = [str(row[column]).strip().lower() for column in layout.types]
    said += [f"{comment.get(field)}."[:3] for field in ("name", "id")]  # a fullname's prefix
    kind = next(filter(None, map(_TYPES.get, said)), None)
    if kind in ("community", "user") and not has_text:
        return kind
    if (layout.title and "body" not in layout.own) or (
        kind == "post" and has_text and not layout.has_own_text
    ):
        return "post"
    if kind == "comment" or not has_title or (has_text and layout.has_own_text):
        return "comment"
    return "post" if kind == "post" or not _is_reply(layout, row, comment) else "comment"


def _is_reply(layout: Layout, row: Row, comment: Row) -> bool:
    """Of a row with a title, which a comment's row may have as its thread's."""
    if "body" not in comment:
        return False
    own, thread = bare_id(comment.get("id")), bare_id(comment.get("link_id"))
    if is_nothing(comment["body"]) and squashed(layout.own.get("link_id", "")) != "linkid":
        return False
    if bare_id(comment.get("parent_id")) not in ("", own, *NO_PARENT):
        return True
    if own and thread and own != thread and not POSITION.fullmatch(own):
        return True
    parts = (permalink_parts(row[column]) for column in layout.addresses[:1])
    return any(part and part[2] and own in ("", part[2]) for part in parts)
