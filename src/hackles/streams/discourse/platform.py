"""Discourse's names, links and addresses."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from hackles.schemas.communities import Community
from hackles.schemas.erasure import COMMENT, SUBREDDIT, THREAD
from hackles.streams.addresses import address_of, host_of, item_id, own_id
from hackles.streams.discourse.names import TOPIC, by_category, community_of, parts_of
from hackles.streams.discourse.parsing import DiscourseParser, Topic
from hackles.streams.platform import Platform
from hackles.streams.records import checked
from hackles.streams.source import Access, Listing, Source

_ID = re.compile(r"t\d+(\.\d+)?@[\w.:~\[\]-]+")


class DiscoursePlatform(Platform):
    name = "Discourse"

    def community_name(self, typed: str) -> str | None:
        parts = parts_of(address_of(typed) or "")
        return parts[0] + parts[1] if parts else None

    def describe(self, name: str) -> Community:
        site, _, path = name.partition("/c/")

        def link(thread_id: str, comment_id: str = "") -> str:
            return f"{site}/t/{own_id(comment_id or thread_id).replace('.', '/')}"

        category = f"{unquote(path.rpartition('/')[0])} on " if path else ""
        display = category + host_of(site)
        return Community(display, self.name, site, name, False, link, "topic", "post")

    def targets(self, typed: str, kind: str) -> list[str]:
        if own := _ID.fullmatch(typed):
            return [(COMMENT if own[1] else THREAD) + typed]
        if not (found := TOPIC.fullmatch(address_of(typed) or "")):
            return [SUBREDDIT + name] if (name := self.community_name(typed)) else []
        site, topic, number = found.groups("1")
        comments = [COMMENT + item_id(f"t{topic}.{number}", site)] if int(number) > 1 else []
        return [*comments, THREAD + item_id(f"t{topic}", site)]

    def connect(self, site: str, communities: Sequence[str], access: Access) -> Source:
        from hackles.streams.discourse.source import DiscourseSource

        return DiscourseSource(site, communities, access)

    def read_saved(self, address: str, reply: dict[str, Any], access: Access) -> Listing | None:
        if not (name := self.community_name(address)):
            return None
        parser = DiscourseParser(self.describe(name).site, access.hash_author, access.clock)
        watched = by_category([name])

        def community(category: int) -> str:
            return community_of(category, watched, {}) if category else name

        if "post_stream" in reply:
            topic = checked(reply, Topic) if "title" in reply else None
            return parser.read(reply["post_stream"]["posts"], community, topic)
        if "latest_posts" in reply or "post_number" in reply:
            return parser.read(reply.get("latest_posts", [reply]), community)
        return None
