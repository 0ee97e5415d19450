"""`xlm-roberta-base`, the paper's size of model, run three ways. Its head is untrained."""

import os
import warnings
from pathlib import Path

import numpy as np
import torch
import transformers

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
from onnxruntime.quantization import quantize_dynamic

from hackles.models.text.devices import cores

BASE = "FacebookAI/xlm-roberta-base"
LONGEST = 512
TOKENS_AT_ONCE = 1024


class Alternatives:
    def __init__(self, work: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
        self.model = transformers.AutoModelForSequenceClassification.from_pretrained(
            BASE, num_labels=10, problem_type="multi_label_classification"
        ).eval()
        self._pipeline = transformers.pipeline(
            "text-classification", self.model, tokenizer=self.tokenizer, device="cpu"
        )
        int8 = work / "xlm-roberta-base.int8.onnx"
        if not int8.exists():
            self._quantise(work / "float.onnx", int8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores()
        # Left to itself it would spin after each call, and take time from the next contestant.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(
            int8, options, disabled_optimizers=["SkipLayerNormFusion"]
        )

    def pipeline(self, texts: list[str]) -> None:
        self._pipeline(texts, top_k=None, truncation=True, max_length=LONGEST)

    @torch.inference_mode()
    def sorted_batches(self, texts: list[str]) -> None:
        for ids, mask in self._batches(texts):
            self.model(torch.from_numpy(ids), torch.from_numpy(mask)).logits.sigmoid()

    def int8(self, texts: list[str]) -> None:
        for ids, mask in self._batches(texts):
            self._session.run(None, {"ids": ids, "mask": mask})

    def tokens(self, texts: list[str]) -> list[list[int]]:
        return self.tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"]

    def _batches(self, texts: list[str]):
        left = sorted(self.tokens(texts), key=len)
        while left:
            width = len(left[-1])
            batch = [left.pop()]
            while left and len(batch) < TOKENS_AT_ONCE // width and len(left[-1]) >= 0.9 * width:
                batch.append(left.pop())
            ids = np.array([row + [1] * (width - len(row)) for row in batch])
            yield ids, (ids != 1).astype(np.int64)

    def _quantise(self, exported: Path, int8: Path) -> None:
        eager = transformers.AutoModelForSequenceClassification.from_pretrained(
            BASE, num_labels=10, attn_implementation="eager"
        ).eval()
        ids, axes = torch.tensor([[0, 5, 6, 2], [0, 5, 2, 1]]), {0: "texts", 1: "length"}
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                eager,
                (ids, (ids != 1).long()),
                exported,
                input_names=["ids", "mask"],
                dynamic_axes={"ids": axes, "mask": axes},
                dynamo=False,
            )
        quantize_dynamic(
            exported,
            int8,
            op_types_to_quantize=["MatMul"],
            extra_options={"MatMulConstBOnly": True},
        )
        exported.unlink()
