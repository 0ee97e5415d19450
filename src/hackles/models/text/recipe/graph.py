"""The encoder as an ONNX graph of integer matrix products with fixed scales.

The scales are fixed and a batch has no padding, so a score does not depend on its batch-mates.
The graph holds no large tensor: it points into the weights file that the GPU path reads too.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

Ranges = dict[str, tuple[float, float]]
"""The lowest and highest input to expect at each linear layer."""
_FUSED = {"MatMulIntegerToFloat", "QGemm"}


class _Graph:
    def __init__(self, path: Path, ranges: Ranges) -> None:
        self.path, self.ranges, self.weights = path, ranges, load_file(path)
        raw = path.read_bytes()
        self.start = 8 + int.from_bytes(raw[:8], "little")
        self.header = json.loads(raw[8 : self.start])
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self.nodes.append(helper.make_node(kind, inputs, [name], name, None, domain, **attributes))
        return name

    def constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"constant{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def weight(self, name: str) -> str:
        array, (first, end) = self.weights[name], self.header[name]["data_offsets"]
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location="EXTERNAL")
        place = {"location": self.path.name, "offset": self.start + first, "length": end - first}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return name

    def affine(self, name: str) -> tuple[str, str]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def step(self, layer: str) -> np.float32:
        low, high = self.ranges[layer]
        return np.float32((high - low) / 255)

    def grid(self, layer: str) -> tuple[str, str]:
        """The scale and zero point of a layer's input."""
        zero = np.uint8(round(-self.ranges[layer][0] / self.step(layer)))
        return self.constant(self.step(layer)), self.constant(zero)

    def quantise(self, x: str, layer: str) -> str:
        return self.op("QuantizeLinear", x, *self.grid(layer))

    def linear(self, x: str, layer: str) -> str:
        (step, zero), (weight, bias) = self.grid(layer), self.affine(layer)
        scale = self.weight(f"{layer}.scale")
        return self.op("MatMulIntegerToFloat", x, weight, step, scale, zero, "", bias)

    def relu_linear(self, x: str, layer: str, reader: str) -> str:
        """Rounding onto the reader's grid, which starts at zero, is the ReLU."""
        scale = self.weights[f"{layer}.scale"]
        bias = np.round(self.weights[f"{layer}.bias"] / (scale * self.step(layer)))
        return self.op(
            "QGemm",
            x,
            *self.grid(layer),
            self.weight(f"{layer}.weight"),
            self.weight(f"{layer}.scale"),
            self.constant(np.zeros(len(scale), np.int8)),
            self.constant(bias.astype(np.int32)),
            *self.grid(reader),
        )

    def add_and_norm(self, x: str, skip: str, block: str) -> str:
        # ONNX Runtime's fused SkipLayerNormalization is several times slower than these two.
        x = self.op("Add", self.linear(x, f"{block}.dense"), skip)
        return self.op("LayerNormalization", x, *self.affine(f"{block}.LayerNorm"), epsilon=1e-12)

    def layer(self, x: str, name: str, shape: str, config: dict[str, Any]) -> str:
        """One BERT layer over `x`, which has a row for each token."""
        rows = self.constant(np.array([-1, config["hidden_size"]]))
        small = self.op("Reshape", self.quantise(x, f"{name}.attention.self.query"), shape)
        parts = [
            self.linear(small, f"{name}.attention.self.{p}") for p in ("query", "key", "value")
        ]
        heads = config["num_attention_heads"]
        mixed = self.op("Attention", *parts, q_num_heads=heads, kv_num_heads=heads)
        mixed = self.quantise(self.op("Reshape", mixed, rows), f"{name}.attention.output.dense")
        x = self.add_and_norm(mixed, x, f"{name}.attention.output")
        up, down = f"{name}.intermediate.dense", f"{name}.output.dense"
        return self.add_and_norm(
            self.relu_linear(self.quantise(x, up), up, down), x, f"{name}.output"
        )


def write_graph(weights: Path, config: dict[str, Any], ranges: Ranges, out: Path) -> None:
    """Inputs: `table`, a vector for each token, and `ids`, equally long rows of indices into it."""
    g = _Graph(weights, ranges)
    width = config["hidden_size"]
    zero, one = g.constant(np.array([0])), g.constant(np.array([1]))
    length = g.op("Shape", "ids", start=1)
    places = g.op("Slice", g.weight("embeddings.position_embeddings.weight"), zero, length)
    x = g.op("Add", g.op("Gather", "table", "ids"), places)
    shape = g.op("Shape", x)
    x = g.op("LayerNormalization", x, *g.affine("embeddings.LayerNorm"), epsilon=1e-12)
    x = g.op("Reshape", x, g.constant(np.array([-1, width])))
    for layer in range(config["num_hidden_layers"]):
        x = g.layer(x, f"encoder.layer.{layer}", shape, config)
    # In single precision, the last bit of these sums would depend on the number of rows.
    x, *head = (g.op("Cast", name, to=TensorProto.DOUBLE) for name in (x, *g.affine("head")))
    pooled = g.op("ReduceMean", g.op("Reshape", x, shape), one, keepdims=0)
    logits = g.op("Gemm", pooled, *head, transB=1)
    scores = g.op("Cast", g.op("Sigmoid", logits), to=TensorProto.FLOAT)
    vectors = g.op("Cast", pooled, to=TensorProto.FLOAT)
    inputs = [
        helper.make_tensor_value_info("table", TensorProto.FLOAT, ["tokens", width]),
        helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "length"]),
    ]
    outputs = [
        helper.make_tensor_value_info(
            scores, TensorProto.FLOAT, ["texts", len(g.weights["head.bias"])]
        ),
        helper.make_tensor_value_info(vectors, TensorProto.FLOAT, ["texts", width]),
    ]
    graph = helper.make_graph(g.nodes, "emotions", inputs, outputs, g.tensors)
    sets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
    out.write_bytes(helper.make_model(graph, opset_imports=sets, ir_version=11).SerializeToString())
