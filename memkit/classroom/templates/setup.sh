#!/usr/bin/env bash
# Gradescope runs this once, to build its image. Its own Python may be too old for memkit, so uv
# finds or fetches one that fits. No language model is needed.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --target tools uv
tools/bin/uv venv --python ">=3.11,<3.14" .venv
# memkit itself runs from this folder, so its line is left out.
grep -v '^-e' requirements.txt | tools/bin/uv pip install --python .venv --no-cache --requirement -
