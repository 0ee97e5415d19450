"""Larger models that label training comments for the student: for toxicity, and for attacks."""

from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from hackles.models.finetuning.comments import Comments
from hackles.models.finetuning.datasets import TRUTH, public
from hackles.models.finetuning.network import GROUPS, FineTuned
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe.corpora import Labelled
from hackles.models.text.recipe.loop import DEVICE
from hackles.models.text.recipe.teacher import Teacher, fit_teacher
from hackles.models.text.scorer import Matrix
from hackles.schemas.models import Numbers, Whole

DETOXIFY = "unitary/toxic-bert"
LAYERS, FROZEN_LAYERS = 10, 4
HARMLESS_EXAMPLES = 10_000
SYNTHETIC_EXAMPLES = 2_000
SUSPECTS = 24_000
LONGEST_SUSPECT = 400  # characters
LONGEST_PUBLIC = 280
SAMPLED = 0.12  # of the harmless comments in whole threads


def suspicion(comments: Comments) -> Numbers:
    """The teachers are slow and most text is civil, so a word model finds what may not be."""
    counter = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None)
    counts = counter.transform([text[:800] for text in comments.texts])
    words = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    x = hstack([words, csr_array(0.3 * comments.context())], "csr")
    rows = np.flatnonzero((comments.labels != "") & (comments.texts != ""))

    def chance(*labels: str) -> Numbers:
        model = LogisticRegression(C=4, solver="liblinear", random_state=0)
        model.fit(x[rows], np.isin(comments.labels[rows], labels))
        return np.asarray(model.predict_proba(x)[:, 1])

    return 2 * chance("attack", "abuse") + chance("attack", "abuse", "jab")


class Detoxify:
    """Six scores for each text, of which the first is `toxic`."""

    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(DETOXIFY)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            DETOXIFY, dtype=torch.bfloat16, attn_implementation="eager"
        ).to(DEVICE)
        self.outputs = list(self._model.config.id2label.values())

    @torch.no_grad()
    def score(self, texts: list[str], longest: int) -> Matrix:
        ids = self._tokenizer(texts, truncation=True, max_length=longest).input_ids
        lengths = torch.tensor([len(text) for text in ids])
        scores = torch.empty(len(ids), len(self.outputs))
        for length in tqdm(lengths.unique().tolist(), DETOXIFY, disable=None):
            for rows in (lengths == length).nonzero()[:, 0].split(1024 // length):
                logits = self._model(torch.tensor([ids[row] for row in rows], device=DEVICE)).logits
                scores[rows] = logits.float().sigmoid().cpu()
        return scores.numpy()


def toxicity(texts: list[str]) -> dict[str, float]:
    return dict(zip(texts, Detoxify().score(texts, 64)[:, 0].tolist(), strict=True))


def train_attack_teacher(
    comments: Comments, synthetic: list[dict[str, str]], work: Path
) -> Teacher:
    """On every hostile label and a share of the rest; it never sees the whole threads."""
    torch.manual_seed(0)
    rng, labels = np.random.default_rng(0), comments.labels
    harmless = rng.permutation(np.flatnonzero(comments.trainable & (labels == "none")))
    hostile = np.flatnonzero(comments.trainable & np.isin(labels, ("attack", "abuse", "jab")))
    rows = np.concatenate([hostile, harmless[:HARMLESS_EXAMPLES]])
    english = [row for row in synthetic if row["language"] == "en"]
    made = [english[row] for row in rng.permutation(len(english))[:SYNTHETIC_EXAMPLES]]
    train = Labelled(
        [*comments.texts[rows], *(own_words(row["text"]) for row in made)],
        np.array([*comments.truth(rows), *(TRUTH[row["label"]] for row in made)], np.float32),
    )
    rates = torch.from_numpy(train.labels.mean(0))
    teacher = Teacher(rates, FROZEN_LAYERS, num_hidden_layers=LAYERS, hidden_dropout_prob=0.0)
    order = rng.permutation(len(train.texts)).tolist()
    fit_teacher(teacher, train, order, work / "attack-teacher.pt", lambda: "saved")
    return teacher


def label_suspects(
    comments: Comments, suspect: Numbers, teacher: Teacher, student: FineTuned
) -> dict[str, Matrix]:
    """Attack, rudeness and abuse for the likeliest comments that nobody labelled.

    A logistic regression, fitted on the whole threads, weighs the teacher's and the student's
    readings of a comment, the student's reading of its parent, and the votes on both.
    """
    known, weights = comments.sample_of_whole(SAMPLED)
    short = np.array([len(text) < LONGEST_SUSPECT for text in comments.texts])
    free = comments.trainable & comments.first_dump & short & (comments.labels == "")
    wanted = np.flatnonzero(free)[np.argsort(-suspect[free])[:SUSPECTS]]
    x, evidence = (_evidence(comments, rows, teacher, student) for rows in (known, wanted))
    logits = [
        LogisticRegression(max_iter=1000).fit(x, truth, weights).decision_function(evidence)
        for truth in comments.truth(known).T
    ]
    return dict(zip(comments.texts[wanted], expit(np.array(logits, np.float32).T), strict=True))


def label_public(folder: Path, teacher: Teacher) -> dict[str, Matrix]:
    """The same three scores for public sets' toxic texts, which do not say at whom they aim.

    They hold far more attacks than all the unlabelled Reddit comments do.
    """
    texts = [record["text"] for record in public(folder, "civil-comments")]
    texts += [record["toxic"] for record in public(folder, "paradetox")[::2]]
    texts += [record["texts"][-1] for record in public(folder, "before-name-calling")]
    texts = [text for text in map(own_words, texts) if len(text) < LONGEST_PUBLIC]
    return dict(zip(texts, teacher.read(texts)[0].sigmoid().numpy(), strict=True))


def _evidence(comments: Comments, rows: Whole, teacher: Teacher, student: FineTuned) -> Matrix:
    texts, parents = comments.texts[rows].tolist(), comments.votes.parent[rows]
    above = [comments.texts[row][:200] if row >= 0 else "" for row in parents]
    hostility = GROUPS["hostility"]
    readings = teacher.read(texts)[0].numpy(), student.read(texts)[:, hostility]
    return np.hstack(
        [*readings, expit(student.read(above)[:, hostility]), comments.context()[rows]]
    )
