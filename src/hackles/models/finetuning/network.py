"""A finished text model, opened for more training: more outputs, and an adapter for its tokens."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from hackles.models.text import bundle
from hackles.models.text.card import read_card
from hackles.models.text.recipe.export import Tensors
from hackles.models.text.recipe.loop import DEVICE, half_precision
from hackles.models.text.recipe.packing import Lines, pack, plan_groups
from hackles.models.text.recipe.student import WindowModel
from hackles.models.text.scorer import Matrix
from hackles.models.text.tokens import START, WINDOW, Tokenizer
from hackles.models.text.windows import cut
from hackles.schemas.emotions import ANGER
from hackles.schemas.errors import HacklesError

RANK = 32
LARGEST_BASIS = 2**24 // (127 * RANK) // 2  # keeps the adapter's sums exact in single precision
LINES = 32
GROUPS = {
    "emotions": slice(0, 10),
    "hostility": slice(10, 14),
    "votes": slice(14, 19),
    "xed": slice(19, 27),
    "mlma": slice(27, 28),
}
"""The outputs. The first two groups ship, and the others only shape the mean vector."""
OUTPUTS = GROUPS["mlma"].stop
SHIPPED_OUTPUTS = slice(GROUPS["hostility"].stop)


class AdaptedTokens(NamedTuple):
    ids: Tensor
    """In rising order."""
    meanings: Tensor


class AdaptedVocabulary(nn.Module):
    """A token's vector: the table's, moved in a few directions by its meaning and by training.

    As in the student's vocabulary, the move by meaning carries a word's lesson to its translations.
    """

    table: Tensor
    meanings: Tensor
    slots: Tensor

    def __init__(self, folder: Path, tokens: AdaptedTokens) -> None:
        super().__init__()
        stored = bundle.TokenTable(folder)
        table = torch.from_numpy(stored.vectors(np.arange(len(stored))))
        slots = torch.zeros(len(table), dtype=torch.long)
        slots[tokens.ids] = torch.arange(1, len(tokens.ids) + 1)
        meanings = (tokens.meanings - tokens.meanings.mean(0)) / tokens.meanings.std(0)
        meanings = nn.functional.pad(meanings, (0, 0, 1, 0))
        for name, tensor in {"table": table, "meanings": meanings, "slots": slots}.items():
            self.register_buffer(name, tensor, persistent=False)
        width = meanings.shape[1]
        self.own = nn.Embedding(len(meanings), RANK, padding_idx=0)
        out = nn.Linear(width, RANK, bias=False)
        self.shared = nn.Sequential(nn.Linear(width, width), nn.ReLU(), out)
        self.up = nn.Linear(RANK, table.shape[1], bias=False)
        nn.init.zeros_(self.own.weight)
        nn.init.zeros_(out.weight)
        nn.init.orthogonal_(self.up.weight)

    def forward(self, ids: Tensor) -> Tensor:
        tokens, where = ids.unique(return_inverse=True)
        moves = self.up(self._codes(self.slots[tokens]))
        return nn.functional.embedding(where, self.table[tokens] + moves)

    @torch.no_grad()
    def adapter(self) -> Tensors:
        """In whole numbers, as `bundle.Adapter` reads it."""
        codes = self._codes(torch.arange(len(self.meanings), device=DEVICE)).cpu().numpy()
        steps = np.abs(codes).max(0) / 127
        basis = self.up.weight.T.cpu().numpy() * steps[:, None]
        scale = np.abs(basis).max(keepdims=True) / LARGEST_BASIS
        return {
            "tokens": np.packbits(self.slots.cpu().numpy() > 0),
            "codes": np.round(codes / steps).astype(np.int8),
            "basis": np.round(basis / scale).astype(np.int16, order="C"),
            "scale": scale,
        }

    def _codes(self, slots: Tensor) -> Tensor:
        codes: Tensor = self.own(slots) + 0.3 * self.shared(self.meanings[slots])
        return codes * (slots > 0)[:, None]


class Batches:
    """Texts cut into windows as in use, with all of a text's windows in one batch."""

    def __init__(self, tokenizer: Tokenizer, texts: list[str], most_windows: list[int]) -> None:
        encoded = zip(tokenizer.encode(texts), most_windows, strict=True)
        windows = cut([ids[: most * (WINDOW - 1)] for ids, most in encoded], WINDOW, [START])
        self.windows = [ids.tolist() for ids in np.split(windows.ids, windows.starts[1:])]
        self.owners = torch.from_numpy(np.arange(len(texts)).repeat(windows.counts)).to(DEVICE)
        ends = windows.counts.cumsum()
        groups = map(range, (ends - windows.counts).tolist(), ends.tolist())
        self.plan = plan_groups(self.windows, groups, LINES, WINDOW)


class FineTuned(WindowModel):
    vocabulary: AdaptedVocabulary

    def __init__(self, folder: Path, tokens: AdaptedTokens) -> None:
        super().__init__()
        if (folder / bundle.ADAPTER).exists():
            raise HacklesError(f"{folder} is fine-tuned already. Give a model of emotions alone.")
        self.config, self.tokenizer = read_card(folder).encoder, Tokenizer(folder / bundle.PIECES)
        weights = {name: torch.from_numpy(w) for name, w in bundle.read_floats(folder).items()}
        self.vocabulary = AdaptedVocabulary(folder, tokens)
        self.head = nn.Linear(self.config["hidden_size"], OUTPUTS)
        weight, bias = self.head.weight.data.mul_(0.2), self.head.bias.data.fill_(-2)
        weight[GROUPS["emotions"]] = weights.pop("head.weight")
        bias[GROUPS["emotions"]] = weights.pop("head.bias")
        weight[GROUPS["hostility"]] = 0.6 * weight[ANGER]  # the nearest thing that it knows
        bias[GROUPS["hostility"]], bias[GROUPS["votes"]] = torch.tensor([-1.5, -0.5, -3, -0.5]), 0
        config = BertConfig(**self.config, attn_implementation="eager")
        self.encoder = BertModel(config, add_pooling_layer=False)
        self.encoder.load_state_dict(weights)
        self.to(DEVICE)

    def of_texts(self, batches: Batches, lines: Lines) -> tuple[Tensor, Tensor]:
        """The numbers of one batch's texts, and for each the highest logits of its windows."""
        batch = pack(batches.windows, lines, WINDOW)
        logits = self(batch)
        rows, where = batches.owners[batch.rows].unique(return_inverse=True)
        highest = logits.new_zeros(len(rows), logits.shape[1])
        places = where[:, None].expand_as(logits)
        return rows, highest.scatter_reduce(0, places, logits, "amax", include_self=False)

    @torch.no_grad()
    def read(self, texts: list[str]) -> Matrix:
        """Logits, from up to eight windows of each text."""
        batches = Batches(self.tokenizer, texts, [min(8, LINES)] * len(texts))
        logits = np.empty((len(texts), self.head.out_features), np.float32)
        with half_precision():
            for lines in batches.plan:
                rows, found = self.of_texts(batches, lines)
                logits[rows.tolist()] = found.cpu().numpy()
        return logits
