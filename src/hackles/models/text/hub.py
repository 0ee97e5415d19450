"""Any Hugging Face classifier with GoEmotions', SemEval's or Hackles's labels."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from torch import Tensor

from hackles.models.text.buckets import STEP, Buckets
from hackles.models.text.scorer import Pending
from hackles.models.text.windows import Windows, cut
from hackles.schemas.emotions import EMOTIONS, GOEMOTIONS, SEMEVAL
from hackles.schemas.errors import HacklesError

WINDOW = 128


class HubNetwork:
    outputs: Sequence[str] = EMOTIONS
    typical_anger = (0.15, 0.3)  # a wide guess, which a subreddit's own comments soon replace

    def __init__(self, model: str, device: str) -> None:
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
            labels = [config.id2label[index] for index in range(config.num_labels)]
            self._members = torch.tensor(cluster_members(labels), device=device)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                model, trust_remote_code=False
            )
            self._model = transformers.AutoModelForSequenceClassification.from_pretrained(
                model, dtype=torch.float32, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            cause = str(error).strip().splitlines()[0]
            raise HacklesError(f"Cannot load the model {model}: {cause}") from None
        self._exclusive = config.problem_type == "single_label_classification"
        digest = hashlib.sha256(" ".join(labels).encode())
        for weight in self._model.parameters():
            digest.update(weight.detach().numpy().data)
        self.name = f"{Path(model).name}-{digest.hexdigest()[:8]}"
        self._model.to(device, torch.float16 if device == "cuda" else torch.float32).eval()
        framed = self._tokenizer("a", return_special_tokens_mask=True)
        special, ids = framed["special_tokens_mask"], framed["input_ids"]
        self._before = ids[: special.index(0)]
        self._after = ids[len(ids) - special[::-1].index(0) :]
        longest = min(WINDOW, getattr(config, "max_position_embeddings", 2 * WINDOW) - 2)
        self._size = longest // STEP * STEP
        self._buckets = Buckets(self._forward, device, self._tokenizer.pad_token_id or 0)

    def split(self, texts: Sequence[str]) -> Windows:
        encoded = self._tokenizer(list(texts), add_special_tokens=False, verbose=False)
        return cut(encoded["input_ids"], self._size, self._before, self._after)

    def start(self, windows: Windows) -> Pending:
        return self._buckets.start(windows)

    def _forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self._model(input_ids=ids, attention_mask=mask.long()).logits.float()
        if self._exclusive:
            return logits.softmax(1) @ self._members.T
        return (logits.sigmoid()[:, None] * self._members).amax(2)


def cluster_members(labels: list[str]) -> list[list[float]]:
    """For each emotion, 1 at the labels that belong to it. An emotion with none scores 0."""
    names = [label.strip().lower().replace(" ", "_").replace("-", "_") for label in labels]
    for scheme in (GOEMOTIONS, {emotion: (emotion,) for emotion in EMOTIONS}, SEMEVAL):
        if all(member in names for members in scheme.values() for member in members):
            return [[float(name in scheme.get(e, ())) for name in names] for e in EMOTIONS]
    raise ValueError(
        f"its labels ({', '.join(labels[:12])}) are not those of GoEmotions, "
        "of SemEval-2018 E-c, or Hackles's ten emotions"
    )
