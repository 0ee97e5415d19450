"""The push receiver, as `watch` makes it."""

from hackles.clock import SYSTEM_CLOCK
from hackles.streams.push.receiver import Receiver
from hackles.streams.reddit.pushed import RedditItems
from tests.support.records import HASH


def receiver(subreddits=(), clock=SYSTEM_CLOCK):
    return Receiver(RedditItems(HASH, subreddits, 86_400, clock), clock)
