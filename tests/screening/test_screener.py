"""Downloads, against a stand-in on loopback, and screening in the stream."""

import time
import warnings
from contextlib import suppress
from io import BytesIO
from random import Random

import pytest
from PIL import Image

from hackles.agents.retention.store import Erasures
from hackles.app.platforms import image_hosts
from hackles.app.screening import ScreeningJob
from hackles.app.settings import Settings
from hackles.app.stores import open_connection, writing
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.incidents import Scope
from hackles.screening import job, thumbnails
from hackles.screening.downloads import Downloader, DownloadError
from hackles.screening.model.model import Screen
from hackles.screening.records import FAILED, FINE, VIOLATING, Verdict
from hackles.screening.review.store import ReviewStore
from hackles.screening.store import Screenings
from tests.support.drawings import picture, picture_bytes, title
from tests.support.jobs import supervised
from tests.support.media import Media, add_posts, image_post, screen_all, small_model
from tests.support.records import post
from tests.support.stores import rows
from tests.support.waiting import eventually


@pytest.fixture
def media():
    with Media() as server:
        yield server


@pytest.fixture
def model(tmp_path_factory):
    return small_model(tmp_path_factory.getbasetemp())


def test_only_listed_origins_pass_the_check_which_makes_no_request():
    downloader = Downloader([*image_hosts([]), "images.example"], 100)
    signed = "https://preview.redd.it/a%2Cb.jpg?width=640&s=%7E1"
    for address in (signed, "https://I.REDD.IT:443/a.png", "https://images.example/a.png"):
        downloader.checked(address)
    assert str(downloader.checked(signed)) == signed
    for address in (
        "http://i.redd.it/a.png",
        "http://i.redd.it:443/a.png",
        "https://i.redd.it:8443/a.png",
        "https://i.redd.it:port/a.png",
        "https://name@i.redd.it/a.png",
        "https://i.redd.it@other.example/a.png",
        "https://other.example\\@i.redd.it/a.png",
        "https://i.redd.it.other.example/a.png",
        "https://other.example/i.redd.it/a.png",
        "https://i.redd.it/a.png\r\nHost: other.example",
        "https://sub.images.example/a.png",
        "//i.redd.it/a.png",
        "file:///a.png",
        "https://[/a.png",
        "",
    ):
        with pytest.raises(DownloadError, match="not allowed"):
            downloader.checked(address)
    for host in ("*.example", "images.example/path", "ftp://images.example", ""):
        with pytest.raises(HacklesError, match="screen_hosts"):
            Downloader([host], 100)


def test_downloads_keep_within_their_limits(media):
    downloader, good = Downloader([media.origin], 1000, seconds=1), media.add("good", b"x" * 1000)
    for address in (good, media.redirect("moved", "/good"), media.compressed("z", b"x" * 1000)):
        assert downloader.fetch(address) == b"x" * 1000
    with Media() as unlisted:
        failures = [
            (unlisted.add("a"), "is at an address", False),
            (media.redirect("away", unlisted.add("a")), "redirects to an address", False),
            (media.redirect("loop", "/loop"), "too often", False),
            (media.add("large", b"x" * 1001), "larger", False),
            (media.add("unsized", b"x" * 5000, headers={"Server": "-"}), "larger", False),
            (media.compressed("bomb", bytes(500_000)), "larger", False),
            (media.add("drip", b"x" * 500, pause=0.2), "took over", True),
            (media.add("cut", b"x", headers={"Content-Length": 9}), "connection", True),
            (media.add("busy", status=503), "503", True),
            (f"{media.origin}/gone", "404", False),
        ]
        for address, reason, transient in failures:
            with pytest.raises(DownloadError, match=reason) as caught:
                downloader.fetch(address)
            assert (caught.value.transient, "127.0.0.1" in str(caught.value)) == (transient, False)
        assert not unlisted.asked


def test_a_copy_is_modest_and_has_no_metadata():
    exif, original = Image.Exif(), BytesIO()
    exif[0x010E] = "a private note"
    picture("red").resize((3000, 1500)).save(original, "JPEG", exif=exif, comment="a private note")
    copy = thumbnails.downscale(original.getvalue())
    assert copy.size == (1024, 512)
    assert b"private" not in thumbnails.blurred(copy) + thumbnails.jpeg(copy)


def test_no_damage_to_a_file_raises_more_than_a_bad_record():
    exif, original, random = Image.Exif(), BytesIO(), Random(0)
    exif.update({0x010E: "a note", 0x0112: 6, 0x011A: 72.0})
    picture("red").resize((8, 8)).save(original, "JPEG", exif=exif)
    for _ in range(2000):
        damaged = bytearray(original.getvalue())
        damaged[random.randrange(30, 90)] = random.randrange(13)
        with suppress(BadRecordError), warnings.catch_warnings(action="ignore"):
            assert thumbnails.jpeg(thumbnails.downscale(bytes(damaged)))


@pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
def test_live_image_posts_are_screened_once_and_failures_are_not_fine(
    new_store, reader, model, media, monkeypatch
):
    store, red = new_store(), media.add("red.png", picture_bytes("red"))
    monkeypatch.setattr(job, "RETRY_SECONDS", (0, 0))
    add_posts(store, reader, [image_post("replayed", red)], live=False)
    posts = [
        image_post("bad", red),
        image_post("good", red, "garden"),
        image_post("busy", media.add("busy.png", status=503)),
        image_post("page", media.add("page.png", b"<html>")),
        image_post("elsewhere", red, subreddit="Other"),
        post("words", int(time.time())),
    ]
    add_posts(store, reader, posts)
    for _ in range(2):
        found = screen_all(store, model, media, subreddits={"other": {"screen_model": ""}})
    outcomes = {id_: row["outcome"] for id_, row in found.items()}
    assert outcomes == {"bad": VIOLATING, "good": FINE, "busy": FAILED, "page": FAILED}
    assert media.asked == {"/red.png": 2, "/busy.png": 3, "/page.png": 1}
    busy = found["busy"]
    assert (busy["probability"], busy["problem"]) == (None, "The host answered HTTP 503.")
    (case,) = ReviewStore(store.client).cases(["bad"])
    assert set() < set(case["tags"]) <= set(title("market").split())


def test_verdicts_teach_their_own_subreddit_after_erasure_and_a_restart(
    new_store, reader, model, media
):
    store, red = new_store(), media.add("red.png", picture_bytes("red"))

    def screened(id_, subreddit="testing", **settings):
        add_posts(store, reader, [image_post(id_, red, "garden", subreddit=subreddit)])
        return screen_all(store, model, media, **settings)[id_]["probability"]

    def judge(practice):
        for id_ in judged:
            Screenings(store.client).add_verdict(
                Verdict(id_, "testing", 2**42, "one", VIOLATING, practice)
            )

    judged = [f"judged{n}" for n in range(10)]
    add_posts(store, reader, [image_post(id_, red, "garden") for id_ in judged])
    before = screened("first")
    judge(practice=True)
    assert screened("practised") == before
    judge(practice=False)
    store.client.command("TRUNCATE TABLE cases")
    assert screened("taught") > 2 * before
    assert screened("untaught", learn=False) == screened("other", "other") == before


def test_a_post_deleted_during_its_download_leaves_no_case(
    new_store, reader, model, media, monkeypatch
):
    def fetch_while_deleted(*_):
        erasures.forget("thread/late", whole=False)
        erasures.sweep()
        return picture_bytes("red")

    store = new_store()
    erasures = Erasures(store.client)
    add_posts(store, reader, [image_post("late", media.add("red.png"))])
    monkeypatch.setattr(Downloader, "fetch", fetch_while_deleted)
    monkeypatch.setattr(job, "GATHER_SECONDS", 60)  # the two share a connection
    screen_all(store, model, media)
    assert not ReviewStore(store.client).in_use()


def test_a_post_that_breaks_the_model_is_skipped_and_a_slow_host_holds_up_nothing(
    tmp_path, reader, model, media, monkeypatch
):
    def encode(self, posts, real=Screen.encode):
        assert all("poison" not in post.text for post in posts)
        return real(self, posts)

    monkeypatch.setattr(Screen, "encode", encode)
    settings = Settings(data=str(tmp_path), screen_model=str(model), screen_hosts=[media.origin])
    red = media.add("a.png", picture_bytes("red"))
    with writing(settings, "watch") as store, open_connection(settings) as own:
        slow = image_post("slow", media.add("slow.png", bytes(500), pause=0.2))
        add_posts(
            store, reader, [slow, image_post("a", red), image_post("b", red) | {"title": "poison"}]
        )
        screening = ScreeningJob(Screenings(own.client), settings, Scope())
        with supervised(store, [screening], monkeypatch):
            eventually(lambda: len(rows(store, "screenings")) == 2)
        outcomes = {row["id"]: row["outcome"] for row in rows(store, "screenings")}
        assert outcomes == {"a": VIOLATING, "b": FAILED}
        missing = Settings(data=str(tmp_path), screen_model="nowhere")
        with pytest.raises(HacklesError, match=r"screen_model.*nowhere"):
            ScreeningJob(Screenings(own.client), missing, Scope()).run()
