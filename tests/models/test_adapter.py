import numpy as np
import pytest
from safetensors.numpy import save_file

from memkit.models.adapter import read_adapter
from tests.models.tiny import WIDTH, adapter_weights


@pytest.mark.parametrize(
    ("place", "projections"),
    [
        ("packed", ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"]),
        ("attended", ["self_attn.o_proj"]),
        ("widened", ["mlp.down_proj"]),
    ],
)
def test_the_graphs_matrices_add_what_each_projections_own_pair_would(tmp_path, place, projections):
    saved = adapter_weights()
    for name in "kv":  # the real model has fewer key and value heads than query heads
        key = f"model.layers.0.self_attn.{name}_proj.lora_B.default.weight"
        saved[key] = saved[key][: WIDTH // 2]
    save_file(saved, tmp_path / "adapter.safetensors")
    inputs = read_adapter(tmp_path / "adapter.safetensors")
    rows = np.random.default_rng(0).normal(size=(5, WIDTH))

    def added(name):
        a, b = (saved[f"model.layers.0.{name}.lora_{half}.default.weight"] for half in "AB")
        return 2 * rows @ a.T @ b.T

    found = rows @ inputs[f"down_{place}_0"] @ inputs[f"up_{place}_0"]
    np.testing.assert_allclose(found, np.hstack([added(name) for name in projections]))
