"""The feedback page for each student, and the class report. Each is one HTML file."""

import math
import os
import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape, unescape
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from memkit.classroom.folder import write
from memkit.classroom.gradebook import Summary
from memkit.classroom.grades import NEEDS_REVIEW, Grade
from memkit.classroom.sheet import points
from memkit.classroom.students import Student
from memkit.course.exercise import Exercise
from memkit.course.judge import NOT_ATTEMPTED, RIGHT, WRONG, Result
from memkit.course.report import as_html, as_text
from memkit.grading.reading import names_defined

_MISTAKES_SHOWN = 10
_MAX_BARS = 16
_OF_TODAY = '<meta name="generator"'
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)")  # device names on Windows


def file_names(students: list[Student]) -> dict[Student, str]:
    """A file name for each student that is safe, and distinct, on any system."""
    names: dict[Student, str] = {}
    taken: Counter[str] = Counter()
    for student in students:
        stem = re.sub(r"[^\w -]", "_", student.label).strip()
        stem = stem.encode()[-200:].decode(errors="ignore")
        stem = f"{stem}_" if not stem or _RESERVED.fullmatch(stem) else stem
        taken[stem.casefold()] += 1
        number = taken[stem.casefold()]
        names[student] = f"{stem}.html" if number == 1 else f"{stem} ({number}).html"
    return names


def on_disk(name: str) -> str:
    """A file name that is stored as UTF-8, whatever the locale."""
    return os.fsdecode(name.encode())


def write_feedback(
    folder: Path, grades: Iterable[Grade], exercise: Exercise, names: dict[Student, str]
) -> dict[Student, Path]:
    """Write each student's page: the score, and the verdict on each task beside their code."""
    paths = {student: folder / on_disk(name) for student, name in names.items()}
    for old in set(folder.glob("*.html")) - set(paths.values()):
        old.unlink()
    for grade in grades:
        path = paths[grade.student]
        if not (grade.old_page_score == points(grade.score) and _is_still_true(path, grade)):
            write(path, render("feedback.html", grade=grade, exercise=exercise))
    return paths


def class_report(
    grades: list[Grade], exercise: Exercise, names: dict[Student, str], summary: Summary
) -> bytes:
    """The review queue, the scores, the pass rate of each task and the commonest mistakes."""
    scores = [grade.score for grade in grades if grade.score is not None]
    verdicts = Counter((r["task"], r["status"]) for grade in grades for r in grade.results)
    return render(
        "report.html",
        exercise=exercise,
        grades=grades,
        names=names,
        summary=summary,
        review=[grade for grade in grades if grade.status == NEEDS_REVIEW],
        scores=scores,
        median=statistics.median(scores) if scores else None,
        bars=_distribution(scores, exercise.total_points),
        tasks=[
            (task, [verdicts[task.id, status] for status in (RIGHT, WRONG, NOT_ATTEMPTED)])
            for task in exercise.tasks.values()
        ],
        mistakes=_commonest_mistakes(grades),
    )


def _is_still_true(page: Path, grade: Grade) -> bool:
    """Whether a page is of format 1, whose details the records lack, and has nothing to add."""
    text = unescape(page.read_text("utf-8", "replace")) if page.exists() else _OF_TODAY
    return _OF_TODAY not in text and grade.override.note in text and not grade.kept


def _distribution(scores: list[float], most: float) -> list[tuple[str, int]]:
    """A label and a count for each bar: a bar for each point, or for each run of points."""
    top = math.floor(most)
    width = math.ceil((top + 1) / _MAX_BARS)
    counts = Counter(min(int(score), top) // width for score in scores)
    return [
        (f"{low}" if width == 1 or low == top else f"{low}+", counts[low // width])
        for low in range(0, top + 1, width)
    ]


def _commonest_mistakes(grades: list[Grade]) -> list[list[tuple[Result, Student]]]:
    """For each mistake, who made it and what they were told."""
    made: dict[tuple[str, str], list[tuple[Result, Student]]] = {}
    for grade in grades:
        for result in grade.results:
            if result["status"] == WRONG and result["mistake"]:
                cases = made.setdefault((result["task"], result["mistake"]), [])
                cases.append((result, grade.student))
    return sorted(made.values(), key=len, reverse=True)[:_MISTAKES_SHOWN]


def _with_code(grade: Grade, exercise: Exercise) -> Iterator[tuple[Result, list[str]]]:
    """Each verdict, with the cells that define its answer. A cell is shown once, at a fault."""
    results = grade.outcome.results
    shown: dict[str, list[str]] = {result["task"]: [] for result in results}
    wrong_first = sorted(results, key=lambda result: result["status"] != WRONG)
    for cell in dict.fromkeys(grade.submission.code.get(grade.submission.file, [])):
        names = names_defined(cell)
        if tasks := [r["task"] for r in wrong_first if exercise.tasks[r["task"]].answer in names]:
            shown[tasks[0]].append(cell)
    return ((result, shown[result["task"]]) for result in results)


def _prose(text: str) -> Markup:
    """Escape a text, and set what it has in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


_TEMPLATES = Environment(
    loader=PackageLoader("memkit.classroom"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(points=points, prose=_prose, verdict=lambda r: Markup(as_html(r)))
_TEMPLATES.filters.update(with_code=_with_code, as_text=as_text)


def render(template: str, **values: object) -> bytes:
    """Fill in one of the templates. In an HTML one, the values are escaped."""
    return _TEMPLATES.get_template(template).render(values).encode("utf-8", errors="replace")
