"""Reads a stand-in as `watch` would, on a clock that takes no time."""

from hackles.app.platforms import describe
from hackles.app.settings import Settings, convert
from hackles.app.sources import open_source
from hackles.schemas.events import Batch
from hackles.streams.cursor import decode_cursor, encode_cursors
from hackles.streams.polling import Poller
from hackles.streams.site_reader import SiteReader


def source_for(site, clock, names=("testing",), **settings):
    settings |= {key.removeprefix("HACKLES_").lower(): v for key, v in site.settings.items()}
    return open_source(
        list(map(site.community, names)), convert(settings, Settings, "the test"), b"test", clock
    )


class Watcher:
    def __init__(self, site, clock, names=("testing",), cursor="", tasks=lambda source: ()):
        self.clock, self.source = clock, source_for(site, clock, names)
        poller = Poller(self.source, list(map(site.community, names)), decode_cursor(cursor), clock)
        self.reader = SiteReader(poller, 5, describe, clock, tasks=tasks(self.source))

    def cursor(self):
        return encode_cursors([self.reader.poller.cursor()])

    def batches(self, seconds):
        end = self.clock.monotonic() + seconds
        while self.clock.monotonic() + (wait := self.reader.due_in()) < end:
            self.clock.sleep(wait)
            if batch := self.reader.step():
                yield batch
        self.clock.sleep(end - self.clock.monotonic())

    def run(self, seconds=6):
        return merged(self.batches(seconds))


def merged(batches):
    whole = Batch([], 0)
    for batch in batches:
        whole.take(batch)
    return whole
