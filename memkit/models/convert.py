"""Turn a Llama-style model's published weights into an 8-bit ONNX graph, without torch.

Nothing here is about memory: the course can be read without this file.

The graph reads some new tokens and the keys and values of the tokens before them. It returns
the keys and values with the new ones added and, after each token that is `scored`, a score for
each token that could come next. Three products in each layer have inputs for an adapter.
"""

import json
from functools import reduce
from pathlib import Path
from typing import Any, BinaryIO

import ml_dtypes  # noqa: F401  (importing it teaches numpy the bfloat16 type)
import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Array = NDArray[Any]

BLOCK = 64  # this many neighbouring numbers are mixed before they are rounded
ROWS_AT_ONCE = 4096  # bounds the memory that quantising takes
ALIGNMENT = 65536  # a weight that starts on such a boundary can be memory-mapped on any system
RUNTIME_OPS = "com.microsoft"  # the operators that onnxruntime adds to standard ONNX

# Rounding a row to 8 bits is coarse if one of its numbers is huge. This Hadamard matrix spreads
# such a number over its block. Mixing both a row and the weights leaves their product unchanged.
MIXER = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / 8).astype(np.float32)


def convert(weights: Path, folder: Path) -> None:
    """Write `model.onnx` and `weights.bin` into `folder`, which holds the `config.json`."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    with (folder / "weights.bin").open("wb") as data:
        graph = _Llama(config, weights, data)
        graph.build()
    graph.save(folder / "model.onnx")


def quantise(matrix: Array) -> tuple[Array, Array]:
    """Return 8-bit rows and a scale for each, such that `row * scale` is near the mixed row."""
    mixed = (matrix.astype(np.float32).reshape(-1, BLOCK) @ MIXER).reshape(matrix.shape)
    # Many processors add two neighbouring products in 16 bits, so each pair's sum must fit too.
    pairs = mixed[:, ::2] + mixed[:, 1::2]
    largest = np.maximum(np.abs(mixed).max(1), np.abs(pairs).max(1))
    scales = np.maximum(largest, 1e-30) / 127
    return np.rint(mixed / scales[:, None]).astype(np.int8), scales


class Graph:
    """An ONNX graph under construction. Each method returns the name of the value it adds."""

    def __init__(self, data: BinaryIO) -> None:
        self.graph = helper.make_graph([], "language model", [], [])
        self.data = data
        self.mixer = self.small(MIXER, np.float32)
        self.zero = self.small(128, np.uint8)  # the byte that stands for 0

    def save(self, file: Path) -> None:
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME_OPS, 1)]
        model = helper.make_model(self.graph, opset_imports=opsets, ir_version=10)
        file.write_bytes(model.SerializeToString())

    def input(self, name: str, kind: int, shape: list[int | str]) -> str:
        self.graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, shape: list[int | str]) -> str:
        self.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        return name

    def op(self, kind: str, *inputs: str, outputs: list[str] | None = None, **settings: Any) -> str:
        outputs = outputs or [f"{kind}_{len(self.graph.node)}"]
        self.graph.node.append(helper.make_node(kind, inputs, outputs, **settings))
        return outputs[0]

    def constant(self, array: Array) -> str:
        """Send an array straight to disk, so the whole model is never in memory."""
        tensor = self.graph.initializer.add()
        tensor.name = f"constant_{len(self.graph.initializer)}"
        tensor.data_type = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor.dims.extend(array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        self.data.write(bytes(-self.data.tell() % ALIGNMENT))
        place = {"location": "weights.bin", "offset": self.data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.data.write(array.tobytes())
        return str(tensor.name)

    def small(self, value: Any, kind: type) -> str:
        """Add a constant that is kept in the graph itself."""
        name = f"small_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.array(value, kind), name))
        return name

    def rounded(self, x: str, width: int) -> tuple[str, str]:
        """Mix each token's row and round it to bytes. Return the bytes, and each row's scale."""
        x = self.op("Reshape", x, self.small([-1, BLOCK], np.int64))
        x = self.op("MatMul", x, self.mixer)
        x = self.op("Reshape", x, self.small([1, -1, width], np.int64))
        largest = self.op("ReduceMax", self.op("Abs", x), self.small([-1], np.int64))
        x = self.op("Div", x, largest)
        return self.op("QuantizeLinear", x, self.small(1 / 127, np.float32), self.zero), largest

    def linear(self, x: tuple[str, str], matrix: Array, outputs: list[str] | None = None) -> str:
        """Multiply rounded rows by a matrix that is stored in 8 bits."""
        starts = range(0, len(matrix), ROWS_AT_ONCE)
        parts = [quantise(matrix[at : at + ROWS_AT_ONCE]) for at in starts]
        values, scales = (np.concatenate(part) for part in zip(*parts, strict=True))
        rows, row_scales = x
        inputs = [rows, self.constant(values.T), row_scales, self.constant(scales / 127), self.zero]
        return self.op("MatMulIntegerToFloat", *inputs, outputs=outputs, domain=RUNTIME_OPS)


class _Llama(Graph):
    """The Llama architecture, with one table for reading tokens and for scoring them."""

    def __init__(self, config: dict[str, Any], weights: Path, data: BinaryIO) -> None:
        super().__init__(data)
        self.config = config
        self.weights = weights
        self.head_size = config["hidden_size"] // config["num_attention_heads"]
        self.rotations = self.rotation_tables()

    def build(self) -> None:
        tokens = self.input("tokens", TensorProto.INT64, [1, "new"])
        self.input("last_position", TensorProto.INT32, [1])
        self.input("length", TensorProto.INT32, [])
        scored = self.input("scored", TensorProto.INT64, ["scored"])
        scores = self.output("scores", [1, "scored", self.config["vocab_size"]])

        table = self.weight("embed_tokens")
        x = self.op("Cast", self.op("Gather", self.constant(table), tokens), to=TensorProto.FLOAT)
        for layer in range(self.config["num_hidden_layers"]):
            x = self.op("Add", x, self.attention(x, layer))
            x = self.op("Add", x, self.feed_forward(x, layer))
        x = self.normalise(self.op("Gather", x, scored, axis=1), "norm")
        self.linear(self.rounded(x, table.shape[1]), table, outputs=[scores])

    def attention(self, x: str, layer: int) -> str:
        """Let each token look at the tokens before it."""
        x = self.normalise(x, f"layers.{layer}.input_layernorm")
        query, key, value, out = (self.weight(f"layers.{layer}.self_attn.{n}_proj") for n in "qkvo")
        shape = [1, self.config["num_key_value_heads"], "capacity", self.head_size]
        stores = [f"keys_{layer}", f"values_{layer}"]
        attended = self.op(
            "GroupQueryAttention",
            self.adapted(x, np.concatenate([query, key, value]), f"packed_{layer}"),
            "",  # the key and the value are packed with the query
            "",
            *(self.input(f"past_{name}", TensorProto.FLOAT, shape) for name in stores),
            "last_position",
            "length",
            *self.rotations,
            outputs=[f"attended_{layer}", *(self.output(name, shape) for name in stores)],
            domain=RUNTIME_OPS,
            num_heads=self.config["num_attention_heads"],
            kv_num_heads=self.config["num_key_value_heads"],
            do_rotary=1,
        )
        return self.adapted(attended, out, f"attended_{layer}")

    def feed_forward(self, x: str, layer: int) -> str:
        """Transform each token by itself."""
        x = self.normalise(x, f"layers.{layer}.post_attention_layernorm")
        rows = self.rounded(x, self.config["hidden_size"])
        gate = self.linear(rows, self.weight(f"layers.{layer}.mlp.gate_proj"))
        gate = self.op("Mul", gate, self.op("Sigmoid", gate))
        up = self.linear(rows, self.weight(f"layers.{layer}.mlp.up_proj"))
        down = self.weight(f"layers.{layer}.mlp.down_proj")
        return self.adapted(self.op("Mul", gate, up), down, f"widened_{layer}")

    def adapted(self, x: str, matrix: Array, place: str) -> str:
        """Multiply by a matrix, and add what an adapter makes of the same rows."""
        height, width = matrix.shape
        down = self.input(f"down_{place}", TensorProto.FLOAT, [width, f"rank_{place}"])
        up = self.input(f"up_{place}", TensorProto.FLOAT, [f"rank_{place}", height])
        extra = self.op("MatMul", self.op("MatMul", x, down), up)
        return self.op("Add", self.linear(self.rounded(x, width), matrix), extra)

    def normalise(self, x: str, name: str) -> str:
        scale = self.constant(self.weight(name).astype(np.float32))
        epsilon = self.config["rms_norm_eps"]
        return self.op("SimplifiedLayerNormalization", x, scale, epsilon=epsilon, axis=-1)

    def rotation_tables(self) -> list[str]:
        """Add the cosines and sines that tell attention where each token stands."""
        speeds = self.config["rope_theta"] ** -(np.arange(0, self.head_size, 2) / self.head_size)
        angles = np.outer(np.arange(self.config["max_position_embeddings"]), speeds)
        return [self.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]

    def weight(self, name: str) -> Array:
        # An open file keeps all that was read from it in memory, so open it for each weight.
        with safe_open(self.weights, framework="numpy") as file:
            return np.asarray(file.get_tensor(f"model.{name}.weight"))
