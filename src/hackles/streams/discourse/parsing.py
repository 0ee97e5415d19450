"""Discourse's posts and topics, as events and updates. A topic's first post is a thread's post."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta, Struct

from hackles.clock import Clock
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, Change, Event, ItemUpdate, Kind
from hackles.streams.addresses import item_id
from hackles.streams.arrival import dead_letter
from hackles.streams.discourse.markup import from_cooked, from_raw, quoted_post
from hackles.streams.fields import LONGEST_TEXT, AuthorHash, storable
from hackles.streams.records import checked, outline_of, written_at
from hackles.streams.source import Listing

Number = Annotated[int, Meta(ge=1, lt=10**18)]
Text = Annotated[str, Meta(max_length=LONGEST_TEXT)]
_REGULAR, _OFFICIAL = 1, 2  # other types are whispers, and notes such as "closed this topic"
_NOTES: dict[str, Change] = {
    "closed.enabled": "locked",
    "autoclosed.enabled": "locked",
    "closed.disabled": "unlocked",
    "autoclosed.disabled": "unlocked",
}


class ForumPost(Struct, kw_only=True):
    id: Number
    topic_id: Number
    post_number: Number
    created_at: datetime
    updated_at: datetime | None = None
    version: int = 1
    post_type: int = _REGULAR
    action_code: str | None = None
    reply_to_post_number: Number | None = None
    user_id: int | None = None
    staff: bool = False
    raw: Text | None = None
    cooked: Text | None = None
    topic_title: Text | None = None
    category_id: int | None = None
    hidden: bool = False
    user_deleted: bool = False
    deleted_at: str | None = None


class Topic(Struct, kw_only=True):
    id: Number
    title: Text
    category_id: int | None = None
    user_id: int | None = None
    closed: bool = False
    archived: bool = False
    pinned_at: str | None = None
    deleted_at: str | None = None


class Category(Struct):
    id: int
    parent_category_id: int | None = None


class DiscourseParser:
    def __init__(self, site: str, hash_author: AuthorHash, clock: Clock) -> None:
        self._site, self._hash_author, self._clock = site, hash_author, clock

    def thread_id(self, topic: int) -> str:
        return item_id(f"t{topic}", self._site)

    def comment_id(self, topic: int, number: int) -> str:
        """By its number in its topic, since that is how replies and links name it."""
        return item_id(f"t{topic}.{number}", self._site)

    def read(
        self, records: Iterable[Any], community: Callable[[int], str], topic: Topic | None = None
    ) -> Listing:
        """Their items, and their topics as far as they tell.

        `community` takes a category's id, and gives an empty name for one that is not wanted.
        """
        batch, outlines = Batch([], 0), {}
        for record in records:
            try:
                post = checked(record, ForumPost)
                name = community((topic or post).category_id or 0)
                event = self._take(post, topic, name, batch) if name else None
                title = topic.title if topic else post.topic_title
                if event and event.kind is Kind.COMMENT and title:
                    outlines[event.thread_id] = outline_of(event, storable(title))
            except BadRecordError as error:
                own = record.get("id") if isinstance(record, dict) else None
                own = str(own) if isinstance(own, int) else None
                batch.dead_letters.append(dead_letter(self._site, own, error, self._site))
        if topic:
            id_, now = self.thread_id(topic.id), self._clock.now()
            lock: Change = "locked" if topic.closed or topic.archived else "unlocked"
            batch.updates.append(ItemUpdate(Kind.POST, id_, id_, lock, now))
        return Listing(batch, list(outlines.values()))

    def _take(self, post: ForumPost, topic: Topic | None, name: str, batch: Batch) -> Event | None:
        now, thread_id = self._clock.now(), self.thread_id(post.topic_id)
        if what := _NOTES.get(post.action_code or ""):
            at = written_at(post.created_at, now)
            batch.updates.append(ItemUpdate(Kind.POST, thread_id, thread_id, what, at))
        if post.post_type not in (_REGULAR, _OFFICIAL):
            return None
        batch.events.append(event := self._event(post, topic, name))
        changes = _changes(post, topic)
        batch.updates += (ItemUpdate(event.kind, event.id, thread_id, c, now) for c in changes)
        return event

    def _event(self, post: ForumPost, topic: Topic | None, community: str) -> Event:
        now, thread_id = self._clock.now(), self.thread_id(post.topic_id)
        created, first = written_at(post.created_at, now), post.post_number == 1
        id_ = thread_id if first else self.comment_id(post.topic_id, post.post_number)
        parent = post.reply_to_post_number or quoted_post(post.raw or "", post.topic_id)
        gone = post.user_deleted or post.hidden or post.deleted_at
        text, title = "" if gone else _text(post), topic.title if topic else post.topic_title
        if first and title is None:
            raise BadRecordError("the first post of a topic comes without the topic's title")
        return Event(
            kind=Kind.POST if first else Kind.COMMENT,
            id=id_,
            thread_id=thread_id,
            subreddit=community,
            parent_id=self.comment_id(post.topic_id, parent)
            if 1 < parent < post.post_number
            else "",
            created_utc=created,
            at=created,
            backfilled_at=0,
            author=self._hash_author(thread_id, str(post.user_id or id_)),
            bot=(post.user_id or 0) < 0,  # the system and its bots
            # Staff start many of a forum's topics, and those must still alert.
            moderator=post.post_type == _OFFICIAL or (post.staff and not first),
            poster=first or bool(topic and post.user_id and post.user_id == topic.user_id),
            text=storable(title or "") if first and not post.user_deleted else text,
            selftext=text if first else "",
            stickied=bool(first and topic and topic.pinned_at),
            state="deleted"
            if post.user_deleted
            else "removed"
            if gone and not first
            else "present",
            edited_at=written_at(post.updated_at, now)
            if post.version > 1 and post.updated_at
            else 0,
        )


def _text(post: ForumPost) -> str:
    if post.raw is not None:
        return storable(from_raw(post.raw))
    if post.cooked is None:
        raise BadRecordError("its text is missing")
    return storable(from_cooked(post.cooked))


def _changes(post: ForumPost, topic: Topic | None) -> Iterator[Change]:
    if post.user_deleted:
        yield "deleted"
    elif post.deleted_at or (post.post_number == 1 and topic and topic.deleted_at):
        yield "removed"
    elif post.post_number == 1:
        yield "withheld" if post.hidden else "up"
    elif post.hidden:
        yield "removed"
