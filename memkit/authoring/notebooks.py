"""Reads and writes notebook files, for authors and for the grader alike."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memkit.userfiles.text import decode

if TYPE_CHECKING:
    from nbformat import NotebookNode

_OTHER_KINDS = {"<": "a web page (HTML)", "%PDF": "a PDF", "PK": "a zip or a Word file"}


def parse_notebook(data: bytes) -> dict[str, Any]:
    """A notebook's JSON, in which each cell has a type, metadata and one string of source.

    `nbformat` would refuse much that editors really write: a byte order mark, repeated cell ids,
    missing metadata. A ValueError says what the file is, if it is no notebook.
    """
    text = decode(data).text.strip()
    if not text:
        raise ValueError("the file is empty")
    if not text.startswith("{"):
        kinds = (kind for start, kind in _OTHER_KINDS.items() if text.startswith(start))
        raise ValueError(f"it is {next(kinds, 'plain text')}, not a notebook")
    try:
        notebook: dict[str, Any] = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError("its JSON is cut short or damaged") from error
    cells = notebook.get("cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise ValueError("it has no list of cells, as a notebook of format 4 has")
    for part in [notebook, *cells]:
        if not isinstance(part.get("metadata"), dict):
            part["metadata"] = {}
    for cell in cells:
        cell.setdefault("cell_type", "")
        cell["source"] = _one_string(cell.get("source") or "")
    return notebook


def open_notebook(path: Path) -> "NotebookNode":
    """A notebook file, as `nbformat` and `nbclient` take it."""
    import nbformat  # slow to import, and the grader's kernels do without it

    data = path.read_bytes()
    try:
        document = {"nbformat": 4, "nbformat_minor": 4, **parse_notebook(data)}
        if any(cell["cell_type"] not in ("code", "markdown", "raw") for cell in document["cells"]):
            raise ValueError("a cell has no type")
        notebook: NotebookNode = nbformat.reads(json.dumps(document), 4)
    except Exception as error:  # nbformat has many ways to fail
        cause = str(error).partition("\n")[0][:200]
        advice = "Save it from JupyterLab, or use an earlier copy."
        raise ValueError(f"{path}: this notebook is damaged ({cause}). {advice}") from error
    return notebook


def notebook_bytes(notebook: "NotebookNode") -> bytes:
    """A notebook as JupyterLab would save it."""
    import nbformat

    return f"{nbformat.writes(notebook)}\n".encode()


def tags_of(cell: Mapping[str, Any]) -> list[str]:
    """A cell's tags."""
    tags = cell["metadata"].get("tags")
    return [str(tag) for tag in tags] if isinstance(tags, list) else []


def question_answered(cell: Mapping[str, Any]) -> str | None:
    """The id of the question whose answer goes in this cell: it is tagged `answer:ID`."""
    for tag in tags_of(cell):
        if tag.startswith("answer:"):
            return tag.removeprefix("answer:").strip()
    return None


def _one_string(source: object) -> str:
    lines = [str(line) for line in source] if isinstance(source, list) else [str(source)]
    # Some tools save a list of lines without their line ends.
    text = ("" if any("\n" in line or "\r" in line for line in lines) else "\n").join(lines)
    text = re.sub(r"\r\n?", "\n", text).lstrip("\N{BYTE ORDER MARK}")
    return re.sub("[\ud800-\udfff]", "?", text)  # half an emoji can't be saved or compiled
