"""The names that people's files give to Reddit's fields."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Owner = Literal["", "comment", "post"]

ALIASES = {
    "id": "id | parsed_id | id36 reddit_id",
    "link_id": "link_id | parent_post_id parent_submission_id | parsed_post_id conversation_id"
    " | submission post thread",
    "parent_id": "parent_id | parent_comment_id | parsed_parent_id"
    " | parent reply_to reply_to_id in_reply_to in_reply_to_id",
    "subreddit": "subreddit | subreddit_display_name parsed_community_name"
    " | subreddit_name community_name subreddit_name_prefixed | community sub category_label",
    "author": "author | author_name author_username username | user redditor commenter"
    " | author_fullname | author_id user_id",
    "created_utc": "created_utc"
    " | created created_at created_on created_time created_date created_datetime created_timestamp"
    " created_iso creation_date creation_time date_created time_created"
    " posted posted_at posted_on posted_time posted_date date_posted time_posted published_at"
    " | timestamp unix_timestamp unix_time epoch utc utc_time utc_datetime | datetime date time",
    "body": "body | text content message comment | body_text text_content raw_text"
    " | comments reply",
    "title": "title",
    "selftext": "selftext",
    "link_flair_text": "link_flair_text | link_flair flair flair_text",
    "is_submitter": "is_submitter | is_op",
    "controversiality": "controversiality | controversial is_controversial",
    "retrieved_on": "retrieved_on | retrieved_utc | retrieved_at scraped_at",
    "permalink": "permalink | full_link reddit_url | url | link uri",
    "type": "data_type | type kind record_type item_type content_type",
}
"""Reddit's own name comes first. A bar parts better names from worse ones."""
AS_NAMED = (
    "name", "distinguished", "edited", "stickied", "locked", "removed", "spam", "deleted",
    "removed_by_category", "_meta", "_meta.retrieved_2nd_on", "url_overridden_by_dest",
    "post_hint", "body_html", "selftext_html", "emotion_model",
)  # fmt: skip
_OWNERS: dict[Owner, tuple[str, ...]] = {
    "comment": ("comment", "comm", "reply"),
    "post": ("post", "submission", "thread", "link"),
}
_NOT_A_LETTER = re.compile(r"[\W_]+")


class Meaning(NamedTuple):
    field: str
    owner: Owner
    """Whose field the name says that it is, as `post_author` does."""
    rank: int
    """0 for Reddit's own name."""


def squashed(name: str) -> str:
    """
    >>> {squashed(name) for name in ("Comment ID", "commentId", "comment.id")}
    {'commentid'}
    """
    return _NOT_A_LETTER.sub("", name).lower()


def meaning(name: str) -> Meaning | None:
    """
    >>> meaning("Post Created At")
    Meaning(field='created_utc', owner='post', rank=1)
    """
    return _MEANINGS.get(squashed(name))


def _plain() -> Iterator[tuple[str, Meaning]]:
    for field, names in (ALIASES | {name: name for name in AS_NAMED}).items():
        for rank, equals in enumerate(names.split("|")):
            for name in equals.split():
                yield name, Meaning(field, "", rank)
                if field == "created_utc" and rank and name != "created":
                    yield f"{name}_utc", Meaning(field, "", rank)


def _owned() -> Iterator[tuple[str, Meaning]]:
    """Each name after or before its owner's, as in `comment_id` and a join's `id_comment`."""
    for name, (field, _, rank) in _plain():
        for owner, words in _OWNERS.items():
            means = Meaning(field, owner, rank)
            if owner == "post" and field == "id":
                means = Meaning("link_id", "", rank + 1)
            for word in words:
                if (field, word) != ("type", "comment") and name not in ("comment", "comments"):
                    yield from ((word + name, means), (name + word, means))


_MEANINGS = {squashed(name): means for name, means in (*_owned(), *_plain())} | {
    "comment": Meaning("body", "comment", 1),
    "structure": Meaning("id", "comment", 1),  # RedditExtractoR 2's place in the tree
}
