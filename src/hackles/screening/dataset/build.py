"""Builds a screening data set from the store."""

import base64
import hashlib
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from tqdm import tqdm

from hackles.formatting import counted
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.tables import Block, Reader, rows
from hackles.screening import thumbnails
from hackles.screening.dataset import split
from hackles.screening.dataset.agreement import ordinal_alpha
from hackles.screening.dataset.sampling import Phrase, SampledPost, Stored, choose, snowball
from hackles.screening.downloads import AT_ONCE, Downloader
from hackles.screening.model.tags import tags_of
from hackles.screening.records import FINE, JUDGEMENTS
from hackles.storage.database import parts
from hackles.streams.files.writers import write_excel_csv

FILES = ("train.csv", "validation.csv")
COLUMNS = ["id", "label", "source", "image", "text", "tags", "encoders", "vector"]
Say = Callable[[str], None]


class Recipe(NamedTuple):
    subreddit: str
    seeds: Sequence[str]
    excluded: Sequence[str]
    rounds: int
    hard_negatives: float
    ordinary: float
    download: bool
    images_only: bool


class Gallery:
    """The data set's images, as files."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self.fingerprints: dict[str, split.Fingerprint] = {}
        self.problems: Counter[str] = Counter()

    def path(self, post: Stored) -> str:
        """Empty if it has none. An id from a file could be anything, so it names no file."""
        return self._name(post.id) if post.id in self.fingerprints else ""

    def stands_in(self, post: Stored) -> bool:
        """Whether its vector must take the place of its image."""
        return bool(post.vector) and not self.path(post)

    def copy(self, read: Reader, posts: Sequence[Stored]) -> None:
        for part in parts([post.id for post in posts]):
            for block in read("dataset-images", threads=part):
                for row in block.rows():
                    self._save(row["id"], base64.b64decode(row["image"]))

    def download(self, downloader: Downloader, posts: Sequence[Stored]) -> None:
        def fetch(post: Stored) -> bytes | BadRecordError:
            try:
                return downloader.fetch(post.address)
            except BadRecordError as error:
                return error

        wanted = [post for post in posts if post.address and not self.path(post)]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            # A few at a time, so that neither memory nor an interruption waits on the whole list.
            for start in tqdm(range(0, len(wanted), AT_ONCE), "Downloading", disable=None):
                some = wanted[start : start + AT_ONCE]
                for post, found in zip(some, pool.map(fetch, some), strict=True):
                    self._save(post.id, found)

    def _save(self, id_: str, found: bytes | BadRecordError) -> None:
        try:
            if isinstance(found, BadRecordError):
                raise found
            picture = thumbnails.downscale(found)
        except BadRecordError as error:
            self.problems[str(error)] += 1
        else:
            (self._out / self._name(id_)).write_bytes(thumbnails.jpeg(picture))
            self.fingerprints[id_] = split.fingerprint(picture)

    @staticmethod
    def _name(id_: str) -> str:
        return f"images/{hashlib.sha256(id_.encode()).hexdigest()[:16]}.jpg"


def build(
    store: AbstractContextManager[Reader],
    downloader: Downloader,
    recipe: Recipe,
    out: Path,
    say: Say,
) -> None:
    """If it fails, it leaves nothing behind."""
    if out.exists() and any(out.iterdir()):
        raise HacklesError(f"{out} is not empty. Name a new folder with --out.")
    gallery = Gallery(out)
    with ExitStack() as undo:
        with store as read:
            examples = _sample(_stored(read, recipe.subreddit), recipe, say)
            _require_both(examples, "The sample")
            (out / "images").mkdir(parents=True)
            undo.callback(shutil.rmtree, out, ignore_errors=True)
            out.chmod(0o700)
            gallery.copy(read, [example.post for example in examples])
        if recipe.download:
            gallery.download(downloader, [example.post for example in examples])
        kept = _usable(examples, gallery, recipe.images_only, say)
        _describe_raters(kept, say)
        sides = _sides(kept, gallery, say)
        for name, side in zip(FILES, sides, strict=True):
            _write(out / name, side, gallery, say)
        undo.pop_all()
    say("Hackles never erases this folder. Check the labels, and then run:")
    say(_next_command(sides[0] + sides[1], gallery, out))


def _stored(read: Reader, subreddit: str) -> list[Stored]:
    posts = msgspec.convert(rows(read("dataset-posts", subreddit=subreddit)), list[Stored])
    if not posts:
        raise HacklesError(f"The store has no posts of {subreddit}. Watch it, or replay a dump.")
    encoders = Counter(post.encoders for post in posts if post.vector).most_common(1)
    for post in posts:
        if post.vector and post.encoders != encoders[0][0]:
            post.vector = b""
        post.tags = frozenset(tags_of(post.title, post.flair) if post.title else ())
    return posts


def _sample(posts: list[Stored], recipe: Recipe, say: Say) -> list[SampledPost]:
    seeds, excluded = _phrases(recipe.seeds), _phrases(recipe.excluded)
    known = [post for post in posts if post.title or post.address or post.vector]
    allowed = [post for post in known if not post.has_any(excluded)]
    say(
        f"{recipe.subreddit} has {counted(len(posts), 'stored post')}; nothing is left of "
        f"{len(posts) - len(known):,}, and {len(known) - len(allowed):,} have an excluded tag."
    )
    sample = allowed
    if seeds:
        sample, added = snowball(allowed, seeds, recipe.rounds)
        say(f"Tags that go with the seeds: {', '.join(added) or 'none'}.")
    unknown = sum(post.removed is None and not post.verdicts for post in sample)
    removed = sum(bool(post.removed) for post in sample)
    say(f"The sample has {counted(len(sample), 'post')}, and {unknown:,} have no known outcome.")
    say(f"Moderators removed {removed:,} of them.")
    examples = choose(allowed, sample, recipe.hard_negatives, recipe.ordinary)
    say(f"Chosen: {_tally(Counter(example.source for example in examples))}.")
    return examples


def _phrases(typed: Sequence[str]) -> list[Phrase]:
    for one in typed:
        if not tags_of(one):
            raise HacklesError(f"{one!r} is not a tag. Give a word, a hashtag or an emoji.")
    return [frozenset(tags_of(one)) for one in typed]


def _usable(
    examples: list[SampledPost], gallery: Gallery, pictured: bool, say: Say
) -> list[SampledPost]:
    bare = [one for one in examples if not (gallery.path(one.post) or one.post.vector)]
    saved = len(gallery.fingerprints)
    vectors = counted(len(examples) - len(bare) - saved, "post")
    say(f"Saved {counted(saved, 'image')}. Vectors stand in for {vectors}.")
    for problem, count in gallery.problems.most_common():
        say(f"Could not use {counted(count, 'image')}: {problem}")
    dropped = {one.post.id for one in bare if pictured or not one.post.title}
    if dropped:
        say(f"Left out {counted(len(dropped), 'post')} for want of an image.")
    if blind := Counter(one.label for one in bare if one.post.id not in dropped):
        say(f"With no image: {_tally(blind)}. If that gives the label away, use --images-only.")
    return [one for one in examples if one.post.id not in dropped]


def _describe_raters(examples: list[SampledPost], say: Say) -> None:
    verdicts = [one.post.verdicts for one in examples if len(one.post.verdicts) > 1]
    if verdicts:
        alpha = ordinal_alpha([[*map(JUDGEMENTS.index, v)] for v in verdicts], len(JUDGEMENTS))
        unanimous = sum(len(set(given)) == 1 for given in verdicts)
        say(
            f"Several moderators judged {counted(len(verdicts), 'post')}, and agreed on "
            f"{unanimous:,}. Krippendorff's alpha is "
            + ("undefined, as all gave one verdict." if alpha is None else f"{alpha:.2f}.")
        )


def _sides(examples: list[SampledPost], gallery: Gallery, say: Say) -> list[list[SampledPost]]:
    """For training and for validation. Training refuses a label that either one lacks."""
    pictures = split.same_pictures(gallery.fingerprints)
    groups = [pictures.get(e.post.id, e.post.vector or e.post.tags) for e in examples]
    held = split.held_out([example.label for example in examples], groups)
    sides = [[e for n, e in enumerate(examples) if (n in held) == want] for want in (False, True)]
    shared = set.intersection(*({example.label for example in side} for side in sides))
    if rare := Counter(example.label for example in examples if example.label not in shared):
        say(f"Left out, as too few to be in both files: {_tally(rare)}.")
    return [[example for example in side if example.label in shared] for side in sides]


def _write(path: Path, examples: list[SampledPost], gallery: Gallery, say: Say) -> None:
    _require_both(examples, path.name)
    columns = [*map(list, zip(*(_row(example, gallery) for example in examples), strict=True))]
    with path.open("wb") as file:
        write_excel_csv([Block(COLUMNS, ["String"] * len(COLUMNS), columns)], file)
    say(f"Wrote {path}: {_tally(Counter(example.label for example in examples))}.")


def _row(example: SampledPost, gallery: Gallery) -> list[str]:
    """A vector holds the image and the text. Training would take a text in its place."""
    post, head = example.post, [example.post.id, example.label, example.source]
    if gallery.stands_in(post):
        return [*head, "", "", "", post.encoders, base64.b64encode(post.vector).decode()]
    return [*head, gallery.path(post), post.title, post.flair if post.title else "", "", ""]


def _next_command(examples: list[SampledPost], gallery: Gallery, out: Path) -> str:
    labels = ",".join(name for name in JUDGEMENTS if any(one.label == name for one in examples))
    words = ["hackles", "screen", "train", out / FILES[0], "--validation", out / FILES[1]]
    words += ["--labels", labels, "--out", out / "model"]
    encoders = next((one.post.encoders for one in examples if gallery.stands_in(one.post)), "")
    if named := re.match(
        r"(.+)@(\d+)px-", encoders
    ):  # vectors suit only the encoder that made them
        words += ["--encoder", named[1], "--side", named[2]]
    return shlex.join(map(str, words))


def _require_both(examples: list[SampledPost], place: str) -> None:
    fine = sum(example.label == FINE for example in examples)
    if not 0 < fine < len(examples):
        raise HacklesError(
            f"{place} would have {fine:,} fine posts and {len(examples) - fine:,} others, and a "
            "model needs both. Try more seeds or none, or store more posts whose outcome is known."
        )


def _tally(counts: Counter[Any]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "nothing"
