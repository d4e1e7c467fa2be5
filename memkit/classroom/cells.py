"""What memkit knows of a gradebook's cells, and so whose mark each of them holds."""

from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import Any

from memkit.classroom.columns import PEOPLE, column_key
from memkit.classroom.matching import ClassList, Person, read_class_list
from memkit.classroom.sheet import Sheet, as_number, points, same_mark

NOT_COUNTED = ("EX", "N/A")


@dataclass
class Exported:
    """One person's cell, as an export showed it. Only Moodle says `locked` and `late`."""

    text: str = ""
    maximum: float = 0  # 0 is not known
    time: float = 0  # the file's
    locked: bool = False
    late: bool = False


@dataclass
class Cell:
    """One person's cell in the latest export, and all that was meant for it since."""

    exported: Exported = field(default_factory=Exported)
    written: list[str] = field(default_factory=list)  # memkit's marks that may be there, in order
    typed: str = ""  # by a person, into the filled copy
    free: bool = False  # the export's mark is memkit's to replace
    in_copy: str | None = None  # what memkit left in the filled copy

    def see(self, export: Exported) -> None:
        """Take in an export, unless a later one is known."""
        if export.time < self.exported.time or export == self.exported:
            return
        if export.text:  # a mark that this one replaced can come back only if a person types it
            self.written = list(dropwhile(lambda m: not same_mark(m, export.text), self.written))
            if not (self.written or same_mark(export.text, self.exported.text)):
                self.typed = ""
        self.exported, self.free = export, bool(self.written)

    def write(self, mark: str) -> None:
        """Note that memkit gives this mark, in place of any that is there."""
        self.typed, self.free = "", True
        if self.written[-1:] != [mark]:
            self.written.append(mark)

    @property
    def theirs(self) -> str:
        """The mark that memkit must leave, or "" if there is none."""
        if self.exported.locked:
            return self.exported.text
        return self.typed or ("" if self.free else self.exported.text)

    def scaled(self, share: float | None) -> str:
        """A share of the points, as a mark in this cell."""
        return "" if share is None else points(share * self.exported.maximum)

    def mark(self, share: float | None) -> str:
        """What the cell holds once memkit has offered it this share of the points."""
        offered = "" if self.exported.locked else self.scaled(share)
        return self.theirs or offered or self.exported.text


@dataclass
class Book:
    """The records of every column that memkit has filled. The rest is of the last gradebook."""

    columns: dict[str, dict[str, Cell]] = field(default_factory=dict)  # by column's, person's key
    heading: str = ""
    lms: str = ""
    people: list[Person] = field(default_factory=list)
    copy: str = ""  # the filled copy's digest

    @property
    def class_list(self) -> ClassList:
        """The people, ready to be matched."""
        return ClassList(self.people, self.lms)

    def cell(self, person: Person) -> Cell:
        """A person's cell in the column that is in use."""
        cells = self.columns.setdefault(column_key(self.heading, self.lms), {})
        return cells.setdefault(person.key, Cell())

    def read_copy(self, copy: Path) -> None:
        """Take in the marks that a person has typed into the filled copy."""
        if self.heading and copy.exists():
            sheet = Sheet(copy, PEOPLE)
            column = sheet.column(self.heading)
            for person in read_class_list(sheet, self.lms).people if column is not None else []:
                cell, text = self.cell(person), sheet.rows[person.row][column]
                if cell.in_copy is not None and not same_mark(text, cell.in_copy):
                    cell.typed = cell.in_copy = text


def upgrade_book(old: dict[str, Any], lms: str, out_of: float) -> dict[str, Any]:
    """A `Book` from the older formats, which kept other people's marks as shares."""
    cells = {}
    for key, text in old["copy_cells"].items():
        cell = cells[key] = Cell(Exported(), old["ours"].get(key, []), old["typed"].get(key, ""))
        cell.in_copy, share = text, old["theirs"].get(key)
        if key in old["theirs"]:
            maximum = (as_number(text) or 0) / share if share else out_of
            cell.exported = Exported("" if cell.typed else text, maximum)
    columns = {column_key(old["column"], lms): cells}
    return {"columns": columns, "heading": old["column"], "lms": lms, "copy": old["copy"]}
