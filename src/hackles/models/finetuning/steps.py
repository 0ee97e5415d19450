"""Every step from the data to the text model and the starter, as they ship."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

from hackles.models.finetuning import datasets, material, teachers
from hackles.models.finetuning.comments import read_comments
from hackles.models.finetuning.export import export
from hackles.models.finetuning.material import Folders
from hackles.models.finetuning.mixture import Mixture
from hackles.models.finetuning.network import FineTuned
from hackles.models.finetuning.training import train
from hackles.models.forecast.recipe.starter import train_starter
from hackles.models.text import bundle
from hackles.models.text.card import CARD
from hackles.models.text.recipe import corpora
from hackles.models.text.recipe.steps import Steps, train_emotions
from hackles.models.text.scorer import Matrix
from hackles.models.text.tokens import Tokenizer
from hackles.schemas.errors import HacklesError

EMOTION_EPOCHS = 3


def train_all(
    folders: Folders,
    files: Sequence[Path],
    labelled: Sequence[Path],
    base: Path | None,
    work: Path,
    out: Path,
) -> None:
    """Writes `out`/text and `out`/starter. A second call with the same `work` resumes."""
    transformers.logging.set_verbosity_error()
    step = Steps(work, [*folders, *files, *labelled, *([base] if base else [])])
    labels = datasets.training_labels(folders.hostility, folders.extra)
    names, others = [str(path) for path in files], [str(path) for path in labelled]
    comments = step("comments", lambda: read_comments(names, others, labels))
    if base is None:
        base = work / "emotion-model"
        step(
            base.name,
            lambda: train_emotions(
                folders.emotion, files[0], work / "emotions", base, EMOTION_EPOCHS
            ),
        )
    if not (base / CARD).is_file():
        raise HacklesError(f"{base} is no folder that `hackles train emotions` made.")
    given = material.gather(folders, comments, base)
    step("text-model", lambda: fine_tune(given, base, step, work, out / "text"))
    train_starter(names, work / "starter", out / "starter", out / "text")


def fine_tune(given: material.Material, base: Path, step: Steps, work: Path, out: Path) -> None:
    comments, dev = given.comments, corpora.goemotions(given.folders.emotion, "dev")
    suspicion = step("suspicion", lambda: teachers.suspicion(comments))
    tokens, given.glossaries = step(
        "vocabularies", lambda: material.vocabularies(given, Tokenizer(base / bundle.PIECES))
    )
    torch.manual_seed(0)
    student = FineTuned(base, tokens)

    def play_round(number: int) -> None:
        examples = step(f"examples-{number}", Mixture(given, student, number).examples)
        train(student, examples, dev, work / f"round-{number}.pt")

    def label() -> dict[str, Matrix]:
        teacher = teachers.train_attack_teacher(comments, given.synthetic(), work)
        suspects = teachers.label_suspects(comments, suspicion, teacher, student)
        return suspects | teachers.label_public(given.folders.hostility, teacher)

    play_round(1)
    short = material.short_comments(comments, suspicion)
    given.hostility = step("attack-scores", label)
    given.toxicity = step(
        "toxicity-scores", lambda: teachers.toxicity(material.for_detoxify(short, given))
    )
    play_round(2)
    export(student, base, given.folders, comments, out)
