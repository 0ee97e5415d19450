"""The labelled and synthetic data on hostility. docs/developers/training.md has its formats."""

import csv
import hashlib
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from hackles.models.text.markdown import own_words
from hackles.streams.files.lines import read_lines

Record = dict[str, Any]
TRUTH = {"none": (0, 0, 0), "jab": (0, 1, 0), "abuse": (0, 0, 1), "attack": (1, 1, 0)}
"""What each label says of attack, rudeness and abuse."""
TOXIC: dict[str, Callable[[Record], bool]] = {
    "reddit-incivility": lambda record: bool(record["uncivil"]),
    "germeval-2018": lambda record: record["kind"] != "other",
}
"""The public sets that toxicity is measured on."""


class Labels(NamedTuple):
    """By the `digest` of each id."""

    comments: dict[str, str]
    threads: dict[str, float]
    """The threads that were read whole, each with the number of threads that it stands for."""

    def of(self, comment_id: str, thread_id: str) -> str:
        """Empty if nobody read the comment."""
        return self.comments.get(digest(comment_id), "none" * (digest(thread_id) in self.threads))


def digest(name: str) -> str:
    """Stands for an id, so that a file of labels points at nobody's comment."""
    return hashlib.blake2s(name.encode(), digest_size=6).hexdigest()


def records(path: Path) -> list[Record]:
    return [msgspec.json.decode(line) for lines in read_lines(str(path)) for _, line in lines]


def table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def thread_labels(*paths: Path) -> Labels:
    threads = [thread for path in paths for thread in records(path)]
    return Labels(
        {digest(id_): name for t in threads for name in TRUTH for id_ in t.get(name, ())},
        {digest(t["thread_id"]): t["weight"] for t in threads if "verdict" in t},
    )


def training_labels(folder: Path, extra: Path) -> Labels:
    """Those of `folder`, and those that were made for Hackles."""
    given = thread_labels(folder / "threads/train-excerpts.ndjson", folder / "threads/train.ndjson")
    comments = {row["digest"]: row["label"] for row in table(extra / "comments.tsv")}
    threads = {row["digest"]: 1.0 for row in table(extra / "threads.tsv")}
    return Labels(comments | given.comments, threads | given.threads)


def mentions(extra: Path) -> list[str]:
    """Harmless sentences that name a group."""
    parts = tomllib.loads((extra / "mentions.toml").read_text("utf-8"))
    return [frame.format(group) for frame in parts["frames"] for group in parts["groups"]]


def public(folder: Path, name: str) -> list[Record]:
    return records(folder / f"public/{name}.ndjson.zst")


def split_of(text: str) -> str:
    """A fifth of the texts are for `test`, a tenth for `dev`, and the rest for `train`."""
    return {0: "test", 5: "test", 1: "dev"}.get(crc32(text.encode()) % 10, "train")


def toxic_texts(folder: Path, name: str, split: str) -> tuple[list[str], list[bool]]:
    """One split of a set in `TOXIC`, as the model reads it, and whether each text is toxic."""
    rows = [row for row in public(folder, name) if split_of(row["text"]) == split]
    return [own_words(row["text"]) for row in rows], [TOXIC[name](row) for row in rows]
