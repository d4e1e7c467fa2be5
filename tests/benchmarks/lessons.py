"""Each lesson's wall time and its kernel's peak memory, under papermill, on the default model.

python -m tests.benchmarks.lessons [NUMBER...]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from memkit.course.files import course_root, notebooks
from memkit.models.files import fetch
from tests.notebooks.running import run_papermill

# The system keeps each process's peak, so a last cell can ask for it.
PEAK_BYTES = """
import sys
if sys.platform == "win32":
    import psutil
    print(psutil.Process().memory_info().peak_wset)
else:
    import resource
    unit = 1 if sys.platform == "darwin" else 1024
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


def measure(lesson, folder):
    notebook = nbformat.read(lesson, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK_BYTES))
    nbformat.write(notebook, folder / "in.ipynb")
    started = time.perf_counter()
    executed = run_papermill(folder / "in.ipynb", folder / "out.ipynb", folder, "local")
    return time.perf_counter() - started, int(executed.cells[-1].outputs[0].text) / 1e9


def main(numbers):
    lessons = notebooks(course_root(), "lessons")
    chosen = [path for path in lessons if not numbers or int(path.name[:2]) in numbers]
    if not chosen:
        sys.exit(f"Choose lessons from 0 to {len(lessons) - 1}.")
    for name in ("360m", "minilm"):
        fetch(name, progress=True)
    print(f"{os.cpu_count()} cores. Times include starting papermill and the kernel.\n")
    print(f"| {'Lesson':30} | Seconds | Peak GB |\n|{'-' * 32}|--------:|--------:|")
    results = []
    for lesson in chosen:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(lesson, Path(folder)))
        print_row(lesson.stem, *results[-1])
    times, peaks = zip(*results, strict=True)
    print_row("All", sum(times), max(peaks))


def print_row(name, seconds, gigabytes):
    print(f"| {name:30} | {seconds:7.0f} | {gigabytes:7.2f} |", flush=True)


if __name__ == "__main__":
    main([int(argument) for argument in sys.argv[1:]])
