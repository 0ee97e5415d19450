"""The console, serving a store with screened posts."""

import time
from contextlib import contextmanager

import requests
from PIL import Image, ImageDraw

from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.screening import thumbnails
from hackles.screening.records import FAILED, FINE, HARD, VIOLATING, Case, Screening
from hackles.screening.store import Screenings
from tests.support.media import add_posts
from tests.support.records import post

MARKUP = '<img src=x onerror="document.title=1">' + "W" * 60
POSTS = {"bad": (VIOLATING, 0.9), "hard": (HARD, 0.5), "lost": (FAILED, None), "ok": (FINE, 0.1)}


def fill(store, reader):
    now, picture = int(time.time()), Image.new("RGB", (600, 400), "skyblue")
    ImageDraw.Draw(picture).ellipse((200, 100, 400, 300), "tomato")
    add_posts(store, reader, [post(id_, now) for id_ in POSTS])
    for id_, (outcome, probability) in POSTS.items():
        case = Case(id_, "testing", now + 3600, f"{id_} {MARKUP}", "<b>Sale</b>")
        screened = Screening(id_, "testing", now, 1, "model", "encoders", outcome, probability)
        if probability:
            case.image, case.blurred = thumbnails.jpeg(picture), thumbnails.blurred(picture)
            case.tags, case.weights, screened.vector = ["<i>sale", "kite"], [0.3, -0.1], [1.0]
        else:
            screened.problem = "The host answered HTTP 404."
        Screenings(store.client).add([case], [screened])


@contextmanager
def review_console(tmp_path, reader, **settings):
    """Serves a store with a post of each outcome. Gives the address and the store."""
    settings = Settings(data=str(tmp_path / "store"), console_port=0, **settings)
    with writing(settings, "watch") as store:
        fill(store, reader)
        with console(settings) as address:
            yield address, store


def judge(address, id_, verdict, who="one"):
    body = {"verdict": verdict, "who": who}
    return requests.post(f"{address}/api/review/{id_}/verdicts", json=body)
