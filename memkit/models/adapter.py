"""An adapter: a few small matrices that are added to the published weights.

Beside a layer's own matrix W, the graph has two more, `down` and `up`, and works out
`x @ W + x @ down @ up`. The two are inputs, so one copy of the weights serves with any adapter
or none. docs/adapter.md says what ours were trained to do.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

ADAPTER = Path(__file__).with_name("adapter.safetensors")  # answers from a memory
WRITER_ADAPTER = Path(__file__).with_name("writer.safetensors")  # takes a memory's notes
SCALE = 2  # as in training
PROJECTIONS = {  # the graph multiplies by the query, key and value matrices in one go
    "packed": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attended": ["self_attn.o_proj"],
    "widened": ["mlp.down_proj"],
}


def read_adapter(file: Path) -> dict[str, NDArray[np.float32]]:
    """Return an adapter's matrices, under the names of the graph's inputs."""
    saved, inputs = load_file(file), {}
    for layer in {name.split(".")[2] for name in saved}:
        for place, projections in PROJECTIONS.items():
            names = [f"model.layers.{layer}.{projection}" for projection in projections]
            downs = [saved[f"{name}.lora_A.default.weight"] for name in names]
            ups = [saved[f"{name}.lora_B.default.weight"] for name in names]
            # Each `up` reads only its own `down`, so they lie along a diagonal.
            blocks = [[up if up is own else np.zeros_like(own) for up in ups] for own in ups]
            for name, matrix in [("down", np.concatenate(downs)), ("up", SCALE * np.block(blocks))]:
                inputs[f"{name}_{place}_{layer}"] = np.ascontiguousarray(matrix.T, np.float32)
    return inputs
