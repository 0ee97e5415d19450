"""The network that ships: the base model's first layers, narrowed, with ReLU for GELU."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, BertConfig, BertModel

from hackles.models.text.recipe.loop import DEVICE
from hackles.models.text.recipe.packing import Packed
from hackles.models.text.recipe.token_embeddings import BASE, base_rows
from hackles.models.text.tokens import WINDOW

LAYERS = 4
NEURONS = 768  # of each layer's 1,536


class Vocabulary(nn.Module):
    """A token's vector: the base model's, moved by its meaning and, if common, by training.

    The move by meaning is one function for all tokens, so what is learnt of an English word
    reaches its translations, in languages that training never shows too.
    """

    base: Tensor
    semantic: Tensor
    slots: Tensor

    def __init__(self, base: Tensor, semantic: Tensor, common: Tensor) -> None:
        super().__init__()
        width = base.shape[1]
        slots = torch.zeros(len(base), dtype=torch.long)
        slots[common] = torch.arange(1, len(common) + 1)
        semantic = (semantic - semantic.mean(0)) / semantic.std(0)
        for name, tensor in {"base": base, "semantic": semantic, "slots": slots}.items():
            self.register_buffer(name, tensor, persistent=False)
        self.own = nn.Embedding(len(common) + 1, width, padding_idx=0)
        out = nn.Linear(2 * width, width, bias=False)
        self.shared = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), out)
        nn.init.zeros_(self.own.weight)
        nn.init.zeros_(out.weight)

    def forward(self, ids: Tensor) -> Tensor:
        tokens, where = ids.unique(return_inverse=True)
        moves = self.own(self.slots[tokens]) + 0.1 * self.shared(self.semantic[tokens])
        return nn.functional.embedding(where, self.base[tokens] + moves)


class WindowModel(nn.Module):
    """A row of outputs for each window of tokens. Any such model can be exported."""

    vocabulary: nn.Module
    encoder: Any
    head: nn.Linear
    config: dict[str, Any]

    def forward(self, batch: Packed) -> Tensor:
        tokens = self.vocabulary(batch.ids)
        hidden = self.encoder.embeddings(inputs_embeds=tokens, position_ids=batch.positions)
        bias = batch.bias
        if torch.is_autocast_enabled(DEVICE.type):  # or every residual sum is in single precision
            hidden, bias = hidden.bfloat16(), bias.bfloat16()
        pooled = batch.pool(self.encoder.encoder(hidden, attention_mask=bias).last_hidden_state)
        with torch.autocast(DEVICE.type, enabled=False):
            outputs: Tensor = self.head(pooled.float())
        return outputs

    def keep_outputs(self, columns: slice) -> None:
        self.head.weight.data = self.head.weight.data[columns]
        self.head.bias.data = self.head.bias.data[columns]
        self.head.out_features = len(self.head.bias)


class Student(WindowModel):
    vocabulary: Vocabulary

    def __init__(self, semantic: Tensor, common: Tensor, outputs: int, sample: Packed) -> None:
        super().__init__()
        base = AutoModel.from_pretrained(
            BASE, num_hidden_layers=LAYERS, add_pooling_layer=False, attn_implementation="eager"
        ).to(DEVICE)
        table = base.embeddings.word_embeddings.weight.data.cpu()[base_rows(len(semantic))]
        self.vocabulary = Vocabulary(table, semantic, common).to(DEVICE)
        self.encoder = base
        self.config = {
            "hidden_size": base.config.hidden_size,
            "num_attention_heads": base.config.num_attention_heads,
            "num_hidden_layers": LAYERS,
            "intermediate_size": NEURONS,
            "hidden_act": "relu",
            "max_position_embeddings": WINDOW,
            "vocab_size": 1,
            "type_vocab_size": 1,
            "hidden_dropout_prob": 0.0,
            "attention_probs_dropout_prob": 0.0,
        }
        self.encoder = self._narrowed(sample)
        self.head = nn.Linear(base.config.hidden_size, outputs).to(DEVICE)

    @torch.no_grad()
    def _narrowed(self, sample: Packed) -> nn.Module:
        """Keep the neurons that matter most on `sample`, and refit them to do the work of all."""
        weights = self.encoder.state_dict()
        inputs: list[Tensor] = []
        for layer in self.encoder.encoder.layer:
            layer.intermediate.register_forward_pre_hook(lambda _, args: inputs.append(args[0]))
        self.head = nn.Linear(self.config["hidden_size"], 1).to(DEVICE)
        self(sample)
        for number, x in enumerate(inputs):
            up, down = (f"encoder.layer.{number}.{n}.dense" for n in ("intermediate", "output"))
            before = x.flatten(0, 1) @ weights[f"{up}.weight"].T + weights[f"{up}.bias"]
            after, old = nn.functional.gelu(before), weights[f"{down}.weight"]
            keep = (after.std(0) * old.norm(dim=0)).topk(NEURONS).indices
            kept, target = before[:, keep].relu(), after @ old.T
            centred, pull = kept - kept.mean(0), 0.002 * len(kept)
            new = torch.linalg.solve(
                centred.T @ centred + pull * torch.eye(NEURONS, device=DEVICE),
                centred.T @ target + pull * old[:, keep].T,
            )
            weights[f"{down}.bias"] = weights[f"{down}.bias"] + (target - kept @ new).mean(0)
            weights[f"{down}.weight"] = new.T
            for part in ("weight", "bias"):
                weights[f"{up}.{part}"] = weights[f"{up}.{part}"][keep]
        for name, rows in {"word": 1, "token_type": 1, "position": WINDOW}.items():
            key = f"embeddings.{name}_embeddings.weight"
            weights[key] = weights[key][:rows]
        config = BertConfig(**self.config, attn_implementation="eager")
        narrow: nn.Module = BertModel(config, add_pooling_layer=False).to(DEVICE)
        narrow.load_state_dict(weights)
        return narrow
