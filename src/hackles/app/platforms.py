"""The platforms that Hackles reads, and which of them a name or an address belongs to."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

from hackles.formatting import plain
from hackles.schemas.communities import Community
from hackles.schemas.errors import BadRecordError
from hackles.streams.discourse.platform import DiscoursePlatform
from hackles.streams.lemmy.platform import LemmyPlatform
from hackles.streams.platform import STARTS, Platform
from hackles.streams.reddit.platform import RedditPlatform

PLATFORMS: tuple[Platform, ...] = (RedditPlatform(), LemmyPlatform(), DiscoursePlatform())
"""Asked in this order. The first takes the names that are no address."""


def community_name(typed: str) -> str:
    """The key of the community that a user means."""
    for platform in PLATFORMS:
        if name := platform.community_name(typed):
            return name
    raise BadRecordError(
        f"{plain(typed)!r} is not a subreddit, nor the address of a Lemmy community or of a "
        "Discourse forum or category"
    )


def platform_of(name: str) -> Platform:
    with suppress(BadRecordError):
        return next((one for one in PLATFORMS if one.community_name(name)), PLATFORMS[0])
    return PLATFORMS[0]


@lru_cache(4096)
def describe(name: str) -> Community:
    return platform_of(name).describe(name)


def target_name(typed: str, kind: str = "") -> str | None:
    """The erasure's name for what a user typed. `kind` is comment, thread or subreddit."""
    names = next(filter(None, (platform.targets(typed, kind) for platform in PLATFORMS)), [])
    return next((name for name in names if name.startswith(STARTS.get(kind, ""))), None)


def image_hosts(names: Collection[str]) -> list[str]:
    return [
        host
        for platform in PLATFORMS
        for host in platform.image_hosts([name for name in names if platform_of(name) is platform])
    ]
