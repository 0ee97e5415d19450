"""Opens the comments that a study is of: dump files, a store, or files by way of a store."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hackles.analysis.discussions import Discussions
from hackles.runners.dumps import Replayed
from hackles.runners.replay import replay
from hackles.runners.settings import load_settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch
from hackles.schemas.tables import Reader
from hackles.storage.access import reading
from hackles.storage.folder import Folder


@contextmanager
def stored(
    files: Sequence[str],
    subreddits: Collection[str],
    flags: dict[str, Any],
    tell: Callable[[Replayed], None] = lambda replayed: None,
) -> Iterator[tuple[Reader, Callable[[Discussions], Discussions]]]:
    """Gives the store, and a filter that keeps the threads which were asked for.

    Files go to a scratch store, unless `flags` name one.
    """
    with TemporaryDirectory(prefix="hackles-study-") as scratch:
        if files and not (flags.get("data") or flags.get("clickhouse")):
            flags = flags | {"data": scratch, "learn": False}
        settings, threads = load_settings(**flags), set[str]()

        def note(batch: Batch) -> None:
            threads.update(event.thread_id for event in batch.events)

        if files:
            tell(replayed := replay(files, subreddits, settings, lambda *_: None, note))
            if replayed.damage:
                raise HacklesError("\n".join(map(str, replayed.damage)))

        def wanted(comments: Discussions) -> Discussions:
            if files:
                return comments.where(np.array([t in threads for t in comments.thread_id], bool))
            if subreddits:
                kept = [name.lower() in subreddits for name in comments.subreddit]
                return comments.where(np.array(kept, bool))
            return comments

        with reading(Folder(Path(settings.data)), settings.clickhouse, "analyze") as read:
            yield read, wanted
