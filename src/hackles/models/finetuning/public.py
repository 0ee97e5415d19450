"""Examples from the public sets that people labelled. NaN marks what a set does not tell."""

from collections.abc import Iterator
from math import nan

import numpy as np

from hackles.models.finetuning.datasets import TOXIC, public, toxic_texts
from hackles.models.finetuning.material import Example, Folders, example, some
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe.corpora import LANGUAGES
from hackles.models.text.recipe.distil import subtitles_to_learn

ABUSIVE = {"Threat", "Identity based Attack"}


def public_examples(folders: Folders, round_: int, rng: np.random.Generator) -> Iterator[Example]:
    folder = folders.hostility
    for name, repeats in zip(TOXIC, (round_, round_ + 1), strict=True):
        for text, toxic in zip(*toxic_texts(folder, name, "train"), strict=True):
            targets = (nan, nan, nan, 1) if toxic else (0, nan, 0, 0)
            yield from [example(text, 1.5, hostility=targets)] * repeats
    news = [record for record in public(folder, "civil-comments") if len(record["text"]) < 200]
    for record in some(news, 2_000 * round_, rng):
        abuse = 0.6 if ABUSIVE.intersection(record["kinds"]) else nan
        yield example(own_words(record["text"]), hostility=(nan, nan, abuse, 0.9))
    for record in some(public(folder, "paradetox"), 1_500 * round_, rng):
        yield example(record["toxic"], hostility=(nan, nan, nan, 0.9))
        yield example(record["polite"][0], hostility=(nan, nan, nan, 0.15))
    for record in public(folder, "before-name-calling"):
        if record["ends_in_attack"] and len(text := own_words(record["texts"][-1])) < 300:
            yield example(text, hostility=(0.7, 0.9, nan, nan))
    # These two have outputs of their own, since their raters meant something else by their labels.
    for record in some(public(folder, "mlma-fr"), 2_000, rng):
        yield example(record["text"], mlma=record["kinds"] != ["normal"])
    texts, labels = subtitles_to_learn(folders.emotion, LANGUAGES)
    for row in some(range(len(texts)), 8_000 if round_ == 1 else 25_000, rng):
        yield example(texts[row], xed=labels[row].numpy())
