"""Reads what each student earned in one results folder, for the course mark."""

from dataclasses import dataclass
from pathlib import Path

from memkit.classroom.cells import NOT_COUNTED
from memkit.classroom.gradebook import Gradebook
from memkit.classroom.grades import EXCUSED, Grade
from memkit.classroom.marking import Marking
from memkit.classroom.records import read_records
from memkit.classroom.sheet import as_number
from memkit.classroom.students import Student

MISSING = "missing"


@dataclass(frozen=True)
class Earned:
    """A share of an exercise's points, or else the reason why there is none."""

    share: float | None = None
    reason: str = ""
    late: bool = False
    unmatched: bool = False  # it fits no row of the exercise's gradebook


def read_earned(
    folder: Path, export: Gradebook | None, warnings: list[str]
) -> dict[Student, Earned]:
    """The marks in `folder`, for students named in a way that holds in other exercises."""
    records = read_records(folder)
    if not records.work:
        raise ValueError(f"{folder} has no results yet. Run `memkit grade` to its end.")
    if export:
        export.add_column_to(records.book)
    marking = Marking(folder, records, warnings)
    warnings += marking.note_resubmissions()
    earned, marked = {}, set()
    for person in records.book.people:
        grade, cell = marking.by_person.get(person), records.book.cell(person)
        work, kept = (_earned(grade), grade.kept) if grade else (Earned(None, MISSING), cell.theirs)
        if (number := as_number(kept)) is not None and cell.exported.maximum:
            work = Earned(number / cell.exported.maximum)
            warnings.append(
                f"{person.label}, in {folder.name}: the {kept} in the gradebook counts."
            )
        elif kept.upper() in NOT_COUNTED:
            work = Earned(reason=EXCUSED)
        if work.reason != MISSING:
            marked.add(person)
        earned[_lasting(marking.class_list.as_student(person), person.ids)] = work
    for student in marking.matches.unmatched:
        owners = marking.class_list.candidates(student)
        if not (owners and marked.issuperset(owners)):  # or else it was entered by hand
            earned[_lasting(student)] = _earned(marking.grades[student])
    return earned


def _earned(grade: Grade) -> Earned:
    return Earned(grade.share, grade.status, grade.late, grade.unmatched)


def _lasting(student: Student, ids: tuple[str, ...] = ()) -> Student:
    """Moodle numbers its participants anew in each assignment, so its numbers must match none."""
    emails = (id for id in ids if "@" in id)
    lasting = Student(student.name, next(emails, f"#{student.id}"))
    return lasting if student.lms == "moodle" else student
