"""Finds each student's row in a gradebook. Two who could be confused are left unmatched."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from memkit.classroom.sheet import Sheet, fold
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
    group: str = ""

    @property
    def key(self) -> str:
        """What this row is known by, from one export to the next."""
        return self.lms_id or fold(self.name) + plain_id(next(iter(self.ids), ""))

    @property
    def label(self) -> str:
        """A name and an id, for messages."""
        known_as = self.lms_id or next(iter(self.ids), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.name or known_as


@dataclass
class Matches:
    """Whose work each submission is. Only a group's has several people."""

    students: list[Student]
    groups: set[Student]
    work_of: dict[Person, Student] = field(default_factory=dict)
    unmatched: dict[Student, str] = field(default_factory=dict)  # with the reason
    missing: list[Person] = field(default_factory=list)  # no submission could be theirs


class ClassList:
    """The people in a gradebook. `lms` is "canvas", "moodle" or ""."""

    def __init__(self, people: Iterable[Person] = (), lms: str = "") -> None:
        self.people, self.lms = list(people), lms
        self._by_lms_id, self._by_id, self._by_name, self._by_group = (
            defaultdict[str, list[Person]](list) for _ in range(4)
        )
        self._by_student = defaultdict[Student, list[Person]](list)
        for person in self.people:
            self._by_student[self.as_student(person)].append(person)
            self._by_lms_id[plain_id(person.lms_id)].append(person)
            self._by_group[fold(person.group)].append(person)
            ids = {plain_id(part) for id in person.ids for part in (id, id.partition("@")[0])}
            for key in ids:
                self._by_id[key].append(person)
            for key in {*spellings(person.name), fold(person.label)}:
                self._by_name[key].append(person)

    def as_student(self, person: Person) -> Student:
        """What the results call a person who handed in no file of their own."""
        return Student(person.name, person.lms_id or next(iter(person.ids), ""), self.lms)

    def called(self, text: str) -> list[Person]:
        """Everyone who has this name, id, login or email address."""
        id = plain_id(text)
        found = [*self._by_name[fold(text)], *self._by_id[id], *self._by_lms_id[id]]
        return list(dict.fromkeys(found)) if fold(text) else []

    def match(self, students: Iterable[Student]) -> Matches:
        """Say whose work each submission is, wherever that is certain."""
        students = list(students)
        matches = Matches(students, {student for student in students if self._members(student)})
        found = {s: self.candidates(s) for s in students if s not in matches.groups}
        alone = {person for people in found.values() for person in people}
        for group in matches.groups:
            found[group] = [person for person in self._members(group) if person not in alone]
        claims = Counter(person for people in found.values() for person in people)
        for student in students:
            people = found[student]
            if len(people) != 1 and student not in matches.groups:
                choices = " or ".join(person.label for person in people[:5])
                reason = f"could be {choices}" if people else "is not in the gradebook"
                matches.unmatched[student] = reason
            elif shared := [person for person in people if claims[person] > 1]:
                matches.unmatched[student] = f"another submission also fits {shared[0].label}"
            else:
                matches.work_of |= dict.fromkeys(people, student)
        matches.missing = [person for person in self.people if person not in claims]
        return matches

    def candidates(self, student: Student) -> list[Person]:
        """Everyone whom a student could be."""
        if student.id and self._by_student[student]:
            return self._by_student[student]
        if self.lms and student.lms == self.lms:  # the same name with another id is someone else
            return [p for p in self._by_lms_id[plain_id(student.id)] if _may_own(p, student)]
        named = self._by_name[fold(student.name)] + self._by_id[plain_id(student.name)]
        named = named if fold(student.name) else []
        # A roster's own numbers may equal an LMS's by chance, so the name must agree too.
        numbered = self._by_id[plain_id(student.id)] if student.id else []
        agreeing = [p for p in numbered if p in named or (not named and agree(p, student.name))]
        return list(dict.fromkeys(agreeing or named))

    def _members(self, student: Student) -> list[Person]:
        """Moodle names a group's folder after the group, with a number that is no participant's."""
        is_named = student.lms == self.lms == "moodle" and fold(student.name)
        return self._by_group[fold(student.name)] if is_named else []


def read_class_list(sheet: Sheet, lms: str) -> ClassList:
    """The rows that stand for somebody."""
    full, first, last = (sheet.column(*names) for names in (FULL_NAMES, FIRST_NAMES, LAST_NAMES))
    id_columns = sheet.columns(*IDS)
    own_id = sheet.column("identifier" if lms == "moodle" else "ID") if lms else None
    group = sheet.column("group") if lms == "moodle" else None
    everyone = []
    for index, row in enumerate(sheet.rows):
        name = row[full] or ", ".join(filter(None, [row[last], row[first]]))
        ids = tuple(filter(None, (row[column] for column in id_columns)))
        lms_id = re.sub(r"\D", "", re.sub(r"[.,]0+$", "", row[own_id]))
        everyone.append(Person(index, name, ids, lms_id, row[group]))
    if lms:  # rows of points or totals have no id
        return ClassList((p for p in everyone if p.lms_id), lms)
    nobody = ("", "pointspossible", "total", "average")
    return ClassList(p for p in everyone if fold(p.label) not in nobody)


def plain_id(text: str) -> str:
    """An id as it is compared. Excel drops leading zeros."""
    return re.sub(r"^0+(?=\d+$)", "", text.strip().removeprefix("'").casefold())


def spellings(name: str) -> set[str]:
    """The name with any of its words first: "Doe, Jane" is also "Jane Doe"."""
    words = [fold(word) for word in re.split(r"[\s,]+", name)][:10]
    turned = {"".join(words[start:] + words[:start]) for start in range(len(words))}
    return {*turned, plain_id(name)} - {""}


def agree(person: Person, name: str) -> bool:
    """Whether `name` has two words of the person's name, or its only one."""
    if fold(name) in spellings(person.name):
        return True
    words = [word for word in re.split(r"[\s,]+", person.name) if len(word) > 1]
    # Excel writes "?" for a letter that it can't save, and two signs for one that it misread.
    parts = ([fold(part) for part in re.split(r"[?\ufffd]|[ÃÅÄ][^ -~]", word)] for word in words)
    shared = [".{0,2}".join(word[:5]) for word in parts if any(word)]
    count = sum(bool(re.search(pattern, fold(name))) for pattern in shared)
    return count >= max(1, min(2, len(shared)))


def _may_own(person: Person, student: Student) -> bool:
    """Whether a file with this person's number is theirs, and not a group's or another class's."""
    anonymous = fold(student.label) in map(fold, person.ids)  # Moodle's "Participant 7"
    nameless = student.lms == "canvas" and not (student.name and person.name)
    spoilt = "?" in person.name and not (fold(person.name) or student.name.isascii())
    return anonymous or nameless or spoilt or agree(person, student.name)
