"""Opens the comments that a study is of: dump files, a store, or files by way of a store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hackles.analysis.discussions import Discussions, load_discussions
from hackles.app.dumps import Dumps, Replayed
from hackles.app.replay import replay
from hackles.app.settings import load_settings
from hackles.app.slices import within
from hackles.app.stores import reading
from hackles.models.text.card import EARLIER_MODELS, SHIPPED, read_card
from hackles.models.text.loading import load_scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.tables import Reader, rows


@contextmanager
def stored(
    dumps: Dumps,
    flags: dict[str, Any],
    tell: Callable[[Replayed], None] = lambda replayed: None,
) -> Iterator[tuple[Reader, Discussions]]:
    """Gives the store, and the comments that were asked for.

    Files go to a scratch store, unless `flags` name one.
    """
    files, subreddits = dumps.paths, dumps.part.subreddits
    with TemporaryDirectory(prefix="hackles-study-") as scratch:
        if files and not (flags.get("data") or flags.get("clickhouse")):
            flags = flags | {"data": scratch, "learn": False}
        settings, threads = load_settings(**flags), set[str]()
        if files:
            tell(replayed := replay(dumps, settings, lambda *_: None, threads))
            if replayed.damage:
                raise HacklesError("\n".join(map(str, replayed.damage)))
        with reading(settings, "analyze") as everything:
            read = within(everything, dumps.part)
            comments = load_discussions(read, subreddits)
            if files:
                comments = comments.where(
                    np.array([t in threads for t in comments.thread_id], bool)
                )
            scored = rows(read("emotion-models", subreddits=list(subreddits)))
            models = {r["emotion_model"] for r in scored if not files or r["thread_id"] in threads}
            if flags.get("model"):
                models.add(load_scorer(settings.model, settings.device).emotion_model.name)
            shipped = {*EARLIER_MODELS, read_card(SHIPPED).name}
            if len(models) > 1 and not models <= shipped:
                raise HacklesError(
                    f"The scores of {' and '.join(sorted(models))} cannot be compared, and stored "
                    "comments are not scored again. Give the files, and a new --data folder."
                )
            yield read, comments
