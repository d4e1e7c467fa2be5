"""Works out every mark afresh, from a folder's records and the rows that the instructor typed."""

from pathlib import Path

from memkit.classroom.grades import Grade, Override
from memkit.classroom.matching import Person
from memkit.classroom.names import Names
from memkit.classroom.overrides import Overrides
from memkit.classroom.records import Records
from memkit.classroom.rubric import MarkSheet
from memkit.classroom.students import Student
from memkit.classroom.submissions import Submission
from memkit.classroom.work import Work, work_that_counts

_NOTHING = Submission(problem="Nothing was handed in.", fingerprint="none")


class Marking:
    """The grades of one exercise. A slip in `overrides.csv` or `marks.csv` is an error here.

    `grades` has one for each submission, and one for each person in `by_person`: all on the class
    list who have work or a score. What looks amiss is added to `warnings`.
    """

    def __init__(self, folder: Path, records: Records, warnings: list[str]) -> None:
        self._records, self.class_list = records, records.book.class_list
        latest = (work_that_counts(versions.values()) for versions in records.work.values())
        self.work = {work.student: work for work in latest}
        self.matches = self.class_list.match(self.work)
        names = Names(self.class_list, self.matches)
        self.overrides = Overrides(folder, names, records.out_of, warnings)
        self.sheet = MarkSheet(folder, records.questions, names, warnings)

        self.grades = {student: self._grade(student, work) for student, work in self.work.items()}
        self.by_person: dict[Person, Grade] = {}
        for person, student in names.students.items():
            work = self.work.get(self.matches.work_of.get(person, student))
            scored = student in self.overrides.rows
            if person in self.matches.work_of or scored:
                grade = self._grade(student, work or Work(student, _NOTHING))
                grade.name, grade.cell = person.name, records.book.cell(person)
                if grade.group:
                    self.grades[grade.group].cell.exported.late |= grade.cell.exported.late
                self.grades[student] = self.by_person[person] = grade
        warnings += [
            f"What you typed for {student.label} is not used yet: no work is known to be theirs. "
            "Grade their work, or give them a score in overrides.csv."
            for student in {**self.overrides.given, **self.sheet.rows}
            if student not in self.grades
        ]

    def listed(self) -> list[Grade]:
        """The grades by name. A group's stands for those members who fared just as it did."""

        def stands_out(grade: Grade) -> bool:
            group = self.grades[grade.group] if grade.group else None
            own = grade.override, grade.marks, grade.late, grade.kept
            return not group or own != (group.override, group.marks, group.late, "")

        grades = filter(stands_out, self.grades.values())
        return sorted(grades, key=lambda grade: grade.student.label.casefold())

    def note_resubmissions(self) -> list[str]:
        """Tie each new row to today's work, and name those whose work has changed since."""
        warnings, marked = [], {}
        for file, rows in [("overrides.csv", self.overrides.rows), ("marks.csv", self.sheet.rows)]:
            for student in filter(self.grades.__contains__, rows):
                grade, row = self.grades[student], rows[student]
                now = grade.submission.fingerprint or grade.checks_give  # all that format 1 kept
                then = self._records.marked_work.get(row, now)
                marked[row] = now if then == grade.checks_give else then
                if marked[row] != now:
                    warnings.append(
                        f"{student.label} has handed in other work since you marked it in {file}. "
                        f"Your marks still count, and the checks give {grade.checks_give}. Change "
                        "or delete that row once you have looked."
                    )
        self._records.marked_work = marked
        return warnings

    def _grade(self, student: Student, work: Work) -> Grade:
        """What is said of a member goes before what is said of their group."""
        grade = Grade(**vars(work), most=self._records.out_of)
        grade.student, grade.group = student, work.student if work.student != student else None
        own, shared = (self.overrides.given.get(s, Override()) for s in (student, work.student))
        grade.override, grade.marks = own.over(shared), self.sheet.marks(student, grade.group)
        grade.unmatched = bool(self.class_list.people) and student in self.matches.unmatched
        return grade
