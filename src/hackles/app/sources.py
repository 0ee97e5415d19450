"""Connects to the sites of some communities, with what the settings hold for each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict

from hackles.app.platforms import describe, platform_of
from hackles.app.settings import Settings
from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.streams.fields import author_hash
from hackles.streams.platform import Platform
from hackles.streams.source import Access, Source

LISTENER_SHARE, KEEPER_SHARE = 0.7, 0.3
"""Of a site's rate limit. In a cluster, one polls and the other reads labels and removals."""


def by_site(names: Iterable[str]) -> dict[str, list[str]]:
    sites = defaultdict(list)
    for name in names:
        sites[describe(name).site].append(name)
    return sites


def options_of(settings: Settings, platform: Platform, site: str) -> dict[str, str]:
    """The settings that begin with the platform's name, and the site's own table."""
    start, table = f"{platform.name.lower()}_", settings.site(site)
    own = {
        key.removeprefix(start): v for key, v in asdict(settings).items() if key.startswith(start)
    }
    return own | asdict(table)


def has_credentials(name: str, settings: Settings) -> bool:
    """Whether this community's site can be polled."""
    platform = platform_of(name)
    return platform.has_credentials(options_of(settings, platform, describe(name).site))


def open_source(
    names: Sequence[str], settings: Settings, secret: bytes, clock: Clock, share: float = 1
) -> Source:
    """For communities of one site. It sends no request yet."""
    platform, site = platform_of(names[0]), describe(names[0]).site
    if strays := [name for name in names if platform_of(name) is not platform]:
        raise HacklesError(
            f"{names[0]} and {strays[0]} cannot be on one site. A Lemmy community's address ends "
            "in its name, and a Discourse category's in a number."
        )
    access = Access(options_of(settings, platform, site), author_hash(secret), clock, share)
    return platform.connect(site, names, access)


def polled_names(names: Iterable[str], settings: Settings) -> list[str]:
    """Those without credentials are left to pushes, if any are taken."""
    return [name for name in names if has_credentials(name, settings) or not settings.push_token]
