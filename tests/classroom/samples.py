"""Made-up submissions. The students are invented, and their answers come from the proof files."""

import csv
import io
import json
import os
import shutil
import zipfile
from contextlib import chdir
from copy import deepcopy
from functools import cache
from importlib import import_module
from pathlib import Path

from bs4 import BeautifulSoup
from click.testing import CliRunner

from memkit.classroom.cells import Book
from memkit.classroom.gradebook import Filling, Gradebook
from memkit.classroom.grading import Graded, _fill
from memkit.classroom.marking import Marking
from memkit.classroom.records import Records
from memkit.classroom.submissions import Submission
from memkit.classroom.work import Work
from memkit.cli import main
from memkit.course.exercise import load_exercise
from memkit.course.files import course_root
from memkit.course.judge import judge_namespace
from memkit.grading.job import Outcome
from memkit.grading.reading import names_defined


@cache
def _handed_out(number):
    [path] = (course_root() / "exercises").glob(f"{number}_*.ipynb")
    return json.loads(path.read_bytes())


def proofs(number="01"):
    return import_module(f"tests.exercises.proof{number}").PROOFS


def right_answers(number="01"):
    return {task: proof.right for task, proof in proofs(number).items()}


def code(source, **more):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {**cell, "source": source, **more}


def answered(answers, number="01"):
    """The exercise, with the given text in place of each of these tasks' stubs."""
    notebook = deepcopy(_handed_out(number))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    for task, source in answers.items():
        name = load_exercise(number).tasks[task].answer
        cell_of(notebook, name)["source"] = source.strip("\n")
    return notebook


def untouched(number="01"):
    return answered({}, number)


def solved(number="01"):
    return answered(right_answers(number), number)


def cell_of(notebook, name):
    """The first code cell that defines `name`."""
    cells = (cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    return next(cell for cell in cells if name in names_defined(cell["source"]))


def plus(notebook, *sources, at=None):
    """The notebook with more code cells, at its end or at an index."""
    cells = list(notebook["cells"])
    at = len(cells) if at is None else at
    cells[at:at] = map(code, sources)
    return {**notebook, "cells": cells}


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content, indent=1, ensure_ascii=False)
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, as_bytes(data))
    return content.getvalue()


def folder_of(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(as_bytes(content))
    return path


def memkit(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def started(handout, place):
    """Unpack a hand-out, over whatever is there, and do to it what the next start does."""
    shutil.unpack_archive(handout, place)
    with chdir(place / "memkit-course"):
        assert memkit("update").exit_code == 0
    return place / "memkit-course"


def rows_of(path):
    """The rows of a grades.csv, by student."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


CHECKS = """
from memkit.course import Exercise

exercise = Exercise("twice", "Twice as much")

@exercise.task("double", title="Double a number", points=4)
def check(double, trial):
    number = trial.random.randint(1, 10**12)
    trial.example(f"double({number})")
    trial.expect(double(number), 2 * number)
"""


def doubling(expression, *more):
    return plus({"cells": []}, f"def double(n):\n    return {expression}", *more)


def scores(out):
    rows = rows_of(out / "grades.csv")
    return {name: (row["status"], row["score"]) for name, row in rows.items()}


EIGHT_POINTS = """
from memkit.course import Exercise

exercise = Exercise("8", "Four answers")
for name in "abcd":
    exercise.task(name, title=name, points=2)(lambda answer, trial: trial.expect(answer(), 1))
"""


def earning(points):
    """A notebook that earns 0, 2, 4, 6 or 8 of those points. None gives a damaged one."""
    if points is None:
        return "{"
    answers = [f"def {n}():\n    return {int(2 * i < points)}" for i, n in enumerate("abcd")]
    return plus({"cells": []}, *answers)


def without_kernels(jobs, processes):
    """Stands in for `run_jobs`. It judges the same code, but in this process."""
    for key, job in jobs:
        names = {}
        exec(job.notebook.code, names)
        tasks = load_exercise(job.checks).tasks.values()
        yield key, Outcome([judge_namespace(task, names, 0) for task in tasks])


def saved(name, content, day):
    """Write a file as if on that day of January 2027. A dict becomes a zip of that day."""
    path = Path(name)
    if isinstance(content, dict):
        with zipfile.ZipFile(path, "w") as archive:
            for member, data in content.items():
                archive.writestr(zipfile.ZipInfo(member, (2027, 1, day, 9, 0, 0)), as_bytes(data))
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
    os.utime(path, (seconds := 1_798_761_600 + 86_400 * day, seconds))
    return name


def grade(download, *options):
    """Grade that exercise into `out`, and return what was printed."""
    result = memkit("grade", download, "--checks", "checks.py", "--out", "out", *options)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def total(*options):
    """Total `out`, and return the course marks by name and what was printed."""
    result = memkit("total", "out", "--out", "course", *options)
    assert result.exit_code == 0, result.stderr
    rows = rows_of(Path("course/totals.csv")).items()
    return {name.split(" (")[0]: row["course_mark"] for name, row in rows}, result.stdout


def page_of(label):
    return BeautifulSoup(Path("out/feedback", f"{label}.html").read_bytes(), "html.parser")


def fill_in(path, exercise, points, book=None, column=None):
    """Fill the gradebook at `path` with each student's points, of 8. None needs review."""
    records = Records(out_of=8, book=book or Book())
    for student, earned in points.items():
        outcome = Outcome([{"points": earned or 0, "status": "right"}])
        submission = Submission(problem="Unreadable." * (earned is None))
        records.work[student.label] = {"": Work(student, submission, outcome)}
    copy, summary = path.with_name("copy.csv"), Graded()
    records.book.read_copy(copy)
    gradebook = Gradebook(Filling(path, column), exercise, records.book)
    _fill(gradebook, copy, Marking(path.parent, records, []), summary)
    summary.content = copy.read_bytes()
    return summary
