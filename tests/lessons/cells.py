"""Runs the code that a lesson builds, so that a test can compare it with the library."""

import sys
from types import ModuleType

import nbformat

from memkit.course.files import course_root


def run_tagged(lesson, tag="build"):
    """Execute the lesson's cells that carry `tag`, in order, and return their namespace."""
    path = course_root() / "lessons" / f"{lesson}.ipynb"
    cells = [c for c in nbformat.read(path, 4).cells if tag in c.metadata.get("tags", [])]
    assert cells, f"{path.name} has no cell tagged {tag!r}"
    # pydantic and dataclasses look a class's module up by name.
    module = sys.modules[f"lesson_{lesson}"] = ModuleType(f"lesson_{lesson}")
    for cell in cells:
        exec(compile(cell.source, f"{path.name}, cell {cell.id}", "exec"), vars(module))
    return vars(module)
