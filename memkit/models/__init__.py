"""Language models: a prompt goes in, text comes out, and nothing is remembered."""

import os

# onnxruntime starts its telemetry, and writes a file for it, as soon as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
