"""Scores given by hand. They live in `overrides.csv`, which grading never throws away."""

from pathlib import Path

from memkit.classroom.folder import digest, write, write_keeping_edits
from memkit.classroom.grades import Override
from memkit.classroom.names import Names, StudentSheet
from memkit.classroom.sheet import Row, fold, points, same_mark
from memkit.classroom.students import Student

_HEADINGS = ("score", "note", "late")
_LATE = {"": None, "yes": True, "no": False}


class Overrides:
    """A results folder's overrides, with any scores that were typed into `grades.csv`.

    `given` joins all the rows of each student, and `rows` has the text of one that gives a score.
    """

    def __init__(self, folder: Path, names: Names, max_score: float, warnings: list[str]) -> None:
        self.given: dict[Student, Override] = {}
        self.rows: dict[Student, str] = {}
        self._max_score, self._warnings = max_score, warnings
        self._grades, self._as_written = folder / "grades.csv", folder / "cache" / "grades.csv"
        self._sheet = StudentSheet(folder / "overrides.csv", _HEADINGS, names, warnings)
        self._score = self._sheet.required("score")
        self._last = self._as_written.read_bytes() if self._as_written.exists() else b""
        self._edited = self._last and self._grades.exists() and self._take_in_grades(names)
        for student, rows in self._sheet.rows_of.items():
            for row in filter(self._sheet.says_something, rows):
                self._take_in(student, row)

    def write_grades(self, content: bytes, warnings: list[str]) -> None:
        """Write `grades.csv`, and a copy by which to tell later whether it was edited."""
        if self._edited:
            write(self._sheet.path, self._sheet.to_bytes())
            warnings.append("Of your changes to grades.csv, only scores move to overrides.csv.")
        write_keeping_edits(self._grades, content, digest(self._last), warnings)
        write(self._as_written, content)

    def _take_in(self, student: Student, row: Row) -> None:
        sheet, old, new = self._sheet, self.given.get(student, Override()), self._override(row)
        if old.settles and new.settles and old.score != new.score:
            raise sheet.error(row, f"{student.label} has a second score. Keep one.")
        if {old.late, new.late} == {True, False}:
            raise sheet.error(row, f"{student.label} is both late and not late. Keep one.")
        self.given[student] = new.over(old)
        if new.settles:
            self.rows.setdefault(student, fold("".join(row.texts())))
        if new == Override():
            self._warnings.append(str(sheet.error(row, "only score, note and late are used.")))
        if (new.score or 0) > self._max_score:
            problem = f"{row[self._score]} is more than the {points(self._max_score)} points."
            self._warnings.append(str(sheet.error(row, problem)))

    def _override(self, row: Row) -> Override:
        sheet, score = self._sheet, self._score
        note, late = sheet.column("note"), row[sheet.column("late")].lower()
        if sheet.delimiter == "," and note == score + 1 and row[score] and row[note].isdigit():
            number = f"{row[score]},{row[note]}"
            raise sheet.error(row, f"is the score {number}? Write it with a decimal point.")
        if late not in _LATE:
            raise sheet.error(row, f"late is {late!r}. Write yes or no, or leave it empty.")
        excused = row[score].upper() == "EX"
        given = sheet.number(row, score) if row[score] and not excused else None
        return Override(given, row[note], _LATE[late], excused)

    def _take_in_grades(self, names: Names) -> bool:
        """Add the scores typed into `grades.csv` to our rows, and say whether it was edited."""
        if self._grades.read_bytes() == self._last:
            return False
        before = _scores(StudentSheet(self._as_written, _HEADINGS, names, []))
        after = _scores(StudentSheet(self._grades, _HEADINGS, names, self._warnings))
        for student, score in after.items():
            if score and not same_mark(score, before.get(student, "")):
                for row in self._sheet.rows_for(student):
                    self._sheet.set(row, self._score, score)
        return True


def _scores(sheet: StudentSheet) -> dict[Student, str]:
    column, scores = sheet.required("score"), {}
    for student, (row, *more) in sheet.rows_of.items():
        if more:  # Excel turns 007 into 7, who may be somebody else
            raise sheet.error(more[0], f"{student.label} has a second row. Mend the name.")
        text = row[column].upper()
        scores[student] = text if text in ("", "EX") else points(sheet.number(row, column))
    return scores
