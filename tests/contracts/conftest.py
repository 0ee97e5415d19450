"""One store and one `watch` process, which the tests of this folder share."""

import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import relayed
from tests.support.chat import Chat
from tests.support.drawings import picture_bytes
from tests.support.media import Media
from tests.support.outside import ANGRY, TOKEN, Hackles, history, thread, write_lines
from tests.support.waiting import eventually

SCREENING_MODEL = Path(__file__).parent / "released" / "screening-model"


@pytest.fixture(scope="package")
def product(tmp_path_factory):
    """Replayed history, a live quarrel that was snoozed, and an image post that was judged."""
    chat = Chat()
    with Media() as media:
        hackles = Hackles(
            tmp_path_factory.mktemp("contracts"),
            HACKLES_PUSH_TOKEN=TOKEN,
            HACKLES_PUSH_PORT="0",
            HACKLES_CONSOLE_PORT="0",
            HACKLES_SCREEN_MODEL=str(SCREENING_MODEL),
            HACKLES_SCREEN_HOSTS=media.origin,
            **chat.settings,
        )
        dump = write_lines(hackles.folder / "history.ndjson", history(threads=16))
        (backtest,) = hackles.lines("backtest", dump, "--json", "--data", "store")
        with hackles.running("watch") as watch:
            use(watch, chat, media)
            yield SimpleNamespace(
                hackles=hackles, watch=watch, chat=chat, dump=dump, backtest=backtest
            )
    chat.shutdown()
    chat.server_close()


def use(watch, chat, media):
    watch.push(json=[])
    now = int(time.time())
    (photo,) = thread("photo", now, [])
    photo |= {"title": "bargain coupon prices", "link_flair_text": "Sale"}
    photo["url"] = media.add("red.png", picture_bytes("red"))
    watch.push(json=[*thread("row", now - 30, [ANGRY] * 12), photo]).raise_for_status()
    eventually(lambda: chat.accepted and watch.api("review")["cases"])
    watch.api("threads/row/actions", {"action": "snooze", "who": "first", "minutes": 240})
    watch.api("review/photo/verdicts", {"verdict": "violating", "who": "first"})


@pytest.fixture
def ask(product):
    return partial(relayed.ask, product.hackles)
