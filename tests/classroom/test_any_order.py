"""Generated terms, each played in several orders against a mock LMS.

The marks are those that the term's events call for, whatever the order. A mark that a person
typed stays, each typed row counts or is refused, and each page shows the gradebook's mark.
"""

import csv
import io
import random
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from tests.classroom.samples import earning, grade, page_of, saved, total

NAMES = ["Ana Li", "Bo Ek", "Cy Ray", "Di Fox", "Ed Roy", "Flo Day"]
GROUP = NAMES[:3]  # in Moodle
POLICY = "--late-penalty", 10, "--missing-as-zero"


@dataclass(frozen=True)
class Row:
    student: str
    score: str
    note: str
    late: str


class Term:
    """What happens in a term, and the marks that should come of it."""

    def __init__(self, lms, chance):
        self.lms, self.downloads, self.latest = lms, [], {}
        owners = list(dict.fromkeys(map(self.owner, NAMES[:-1])))  # Flo hands nothing in
        for week in range(3):
            files = {}
            for owner in chance.sample(owners, chance.randint(2, len(owners))):
                points = chance.choice([2, 4, 6, 8, 2, 4, 6, 8, None])
                work = earning(points)
                if points:
                    work["cells"][0]["source"] += f"  # week {week}"
                files[self.file_name(owner, week)] = work if points else work * (week + 1)
                self.latest[owner] = points, week > 0
            self.downloads.append(saved(f"week{week}.zip", files, day=week + 1))
        notes = (f"Note {number}." for number in count())
        named = [*NAMES, "Nobody", *["Red"] * (lms == "moodle")]
        self.rows = [Row(name, "", next(notes), "no") for name in chance.sample(named, 3)]
        self.rows += [
            Row(name, chance.choice(["0", "5", "7", "EX"]), next(notes), "")
            for name in chance.sample(named, 2)
        ]
        self.by_hand = {name: chance.choice(["0.5", "9.5"]) for name in chance.sample(NAMES, 2)}

    def owner(self, name):
        return "Red" if self.lms == "moodle" and name in GROUP else name

    def label(self, name):
        """What the results call a person, or a group."""
        id = 100 + (NAMES.index(name) if name in NAMES else 0)
        if self.lms == "canvas" and name in self.latest:
            name = name.lower().replace(" ", "")
        return f"{name}_{id}" if self.lms else name

    def file_name(self, owner, week):
        name, late = owner.lower().replace(" ", ""), "_LATE" * bool(week)
        if self.lms == "moodle":
            return f"{self.label(owner)}_assignsubmission_file/work.ipynb"
        if self.lms == "canvas":
            return f"{name}{late}_{100 + NAMES.index(owner)}_{9000 + week}_work.ipynb"
        return f"{owner}{late}.ipynb"

    def export(self, marks):
        rows = {
            "canvas": [["Student", "ID", "Exercise 8 (1)"], ["Points Possible", "", "10"]],
            "moodle": [["Full name", "Identifier", "Group", "Status", "Maximum Grade", "Grade"]],
            "": [["name", "out of", "Exercise 8"]],
        }[self.lms]
        for id, name in enumerate(NAMES, 100):
            late = self.latest.get(self.owner(name), (0, False))[1]
            moodle = [f"Participant {id}", "Red" * (name in GROUP), "1 day late" * late, 10]
            rows.append(
                [name, *{"canvas": [id], "moodle": moodle, "": [10]}[self.lms], marks[name]]
            )
        return "".join(",".join(map(str, row)) + "\n" for row in rows)

    def rows_about(self, name):
        """The person's own rows, and then their group's."""
        return [row for who in (name, self.owner(name)) for row in self.rows if row.student == who]

    def share(self, name):
        """A person's share of the points, or None, and whether it is late."""
        if name in self.by_hand:
            return float(self.by_hand[name]) / 10, False
        points, late = self.latest.get(self.owner(name), ("missing", False))
        rows = self.rows_about(name)
        points = next((row.score for row in rows if row.score), points)
        late = late and not any(row.late for row in rows)
        return (
            None if points in ("EX", None) else 0 if points == "missing" else int(points) / 8
        ), late


class Instructor:
    """Does what is asked, to a mock LMS and to memkit, and checks each filled copy."""

    def __init__(self, term, chance):
        self.term, self.chance = term, chance
        self.marks, self.typed, self.exports = dict.fromkeys(NAMES, ""), {}, []
        for folder in ("out", "course"):
            shutil.rmtree(folder, ignore_errors=True)
        saved("out/overrides.csv", "student,score,note,late\n", day=1)
        self.export()

    def export(self):
        number = len(self.exports)
        self.exports.append(saved(f"{number}.csv", self.term.export(self.marks), day=9 + number))
        return self.exports[-1]

    def type_row(self, row):
        with open("out/overrides.csv", "a", encoding="utf-8") as file:
            file.write(f"{row.student},{row.score},{row.note},{row.late}\n")

    def mark_in_the_lms(self, name):
        self.marks[name] = self.typed[name] = self.term.by_hand[name]

    def grade_somehow(self, download):
        way = self.chance.choice(["no gradebook", "an old export", "afresh", "upload", "upload"])
        if way == "no gradebook":
            grade(download)
        elif way == "an old export":
            grade(download, "--gradebook", self.chance.choice(self.exports))
        else:
            self.grade_afresh(download, upload=way == "upload")
        if self.chance.random() < 0.2:
            total(*POLICY)

    def grade_afresh(self, download, upload):
        said = grade(download, "--gradebook", self.export())
        rows = csv.reader(io.StringIO(Path("out/gradebook.csv").read_text(encoding="utf-8")))
        copy = {row[0]: row[-1] for row in rows if row[0] in NAMES}
        assert copy | self.typed == copy
        for name in filter(copy.get, NAMES):
            if Path("out/feedback", f"{self.term.label(name)}.html").exists():
                assert page_of(self.term.label(name)).strong.text == f"{copy[name]} of 10"
        if upload:
            self.marks = copy
        return said


@pytest.mark.usefixtures("term")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lms", ["canvas", "moodle", ""])
def test_the_marks_depend_on_what_happened_and_not_on_its_order(lms, seed):
    chance = random.Random(f"{lms}{seed}")
    term = Term(lms, chance)
    for _ in range(2):
        teacher = Instructor(term, chance)
        steps = [(teacher.type_row, row) for row in term.rows]
        steps += [(teacher.mark_in_the_lms, name) for name in term.by_hand]
        downloads = term.downloads + chance.choices(term.downloads, k=2)
        steps += [(teacher.grade_somehow, download) for download in downloads]
        for act, thing in chance.sample(steps, len(steps)):
            act(thing)
        said = teacher.grade_afresh(chance.choice(term.downloads), upload=True)
        grade(chance.choice(term.downloads), "--gradebook", chance.choice(teacher.exports))
        course, _ = total(*POLICY)

        for name in NAMES:
            share, late = term.share(name)
            if share is None:
                assert course[name] == ""
                continue
            assert float(course[name]) == pytest.approx(share * (90 if late else 100), abs=0.01)
            if term.owner(name) in term.latest:
                assert teacher.marks[name] == f"{share * 10:g}"
        for row in term.rows:
            if Path("out/feedback", f"{term.label(row.student)}.html").exists():
                readers = GROUP if row.student == "Red" else [row.student]
                assert all(row.note in page_of(term.label(name)).text for name in readers)
            else:
                assert f"called '{row.student}'" in said or f"typed for {row.student}" in said
