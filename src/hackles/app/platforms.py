"""The platforms that Hackles reads, and which of them a name or an address belongs to."""

from collections.abc import Collection
from functools import lru_cache

from hackles.schemas.communities import Community
from hackles.schemas.errors import BadRecordError
from hackles.streams.platform import Platform
from hackles.streams.reddit.platform import RedditPlatform

PLATFORMS: tuple[Platform, ...] = (RedditPlatform(),)
"""Asked in this order. The last takes the names that are no address."""


def community_name(typed: str) -> str:
    """The key of the community that a user means."""
    for platform in PLATFORMS:
        if name := platform.community_name(typed):
            return name
    raise BadRecordError(f"{typed!r} is not the name of a subreddit")


def platform_of(name: str) -> Platform:
    return next((one for one in PLATFORMS[:-1] if one.community_name(name)), PLATFORMS[-1])


@lru_cache(4096)
def describe(name: str) -> Community:
    return platform_of(name).describe(name)


def target_name(typed: str, kind: str = "") -> str | None:
    """The erasure's name for what a user typed. See `Platform.target`."""
    return next(filter(None, (platform.target(typed, kind) for platform in PLATFORMS)), None)


def image_hosts(names: Collection[str]) -> list[str]:
    return [
        host
        for platform in PLATFORMS
        for host in platform.image_hosts([name for name in names if platform_of(name) is platform])
    ]
