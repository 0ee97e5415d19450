"""Reddit's names, links and addresses."""

import re
from collections.abc import Collection, Mapping, Sequence

from hackles.schemas.communities import Community
from hackles.streams.platform import Platform
from hackles.streams.reddit.images import IMAGE_HOSTS
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.references import targets
from hackles.streams.source import Access, Source

SITE = "https://www.reddit.com"
_ELSEWHERE = re.compile(
    r"!|(?!(https?://)?([\w.]+\.)?(reddit\.com|redd\.it)(/|$))(https?://|[\w-]+\.[\w.:-]+/)", re.I
)


class RedditPlatform(Platform):
    name = "Reddit"

    def community_name(self, typed: str) -> str | None:
        return None if _ELSEWHERE.match(typed.strip()) else subreddit_name(typed)

    def describe(self, name: str) -> Community:
        address = f"{SITE}/r/{name}/"

        def link(thread_id: str, comment_id: str = "") -> str:
            is_known = comment_id and not comment_id.startswith(f"{thread_id}_")  # see `placed_id`
            branch = f"_/{comment_id}/?context=3" if is_known else ""
            return f"{address}comments/{thread_id}/{branch}"

        return Community(f"r/{name}", self.name, SITE, address, True, link)

    def targets(self, typed: str, kind: str) -> list[str]:
        return targets(typed, kind)

    def image_hosts(self, names: Collection[str]) -> Collection[str]:
        return IMAGE_HOSTS

    def has_credentials(self, options: Mapping[str, str]) -> bool:
        return bool(options["client_id"])

    def connect(self, site: str, communities: Sequence[str], access: Access) -> Source:
        from hackles.streams.reddit.source import RedditSource  # PRAW is slow to load

        return RedditSource(access)
