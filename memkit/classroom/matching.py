"""Finds each student's row in a gradebook. Two who could be confused are left unmatched."""

import re
from collections import defaultdict
from dataclasses import dataclass

from memkit.classroom.sheet import Row, Sheet, fold
from memkit.classroom.students import Student

FULL_NAMES = ("student", "full name", "name", "student name")
FIRST_NAMES = ("first name", "given name", "forename")
LAST_NAMES = ("last name", "surname", "family name")
IDS = (
    *("ID", "identifier", "SIS user ID", "SIS login ID", "student ID", "ID number"),
    *("student number", "user ID", "username", "login", "email", "email address"),
)


@dataclass(frozen=True)
class Person:
    """A row of a gradebook. `lms_id` is the number that Canvas or Moodle puts in file names."""

    row: int  # an index into the sheet's rows
    name: str
    ids: tuple[str, ...]
    lms_id: str

    @property
    def label(self) -> str:
        """A name and an id, for messages."""
        known_as = self.lms_id or next(iter(self.ids), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


def people_in(sheet: Sheet, lms: str) -> list[Person]:
    """The rows that stand for somebody."""
    full, first, last = (sheet.column(*names) for names in (FULL_NAMES, FIRST_NAMES, LAST_NAMES))
    id_columns = sheet.columns(*IDS)
    own_id = sheet.column("identifier" if lms == "moodle" else "ID") if lms else None

    def person(index: int, row: Row) -> Person:
        name = row[full] or ", ".join(filter(None, [row[last], row[first]]))
        ids = tuple(filter(None, (row[column] for column in id_columns)))
        return Person(index, name, ids, re.sub(r"\D", "", re.sub(r"[.,]0+$", "", row[own_id])))

    everyone = (person(index, row) for index, row in enumerate(sheet.rows))
    if lms:  # rows of points or totals have no id
        return [p for p in everyone if p.lms_id]
    return [p for p in everyone if fold(p.label) not in ("", "pointspossible", "total", "average")]


def match(students: list[Student], people: list[Person], lms: str) -> dict[Student, list[Person]]:
    """For each student, everyone in the gradebook whom they could be."""
    by_lms_id, by_id, by_name = (defaultdict[str, list[Person]](list) for _ in range(3))
    for person in people:
        by_lms_id[_id(person.lms_id)].append(person)
        for key in {_id(part) for text in person.ids for part in (text, text.partition("@")[0])}:
            by_id[key].append(person)
        for key in _spellings(person.name):
            by_name[key].append(person)

    def candidates(student: Student) -> list[Person]:
        if lms and student.lms == lms:  # the same name with another id is another person
            numbered = by_lms_id[_id(student.id)]
            return [p for p in numbered if lms == "moodle" or not _is_someone_else(p, student)]
        named = by_name[fold(student.name)] + by_id[_id(student.name)] if student.name else []
        # A roster's own numbers may equal an LMS's by chance, so the name must agree too.
        numbered = by_id[_id(student.id)] if student.id else []
        agreeing = [p for p in numbered if p in named or (not named and _agree(p, student))]
        return list(dict.fromkeys(agreeing or named))

    return {student: candidates(student) for student in students}


def _id(text: str) -> str:
    text = text.strip().removeprefix("'").casefold()
    return re.sub(r"^0+(?=\d+$)", "", text)  # Excel drops leading zeros


def _spellings(name: str) -> set[str]:
    """The name with any of its words first: "Doe, Jane" is also "Jane Doe"."""
    words = [fold(word) for word in re.split(r"[\s,]+", name)][:10]
    turned = {"".join(words[start:] + words[:start]) for start in range(len(words))}
    return {*turned, _id(name)} - {""}


def _shared_words(person: Person, student: Student) -> list[bool]:
    """For each word of the person's name, whether the student's name has it."""
    words = [fold(word) for word in re.split(r"[\s,]+", person.name)]
    return [word in fold(student.name) for word in words if len(word) > 1]


def _agree(person: Person, student: Student) -> bool:
    shared = _shared_words(person, student)
    return any(shared) and sum(shared) >= min(2, len(shared))


def _is_someone_else(person: Person, student: Student) -> bool:
    """Whether the names have no word in common. Excel may have spoilt any but ASCII ones."""
    intact = person.name.isascii() and "?" not in person.name
    shared = _shared_words(person, student)
    return bool(intact and student.name and shared) and not any(shared)
