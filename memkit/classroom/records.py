"""What a results folder remembers in `class.json`, and how its older formats are read."""

import json
import re
from dataclasses import dataclass, field, replace
from html import unescape
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from memkit.classroom.cells import Book, upgrade_book
from memkit.classroom.folder import reading
from memkit.classroom.grades import HEADER
from memkit.classroom.pages import file_names, on_disk
from memkit.classroom.sheet import Row, Sheet
from memkit.classroom.students import Student
from memkit.classroom.submissions import Submission
from memkit.classroom.work import Work
from memkit.course.exercise import Exercise, Question
from memkit.course.judge import NOT_ATTEMPTED, RIGHT, WRONG, Result
from memkit.grading.job import Outcome
from memkit.userfiles.text import decode


@dataclass
class Records:
    """All that memkit has seen and written. What was given by hand is read afresh each time."""

    work: dict[str, dict[str, Work]] = field(default_factory=dict)  # by label, and by its files
    out_of: float = 0
    questions: list[Question] = field(default_factory=list)
    book: Book = field(default_factory=Book)
    marked_work: dict[str, str] = field(default_factory=dict)  # what each typed row was about

    def use(self, exercise: Exercise) -> None:
        """Mark by the exercise as it is now. Work that had other tasks or points is outdated."""
        self.out_of, self.questions = exercise.total_points, list(exercise.questions.values())
        for work in (work for versions in self.work.values() for work in versions.values()):
            tasks = {result["task"] for result in work.outcome.results} or set(exercise.tasks)
            work.outdated = (work.out_of, tasks) != (exercise.points, set(exercise.tasks))


def read_records(folder: Path, exercise: Exercise | None = None) -> Records:
    """The records in a results folder, of any format. A folder that is new has none."""
    path = folder / "class.json"
    if not path.exists():
        return _from_format_1(folder, exercise)
    with reading(path, "Restore it, or delete it and grade the whole class again."):
        stored = json.loads(path.read_bytes())
        records = _from_format_2(stored) if "grades" in stored else _load(stored)
    records.book.read_copy(folder / "gradebook.csv")
    return records


_load = TypeAdapter(Records).validate_python


def _from_format_2(stored: dict[str, Any]) -> Records:
    """Format 2 had one version of each student's work, with Moodle's word on lateness in it."""
    book = stored | upgrade_book(stored["book"], stored["lms"], stored["out_of"])
    work = {Student(**grade["student"]).label: {"": grade} for grade in stored["grades"]}
    records = _load(stored | {"book": book, "work": work})
    found = {old[""].student: old[""] for old in records.work.values()}
    for person, student in records.book.class_list.match(found).work_of.items():
        if student.lms == "moodle":
            records.book.cell(person).exported.late = found[student].submission.late
    for student, old in found.items():
        old.submission.late &= not student.lms == records.book.lms == "moodle"
        upload = re.search(rf"{re.escape(student.id)}_(\d+)_", old.submission.upload)
        old.number = int(upload[1]) if upload and student.lms == "canvas" else 0
    return records


def _from_format_1(folder: Path, exercise: Exercise | None) -> Records:
    """Format 1 had no records, so the class is read back from its grades and feedback pages."""
    paths = [folder / "cache" / "grades.csv", folder / "grades.csv"]  # the second may be edited
    if not any(map(Path.exists, paths)):
        return Records()
    sheet = Sheet(next(filter(Path.exists, paths)), HEADER)
    if sheet.header.texts()[: len(HEADER)] != HEADER:
        raise sheet.error(sheet.header, f"the first columns must be {', '.join(HEADER)}.")
    labels = [re.sub(r"(^|;)'(?=\s*[=+@-])", r"\1", row[0]) for row in sheet.rows]
    names = file_names([Student(label) for label in labels])
    records = Records()
    for label, row in zip(labels, sheet.rows, strict=True):
        path = folder / "feedback" / on_disk(names[Student(label)])
        page = unescape(decode(path.read_bytes()).text) if path.exists() else ""
        records.out_of = sheet.number(row, HEADER.index("max_score"))
        _, status, score, _, late, note, *_ = [*row.texts(), *[""] * len(HEADER)]
        outcome = Outcome(_old_results(sheet, row, page, exercise))
        submission = Submission(late=late == "yes", notes=[note] if status == "graded" else [])
        if not outcome.results:
            submission.problem = note if status == "needs review" else "The checks gave no score."
        work = Work(_old_student(label, page), submission, outcome, "", records.out_of)
        records.work[label] = {"": replace(work, old_page_score=score)}
    return records


def _old_student(label: str, page: str) -> Student:
    """A page is headed by the name alone. Canvas writes names in lower case, with no spaces."""
    name, _, id = label.rpartition("_")
    if f"<h1>Feedback for {name}</h1>" not in page:
        return Student(label)
    return Student(name, id, "canvas" if name == name.lower().replace(" ", "") else "moodle")


def _old_results(sheet: Sheet, row: Row, page: str, exercise: Exercise | None) -> list[Result]:
    results = []
    for column in filter(row.__getitem__, range(len(HEADER), len(sheet.header.raw))):
        id, earned = sheet.header[column].removeprefix("task "), sheet.number(row, column)
        task = exercise.tasks.get(id) if exercise else None
        title = task.title if task else id
        status = RIGHT if earned else NOT_ATTEMPTED if f"attempted: {title} (" in page else WRONG
        result: Any = dict.fromkeys(Result.__annotations__, "")
        result.update(task=id, title=title, status=status, points=earned)
        results.append(result | {"max_points": task.points if task else earned})
    return results
