"""Lemmy's comments, posts and mod log, as events and updates."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from hackles.clock import Clock
from hackles.schemas.errors import BadRecordError
from hackles.schemas.events import Batch, Change, Event, ItemUpdate, Kind
from hackles.streams.addresses import item_id
from hackles.streams.arrival import dead_letter
from hackles.streams.fields import AuthorHash, storable
from hackles.streams.lemmy.names import name_on, parts_of
from hackles.streams.lemmy.views import CommentView, Content, LemmyPost, PostView, VoteCounts
from hackles.streams.records import checked, written_at
from hackles.streams.source import Listing

FEWEST_VOTES, SPLIT = 7, (0.4, 0.6)
"""Reddit's rule for a controversial comment: its votes, and the share of them that are up."""
_PICTURE = re.compile(r"[^?#]*\.(jpe?g|png|webp|gif)([?#].*)?", re.I)
# In 0.19 and in 1.0: an entry's name, what it is about, and what it does and undoes.
_LOGGED: list[tuple[str, str, str, Change, Change]] = [
    ("locked_posts", "mod_lock_post", "post", "locked", "unlocked"),
    ("removed_posts", "mod_remove_post", "post", "removed", "up"),
    ("removed_comments", "mod_remove_comment", "comment", "removed", "up"),
]


