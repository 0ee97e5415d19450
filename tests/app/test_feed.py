"""Sources side by side, on their real threads."""

import time
from contextlib import closing

from hackles.app.feed import Feed
from hackles.app.settings import Settings
from hackles.clock import SYSTEM_CLOCK
from hackles.streams.cursor import Coverage, Cursor, decode_cursor, encode_cursors
from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.records import comment, post
from tests.support.waiting import eventually


def test_a_site_that_is_down_keeps_its_watermark_and_its_place_while_another_moves_on():
    then, kept = int(time.time()) - 500, []
    with closing(Lemmy()) as down, closing(Discourse()) as up:
        names, down.faults = [down.community("testing"), up.community("testing")], [503] * 999
        up.publish([post(time=then), comment(time=then)])
        feed = Feed(names, Settings(data="data"), SYSTEM_CLOCK)
        with feed.open(encode_cursors([Cursor({names[0]: Coverage(then, 0, then)})])):
            eventually(lambda: (batch := feed.turn(kept.append)) and batch.events)
    assert kept[-1].watermarks[names[0]] == then < kept[-1].watermarks[names[1]] <= kept[-1].tick
    places = decode_cursor(kept[-1].cursor).places
    assert (places[names[0]], places[names[1]].newest) == (Coverage(then, 0, then), then)
