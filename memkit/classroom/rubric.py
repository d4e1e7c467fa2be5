"""Points and comments for written answers. They live in `marks.csv`, to which memkit only adds."""

from collections.abc import Iterable
from pathlib import Path

from memkit.classroom.folder import write
from memkit.classroom.grades import Marks
from memkit.classroom.names import Names, StudentSheet
from memkit.classroom.sheet import Row, fold, points
from memkit.classroom.students import Student
from memkit.course.exercise import Question


class MarkSheet:
    """A column for each criterion and comment. `rows` has the text of each row with a mark."""

    def __init__(
        self, folder: Path, questions: list[Question], names: Names, warnings: list[str]
    ) -> None:
        self.rows: dict[Student, str] = {}
        self._marked: dict[Student | None, Row] = {}
        self._questions = questions
        if not questions:
            return
        headings = [heading for question in questions for heading in _headings(question)]
        self._sheet = sheet = StudentSheet(folder / "marks.csv", headings, names, warnings)
        for heading in headings:
            if sheet.column(heading) is None:  # the rubric changed, so this is to be marked anew
                sheet.add_column(heading)
        self._columns = {heading: sheet.required(heading) for heading in headings}
        for student, rows in sheet.rows_of.items():
            for row in rows:
                if cells := "".join(row[column] for column in self._columns.values()):
                    if student in self.rows:
                        raise sheet.error(row, f"{student.label} has a second row. Keep one.")
                    self._marked[student], self.rows[student] = row, fold(student.label + cells)

    def marks(self, student: Student, group: Student | None) -> list[Marks]:
        """What the student has been given so far. Their group's row fills the empty cells."""
        rows = [self._marked[owner] for owner in (student, group) if owner in self._marked]
        return [self._marks(rows, question) for question in self._questions]

    def add_rows(self, students: Iterable[Student]) -> None:
        """Give a row to each student who has none, and save the file."""
        for student in students:
            self._sheet.rows_for(student)
        write(self._sheet.path, self._sheet.to_bytes())

    def _marks(self, rows: list[Row], question: Question) -> Marks:
        *criteria, comment = (self._columns[heading] for heading in _headings(question))
        given = []
        for column, (criterion, most) in zip(criteria, question.rubric.items(), strict=True):
            number = next((self._sheet.number(row, column) for row in rows if row[column]), None)
            if (number or 0) > most:
                problem = f"{criterion!r} has {points(number)} points, of at most {points(most)}."
                raise self._sheet.error(rows[0], problem)
            given.append(number)
        return Marks(question, given, " ".join(row[comment] for row in rows).strip())


def _headings(question: Question) -> list[str]:
    criteria = [f"{name} (of {points(most)})" for name, most in question.rubric.items()]
    return [f"{question.id}: {heading}" for heading in [*criteria, "comment"]]
