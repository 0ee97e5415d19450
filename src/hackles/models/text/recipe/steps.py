"""Every step from the public data to an emotion model's folder."""

import logging
import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import transformers
from huggingface_hub import hf_hub_download

from hackles.models.text.recipe import corpora, examples, token_embeddings
from hackles.models.text.recipe.distil import distil
from hackles.models.text.recipe.export import export
from hackles.models.text.recipe.teacher import train_teacher
from hackles.models.text.tokens import Tokenizer
from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
T = TypeVar("T")


class Steps:
    """Keeps each finished step's result in the folder `work`, so that a second run resumes."""

    def __init__(self, work: Path, inputs: Iterable[Path]) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._work, paths = work, [str(path.resolve()) for path in inputs]
        if self("inputs", lambda: paths) != paths:
            raise HacklesError(f"{work} holds a run on other data. Pick another --work folder.")

    def __call__(self, name: str, make: Callable[[], T]) -> T:
        path = self._work / f"{name}.pickle"
        if not path.exists():
            log.info("Making the %s", name)
            partial = path.with_suffix(".partial")
            partial.write_bytes(pickle.dumps(make()))
            partial.replace(path)
        result: T = pickle.loads(path.read_bytes())
        return result


def train_emotions(folder: Path, dump: Path, work: Path, out: Path, epochs: int) -> None:
    """Finished steps and checkpoints are kept in `work`, so a second call resumes."""
    transformers.logging.set_verbosity_error()
    train, dev = (corpora.goemotions(folder, split) for split in ("train", "dev"))
    step = Steps(work, [folder, dump])
    vocabulary = Path(hf_hub_download(token_embeddings.BASE, "sentencepiece.bpe.model"))
    tokenizer = Tokenizer(vocabulary)
    comments = step("comments", lambda: corpora.comments(dump))
    taught = step(
        "examples", lambda: examples.prepare(folder, comments, train_teacher(train, dev, work))
    )
    foreign = [corpora.sentences(folder, language) for language in corpora.LANGUAGES]
    glossaries = step(
        "glossaries",
        lambda: token_embeddings.TokenEmbeddings(tokenizer).glossaries(
            taught.texts[: taught.comments], foreign
        ),
    )
    tokens = step(
        "token-embeddings",
        lambda: token_embeddings.TokenEmbeddings(tokenizer).of_tokens(range(len(tokenizer.pieces))),
    )
    student = distil(folder, taught, tokenizer, tokens, glossaries, epochs, work)
    export(student, vocabulary, taught, dev, comments, out)
