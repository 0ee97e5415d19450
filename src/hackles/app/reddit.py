"""Opens Reddit's API as the settings' user, for modmail."""

from hackles.app.settings import Settings
from hackles.app.sources import options_of
from hackles.clock import SYSTEM_CLOCK
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.reddit.client import Reddit
from hackles.streams.reddit.platform import SITE, RedditPlatform

MODMAILS_A_MINUTE = 5


def sign_in(settings: Settings) -> Reddit:
    options = options_of(settings, RedditPlatform(), SITE)
    return Reddit(options, RateLimiter(MODMAILS_A_MINUTE, SYSTEM_CLOCK), sign_in=True)