class LemmyParser:
    def __init__(self, site: str, hash_author: AuthorHash, clock: Clock) -> None:
        self._site, self._hash_author, self._clock = site, hash_author, clock

    def read(self, views: Iterable[Any], community: str = "") -> Listing:
        """Their items, and the comments' posts. Without a `community`, each view names its own."""
        batch, outlines = Batch([], 0), {}
        for record in views:
            try:
                is_comment = isinstance(record, dict) and "comment" in record
                view = checked(record, CommentView if is_comment else PostView)
                post = self._post(view, community or self._community(view))
                batch.updates += self._updates(post, _post_changes(view.post))
                if isinstance(view, CommentView):
                    outlines[post.id] = post
                    batch.events.append(comment := self._comment(view, post))
                    batch.updates += self._updates(comment, _comment_changes(view))
                else:
                    post.bot = view.creator.bot_account or view.creator.bot
                    batch.events.append(post)
            except BadRecordError as error:
                batch.dead_letters.append(
                    dead_letter(community or self._site, _own_id(record), error, community)
                )
        return Listing(batch, list(outlines.values()))

    def logged(self, reply: dict[str, Any]) -> Batch:
        """The last word on each matter. No moderator's name is kept."""
        latest: dict[tuple[str, Change], ItemUpdate] = {}
        for listed, name, about, done, undone in _LOGGED:
            for entry in reply.get("items") or reply.get(listed) or ():
                with suppress(LookupError, TypeError, ValueError, BadRecordError):
                    action = entry.get("modlog") or entry[name]
                    if action.get("kind", name) != name:
                        continue
                    target = entry.get(about) or entry[f"target_{about}"]
                    moment = datetime.fromisoformat(action.get("when_") or action["published_at"])
                    what = undone if action.get("is_revert") or not action.get(done, True) else done
                    id_ = item_id(f"{about[0]}{int(target['id'])}", self._site)
                    thread_id = item_id(f"p{int(target.get('post_id', target['id']))}", self._site)
                    kind = Kind.POST if about == "post" else Kind.COMMENT
                    at = written_at(moment, self._clock.now())
                    latest.setdefault((id_, done), ItemUpdate(kind, id_, thread_id, what, at))
        return Batch([], 0, updates=list(latest.values()))

    def _community(self, view: PostView) -> str:
        group = view.community
        home = (group.actor_id or group.ap_id).partition("://")[2].partition("/")[0]
        at_home = f"@{home}" if home and not group.local else ""
        if not (parts := parts_of(f"{self._site}/c/{quote(group.name)}{at_home}")):
            raise BadRecordError("its community has no address")
        return name_on(*parts)

    def _post(self, view: PostView, community: str) -> Event:
        post, id_ = view.post, item_id(f"p{view.post.id}", self._site)
        if (title := post.name if post.title is None else post.title) is None:
            raise BadRecordError("its post has no title")
        event = self._event(Kind.POST, id_, id_, community, post, title)
        event.poster, event.stickied = (
            True,
            post.featured_community or post.featured_local or post.sticky,
        )
        if post.deleted:
            event.text, event.state = "", "deleted"
        else:
            event.selftext, event.image = storable(post.body or ""), self._image(post)
        return event

    def _comment(self, view: CommentView, post: Event) -> Event:
        comment, id_ = view.comment, item_id(f"c{view.comment.id}", self._site)
        if (text := comment.body if comment.content is None else comment.content) is None:
            raise BadRecordError("its text is missing")
        event = self._event(Kind.COMMENT, id_, post.id, post.subreddit, comment, text)
        above = [number for number in map(int, comment.path.split(".")[1:]) if number != comment.id]
        event.parent_id = item_id(f"c{above[-1]}", self._site) if above else ""
        event.bot, event.moderator = (
            view.creator.bot_account or view.creator.bot,
            comment.distinguished,
        )
        event.poster = comment.author is not None and comment.author == view.post.author
        # An admin is still sent the text, so the flags decide.
        if comment.deleted or comment.removed:
            event.text, event.state = "", "deleted" if comment.deleted else "removed"
        return event

    def _event(
        self, kind: Kind, id_: str, thread_id: str, community: str, item: Content, text: str
    ) -> Event:
        now = self._clock.now()
        created, edited = (
            written_at(item.published or item.published_at, now),
            item.updated or item.updated_at,
        )
        return Event(
            kind=kind,
            id=id_,
            thread_id=thread_id,
            subreddit=community,
            parent_id="",
            created_utc=created,
            at=created,
            backfilled_at=0,
            author=self._hash_author(thread_id, str(item.author or id_)),
            bot=False,
            moderator=False,
            poster=False,
            text=storable(text),
            selftext="",
            edited_at=written_at(edited, now) if edited else 0,
        )

    def _image(self, post: LemmyPost) -> str:
        """The polled server's own copy, where there is one, spares a request to a stranger's."""
        url, copy = post.url or "", post.thumbnail_url or ""
        if not (
            (post.url_content_type or "").startswith("image/") or _PICTURE.fullmatch(url[:2100])
        ):
            return ""
        own = f"{self._site}/"
        address = copy if copy.startswith(own) and not url.startswith(own) else url
        return address if address.isascii() and len(address) <= 2000 else ""

    def _updates(self, item: Event, changes: Iterable[Change]) -> list[ItemUpdate]:
        now = self._clock.now()
        return [ItemUpdate(item.kind, item.id, item.thread_id, what, now) for what in changes]


def _post_changes(post: LemmyPost) -> Iterator[Change]:
    yield "deleted" if post.deleted else "removed" if post.removed else "up"
    yield "locked" if post.locked else "unlocked"


def _comment_changes(view: CommentView) -> Iterator[Change]:
    comment = view.comment
    if comment.removed:
        yield "removed"
    if comment.deleted:
        yield "deleted"
    elif view.creator.deleted:
        yield "anonymous"
    if not (comment.deleted or comment.removed):
        yield from _split(view.counts or comment)


def _split(votes: VoteCounts) -> Iterator[Change]:
    if votes.upvotes is not None and votes.downvotes is not None:
        total = votes.upvotes + votes.downvotes
        split = total >= FEWEST_VOTES and SPLIT[0] <= votes.upvotes / total <= SPLIT[1]
        yield "controversial" if split else "uncontroversial"


def _own_id(record: Any) -> str | None:
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        return str(int((record.get("comment") or record["post"])["id"]))
    return None
