"""Finds the files that a notebook needs, by the names that it mentions."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memkit.authoring.notebooks import open_notebook
from memkit.authoring.stamp import checks_named
from memkit.course.exercise import TASKS_FOLDER, Exercise
from memkit.course.files import FOLDERS, files_in
from memkit.userfiles.text import decode

_QUOTED = re.compile(r"""(?=(?:["'`]|\]\()([\w.][\w .,/+-]{0,200})["'`)])""")  # or linked to
_IMPORTED = re.compile(r"(?m)^ *(?:from|import) +(\w+)")


def files_named(texts: Iterable[str], folder: Path) -> dict[str, Path]:
    """The files that `texts` quote or import, by their path from `folder`. None is a notebook.

    A folder stands for all that is in it. A path may lead one step up, as `../data` does.
    """
    text = "\n".join(texts)
    names = {*_QUOTED.findall(text), *(f"{module}.py" for module in _IMPORTED.findall(text))}
    found: dict[str, Path] = {}
    for name in sorted(map(posixpath.normpath, names)):
        top = name.removeprefix("../").partition("/")[0]
        if top.startswith(".") or top in (*FOLDERS, "memkit"):
            continue
        with suppress(OSError):  # not every quoted text can be a file's name
            if (path := folder / name).is_file():
                found[name] = path
            elif path.is_dir():
                found |= {f"{name}/{inner}": path / inner for inner in files_in(path)}
    return {name: path for name, path in found.items() if ".ipynb" not in name}


def files_for_grading(exercise: Exercise) -> dict[str, Path]:
    """The files that an instructor's checks file names, or a notebook beside it that uses it."""
    folder = exercise.path.parent
    if folder == TASKS_FOLDER:
        return {}
    texts = [decode(exercise.path.read_bytes()).text]
    for path in sorted(folder.glob("[!.]*.ipynb")):
        with suppress(ValueError):  # some other, damaged notebook
            notebook = open_notebook(path)
            if checks_named(notebook) == exercise.path.name:
                texts += [cell.source for cell in notebook.cells]
    named = files_named(texts, folder)
    return {name: path for name, path in named.items() if path != exercise.path}
