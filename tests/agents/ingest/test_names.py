from tests.support.records import comment, post
from tests.support.stores import rows
from tests.support.world import play


def test_a_subreddit_keeps_the_spelling_that_was_first_stored(new_store, reader):
    store = play(new_store(), reader, [post(subreddit="spelled"), comment(subreddit="Spelled")])
    play(store, reader, [comment("c2", "t2", subreddit="SPELLED", controversiality=1)])
    tables = "posts", "comments", "threads", "forecasts", "labels"
    assert {row["subreddit"] for table in tables for row in rows(store, table)} == {"Spelled"}
