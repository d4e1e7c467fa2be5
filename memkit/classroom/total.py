"""Joins the results of several exercises into one course mark, out of 100."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from memkit.classroom.cells import Book, upgrade_book
from memkit.classroom.earned import MISSING, Earned, read_earned
from memkit.classroom.folder import as_json, read_settings, reading, write, write_keeping_edits
from memkit.classroom.gradebook import Filling, Gradebook, Summary
from memkit.classroom.grades import EXCUSED
from memkit.classroom.matching import ClassList, Person
from memkit.classroom.sheet import points
from memkit.classroom.students import Student
from memkit.course.exercise import Exercise
from memkit.userfiles.spreadsheets import as_csv

FORMAT = 2
_COURSE = Exercise("", "Course mark")
_UNMATCHED = "may be among the unmatched work"


@dataclass(frozen=True)
class Policy:
    """How the exercises count. Each is known by its id."""

    weights: Mapping[str, float] = field(default_factory=dict)  # the others weigh 1
    late_penalty: float = 0  # per cent of what the late work earned
    drop_lowest: int = 0
    never_drop: Collection[str] = ()
    missing_as_zero: bool = False


@dataclass
class Total:
    """One student's per cent in each exercise that has one, and the course mark if it is sure."""

    parts: dict[str, float] = field(default_factory=dict)
    mark: float | None = None
    waits_for: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    zeros: list[str] = field(default_factory=list)  # the exercises with nothing handed in


def total_of(earned: Mapping[str, Earned], policy: Policy) -> Total:
    """The weighted mean of one student's exercises. An excused one is left out of it."""
    total = Total()
    for id, work in earned.items():
        if work.share is not None:
            penalty = policy.late_penalty * work.late
            total.parts[id] = work.share * (100 - penalty)
            total.notes += [f"{id}: {points(penalty)}% off for lateness"] * bool(penalty)
        elif work.reason == MISSING and policy.missing_as_zero:
            total.parts[id] = 0
            total.zeros.append(id)
            total.notes.append(f"{id}: missing, counted as 0")
        elif work.reason == EXCUSED:
            total.notes.append(f"{id}: {EXCUSED}")
        else:
            total.waits_for.append(f"{id}: {work.reason}")
    if total.waits_for or not total.parts:
        total.waits_for = total.waits_for or ["excused from everything"]
        return total
    weights = {id: policy.weights.get(id, 1) for id in total.parts}
    droppable = [id for id in weights if id not in policy.never_drop]
    lowest_first = sorted(droppable, key=lambda id: (total.parts[id], -weights[id]))
    for id in lowest_first[: min(policy.drop_lowest, len(weights) - 1)]:
        del weights[id]
        total.notes.append(f"{id}: dropped")
    total.mark = sum(total.parts[id] * weights[id] for id in weights) / sum(weights.values())
    return total


def exercises_in(folders: Collection[Path]) -> dict[Path, str]:
    """The id of the exercise in each results folder, by the folder's full path."""
    found: dict[Path, str] = {}
    for folder in folders:
        if not (folder / "grading.json").exists():
            raise ValueError(f"{folder} is not a results folder. Name the --out of `memkit grade`.")
        if (id := read_settings(folder)[0]) in found.values():
            raise ValueError(
                f"Two of the folders hold exercise {id}. Name one. To join sections or late work, "
                "grade them into the same --out."
            )
        found[folder.resolve()] = id
    return found


def total_course(
    folders: Mapping[Path, str], policy: Policy, out: Path, filling: Filling | None
) -> tuple[dict[Person, Total], Summary]:
    """Write `totals.csv` into `out`, and a filled copy of the gradebook if there is one."""
    (book, written), summary = _read_record(out), Summary()
    book.read_copy(out / "gradebook.csv")
    gradebook = Gradebook(filling, _COURSE, book) if filling else None
    results = {id: read_earned(path, gradebook, summary.warnings) for path, id in folders.items()}
    class_list = book.class_list if gradebook else _everyone_in(results.values())
    columns = {id: _by_person(id, work, class_list, summary) for id, work in results.items()}
    totals = {
        person: total_of({id: earned[person] for id, earned in columns.items()}, policy)
        for person in class_list.people
    }
    if gradebook:
        shares = {p: None if t.mark is None else t.mark / 100 for p, t in totals.items()}
        gradebook.fill(out / "gradebook.csv", shares, summary)
    table = _totals_csv(totals, list(results))
    try:
        written = write_keeping_edits(out / "totals.csv", table, written, summary.warnings)
    finally:  # the filled copy's marks are on record, even if Excel holds totals.csv
        write(out / "total.json", as_json({"format": FORMAT, "book": book, "totals": written}))
    return totals, summary


def _by_person(
    exercise: str, earned: dict[Student, Earned], class_list: ClassList, summary: Summary
) -> dict[Person, Earned]:
    """What each person earned. Nobody's work is missing while some work has no certain owner."""
    matches = class_list.match(s for s, work in earned.items() if work.reason != MISSING)
    strays = [
        f"{student.label}, in exercise {exercise}: {reason}"
        for student, reason in matches.unmatched.items()
        if earned[student].reason != EXCUSED
    ]
    summary.unmatched += strays
    nothing = dict.fromkeys(class_list.people, Earned(reason=_UNMATCHED if strays else MISSING))
    return nothing | {person: earned[student] for person, student in matches.work_of.items()}


def _everyone_in(results: Iterable[dict[Student, Earned]]) -> ClassList:
    """A class list for an instructor who gave none."""
    people: list[Person] = []
    for earned in results:
        known = ClassList(people, "canvas")  # only Canvas's numbers hold from one to the next
        for student, work in earned.items():
            if not (known.candidates(student) or work.unmatched):
                ids = (student.id,) if student.id else ()
                canvas_id = student.id if student.lms == "canvas" else ""
                people.append(Person(len(people), student.name, ids, canvas_id))
    return ClassList(people, "canvas")


def _totals_csv(totals: dict[Person, Total], ids: list[str]) -> bytes:
    rows = [["student", "status", "course_mark", *(f"exercise {id}" for id in ids), "note"]]
    for person, total in totals.items():
        status = "incomplete" if total.mark is None else "complete"
        parts = [points(total.parts.get(id)) for id in ids]
        note = "; ".join(total.waits_for + total.notes)
        rows.append([person.label, status, points(total.mark), *parts, note])
    return as_csv(rows)


def _read_record(out: Path) -> tuple[Book, str]:
    """What the last run did with the gradebook, and the digest of its `totals.csv`."""
    path = out / "total.json"
    if not path.exists():
        if any((out / name).exists() for name in ("grading.json", "gradebook.csv", "totals.csv")):
            raise ValueError(f"{out} holds other results. Give --out a new folder.")
        return Book(), ""
    with reading(path, "Give --out a new folder."):
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            book = stored["book"]
            if stored["format"] == 1:  # it names no LMS, but only an LMS's people go by a number
                lms = "moodle" if book["column"] == "Grade" else "canvas"
                book = upgrade_book(book, lms if "".join(book["copy_cells"]).isdigit() else "", 100)
            return TypeAdapter(Book).validate_python(book), stored["totals"]
    raise ValueError(f"{path} was written by a newer memkit. Upgrade memkit.")
