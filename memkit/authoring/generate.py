"""Generates `exercises/` from `solutions/`, and never overwrites a learner's work unasked."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from nbformat import NotebookNode

from memkit.authoring.datafiles import files_named
from memkit.authoring.hidden import NOTICE, has_hidden_tests, without_hidden_tests
from memkit.authoring.notebooks import notebook_bytes, open_notebook, question_answered, tags_of
from memkit.authoring.stamp import checks_named, fingerprint, is_edited, make_stamp, read_stamp
from memkit.authoring.stubs import regions, with_stubs
from memkit.course.exercise import TASKS_FOLDER, Exercise, load_exercise
from memkit.course.ownership import holds_code
from memkit.files import write_file
from memkit.userfiles.backups import keep_copy
from memkit.userfiles.text import decode

SOLUTION_ONLY = "solution-only"
_ANSWER_HERE = "*Double-click this cell, and write your answer here.*"
_COPIED = b"# Copied by `memkit build`. Fingerprint: "


@dataclass(frozen=True)
class Built:
    """What became of one generated file. `ok` is false if it still needs attention."""

    path: Path
    state: str  # "current", "written", "missing", "stale" or "edited"
    message: str
    ok: bool


@dataclass(frozen=True)
class ForStudents:
    """An exercise as students get it. The other files go by their path from the notebook."""

    notebook: NotebookNode
    checks: dict[str, bytes]  # an instructor's checks file, without its hidden tests
    data: dict[str, Path]
    warning: str = ""


def build_exercises(root: Path | str, check: bool = False, force: bool = False) -> list[Built]:
    """Bring `root/exercises` up to date with the notebooks in `root/solutions`.

    `check` only reports. `force` also replaces edited copies, and keeps a backup of each.
    """
    root = Path(root)
    solutions = sorted((root / "solutions").glob("[!.]*.ipynb"))
    if not solutions:
        raise ValueError(
            f"There are no notebooks in {root / 'solutions'}. Is this the right folder?"
        )
    return [built for path in solutions for built in _build(path, root / "exercises", check, force)]


def for_students(solution: NotebookNode, path: Path) -> ForStudents:
    """Make what students get of `solution`, which is the notebook at `path`."""
    try:
        named = checks_named(solution)
        if named is None:
            raise ValueError('a code cell must name the checks, as in use_checks("my_checks.py")')
        exercise = load_exercise(named, path.parent)
        notebook = make_exercise(solution, exercise)
        own = exercise.path.parent != TASKS_FOLDER
        checks = {posixpath.normpath(named): _visible_checks(exercise.path)} if own else {}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    shown = [*(cell.source for cell in notebook.cells), *checks.values()]
    kept = [c for c in solution.cells if SOLUTION_ONLY not in c.metadata.get("tags", [])]
    # What a solution region opens, a student's answer must open too. What it imports may be a key.
    opened = files_named((without_hidden_tests(cell.source) for cell in kept), path.parent)
    data = {name: file for name, file in opened.items() if file.suffix != ".py"}
    data |= files_named(shown, path.parent)
    warning = (
        f"The hidden tests in {path.name} were left out, and earn no points: only those in its "
        "checks file do."
    )
    return ForStudents(
        notebook,
        {name: text.encode() for name, text in checks.items()},
        {name: file for name, file in data.items() if not _is_checks_file(file)},
        warning * any(NOTICE in cell.source for cell in notebook.cells),
    )


def holds_answers_back(path: Path) -> bool:
    """Whether a notebook is a solution: it names its checks, and marks what students don't get."""
    notebook = open_notebook(path)
    return checks_named(notebook) is not None and any(
        "BEGIN SOLUTION" in cell.source.upper()
        or SOLUTION_ONLY in tags_of(cell)
        or question_answered(cell)
        for cell in notebook.cells
    )


def make_exercise(solution: NotebookNode, exercise: Exercise) -> NotebookNode:
    """Return the exercise notebook for a solution: stubs for answers, and no outputs."""
    notebook = deepcopy(solution)
    notebook.cells = []
    answers = [task.answer for task in exercise.tasks.values()]
    for number, cell in enumerate(deepcopy(solution.cells), 1):
        tags = cell.metadata.get("tags", [])
        if SOLUTION_ONLY in tags:
            continue
        try:
            if any("solution" in tag.lower() for tag in tags):
                raise ValueError(f"to keep a cell out of the exercise, tag it {SOLUTION_ONLY}")
            if cell.cell_type == "code":
                cell.source = with_stubs(without_hidden_tests(cell.source), answers)
                cell.update(outputs=[], execution_count=None)
            elif question_answered(cell):
                cell.source = _ANSWER_HERE
                cell.pop("attachments", None)
            elif any(regions(cell.source)) or has_hidden_tests(cell.source):
                raise ValueError(f"markers work in code cells only: tag this one {SOLUTION_ONLY}")
        except ValueError as error:
            raise ValueError(f"cell {number}: {error}") from error
        cell.metadata = {"tags": tags} if tags else {}
        notebook.cells.append(cell)
    for task in exercise.tasks.values():
        if task.starter and not any(holds_code(c.source, task.starter) for c in notebook.cells):
            raise ValueError(
                f"no cell holds the starter of {task.id!r} as the checks file gives it"
            )
    tagged = {question_answered(c) for c in notebook.cells if c.cell_type == "markdown"} - {None}
    if halves := tagged ^ set(exercise.questions):
        question = halves.pop()
        raise ValueError(
            f"question {question!r} needs both a Markdown cell tagged answer:{question}, and "
            "`exercise.question(...)` in the checks file"
        )
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "memkit": make_stamp(notebook, exercise.id),
    }
    return notebook


