"""Runs a notebook under papermill, as its own command line does."""

import os
import subprocess
import sys

import nbformat


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def papermill_command(notebook, output, model=None, python=sys.executable):
    parameters = ["--parameters_raw", "MODEL", model] if model else []
    options = ["--kernel=python3", "--no-progress-bar", "--no-request-save-on-cell-execute"]
    return [python, "-m", "papermill", notebook, output, *options, *parameters]


def run_papermill(notebook, output, cwd, model=None, python=sys.executable, **variables):
    """Run every cell in the folder `cwd`, and return the executed notebook."""
    finished = subprocess.run(
        papermill_command(notebook, output, model, python),
        cwd=cwd,
        env={**os.environ, "JUPYTER_PREFER_ENV_PATH": "1", **variables},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=1200,
    )
    assert finished.returncode == 0, finished.stderr[-3000:]
    executed = nbformat.read(output, 4)
    # papermill reports success when a cell calls sys.exit(0) and the rest never run.
    assert all(cell.execution_count for cell in executed.cells if cell.cell_type == "code")
    return executed
