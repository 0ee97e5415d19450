"""Hackles beside half-precision `xlm-roberta-base` with sorted batches, on a GPU.

It needs only torch, transformers[sentencepiece] and this checkout, and downloads nothing:

    PYTHONPATH=src python -m benchmarks.gpu [COMMENTS.ndjson]

The baseline has random weights and Hackles's tokeniser, whose vocabulary is XLM-R's own.
"""

import argparse
import random
import tomllib
from pathlib import Path

import torch
from transformers import XLMRobertaConfig, XLMRobertaForSequenceClassification

from benchmarks.common import sample, seconds, table
from hackles.models.text import bundle
from hackles.models.text.buckets import Buckets
from hackles.models.text.card import SHIPPED
from hackles.models.text.gpu import GpuNetwork
from hackles.models.text.scorer import Scorer
from hackles.models.text.tokens import START, Tokenizer
from hackles.models.text.windows import Windows, cut

BATCH = 2048  # as in a replay
SENTENCES = Path(__file__).parent.parent / "src/hackles/streams/reddit/synthetic.toml"


class Baseline:
    name, typical_anger = "xlm-roberta-base", (0.0, 1.0)

    def __init__(self, device: str) -> None:
        config = XLMRobertaConfig(vocab_size=250_002, max_position_embeddings=514, num_labels=10)
        model = XLMRobertaForSequenceClassification(config).to(device).eval()
        if device == "cuda":
            model.half()
        self._tokenizer = Tokenizer(SHIPPED / bundle.PIECES)
        self.start = Buckets(
            lambda ids, mask: model(ids, mask.long()).logits.sigmoid(), device, padding=1
        ).start

    def split(self, texts: list[str]) -> Windows:
        return cut(self._tokenizer.encode(texts), 504, [START])


def synthetic(count: int) -> list[str]:
    """The demo's sentences, strung to about the lengths of Reddit's comments."""
    rng, lines = random.Random(0), tomllib.loads(SENTENCES.read_text("utf-8"))["en"]
    sentences = lines["calm"] + lines["angry"]
    lengths = (1 + int(rng.lognormvariate(0.5, 1)) for _ in range(count))
    return [" ".join(rng.choices(sentences, k=min(length, 35))) for length in lengths]


def rate(scorer: Scorer, bodies: list[str]) -> float:
    def score_all() -> None:
        pending = [scorer.start(bodies[n : n + BATCH]) for n in range(0, len(bodies), BATCH)]
        for finish in pending:
            finish()

    score_all()  # records the CUDA graphs
    return len(bodies) / seconds(score_all)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", nargs="?", type=Path, help="uncompressed; synthetic if absent")
    parser.add_argument("--count", type=int, default=200_000)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    arguments = parser.parse_args()
    count, device = arguments.count, arguments.device
    if device == "cuda" and not torch.cuda.is_available():
        raise SystemExit("No GPU. To check that the benchmark runs: --device cpu --count 50")
    path = arguments.comments
    bodies = sample(path.read_bytes().splitlines(), count) if path else synthetic(count)
    ours = rate(Scorer(GpuNetwork(SHIPPED, device)), bodies)
    theirs = rate(Scorer(Baseline(device)), bodies)
    print(torch.cuda.get_device_name() if device == "cuda" else "CPU", f"{len(bodies):,} comments")
    table(
        ["Text in, scores out", "Comments a second", "Hackles is faster by"],
        [
            ("Hackles", f"{ours:,.0f}", ""),
            (Baseline.name, f"{theirs:,.0f}", f"{ours / theirs:.1f}"),
        ],
    )


if __name__ == "__main__":
    main()
