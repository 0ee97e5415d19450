"""The public data sets that the emotion model learns from and is measured on."""

import csv
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hackles.models.text.markdown import own_words
from hackles.schemas.emotions import GOEMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Event, Kind
from hackles.streams.files.lines import read_lines
from hackles.streams.reddit.saved.dumps import read_dump

LANGUAGES = ("fr", "de", "es", "it", "pt")
XED_LABELS = 8
XED_ANGER = [0, 2]  # anger and disgust
WORD = re.compile(r"[^\W\d_]+")


class Labelled(NamedTuple):
    texts: list[str]
    labels: NDArray[np.float32]


def goemotions(folder: Path, split: str) -> Labelled:
    """One split, with the ten clusters in the first columns and the raters' 28 labels after."""
    names = (folder / "goemotions/emotions.txt").read_text("utf-8").split()
    texts, fine = _labelled(folder / f"goemotions/{split}.tsv", len(names), first=0)
    clusters = [fine[:, [names.index(n) for n in group]].max(1) for group in GOEMOTIONS.values()]
    return Labelled(texts, np.column_stack([*clusters, fine]))


def goemotions_ids(folder: Path, split: str) -> list[str]:
    return [fields[-1] for fields in _rows(folder / f"goemotions/{split}.tsv")]


def xed(folder: Path, language: str) -> Labelled:
    name = "en-annotated" if language == "en" else f"{language}-projections"
    return _labelled(folder / f"xed/{name}.tsv", XED_LABELS, first=1)


def translations(folder: Path, language: str) -> list[tuple[str, str]]:
    """Pairs of an original and its translation. Some originals are not English."""
    chunks = read_lines(str(folder / f"parallel/en-{language}.tsv.zst"))
    rows = (line.decode().rstrip("\n").split("\t") for lines in chunks for _, line in lines)
    return [(row[0], row[1]) for row in rows]


def sentences(folder: Path, language: str) -> list[str]:
    """All that training may see of a language."""
    texts = [translation for _, translation in translations(folder, language)]
    return [text for text in texts if sentence_key(text) not in held_out(folder)]


def comments(dump: Path) -> list[str]:
    """The distinct texts of a dump's comments, as the model would read them."""
    bodies = (
        event.words
        for event in read_dump(str(dump), lambda thread, name: 0)
        if isinstance(event, Event) and event.kind is Kind.COMMENT and not event.bot
    )
    texts = list(dict.fromkeys(own_words(body) for body in bodies if body is not None))
    if not texts:
        raise HacklesError(f"{dump} has no comments.")
    return texts


def sentence_key(text: str) -> str:
    """The same for two spellings of a sentence that differ in case, spacing or punctuation."""
    return "".join(WORD.findall(text.lower()))


@cache
def held_out(folder: Path) -> set[str]:
    """Keys of the XED sentences that no training may see: a fifth, with their translations."""
    subtitles = {sentence_key(t) for name in ("en", *LANGUAGES) for t in xed(folder, name).texts}
    pairs = [
        (sentence_key(original), sentence_key(translation))
        for language in LANGUAGES
        for original, translation in translations(folder, language)
    ]
    originals = {original for original, translation in pairs if translation in subtitles}
    originals |= {sentence_key(text) for text in xed(folder, "en").texts}
    chosen = {key for key in originals if zlib.crc32(key.encode()) % 5 == 0}
    return chosen | {translation for original, translation in pairs if original in chosen}


def english_test(sample: Iterable[str]) -> Callable[[str], bool]:
    """A test for whether nearly all of a text's words recur in an English sample."""
    counts = Counter(word for text in sample for word in WORD.findall(text.lower()))

    def is_english(text: str) -> bool:
        words = WORD.findall(text.lower())
        return sum(counts[word] >= 3 for word in words) >= 0.7 * len(words)

    return is_english


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        # A few XED rows have swallowed the lines that followed them.
        return [row for row in csv.reader(file, delimiter="\t") if "\n" not in row[0]]


def _labelled(path: Path, width: int, first: int) -> Labelled:
    rows = _rows(path)
    labels = np.zeros((len(rows), width), np.float32)
    for row, fields in zip(labels, rows, strict=True):
        row[[int(label) - first for label in fields[1].split(",")]] = 1
    return Labelled([fields[0] for fields in rows], labels)
