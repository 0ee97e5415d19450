"""The backtest's account of what a team would have been sent."""

from functools import partial

import pytest

from hackles.analysis.preview.simulation import simulate
from hackles.app.platforms import describe
from hackles.app.stores import REPORTS
from hackles.cli.forecasts import explained, forecast_text
from hackles.cli.preview import preview
from hackles.storage.exports import read_report
from tests.support.hostility import ATTACK, RANT, fight, give_scores
from tests.support.records import T0, comment, post
from tests.support.stores import rows
from tests.support.world import play, policies

MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def store(new_store, reader, monkeypatch):
    give_scores(monkeypatch)
    records = [post("a", title=MARKUP), comment("start", "a", T0 - 1, MARKUP)]
    records += fight("a", T0, parent="start") + fight("b", T0 + 900, 3) + fight("c", T0 + 2000, 3)
    records += [post("pinned", stickied=True), *fight("pinned", T0)]
    records += [comment(f"r{n}", "shared", T0 + n, RANT) for n in range(9)]
    return play(new_store(), reader, records, learn=False)


def test_it_raises_what_the_replay_raised_and_keeps_to_the_budget(store):
    read = partial(read_report, REPORTS, store.client)
    _, normal, _ = simulate(read, policies(daily_alerts=2), describe)
    stored = {(r["incident_id"], r["at"], r["comment_id"]) for r in rows(store, "alerts")}
    assert {(s.first.incident_id, s.first.at, s.first.comment_id) for s in normal.stories} == stored
    sent = [(message.kind, *message.thread_ids) for message in normal.messages]
    assert sent == [("alert", "a"), ("alert", "b"), ("digest", "c", "shared")]


def test_the_page_shows_each_exchange_as_text(store, tmp_path):
    found = preview(partial(read_report, REPORTS, store.client), policies(), tmp_path / "page")
    (normal,) = (one for one in found if one.sensitivity == "normal")
    assert (normal.fights, normal.angry_threads, normal.messages_a_day) == (3, 1, 3)
    page = (tmp_path / "page").read_text()
    section = page[page.index('<section class="normal"') : page.index('<section class="high"')]
    assert (section.count(ATTACK), section.count("The alert comes here")) == (10, 4)
    assert (section.count("&lt;script&gt;"), "<script" in page) == (2, False)


def test_explain_tells_a_comments_hostility_and_its_fight_as_it_stands(store):
    read = partial(read_report, REPORTS, store.client)
    attack, calm = (forecast_text(row) for row in explained(read, ["af0", "r0"], None, 1))
    assert "attack 0.75" in attack
    assert "It is part of a fight: Two people have traded 4 attacks" in attack
    assert ("fight" in calm, "Hostility" in calm) == (False, False)
