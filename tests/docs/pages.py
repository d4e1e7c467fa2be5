"""The project's Markdown: its pages, and the text cells of its notebooks."""

import nbformat

from memkit.course.files import course_root

ROOT = course_root()
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def markdown_of(path):
    if path.suffix != ".ipynb":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def page_name(path):
    return path.relative_to(ROOT).as_posix()
