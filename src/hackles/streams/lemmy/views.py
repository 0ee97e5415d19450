"""The fields that Hackles reads of Lemmy's replies. Each version names some of them differently."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field

from hackles.streams.fields import LONGEST_TEXT

Id = Annotated[int, Meta(ge=0, lt=10**18)]
Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]


class VoteCounts(Struct, kw_only=True):
    upvotes: int | None = None
    downvotes: int | None = None


class Content(VoteCounts, kw_only=True):
    id: Id
    creator_id: Id | None = None
    user_id: Id | None = None
    published: datetime | None = None
    published_at: datetime | None = None
    updated: datetime | None = None
    updated_at: datetime | None = None
    deleted: bool = False
    removed: bool = False
    body: Text | None = None

    @property
    def author(self) -> int | None:
        return self.creator_id or self.user_id


class LemmyPost(Content, kw_only=True):
    name: Text | None = None
    title: Text | None = None
    locked: bool = False
    featured_community: bool = False
    featured_local: bool = False
    sticky: bool = False
    url: Text | None = None
    url_content_type: str | None = None
    thumbnail_url: Text | None = None


class LemmyComment(Content, kw_only=True):
    path: Annotated[str, Meta(pattern=r"^\d{1,19}(\.\d{1,19})*$")]
    content: Text | None = None
    distinguished: bool = False


class Person(Struct):
    bot_account: bool = False
    bot: bool = False
    deleted: bool = False


class Group(Struct):
    """A community."""

    id: Id
    name: Annotated[str, Meta(pattern=r"^[^\s/@?#]{1,100}$")]
    local: bool = True
    removed: bool = False
    deleted: bool = False
    visibility: str = ""
    actor_id: str = ""
    ap_id: str = ""


class PostView(Struct, kw_only=True):
    post: LemmyPost
    community: Group
    creator: Person = field(default_factory=Person)


class CommentView(PostView, kw_only=True):
    comment: LemmyComment
    counts: VoteCounts | None = None
