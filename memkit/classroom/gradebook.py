"""Fills in a copy of a Canvas gradebook, a Moodle grading worksheet or a plain roster."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from memkit.classroom import matching
from memkit.classroom.grades import Grade, points
from memkit.classroom.sheet import Row, Sheet, fold
from memkit.course.exercise import Exercise

_SCORES = ("grade", "score", "points", "mark")
_MAXIMA = ("maximum grade", "max score", "max points", "points possible", "out of")
_HEADINGS = (*matching.FULL_NAMES, *matching.FIRST_NAMES, *matching.LAST_NAMES, *matching.IDS)
_CANVAS_ASSIGNMENT = re.compile(r"(?s)(.*?)\s*[(\uff08]\d+[)\uff09]")


@dataclass
class Filled:
    """A filled-in gradebook, and who is not in it as they should be."""

    content: bytes
    column: str
    entered: int = 0
    missing: list[str] = field(default_factory=list)  # in the gradebook, with no submission
    unmatched: list[str] = field(default_factory=list)  # a submission, with no certain row
    left: list[str] = field(default_factory=list)  # matched, but not to be written


class Gradebook:
    """An instructor's CSV file. Whatever is wrong with it shows here, before any grading."""

    def __init__(self, path: Path, exercise: Exercise, column: str | None = None) -> None:
        self._sheet = sheet = Sheet(path, _HEADINGS)
        self._exercise = exercise
        self._possible = next(
            (row for row in sheet.rows[:5] if "pointspossible" in map(fold, row.texts())), None
        )
        if sheet.columns("ID") and (sheet.columns("SIS login ID") or self._possible):
            self._lms = "canvas"
        else:
            self._lms = "moodle" if len(sheet.columns("identifier", "grade")) == 2 else ""
        self._people = matching.people_in(sheet, self._lms)
        if not self._people:
            raise ValueError(f"{path} lists no students under its header.")
        self._column = self._choose_column(column)
        self._maxima = {p.row: self._maximum(sheet.rows[p.row]) for p in self._people}
        self._decimal_mark = self._find_decimal_mark()

    def fill(self, grades: list[Grade]) -> Filled:
        """Enter each score, scaled to the gradebook's points. No other cell changes.

        A grade is also flagged as late if Moodle's worksheet says so.
        """
        sheet = self._sheet
        filled = Filled(b"", sheet.header[self._column])
        matches = matching.match([grade.student for grade in grades], self._people, self._lms)
        claims = Counter(person for people in matches.values() for person in people)
        for grade in grades:
            label, people = grade.student.label, matches[grade.student]
            if not people:
                filled.unmatched.append(f"{label}: is not in the gradebook")
            elif len(people) > 1:
                choices = " or ".join(person.label for person in people[:5])
                filled.unmatched.append(f"{label}: could be {choices}")
            elif claims[people[0]] > 1:
                filled.unmatched.append(f"{label}: another submission also fits {people[0].label}")
            elif reason := self._enter(grade, people[0]):
                filled.left.append(f"{label}: {reason}")
            else:
                filled.entered += 1
        filled.missing = [person.label for person in self._people if person not in claims]
        filled.content = sheet.to_bytes()
        return filled

    def _enter(self, grade: Grade, person: matching.Person) -> str:
        """Write a score into the person's row, or return why not."""
        sheet, row = self._sheet, self._sheet.rows[person.row]
        if self._lms == "moodle" and re.search(r"(?i)\blate\b", row[sheet.column("status")]):
            grade.submission.late = True
        if grade.score is None:
            return "needs review"
        if (mark := row[self._column].upper()) in ("EX", "N/A"):
            return f"is marked {mark} in the gradebook"
        if row[sheet.column("grade can be changed")].lower() == "no":
            return "has a grade that Moodle has locked"
        scaled = grade.score / self._exercise.points * self._maxima[person.row]
        sheet.set(row, self._column, points(scaled).replace(".", self._decimal_mark))
        return ""

    def _choose_column(self, wanted: str | None) -> int:
        sheet = self._sheet
        titles = {
            column: match[1]
            for column, heading in enumerate(sheet.header.texts())
            if (match := _CANVAS_ASSIGNMENT.fullmatch(heading))
        }
        if wanted:
            found = sheet.columns(wanted) or [c for c in titles if fold(titles[c]) == fold(wanted)]
        elif self._lms == "canvas":
            found = self._assignments_like_the_exercise(titles)
        else:
            found = sheet.columns(*_SCORES)
        if len(found) == 1:
            return found[0]
        if not found and not self._lms:
            return sheet.add_column(wanted or "score")
        choices = ", ".join(repr(sheet.header[column]) for column in titles or found)
        advice = f"It has {choices}." if choices else "Add the assignment, and export again."
        raise ValueError(
            f"Which column of {sheet.path} is for exercise {self._exercise.id}? Name it with "
            f"--column. {advice}"
        )

    def _assignments_like_the_exercise(self, titles: dict[int, str]) -> list[int]:
        """Those with the exercise's title; or else those with no marks yet that could be it."""
        exercise, rows = self._exercise, [self._sheet.rows[p.row] for p in self._people]
        number = re.escape(exercise.id.lstrip("0"))
        named = re.compile(rf"(?i)(exercise|\bex|memkit)\W*0*{number}(?!\w|\.\d)")
        numbered = re.compile(rf"(?<![\d.])0*{number}(?!\w|\.\d)")
        sure = [c for c, t in titles.items() if named.search(t) or fold(exercise.title) in fold(t)]
        likely = [c for c, title in titles.items() if numbered.search(title)]
        if not re.search(r"\d", "".join(titles.values())):  # "Lab 2" is no place for exercise 3
            likely = list(titles)
        unmarked = not any(re.search(r"\d", row[column]) for row in rows for column in likely)
        return sure or (likely if unmarked else [])

    def _maximum(self, row: Row) -> float:
        sheet = self._sheet
        where = (self._possible, self._column) if self._possible else (row, sheet.column(*_MAXIMA))
        holder, column = where
        if column is None and not self._lms:
            return self._exercise.points
        if column is None or not holder[column] or not sheet.number(holder, column):
            raise sheet.error(
                holder,
                f"there are no points to scale {sheet.header[self._column]!r} to. Give the "
                "assignment its points, export again, and keep the row or column that has them.",
            )
        return sheet.number(holder, column)

    def _find_decimal_mark(self) -> str:
        """The one that the file's own numbers use, or else the one that goes with its separator."""
        columns = [self._column, *self._sheet.columns(*_MAXIMA)]
        rows = filter(None, [self._possible, *self._sheet.rows])
        for text in (row[column] for row in rows for column in columns):
            if number := re.fullmatch(r"\d+([.,])\d\d?", text):
                return number[1]
        return "," if self._sheet.delimiter == ";" else "."
