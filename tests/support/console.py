"""The console, serving a store that is being watched."""

import time
from contextlib import contextmanager

from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.events import Batch, Gap
from hackles.schemas.records import Checkpoint
from tests.support.records import batches, comment, post, quarrel
from tests.support.world import open_shard

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
NOW = int(time.time())


@contextmanager
def live_console(tmp_path, reader, **settings):
    """Serves a store that is being watched. Gives the address, and a call that adds records."""
    settings = Settings(data=str(tmp_path / "store"), console_port=0, **settings)
    with writing(settings, "watch") as store:
        shard = open_shard(store, reader, Checkpoint("watch", live=True))

        def see(records):
            events = batches(records, 10**6)[0].events
            shard.process(
                Batch(events, int(time.time()), gaps=[Gap("testing", NOW - 900, NOW - 800)])
            )

        calm = [comment("first", time=NOW - 700), comment("x", "t2", NOW - 700)]
        fight = quarrel(time=NOW - 600)
        fight[0]["body"] += MARKUP
        see([post(time=NOW - 800, title=MARKUP), post("t2", NOW - 800), *calm, *fight])
        with console(settings) as address:
            yield address, see
