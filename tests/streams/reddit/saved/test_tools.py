"""One synthetic thread, saved as each tool would save it, gives the same events."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Kind
from hackles.streams.files import parquet, unpacking
from hackles.streams.reddit.saved.aliases import ALIASES, meaning
from tests.support.files import only, read, zipped
from tests.support.records import T0, ndjson

THREAD = "https://www.reddit.com/r/Gardens/comments/9zz/slugs_again/"
POST = {"id": "9zz", "by": "ann", "at": T0, "title": "Slugs again", "text": "Any ideas?"}
COMMENTS = [
    {"id": "ka", "by": "bob", "at": T0 + 60, "text": "Try beer, or ducks.", "to": "t3_9zz"},
    {"id": "kb", "by": "cy", "at": T0 + 90, "text": 'Ducks?\n"Great".', "to": "t1_ka"},
    {"id": "kc", "by": "bob", "at": T0 + 99, "text": "Comment", "to": "t3_9zz"},
]
for each in COMMENTS:
    each |= {"link": f"{THREAD}{each['id']}/", "thread": "9zz", "sub": "Gardens"}


def written(seconds, form="%Y-%m-%d %H:%M:%S"):
    return datetime.fromtimestamp(seconds, UTC).strftime(form)


def named(**names):
    """The comments, with a name for each of their keys."""
    return [{name: one[key] for key, name in names.items()} for one in COMMENTS]


def csv(rows, **options):
    return pd.DataFrame(rows).to_csv(index=False, **options)


def nested(rows, key="replies"):
    first, reply, last = rows
    return [first | {key: [reply | {key: []}]}, last]


OWN = named(id="id", thread="link_id", to="parent_id", sub="subreddit", by="author")
OWN = [o | {"created_utc": c["at"], "body": c["text"]} for o, c in zip(OWN, COMMENTS, strict=True)]
OWN_POST = {"id": "9zz", "subreddit": "Gardens", "author": "ann", "created_utc": T0}
OWN_POST |= {"title": POST["title"], "selftext": POST["text"]}
SCRIPT = named(id="Comment ID", thread="Post ID", to="Parent ID", sub="Subreddit Name")
SCRIPT = [
    s | {"Comment Author": c["by"], "Comment Text": c["text"], "Created (UTC)": written(c["at"])}
    for s, c in zip(SCRIPT, COMMENTS, strict=True)
]
LINKED = named(link="permalink", to="parent", by="user", at="timestamp", text="content")
APIFY = [
    {"id": "t5_1", "title": "Gardens", "description": "All about them", "dataType": "community"},
    {"id": "u1", "username": "ann", "createdAt": "2010-01-01T00:00:00Z", "dataType": "user"},
    {"id": "t3_9zz", "parsedId": "9zz", "url": THREAD, "username": "ann", "title": POST["title"]}
    | {"communityName": "r/Gardens", "body": POST["text"], "dataType": "post"}
    | {"createdAt": written(T0, "%FT%T.000Z")},
    *(
        {"id": f"t1_{c['id']}", "parsedId": c["id"], "url": c["link"], "parentId": c["to"]}
        | {"username": c["by"], "category": "Gardens", "body": c["text"], "dataType": "comment"}
        | {"createdAt": written(c["at"], "%FT%T.000Z")}
        for c in COMMENTS
    ),
]
BDFR = named(id="id", thread="submission", to="parent_id", sub="subreddit", by="author")
BDFR = [
    b | {"created_utc": float(c["at"]), "body": c["text"]}
    for b, c in zip(BDFR, COMMENTS, strict=True)
]
BARE_POST = {k: v for k, v in OWN_POST.items() if k != "subreddit"} | {"permalink": THREAD}
URS = [
    {k: v for k, v in own.items() if k != "subreddit"}
    | {"author": f"u/{own['author']}", "created_utc": written(own["created_utc"])}
    for own in OWN
]
URS_POST = {k: v for k, v in OWN_POST.items() if k != "id"} | {"permalink": THREAD}
PREFIXED = named(
    id="comment_id",
    to="comment_parent_id",
    by="comment_author",
    at="comment_created",
    text="comment",
)
POST_PREFIXED = {"post_id": "9zz", "post_title": POST["title"], "post_self_text": POST["text"]}
POST_PREFIXED |= {"post_author": "ann", "post_created_time": T0, "subreddit": "Gardens"}

WITHOUT_POST = {
    "a script's table": csv(SCRIPT),
    "a script's lines": ndjson(SCRIPT),
    "a script's parquet": pd.DataFrame(SCRIPT).to_parquet(),
    "below titles": "Slugs, a study\nExported,2024-01-01\n\n" + csv(SCRIPT),
    "below padded titles": "Source:;Reddit;;;;;\n;;;;;;\n" + csv(SCRIPT, sep=";"),
    "column by column": pd.DataFrame(SCRIPT).to_json(),
    "milliseconds": ndjson(own | {"created_utc": 1000 * own["created_utc"] + 7} for own in OWN),
    "split": pd.DataFrame(SCRIPT).to_json(orient="split"),
    "only parents": csv({k: v for k, v in own.items() if k != "link_id"} for own in OWN),
    "a list for each column": json.dumps(pd.DataFrame(SCRIPT).to_dict("list")),
    "by id": json.dumps({row["Comment ID"]: row for row in SCRIPT}),
    "permalinks": csv(LINKED),
    "date and time apart": csv(
        {k: v for k, v in row.items() if k != "timestamp"}
        | {"date": written(row["timestamp"], "%F"), "time": written(row["timestamp"], "%T")}
        for row in LINKED
    ),
    "a date beside a timestamp": csv({"date": "2020-01-01"} | row for row in LINKED),
    "pmaw": csv(own | {"created": own["created_utc"] + 28_800, "score": 3} for own in OWN),
    "bigquery": ndjson(own | {"created_utc": str(own["created_utc"]), "name": None} for own in OWN),
    "objects for names": ndjson(
        own | {"subreddit": {"name": "t5_1", "display_name": "Gardens"}}
        | {"author": {"id": "a", "name": own["author"]}}
        for own in OWN
    ),
    "the thread's title in each row": csv(own | {"title": "Slugs again"} for own in OWN),
    "self_text as a comment's": csv(
        named(id="comment_id", thread="post_id", to="parent_id", sub="subreddit", by="author_name",
              at="created_time", text="self_text")
    ),
    "in a wrapper that names the thread": json.dumps(
        {"url": THREAD, "comments": nested(named(id="id", by="author", at="created", text="text"))}
    ),
}  # fmt: skip
WITH_POST = {
    "apify": json.dumps(APIFY, indent=1),
    "apify's table": csv(APIFY),
    "bdfr": json.dumps(BARE_POST | {"comments": nested(BDFR)}),
    "urs": json.dumps(
        {
            "scrape_settings": {"style": "structured", "url": THREAD},
            "data": {"submission_metadata": URS_POST, "comments": nested(URS)},
        },
        indent=4,
    ),
    "replies that repeat nothing": ndjson(
        [OWN_POST | {"comments": nested(named(id="id", by="author", at="created", text="body"))}]
    ),
    "a join with prefixes": csv(POST_PREFIXED | row for row in PREFIXED),
    "a join in which the post has plain names": csv(OWN_POST | row for row in PREFIXED),
    "two tables": zipped(
        {
            "a.csv": csv([{"url": THREAD, "author": "ann", "timestamp": T0, "comments": 3}
                          | {"title": POST["title"], "text": POST["text"]}]),
            "b.csv": csv(SCRIPT),
        }
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", WITHOUT_POST | WITH_POST)
def test_each_shape_gives_the_dumps_events(name):
    clean = read(ndjson([OWN_POST] * (name in WITH_POST) + OWN))
    data = (WITHOUT_POST | WITH_POST)[name]
    assert read(data) == read(data, ["gardens"]) == clean
    assert [event.parent_id for event in clean[-3:]] == ["", "ka", ""]


def test_redditextractor_numbers_comments_within_each_thread():
    rows = [
        {"url": url, "author": "bob", "date": "2023-01-01", "timestamp": T0, "comment": "Hi"}
        | {"comment_id": place}
        for url in (THREAD, THREAD.replace("9zz", "9zy"))
        for place in ("1", "1_1", "1" + "_10" * 40, "1" + "_10" * 41)
    ]
    events = read(pd.DataFrame(rows).to_csv())
    assert [(e.id, e.parent_id) for e in events[:2]] == [("9zz_1", ""), ("9zz_1_1", "9zz_1")]
    assert (len({e.id for e in events}), events[3].parent_id) == (8, events[2].id)


def test_reddits_own_export_leaves_private_messages_out():
    common = {"date": written(T0, "%F %T UTC"), "ip": "", "subreddit": "Gardens"}
    message = {"id": "m", "permalink": "https://www.reddit.com/message/messages/m"}
    files = {
        "comments.csv": [
            {"id": "kb", "permalink": f"{THREAD}kb/", "link": THREAD, "parent": "ka", "body": "Hi"}
            | common
        ],
        "messages.csv": [message | {"thread_id": "m", "date": common["date"], "body": "Secret"}],
        "posts.csv": [{"id": "9zz", "permalink": THREAD, "title": "T", "body": "B"} | common],
    }
    data = zipped({name: csv(rows) for name, rows in files.items()})
    comment, post, letter = read(data, ["gardens"])
    assert (comment.thread_id, comment.parent_id, comment.text) == ("9zz", "ka", "Hi")
    assert (post.kind, post.selftext, letter.source) == (Kind.POST, "B", "file/messages.csv:1")


def test_the_notes_say_what_was_read_as_what():
    read(WITH_POST["apify"], reading=(reading := only()))
    assert "`username` as author" in reading.notes()[0]
    assert "`url` as subreddit and link_id" in reading.notes()[0]
    assert reading.notes()[1:] == [f"Skipped 1 record about a {n}." for n in ("community", "user")]
    read(csv([OWN_POST, *OWN]), reading=(reading := only()))
    assert reading.notes() == []


def test_reddits_own_names_mean_themselves_and_win():
    assert [meaning(field) for field in ALIASES if field != "type"] == [
        (field, "", 0) for field in ALIASES if field != "type"
    ]
    rivals = {"comment_id": "x", "comment_body": "Other words", "comment_time": T0, "post_id": "y"}
    assert read(csv(own | rivals for own in OWN)) == read(ndjson(OWN))


def test_two_columns_that_could_be_meant():
    rows = [row | {"text": "Cleaned"} for row in LINKED]
    for data in (csv(rows), ndjson(rows)):
        with pytest.raises(HacklesError, match=r"`permalink`.*body=content or --column body=text"):
            read(data)
        assert read(data, reading=only(text="Content")) == read(ndjson(OWN))


def test_unknown_names_are_listed_with_the_flags_to_type():
    data = csv(named(link="Lien", by="Auteur", to="parent", at="Quand", text="Texte"))
    with pytest.raises(HacklesError, match=r"`Lien`, `Auteur`.*--column created_utc=NAME"):
        read(data)
    chosen = only(permalink="Lien", author="Auteur", time="Quand", body="Texte")
    assert read(data, reading=chosen) == read(ndjson(OWN))
    with pytest.raises(HacklesError, match="reads no field `colour`"):
        only(colour="Texte")


def test_a_file_from_one_subreddit_need_not_name_it():
    data = csv({k: v for k, v in own.items() if k != "subreddit"} for own in OWN)
    with pytest.raises(HacklesError, match="--subreddit NAME says which"):
        read(data)
    assert {event.subreddit for event in read(data, ["gardens"])} == {"gardens"}


def test_a_posts_id_is_not_taken_for_its_comments():
    rows = [OWN_POST | {"comment": one["text"], "url": THREAD} for one in COMMENTS]
    with pytest.raises(HacklesError, match="No column was found for the id"):
        read(csv(rows))


def test_a_row_that_says_it_is_a_post_needs_no_title():
    rows = [OWN[0] | {"type": "comment"}, OWN[0] | {"type": "post", "id": "9zz", "parent_id": ""}]
    assert [event.kind for event in read(csv(rows))] == [Kind.COMMENT, Kind.POST]


def test_a_table_keeps_the_time_of_an_edit():
    rows = [OWN[0] | {"edited": T0 + 500.0}, OWN[1] | {"edited": False}]
    assert [event.edited_at for event in read(csv(rows))] == [T0 + 500, 0]


def test_a_row_is_never_taken_for_the_header():
    rows = [row | {"user": "deleted", "flair": "title", "note": "comment"} for row in LINKED]
    assert len(read(csv(rows))) == 3


@pytest.mark.parametrize(
    "save",
    [ndjson, lambda rows: ndjson(rows).replace(b"/", b"\\/"), json.dumps, csv,
     lambda rows: pd.DataFrame(rows).to_parquet()],
)  # fmt: skip
def test_a_subreddit_is_kept_however_it_is_spelled(save, monkeypatch):
    monkeypatch.setattr(unpacking, "_CHUNK", 300)
    monkeypatch.setattr(parquet, "_MOST_ROWS", 2)
    names = ["other", "newsroom", "r/news", "/r/News", " NEWS ", "r/oldnews", None, "news"] * 3
    link = {"permalink": "/r/news/comments/9zz/_/"}
    rows = [OWN[0] | link | {"id": f"c{n}", "subreddit": name} for n, name in enumerate(names)]
    kept = [int(event.id[1:]) % 8 for event in read(save(rows), ["news"])]
    assert kept == [2, 3, 4, 6, 7] * 3


NAMES = "id name body title comments replies data kind author subreddit url post parent_id type"
KEYS = st.sampled_from([*NAMES.split(), "created", "comment_id", "link_id", "date", "time"])
VALUES = st.recursive(
    st.sampled_from(
        [None, 0, 7, T0, 1.5, True, "", "t2", "t1_a", "1_1", "comment", THREAD, "9:00"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=7),
    max_leaves=20,
)


@settings(max_examples=200)
@given(st.lists(st.dictionaries(KEYS, VALUES, min_size=1), min_size=1, max_size=3))
def test_any_json_gives_records_or_a_message(values):
    try:
        found = read(ndjson([OWN[0], *values]))
    except HacklesError as error:
        pytest.fail(f"one good record should make it Reddit data: {error}")
    assert found[0].id == "ka"
