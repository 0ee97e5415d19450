"""A synthetic day of Reddit, as a dump, for the demo. Its sentences are in `synthetic.toml`."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

DAY_START = 1_780_272_000  # 2026-06-01 00:00 UTC

Record = dict[str, Any]


def write_day(path: str, end: int | None = None) -> None:
    """Given an `end`, the day is moved so that its last comment comes then."""
    records = synthetic_day()
    shift = end - records[-1]["created_utc"] if end else 0
    moved = (record | {"created_utc": record["created_utc"] + shift} for record in records)
    Path(path).write_bytes(msgspec.json.Encoder().encode_lines(moved))


def synthetic_day() -> list[Record]:
    """Always the same. A post's `link_flair_text` tells its plot, which the pipeline never sees."""
    script = tomllib.loads(files(__package__).joinpath("synthetic.toml").read_text("utf-8"))
    rng, ids = random.Random(0), (f"syn{number:04x}" for number in count())
    records = [
        record
        for community in script["community"]
        for plot, titles in community["threads"].items()
        for title in titles
        for record in _thread(community, script[community["language"]], plot, title, ids, rng)
    ]
    return sorted(records, key=lambda record: record["created_utc"])


def _thread(
    community: Record,
    lines: dict[str, list[str]],
    plot: str,
    title: str,
    ids: Iterator[str],
    rng: random.Random,
) -> Iterator[Record]:
    thread_id, time = next(ids), DAY_START + rng.randrange(17 * 3600)
    people = [f"synthetic_{rng.randrange(1000)}" for _ in range(14)]
    common = {"subreddit": community["name"], "synthetic": True}
    yield common | {
        "id": thread_id,
        "author": people[0],
        "created_utc": time,
        "title": f"[synthetic] {title}",
        "link_flair_text": plot,
    }
    calm = community["talk"] + lines["calm"]
    bodies = rng.sample(calm, rng.randrange(10, 20))
    if plot == "banter":
        bodies += lines["banter"]
        rng.shuffle(bodies)
    elif plot == "calm" and rng.random() < 0.4:
        bodies.insert(rng.randrange(len(bodies)), rng.choice([*lines["testy"], "[deleted]"]))
    quarrel_from = len(bodies)
    if plot == "flare":
        bodies += rng.sample(lines["testy"], 3) + rng.sample(lines["angry"], 9)
    elif plot == "outcry":
        bodies += lines["outcry"]
    parents, start = [f"t3_{thread_id}"], time
    for index, body in enumerate(bodies):
        quarrelling = index >= quarrel_from and plot == "flare"
        time += rng.randrange(40, 200 if index >= quarrel_from else 900)
        comment_id = next(ids)
        yield common | {
            "id": comment_id,
            "link_id": f"t3_{thread_id}",
            "parent_id": parents[-1] if quarrelling else rng.choice([parents[0], *parents[-2:]]),
            "author": people[1 + index % 3] if quarrelling else rng.choice(people),
            "created_utc": time,
            "body": body,
        }
        parents.append(f"t1_{comment_id}")
    if plot == "fight":
        place = common | {"link_id": parents[0]}
        yield from _branch(place, lines["fight"], (start + time) // 2, ids)


def _branch(place: Record, bodies: list[str], time: int, ids: Iterator[str]) -> Iterator[Record]:
    """Two people who answer each other, two minutes apart."""
    parent = place["link_id"]
    for index, (body, comment_id) in enumerate(zip(bodies, ids, strict=False)):
        yield place | {
            "id": comment_id,
            "parent_id": parent,
            "author": f"synthetic_rival_{index % 2}",
            "created_utc": time + 120 * index,
            "body": body,
        }
        parent = f"t1_{comment_id}"
