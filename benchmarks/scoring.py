"""Hackles beside `xlm-roberta-base`, on the same comments in one run."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from platformdirs import user_cache_path

from benchmarks.alternatives import Alternatives, onnxruntime
from benchmarks.commands import timed
from benchmarks.common import processor, sample, seconds, table
from hackles.models.text import bundle
from hackles.models.text.card import SHIPPED
from hackles.models.text.devices import cores
from hackles.models.text.loading import load_scorer
from hackles.models.text.markdown import own_words
from hackles.streams.files.lines import read_lines

ROUNDS = 3


def int8_peak() -> float:
    """Operations a second in ONNX Runtime's best integer matrix product, on all cores."""
    rates = []
    for rows, size in ((256, 512), (512, 1024), (2048, 1024)):
        weights = numpy_helper.from_array(np.ones((size, size), np.int8), "w")
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
            "peak",
            [helper.make_tensor_value_info("x", TensorProto.UINT8, [rows, size])],
            [helper.make_tensor_value_info("y", TensorProto.INT32, [rows, size])],
            [weights],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        inputs = {"x": np.ones((rows, size), np.uint8)}
        best = min(seconds(lambda s=session, x=inputs: s.run(None, x)) for _ in range(100))
        rates.append(2 * rows * size * size / best)
    return max(rates) * cores()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a dump of comments")
    parser.add_argument("--sample", type=int, default=600)
    parser.add_argument("--data", help="keep the replay in this new folder")
    arguments = parser.parse_args()
    lines = [line for chunk in read_lines(arguments.dump) for _, line in chunk]
    bodies = sample(lines, arguments.sample)
    # The alternatives get the text with quotations, code and links already taken out.
    texts = [own_words(body) for body in bodies]
    cache = user_cache_path("hackles-benchmarks", ensure_exists=True)
    theirs, ours = Alternatives(cache), load_scorer(device="cpu")
    contestants = {
        "Hackles": (ours.score, bodies, ROUNDS),
        "xlm-roberta-base, int8 on ONNX Runtime": (theirs.int8, texts, ROUNDS),
        "xlm-roberta-base, sorted batches": (theirs.sorted_batches, texts, 1),
        "xlm-roberta-base, default pipeline": (theirs.pipeline, texts, 1),
    }
    rates = {}
    for name, (score, inputs, rounds) in contestants.items():
        score(inputs[:16])
        rates[name] = len(inputs) / min(
            seconds(lambda s=score, x=inputs: s(x)) for _ in range(rounds)
        )
    our_rate, int8_rate, *_ = rates.values()

    tokens = len(ours.network.split(texts).ids) / len(bodies)
    their_tokens = sum(map(len, theirs.tokens(texts))) / len(texts)
    print(f"{processor()}, {cores()} cores. {len(bodies):,} comments; tokens read of each:")
    print(f"{tokens:.1f} by Hackles, {their_tokens:.1f} by the alternatives.")
    table(
        ["Text in, scores out", "Comments a second", "Hackles is faster by"],
        ((name, f"{rate:,.0f}", f"{our_rate / rate:.1f}") for name, rate in rates.items()),
    )

    with TemporaryDirectory() as scratch:
        store = arguments.data or scratch
        score = timed("score", arguments.dump)
        replay = timed("replay", arguments.dump, "--data", store)
        timed("export", "comments", "--data", store, out=Path(scratch, "out"))
        with Path(scratch, "out").open("rb") as rows:
            stored = [json.loads(row)["id"] for row in rows]
    if sorted(stored) != sorted({json.loads(line)["id"] for line in lines}):
        raise SystemExit("The replay did not store every comment once.")
    table(
        [f"Whole process, {len(lines):,} comments", "Comments a second", "Times int8", "Peak MB"],
        (
            (name, f"{len(lines) / s:,.0f}", f"{len(lines) / s / int8_rate:.1f}", f"{mb:,.0f}")
            for name, (s, mb) in {"score": score, "replay": replay}.items()
        ),
    )
    weights = bundle.read_tensors(SHIPPED / bundle.ENCODER).values()
    reached = 2 * sum(w.size for w in weights if w.dtype == np.int8) * tokens * our_rate
    reached, peak = reached / 1e9, int8_peak() / 1e9
    print(f"\nreplay stored each comment once, at {score[0] / replay[0]:.0%} of score's rate.")
    print(f"Scoring reaches {reached:,.0f} of {peak:,.0f} int8 GOP/s: {reached / peak:.0%}.")


if __name__ == "__main__":
    main()
