"""Multiply by the frozen weights in 8 bits, as the learner's model does.

Those products are most of the work of training. On a processor, onnxruntime does them in 8 bits
about 2.5 times as fast as PyTorch does in 32. The adapter itself is trained in 32 bits.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnxruntime  # type: ignore[import-untyped]
import torch
from onnx import TensorProto

from memkit.models.convert import Array, Graph


def use_eight_bits(model: torch.nn.Module) -> None:
    """Make every frozen linear layer of a model work in 8 bits, forwards and backwards."""
    for layer in model.modules():
        if isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad:
            matrix = layer.weight.detach().numpy()
            graphs = _times(matrix), _times(matrix.T.copy())
            layer.forward = lambda x, graphs=graphs: _Product.apply(x, *graphs)


class _Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, x: torch.Tensor, forwards: Any, backwards: Any) -> torch.Tensor:
        context.backwards = backwards
        return _run(forwards, x)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return _run(context.backwards, gradient), None, None


def _run(graph: Any, x: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(graph.run(None, {"x": x.detach().contiguous().numpy()})[0])


def _times(matrix: Array) -> Any:
    """Return a graph that multiplies rows by a matrix."""
    height, width = matrix.shape
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    with TemporaryDirectory() as folder:
        with Path(folder, "weights.bin").open("wb") as data:
            graph = Graph(data)
            x = graph.input("x", TensorProto.FLOAT, [1, "rows", width])
            graph.linear(graph.rounded(x, width), matrix, [graph.output("y", [1, "rows", height])])
        graph.save(Path(folder, "model.onnx"))
        return onnxruntime.InferenceSession(Path(folder, "model.onnx"), options)
