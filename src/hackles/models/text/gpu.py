"""Hackles's own model in half precision, on torch and transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import BertConfig, BertModel

from hackles.models.text import bundle
from hackles.models.text.buckets import Buckets
from hackles.models.text.card import read_card
from hackles.models.text.scorer import Pending
from hackles.models.text.tokens import Tokenizer
from hackles.models.text.windows import Windows


class GpuNetwork:
    def __init__(self, folder: Path, device: str, dtype: torch.dtype = torch.float16) -> None:
        card = read_card(folder)
        self.name, self.outputs, self.typical_anger = card.name, card.outputs, card.typical_anger
        self._tokenizer = Tokenizer(folder / bundle.PIECES)
        weights = {name: torch.from_numpy(w) for name, w in bundle.read_floats(folder).items()}
        self._head = [weights.pop(f"head.{part}").to(device) for part in ("weight", "bias")]
        config = BertConfig(**card.encoder, attn_implementation="sdpa")
        self._bert: nn.Module = BertModel(config, add_pooling_layer=False)
        self._bert.load_state_dict(weights)
        self._bert.to(device, dtype).eval()
        table = bundle.TokenTable(folder)
        self._table = torch.from_numpy(table.vectors(np.arange(len(table)))).to(device, dtype)
        self.buckets = Buckets(self._forward, device, padding=0, graphs=device == "cuda")

    def split(self, texts: Sequence[str]) -> Windows:
        return self._tokenizer.split(texts)

    def start(self, windows: Windows) -> Pending:
        return self.buckets.start(windows)

    def _forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        # A mask of four dimensions goes to the fused attention as it is. Given two, transformers
        # would read its values, which a CUDA graph cannot record.
        hidden = self._bert(inputs_embeds=self._table[ids], attention_mask=mask[:, None, None])
        total = (hidden.last_hidden_state * mask[..., None]).sum(1, dtype=torch.float32)
        mean = total / mask.sum(1, keepdim=True)
        return torch.cat([nn.functional.linear(mean, *self._head).sigmoid(), mean], 1)
