"""Finds the student whom an instructor means, in each row of a file that they typed."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from memkit.classroom.folder import write
from memkit.classroom.matching import ClassList, Matches, spellings
from memkit.classroom.sheet import Row, Sheet, fold
from memkit.classroom.students import Student
from memkit.userfiles.spreadsheets import as_csv, no_formula


class Names:
    """All who handed something in, and what the results call each person on the class list."""

    def __init__(self, class_list: ClassList, matches: Matches) -> None:
        self._class_list = class_list
        self.students = {person: class_list.as_student(person) for person in class_list.people}
        self.students |= {p: s for p, s in matches.work_of.items() if s not in matches.groups}
        self._by_label = {s.label: s for s in [*self.students.values(), *matches.students]}
        self._by_key: dict[str, set[Student]] = defaultdict(set)
        for student in matches.students:
            for text in filter(None, [student.label, student.name, student.id]):
                self._by_key[fold(text).lstrip("0")].add(student)  # Excel drops leading zeros

    def find(self, text: str) -> set[Student]:
        """Everyone whom a name or an id could mean."""
        if exact := self._by_label.get(text):
            return {exact}
        found = {s for name in spellings(text) for s in self._by_key[fold(name).lstrip("0")]}
        return found | {self.students[person] for person in self._class_list.called(text)}


class StudentSheet(Sheet):
    """A CSV file whose rows are about students. A row about nobody is named in `warnings`."""

    def __init__(
        self, path: Path, headings: Sequence[str], names: Names, warnings: list[str]
    ) -> None:
        if not path.exists():
            write(path, as_csv([["student", *headings]]))
        super().__init__(path, ["student", *headings])
        self._name = self.required("student")
        self.rows_of: dict[Student, list[Row]] = {}
        for row in self.rows:
            found = names.find(text := row[self._name].removeprefix("'"))
            if len(found) > 1:
                labels = " or ".join(sorted(student.label for student in found))
                raise self.error(row, f"{text!r} could be {labels}. Write one of those.")
            if found:
                self.rows_of.setdefault(found.pop(), []).append(row)
            elif self.says_something(row):
                problem = f"nobody called {text!r} handed anything in or is in the gradebook."
                warnings.append(str(self.error(row, f"{problem} The row is not used.")))

    def says_something(self, row: Row) -> bool:
        """Whether a row holds more than a name."""
        return any(text for column, text in enumerate(row.texts()) if column != self._name)

    def rows_for(self, student: Student) -> list[Row]:
        """A student's rows. If there is none, one is added."""
        if student not in self.rows_of:
            self.rows_of[student] = [row := self.add_row()]
            self.set(row, self._name, no_formula(student.label))
        return self.rows_of[student]
