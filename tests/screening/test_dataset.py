"""Building a screening data set from stored posts."""

import csv
import shlex
from collections import Counter

import pytest
from click.testing import CliRunner

from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.cli.dataset import dataset
from hackles.cli.screen import screen
from hackles.schemas.errors import HacklesError
from hackles.screening.dataset.agreement import ordinal_alpha
from hackles.screening.dataset.sampling import Stored, choose, snowball
from hackles.screening.model.model import Screen
from hackles.screening.records import FINE, HARD, VIOLATING, Verdict
from hackles.screening.store import Screenings
from tests.support.drawings import picture_bytes, title
from tests.support.media import Media, add_posts, image_post, screen_all, small_model
from tests.support.records import post


def stored(id_, words, removed=False):
    return Stored(id_, words, "", "", removed, [], "", b"", frozenset(words.split()))


def test_the_snowball_follows_tags_that_go_with_the_seeds_and_not_common_words():
    titles = 12 * ["the sale coupon"] + 12 * ["the coupon code"] + 4 * ["the code only"]
    posts = [stored(str(n), words) for n, words in enumerate(titles + 60 * ["the garden"])]
    found = [snowball(posts, [frozenset(["sale"])], rounds) for rounds in range(3)]
    assert [len(sample) for sample, _ in found] == [12, 24, 28]
    assert found[-1][1] == ["coupon", "code"]
    assert snowball(posts, [frozenset(["sale", "garden"])], 2) == ([], [])


def test_hard_negatives_are_the_likest_posts_that_are_known_to_have_stayed_up():
    posts = [
        stored("far", "my garden"),
        stored("unknown", "cheap kite sale", None),
        stored("near", "my cheap kite"),
        stored("removed", "cheap kite sale", True),
    ]
    chosen = [(one.post.id, one.source) for one in choose(posts, posts, hard=1, ordinary=5)]
    assert chosen == [("removed", "removal"), ("near", "hard negative"), ("far", "ordinary")]


def test_agreement_is_corrected_for_chance():
    ratings = [[0, 0], [0, 1, 0], [2, 2, 2], [1, 2], [0, 2], [1, 1], [0, 0, 0], [2, 2]]
    assert ordinal_alpha(ratings, 3) == pytest.approx(0.6200957)  # from the krippendorff package
    assert ordinal_alpha([[0, 0], [2, 2]], 3) == 1
    assert ordinal_alpha([[0, 0], [0, 0]], 3) is None


def fill(store, reader, model, media):
    """Replayed posts about a market, of which the red ones were removed, and some live ones."""
    replayed, outcomes = [], []
    for n in range(30):
        address = media.add(f"{n}.png", picture_bytes("blue" if n % 2 else "red", n % 20))
        replayed.append(post(f"m{n}", title=f"=1+1 #Market {title('market', n)}", url=address))
        outcomes.append((f"m{n}", 1, not n % 2))
    others = {"repair": "market repair", "garden": "tulips", "masked": "[ Removed by moderator ]"}
    replayed += [post(id_, title=words) for id_, words in others.items()]
    replayed.append(post("lost", title="market", url=f"{media.origin}/lost.png"))
    add_posts(store, reader, replayed, live=False)
    store.add_post_outcomes(outcomes + [(id_, 1, True) for id_ in (*others, "lost")])

    live = media.add("live.png", picture_bytes("red", 99))
    add_posts(store, reader, [image_post(id_, live) for id_ in ("erased", "cased")])
    screen_all(store, model, media)
    for id_, who, verdict, practice in [
        *(("erased", who, VIOLATING, False) for who in ("one", "two")),
        *(("m0", who, FINE, False) for who in ("one", "two")),
        ("cased", "one", VIOLATING, False),
        ("m1", "one", HARD, False),
        ("m2", "new", FINE, True),
    ]:
        Screenings(store.client).add_verdict(Verdict(id_, "testing", 2**42, who, verdict, practice))
    for table in ("cases", "texts", "journal"):
        erase = f"ALTER TABLE {table} DELETE WHERE thread_id = 'erased' SETTINGS mutations_sync = 1"
        store.client.command(erase)


def invoke(command, *words):
    return CliRunner().invoke(command, list(words), catch_exceptions=False).stdout


@pytest.mark.parametrize("backend", ["embedded", "server"])
def test_a_data_set_is_built_while_the_store_is_held_and_trains_a_model(
    backend, request, tmp_path, tmp_path_factory, reader, monkeypatch
):
    url = request.getfixturevalue("server_url") if backend == "server" else None
    model, out = small_model(tmp_path_factory.getbasetemp()), tmp_path / "my set"
    place = ["--clickhouse", url] if url else ["--data", str(tmp_path / "store")]
    words = [*place, "--subreddit", "r/Testing", "--exclude", "Repair", "--out", str(out)]
    with (
        Media() as media,
        writing(Settings(data=str(tmp_path / "store"), clickhouse=url), "watch") as store,
    ):
        fill(store, reader, model, media)
        monkeypatch.setenv("HACKLES_SCREEN_HOSTS", media.origin)
        with pytest.raises(HacklesError, match="needs both"):
            invoke(dataset, *words, "--no-download", "--images-only")
        said = invoke(dataset, *words, "--seed", "#market")
        assert media.asked["/live.png"] == 2  # both by the screener
        with pytest.raises(HacklesError, match="not empty"):
            invoke(dataset, *words)

    train, validation = (
        {row["id"]: row for row in csv.DictReader((out / name).read_text("utf-8-sig").splitlines())}
        for name in ("train.csv", "validation.csv")
    )
    both = train | validation
    assert both.keys() == {f"m{n}" for n in range(30)} - {"m1"} | {"lost", "erased", "cased"}
    assert Counter(row["source"] for row in both.values())["hard negative"] == 14
    assert [both[id_]["label"] for id_ in ("m0", "m2", "m3")] == [FINE, VIOLATING, FINE]
    assert all((f"m{n}" in train) == (f"m{n + 20}" in train) for n in range(2, 10))
    assert both["m2"]["text"].startswith("'=1+1")
    assert (out / both["cased"]["image"]).is_file()
    assert (both["erased"]["text"], both["erased"]["encoders"]) == ("", Screen.load(model).encoders)
    for fact in ("HTTP 404", "alpha is 1.00", "hard to judge 1", "With no image: violating 1"):
        assert fact in said
    if backend == "embedded":
        monkeypatch.chdir(model.parent)  # where the encoder's folder is
        invoke(screen, *shlex.split(said.splitlines()[-1])[2:])
        assert Screen.load(out / "model").card.labels == [FINE, VIOLATING]
