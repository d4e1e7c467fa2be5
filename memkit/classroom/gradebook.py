"""Reads a Canvas gradebook, a Moodle grading worksheet or a plain roster, and fills in a copy."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memkit.classroom.cells import NOT_COUNTED, Book, Cell, Exported
from memkit.classroom.columns import PEOPLE, SCORES, choose_column, column_key, find_lms
from memkit.classroom.folder import read_settings, write_keeping_edits
from memkit.classroom.matching import Person, read_class_list
from memkit.classroom.sheet import Row, Sheet, fold, same_mark
from memkit.course.exercise import Exercise

_MAXIMA = ("maximum grade", "max score", "max points", "points possible", "out of")


@dataclass(frozen=True)
class Filling:
    """The options --gradebook, --column and --replace-marks."""

    path: Path
    column: str | None = None
    replace_marks: bool = False


@dataclass
class Summary:
    """What a command has to tell. There is a `column` if it filled in a gradebook."""

    column: str = ""
    entered: int = 0
    changed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # marks that differ, and are not memkit's
    left: list[str] = field(default_factory=list)  # matched, but not to be written
    unmatched: list[str] = field(default_factory=list)  # work with no certain row
    warnings: list[str] = field(default_factory=list)


class Gradebook:
    """An instructor's CSV file. Opening it shows any fault, and adds its cells to `book`."""

    def __init__(self, filling: Filling, exercise: Exercise, book: Book) -> None:
        self._filling, self._exercise, self._book, path = filling, exercise, book, filling.path
        self._sheet = sheet = Sheet(path, PEOPLE)
        self._time = path.stat().st_mtime
        self._possible = next(
            (row for row in sheet.rows[:5] if "pointspossible" in map(fold, row.texts())), None
        )
        self.lms = book.lms = find_lms(sheet, has_points_row=bool(self._possible))
        book.people = read_class_list(sheet, self.lms).people
        if not book.people:
            raise ValueError(f"{path} lists no students under its header.")
        is_a_copy = path.name == "gradebook.csv" and path.with_name("grading.json").exists()
        if self.lms == "moodle" and is_a_copy and read_settings(path.parent)[0] != exercise.id:
            raise ValueError(
                f"{path} holds the marks of exercise {read_settings(path.parent)[0]}. In Moodle, "
                "each assignment has a worksheet of its own. Download this one's."
            )
        self._column = choose_column(sheet, self.lms, exercise, filling.column or self._usual())
        book.heading = sheet.header[self._column]
        keys = Counter(person.key for person in book.people)
        self._rows = {p: sheet.rows[p.row] for p in book.people if keys[p.key] == 1}
        status, unlocked = sheet.column("status"), sheet.column("grade can be changed")
        for person, row in self._rows.items():
            text, locked = _mark_in(row, self._column), row[unlocked].lower() == "no"
            late = self.lms == "moodle" and bool(re.search(r"(?i)\blate\b", row[status]))
            book.cell(person).see(Exported(text, self._maximum(row), self._time, locked, late))

    def add_column_to(self, other: Book) -> None:
        """Add to an exercise's records. An export from Canvas has every assignment's column."""
        if self.lms == other.lms == "canvas" and (heading := self._heading_for(other)):
            Gradebook(Filling(self._sheet.path, heading), self._exercise, other)

    def fill(self, copy: Path, shares: Mapping[Person, float | None], summary: Summary) -> None:
        """Save a copy that has each person's share of the points. No other column changes."""
        book, decimal_mark = self._book, self._decimal_mark()
        summary.column = book.heading
        summary.left += [f"{p.label}: is in the file twice" for p in shares if p not in self._rows]
        for person, row in self._rows.items():
            cell, old, share = book.cell(person), _mark_in(row, self._column), shares.get(person)
            if person in shares:
                self._offer(person, cell, cell.scaled(share), summary)
            if not same_mark(mark := cell.mark(share), old):
                mark = mark if cell.theirs else mark.replace(".", decimal_mark)
                self._sheet.set(row, self._column, mark)
                summary.changed.append(f"{person.label}: {old or 'empty'} -> {mark or 'empty'}")
            cell.in_copy = row[self._column]
        if any(book.cell(person).exported.time > self._time for person in self._rows):
            summary.warnings.append(
                f"{self._sheet.path} is older than an export that you gave before, whose marks "
                f"under {book.heading!r} count. Export afresh before you upload."
            )
        book.copy = write_keeping_edits(copy, self._sheet.to_bytes(), book.copy, summary.warnings)

    def _offer(self, person: Person, cell: Cell, mark: str, summary: Summary) -> None:
        """Record that memkit writes `mark`, or say in `summary` why it doesn't."""
        if not mark:
            still = f", and the gradebook still has {cell.mark(None)}" if cell.mark(None) else ""
            summary.left.append(f"{person.label}: has no score{still}")
        elif cell.theirs.upper() in NOT_COUNTED:
            summary.left.append(f"{person.label}: is marked {cell.theirs.upper()} in the gradebook")
        elif cell.exported.locked:
            summary.left.append(f"{person.label}: has a grade that Moodle has locked")
        elif same_mark(cell.theirs, mark):
            summary.entered += 1
        elif cell.theirs and not self._filling.replace_marks:
            summary.kept.append(f"{person.label}: has {cell.theirs}, where memkit gives {mark}")
        else:
            cell.write(mark)
            summary.entered += 1

    def _heading_for(self, book: Book) -> str | None:
        """What this file calls the column that `book` has in use. It may have been renamed."""
        key = column_key(book.heading, self.lms)
        found = [h for h in self._sheet.header.texts() if column_key(h, self.lms) == key]
        return found[0] if book.heading and len(found) == 1 else None

    def _usual(self) -> str | None:
        """The column that was filled last time, unless it now seems to hold other marks."""
        book, heading = self._book, self._heading_for(self._book)
        if self.lms or fold(book.heading) not in SCORES:
            return heading if self.lms else book.heading
        column = self._sheet.column(heading) if heading else None
        marks = [(self._sheet.rows[p.row][column], book.cell(p).written) for p in book.people]
        known = [any(same_mark(text, mark) for mark in ours) for text, ours in marks if text]
        if len(known) > 1 and sum(known) < len(known) / 2:
            raise ValueError(
                f"Most marks under {heading!r} in {self._sheet.path} are not the ones that memkit "
                "entered. Name that column, or a new one, with --column."
            )
        return heading

    def _maximum(self, row: Row) -> float:
        sheet = self._sheet
        where = (self._possible, self._column) if self._possible else (row, sheet.column(*_MAXIMA))
        holder, column = where
        # A roster's maximum belongs to its own column of scores, and not to one added beside it.
        if not self.lms and (column is None or set(sheet.columns(*SCORES)) - {self._column}):
            return self._exercise.total_points or 100
        if column is None or not holder[column] or not sheet.number(holder, column):
            raise sheet.error(
                holder,
                f"there are no points to scale {self._book.heading!r} to. Give the assignment its "
                "points, export again, and keep the row or column that has them.",
            )
        return sheet.number(holder, column)

    def _decimal_mark(self) -> str:
        """The one that the file's own numbers use, or else the one that goes with its separator."""
        columns = [self._column, *self._sheet.columns(*_MAXIMA)]
        rows = filter(None, [self._possible, *self._sheet.rows])
        for text in (row[column] for row in rows for column in columns):
            if number := re.fullmatch(r"\d+([.,])\d\d?", text):
                return number[1]
        return "," if self._sheet.delimiter == ";" else "."


def _mark_in(row: Row, column: int) -> str:
    return "" if row[column] == "-" else row[column]
