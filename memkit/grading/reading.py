"""Reads the code out of a notebook, however it was saved. Outputs are never looked at."""

import ast
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

from memkit.authoring import stamp
from memkit.authoring.notebooks import parse_notebook, question_answered, tags_of
from memkit.course.exercise import Exercise
from memkit.userfiles.text import decode

MAX_NOTEBOOK_BYTES = 200 * 10**6
MAX_CODE_CELLS = 2_000
MAX_CODE_CHARACTERS = 2_000_000
REAL_MODEL = "real-model"  # the tag of a cell that is for the learner to try, and is not graded


@dataclass(frozen=True)
class Cell:
    """A code cell. `number` counts cells of all kinds; `count` is the `[7]` beside it, or 0."""

    number: int
    source: str
    count: int = 0
    real_model: bool = False


@dataclass(frozen=True)
class Notebook:
    """A notebook's code, and what it says of itself."""

    cells: tuple[Cell, ...]
    exercise: str | None = None  # the id in its stamp
    checks: str | None = None  # what it passes to `use_checks`
    edited: bool = True
    python: tuple[int, ...] = ()  # the version that last ran it
    writing: dict[str, str] = field(default_factory=dict)  # the answers to questions, by their id
    prose: str = ""  # all the Markdown

    @property
    def code(self) -> str:
        """All the code, as one text."""
        return "\n".join(cell.source for cell in self.cells)

    def checks_tasks_of(self, exercise: Exercise) -> bool:
        """Whether it calls `check` or `hint` for a task of `exercise`."""
        named = re.findall(r"""\b(?:check|hint)\(\s*["']([^"'\n]+)["']""", self.code)
        return not exercise.tasks.keys().isdisjoint(named)

    def definitions(self, name: str) -> set[str]:
        """Each top-level statement that appears to define `name`."""
        statements = re.split(r"(?m)^(?=[^\s#)\]}])", self.code)
        return {text.strip() for text in statements if name in names_defined(text)}

    def answers_for(self, exercise: Exercise) -> set[str]:
        """The names of the answers to `exercise` that it defines."""
        return names_defined(self.code) & {task.answer for task in exercise.tasks.values()}


def names_defined(source: str) -> set[str]:
    """The names that `source` appears to define, even if it has a syntax error."""
    pattern = r"(?m)^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *(?::[^=\n]+)?=)"
    return {"".join(groups) for groups in re.findall(pattern, source)}


def read_notebook(data: bytes) -> Notebook:
    """Read a notebook file, or raise a ValueError that says what the file is instead."""
    return _read(parse_notebook(data))


def read_script(data: bytes) -> Notebook:
    """Read a Python file as a notebook, with the cells that an export or an editor marked."""
    text = re.sub(r"\r\n?", "\n", decode(data).text)
    sources = re.split(r"(?m)^# ?(?:%%|In ?\[).*", text)
    cells: list[Any] = [
        {"cell_type": "code", "source": s.strip("\n"), "metadata": {}} for s in sources
    ]
    return _read({"cells": cells, "metadata": {}})


def _read(document: dict[str, Any]) -> Notebook:
    code = [
        Cell(number, cell["source"], _count(cell), REAL_MODEL in tags_of(cell))
        for number, cell in enumerate(document["cells"], 1)
        if cell["source"].strip()
        and (cell["cell_type"] not in ("markdown", "raw") or _is_code(cell["source"]))
    ]
    if len(code) > MAX_CODE_CELLS or sum(len(c.source) for c in code) > MAX_CODE_CHARACTERS:
        raise ValueError(
            f"it has more than {MAX_CODE_CELLS:,} code cells or {MAX_CODE_CHARACTERS:,} "
            "characters of code"
        )
    return Notebook(
        tuple(code),
        stamp.exercise_id(document),
        stamp.checks_named(document),
        stamp.is_edited(document),
        _python(document["metadata"]),
        _writing(document["cells"]),
        "\n\n".join(c["source"] for c in document["cells"] if c["cell_type"] == "markdown"),
    )


def _writing(cells: list[dict[str, Any]]) -> dict[str, str]:
    """An answer is its tagged cell, and any text cells that the student added right below."""
    parts: dict[str, list[str]] = {}
    question = None
    for cell in cells:
        question = question_answered(cell) or (question if cell["cell_type"] != "code" else None)
        if question:
            parts.setdefault(question, []).append(cell["source"])
    return {question: "\n\n".join(texts).strip() for question, texts in parts.items()}


def _count(cell: dict[str, Any]) -> int:
    count = cell.get("execution_count")
    return count if isinstance(count, int) else 0


def _is_code(text: str) -> bool:
    """Whether a text cell is really code: one stray key press turns a cell into Markdown."""
    if len(text) > 100_000 or not re.search(r"(?m)^(def|class|async def) ", text):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _python(metadata: Any) -> tuple[int, ...]:
    try:
        return tuple(int(part) for part in metadata["language_info"]["version"].split(".")[:2])
    except (KeyError, TypeError, AttributeError, ValueError):
        return ()
