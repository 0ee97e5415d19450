"""What the full multilingual base model knows about single tokens and words.

Its twelve layers put a word and its translations close together. The student is too shallow to
work that out again, so it is given the result.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel

from hackles.models.text.recipe.corpora import WORD
from hackles.models.text.recipe.loop import DEVICE, half_precision
from hackles.models.text.tokens import START, Tokenizer

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
END = 2
NEAR = 0.75  # cosine similarity, from which a word may stand for another

Glossary = dict[str, list[str]]


def base_rows(pieces: int) -> Tensor:
    """For each SentencePiece id, its row in the base model, which numbers them differently."""
    return torch.tensor([3, 0, 2, *range(4, pieces + 1)])


class TokenEmbeddings:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.model = AutoModel.from_pretrained(BASE, attn_implementation="eager").to(DEVICE).eval()
        self.rows = base_rows(len(tokenizer.pieces))

    def of_tokens(self, tokens: Iterable[int]) -> Tensor:
        return self._embed([[token] for token in tokens])

    def glossaries(self, english: Iterable[str], others: list[list[str]]) -> list[Glossary]:
        """For each of `others`, English words with their nearest words in those texts."""
        words = _vocabulary(english, 15_000)
        vectors = self._embed(self.tokenizer.encode(words))
        glossaries = []
        for texts in others:
            foreign = _vocabulary(texts, 20_000)
            with half_precision():
                near, which = (vectors @ self._embed(self.tokenizer.encode(foreign)).T).topk(4)
            close = (near >= NEAR) & (near >= near[:, :1] - 0.04)
            found = (
                [foreign[i] for i in row[keep]] for row, keep in zip(which, close, strict=True)
            )
            glossaries.append({w.lower(): by for w, by in zip(words, found, strict=True) if by})
        return glossaries

    @torch.no_grad()
    def _embed(self, texts: list[list[int]]) -> Tensor:
        vectors = torch.zeros(len(texts), self.model.config.hidden_size)
        lengths = torch.tensor([len(text) for text in texts])
        for length in lengths.unique().tolist():
            for rows in (lengths == length).nonzero()[:, 0].split(256):
                ids = self.rows[torch.tensor([[START, *texts[row], END] for row in rows.tolist()])]
                with half_precision():
                    hidden = self.model(ids.to(DEVICE)).last_hidden_state
                vectors[rows] = hidden.mean(1).float().cpu()
        return nn.functional.normalize(vectors)


def word_for_word(text: str, glossary: Glossary, rng: np.random.Generator) -> str:
    """A crude translation. It brings foreign words into Reddit's contexts, as no corpus does."""

    def translate(word: str) -> str:
        choices = glossary.get(word.lower())
        return choices[int(rng.random() * len(choices))] if choices else word

    return WORD.sub(lambda match: translate(match[0]), text)


def _vocabulary(texts: Iterable[str], size: int) -> list[str]:
    """The commonest words, each in its commonest letter case."""
    spellings: dict[str, str] = {}
    for word, _ in Counter(word for text in texts for word in WORD.findall(text)).most_common():
        spellings.setdefault(word.lower(), word)
    return list(spellings.values())[:size]