def _visible_checks(path: Path) -> str:
    try:
        text = without_hidden_tests(decode(path.read_bytes()).text)
        compile(text, path.name, "exec")
    except SyntaxError as error:
        raise ValueError(
            f"without its hidden tests, {path.name} is not Python ({error.msg}). Leave a visible "
            "line in each function, or hide the whole function"
        ) from error
    except ValueError as error:
        raise ValueError(f"in {path.name}, {error}") from error
    return text


def _is_checks_file(path: Path) -> bool:
    """Whether a file that a notebook names holds checks, which are never copied as they are."""
    return path.suffix == ".py" and bool(
        re.search(rb"\bExercise\(|BEGIN HIDDEN", path.read_bytes())
    )


def _build(source: Path, folder: Path, check: bool, force: bool) -> Iterator[Built]:
    made = for_students(open_notebook(source), source)
    target = folder / source.name
    content = notebook_bytes(made.notebook)
    built = _update(target, content, *_compare(target, made.notebook), check, force)
    yield replace(built, message=f"{built.message} {made.warning}".strip())
    # A path such as `../data/prices.csv` leads to the same file from both folders.
    for name, code in made.checks.items():
        if (folder / name).resolve() != (source.parent / name).resolve():
            yield _copy_checks(code, folder / name, check, force)
    for name, path in made.data.items():
        if (folder / name).resolve() != path.resolve():
            yield _copy_data(path, folder / name, check)


def _copy_data(source: Path, target: Path, check: bool) -> Built:
    """Copy a data file. It has no room for a fingerprint, so a copy that differs is backed up."""
    content = source.read_bytes()
    differs = target.exists() and target.read_bytes() != content
    stale = differs or not target.exists()
    return _update(target, content, stale, differs and not check, check, force=True)


def _copy_checks(code: bytes, target: Path, check: bool, force: bool) -> Built:
    """Copy a checks file. A last line sums up the text, to tell a stale copy from an edited one."""

    def sum_up(code: bytes) -> bytes:
        return hashlib.sha256(b"\n".join(code.splitlines())).hexdigest()[:16].encode("ascii")

    stale, edited = True, False
    if target.exists():
        present, _, summed = target.read_bytes().rpartition(_COPIED)
        stale = summed.strip() != sum_up(code)
        edited = summed.strip() != sum_up(present.removesuffix(b"\n").removesuffix(b"\r"))
    content = b"%s\n%s%s\n" % (code, _COPIED, sum_up(code))
    return _update(target, content, stale, edited, check, force)


def _compare(target: Path, wanted: NotebookNode) -> tuple[bool, bool]:
    """Say whether the file is stale, and whether it may hold a learner's work."""
    if not target.exists():
        return True, False
    try:
        present = open_notebook(target)
    except ValueError:
        return True, True
    try:
        stamp = read_stamp(present)
    except ValueError as error:
        raise ValueError(f"{target}: {error}") from error
    edited = is_edited(present) and fingerprint(present) != fingerprint(wanted)
    return stamp != wanted.metadata["memkit"], edited


def _update(
    target: Path, content: bytes, stale: bool, edited: bool, check: bool, force: bool
) -> Built:
    name = f"{target.parent.name}/{target.name}"
    if edited and (check or not force):
        news = " It is also out of date." if stale else ""
        advice = "`memkit build --force` replaces it and keeps a backup."
        return Built(target, "edited", f"{name} was edited, and is kept.{news} {advice}", not stale)
    if not stale and not edited:
        return Built(target, "current", f"{name} is up to date.", True)
    if check:
        state = "stale" if target.exists() else "missing"
        return Built(target, state, f"{name} is {state}. Run `memkit build`.", False)
    note = ""
    if edited:
        backup = keep_copy(target, f"{target.name}.", ".bak")
        note = f" The edited copy is now {backup.name}."
    write_file(target, content)
    return Built(target, "written", f"{name} was written.{note}", True)
