"""A made-up model of a few kilobytes, in the published form, and a hub on loopback to serve it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ml_dtypes
import numpy as np
from safetensors.numpy import save

WIDTH, VOCABULARY = 64, 32
CONFIG = {
    "hidden_size": WIDTH,
    "vocab_size": VOCABULARY,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "max_position_embeddings": 8192,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10_000,
}


def published_files():
    matrices = [f"self_attn.{name}_proj" for name in "qkvo"]
    matrices += [f"mlp.{name}_proj" for name in ("gate", "up", "down")]
    shapes = {f"layers.0.{name}": (WIDTH, WIDTH) for name in matrices}
    norms = ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"]
    shapes |= {name: (WIDTH,) for name in norms} | {"embed_tokens": (VOCABULARY, WIDTH)}
    random = np.random.default_rng(0)
    weights = {
        f"model.{name}.weight": random.normal(0, 0.5, shape).astype(ml_dtypes.bfloat16)
        for name, shape in shapes.items()
    }
    config = json.dumps(CONFIG).encode()
    return {"model.safetensors": save(weights), "config.json": config, "tokenizer.json": b"{}"}


def adapter_weights(seed=0, rank=2):
    """A made-up adapter, in the form that training saves."""
    random = np.random.default_rng(seed)
    return {
        f"model.layers.0.{name}.lora_{half}.default.weight": random.normal(0, 0.2, shape).astype(
            np.float16
        )
        for name in [*(f"self_attn.{letter}_proj" for letter in "qkvo"), "mlp.down_proj"]
        for half, shape in [("A", (rank, WIDTH)), ("B", (WIDTH, rank))]
    }


class Hub(ThreadingHTTPServer):
    """Serves `files` under any repository and revision, and records the `requests`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests = published_files(), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        *_, revision, name = self.path.split("/")
        content = self.server.files.get(name, b"")
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass
