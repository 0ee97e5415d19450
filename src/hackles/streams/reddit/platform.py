"""Reddit's names, links and addresses."""

from collections.abc import Collection

from hackles.schemas.communities import Community
from hackles.streams.platform import Platform
from hackles.streams.reddit.images import IMAGE_HOSTS
from hackles.streams.reddit.names import subreddit_name
from hackles.streams.reddit.references import target_name

SITE = "https://www.reddit.com"


class RedditPlatform(Platform):
    name = "Reddit"

    def community_name(self, typed: str) -> str | None:
        elsewhere = "://" in typed and "reddit.com" not in typed.lower()
        return None if elsewhere else subreddit_name(typed)

    def describe(self, name: str) -> Community:
        address = f"{SITE}/r/{name}/"

        def link(thread_id: str, comment_id: str = "") -> str:
            branch = f"_/{comment_id}/?context=3" if comment_id else ""
            return f"{address}comments/{thread_id}/{branch}"

        return Community(f"r/{name}", self.name, SITE, address, True, link)

    def target(self, typed: str, kind: str) -> str | None:
        return target_name(typed, kind)

    def image_hosts(self, names: Collection[str]) -> Collection[str]:
        return IMAGE_HOSTS
