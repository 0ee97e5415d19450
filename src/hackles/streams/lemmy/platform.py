"""Lemmy's names, links and addresses."""

import re
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import unquote

from hackles.formatting import plain
from hackles.schemas.communities import Community
from hackles.schemas.erasure import COMMENT, SUBREDDIT, THREAD
from hackles.streams.addresses import address_of, host_of, item_id, own_id
from hackles.streams.lemmy.names import name_on, parts_of
from hackles.streams.lemmy.parsing import LemmyParser
from hackles.streams.platform import Platform
from hackles.streams.source import Access, Listing, Source

_ITEM = re.compile(r"(https?://[^/]+)/(?:post/(\d+)(?:/(\d+))?|comment/(\d+))")
_ID = re.compile(r"([pc])\d+@[\w.:\[\]-]+")
_LISTS = ("comments", "posts", "items")


class LemmyPlatform(Platform):
    name = "Lemmy"

    def community_name(self, typed: str) -> str | None:
        return name_on(*parts) if (parts := parts_of(typed)) else None

    def describe(self, name: str) -> Community:
        site, _, own = name.partition("/c/")

        # On the server that is polled, where the moderator is signed in.
        def link(thread_id: str, comment_id: str = "") -> str:
            return f"{site}/{'comment' if comment_id else 'post'}/{own_id(comment_id or thread_id)}"

        display = f"!{own}" if "@" in own else f"!{own}@{host_of(site)}"
        return Community(plain(unquote(display)), self.name, site, name, True, link)

    def targets(self, typed: str, kind: str) -> list[str]:
        if own := _ID.fullmatch(typed):
            return [(THREAD if own[1] == "p" else COMMENT) + typed]
        if not (found := _ITEM.fullmatch(address_of(typed) or "")):
            return [SUBREDDIT + name] if (name := self.community_name(typed)) else []
        site, post, comment = found[1], found[2], found[3] or found[4]
        comments = [COMMENT + item_id(f"c{comment}", site)] if comment else []
        return comments + ([THREAD + item_id(f"p{post}", site)] if post else [])

    def image_hosts(self, names: Collection[str]) -> Collection[str]:
        return {self.describe(name).site for name in names}

    def connect(self, site: str, communities: Sequence[str], access: Access) -> Source:
        from hackles.streams.lemmy.source import LemmySource

        return LemmySource(site, access)

    def read_saved(self, address: str, reply: dict[str, Any], access: Access) -> Listing | None:
        parser = LemmyParser(address.partition("/c/")[0], access.hash_author, access.clock)
        listed = next((reply[key] for key in _LISTS if isinstance(reply.get(key), list)), None)
        if "removed_comments" in reply or (listed and "modlog" in listed[0]):
            return Listing(parser.logged(reply))
        view = reply.get("comment_view") or reply.get("post_view") or reply
        if listed is None and not isinstance(view.get("post"), dict):
            return None
        return parser.read([view] if listed is None else listed)
