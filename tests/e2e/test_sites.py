"""Several platforms at once, as a user runs them."""

import json
import time
from contextlib import closing

import pytest

from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.records import ANGRY, comment, parsed, post, quarrel, run, start
from tests.support.stores import rows
from tests.support.waiting import eventually


@pytest.fixture
def sites():
    """Each has a post 1 and a comment 2."""
    with closing(Lemmy()) as old, closing(Lemmy("1.0.0")) as new, closing(Discourse()) as forum:
        yield old, new, forum


def flare(site):
    now = int(time.time())
    site.publish([post(time=now - 60), *quarrel(time=now - 30)])


def test_one_process_watches_three_platforms_and_an_outage_delays_no_other(sites, reddit, chat):
    down, *up = *sites, reddit
    down.faults = [503] * 10**4
    names = [site.community("testing") for site in (down, *up)]
    for site in (down, *up):
        flare(site)

    def told(site):
        alerts = [m.json for m in chat.accepted if m.json["subreddit"] == site.community("testing")]
        return alerts and alerts[0]

    with start("watch", *names, env=reddit.settings | chat.settings) as process:
        try:
            for site in up:
                message = eventually(lambda site=site: told(site))
                assert message["link"] in map(site.link_to, site.comments)
                assert ("r/testing" in message["subject"] + message["text"]) == (site is reddit)
            assert "votes" not in told(sites[2])["text"]
            polls = json.loads(run("status", "--json")[0])["polls"]
            assert [one["subreddit"] for one in polls if one["state"] == "down"] == names[:1]
            down.faults.clear()
            eventually(lambda: told(down), 150)
        finally:
            process.terminate()
    run("forget", names[1])
    stored = [row["subreddit"] for row in parsed(run("export", "comments")[0])]
    assert sorted(stored) == sorted([names[0], *names[2:]] * 10)


def test_a_community_that_was_never_there_ends_the_command(sites):
    sites[0].private.add("nowhere")
    assert "has no community 'nowhere'" in run("watch", sites[0].community("nowhere"), status=1)[1]


@pytest.mark.cluster
def test_a_cluster_polls_them_and_its_keeper_finds_an_old_edit(roles, sites):
    lemmy, _, forum = sites
    now = int(time.time())
    earlier = [comment(f"c{n}", time=now - 4000 + n) for n in range(60)]
    for site in (lemmy, forum):
        site.publish([post(time=now - 5000), *map(dict, earlier)])
    roles.start("worker")
    roles.start("listen", lemmy.community("testing"), forum.community("testing"))
    eventually(lambda: roles.stored() == 120)
    lemmy.comments[0] |= {"body": ANGRY, "edited": int(time.time())}
    roles.start("keeper")
    eventually(lambda: [r for r in rows(roles.store, "comments") if r["body"] == ANGRY])
    assert [row["state"] for row in rows(roles.store, "polls")] == ["live"] * 2
