"""The gradebook's rule, over generated files and generated weeks of an instructor's doings.

memkit never changes a mark that it didn't write, never guesses a column or a student, writes
nothing for work that needs review, and lists each cell that it changes.
"""

import csv
import io
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from memkit.classroom.cells import Book
from memkit.classroom.students import Student
from memkit.course.exercise import Exercise
from tests.classroom.samples import fill_in

EXERCISE = Exercise("03", "Buffer memory")
EXERCISE.question("all", title="All", rubric={"All": 8})
NAMES = ["Jane Doe", "Jane Doe", "Jane Roe", "Zoë Müller", "王 芳"]
OURS = ["Exercise 3", "ex03", "Buffer memory", "Exercise 03: Buffer Memory"]
OTHERS = ["Lab 3", "Quiz 3", "Reading quiz: Buffer memory", "Memory lab", "Exercise 13"]
OTHERS += ["Exercise 3 quiz", "Exercise 0.3", "Exercise 1", "3"]

person = st.integers(0, len(NAMES) - 1)
mark = st.sampled_from(["0", "4", "6", "8", "EX", "B+"])
marks = st.lists(st.just("") | mark, min_size=len(NAMES), max_size=len(NAMES))
step = (
    st.tuples(st.just("grade"), st.dictionaries(person, st.sampled_from([None, 0, 4, 6, 8])))
    | st.tuples(st.just("upload"), st.none())
    | st.tuples(st.sampled_from(["edit the export", "edit the copy"]), st.tuples(person, mark))
)


def table(lms, columns):
    """The rows above the students, and the students' rows. `columns` holds marks by heading."""
    headings = [f"{h} ({500 + n})" if lms == "canvas" else h for n, h in enumerate(columns)]
    rows = []
    for number, name in enumerate(NAMES):
        cells = [cells[number] for cells in columns.values()]
        id = str(101 + number)
        who = {"canvas": [name, id, "A"], "moodle": [f"Participant {id}", name, "8"]}
        rows.append(who.get(lms, [name, id, "A"]) + cells)
    top = {
        "canvas": [["Student", "ID", "Section"], ["Points Possible", "", "", *"8" * len(columns)]],
        "moodle": [["Identifier", "Full name", "Maximum Grade"]],
    }.get(lms, [["name", "id", "section"]])
    return [top[0] + headings, *top[1:]], rows


def student(number, lms):
    return Student(NAMES[number], str(101 + number), lms or "canvas")


def strangers(lms):
    """Points for a group with a student's number, a namesake, and half a name."""
    students = [Student("Team Red", "103", lms or "moodle"), Student("Jane")]
    return dict.fromkeys(students + [Student("Jane Roe", "999", lms)] * bool(lms), 7)


@settings(max_examples=150)
@given(
    lms=st.sampled_from(["canvas", "moodle", ""]),
    delimiter=st.sampled_from(",;\t"),
    heading=st.sampled_from(OURS),
    at_first=marks,
    others=st.dictionaries(st.sampled_from(OTHERS), marks, max_size=3),
    steps=st.lists(step, min_size=3, max_size=10),
)
def test_only_empty_cells_and_our_own_marks_change(
    lms, delimiter, heading, at_first, others, steps
):
    top, export = table(lms, {**others, "Grade" if lms == "moodle" else heading: at_first})

    def save(path, rows):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(top + rows)
        path.write_bytes(text.getvalue().encode("utf-8-sig"))

    teachers = {number for number, cell in enumerate(at_first) if cell}  # rows of the export
    typed, written, copy, book = {}, {}, None, Book()
    with TemporaryDirectory() as folder:
        export_path, copy_path = Path(folder, "export.csv"), Path(folder, "copy.csv")
        save(export_path, export)
        for action, detail in [*steps, ("grade", dict.fromkeys(range(len(NAMES)), 5))]:
            if action == "upload" and copy:
                export = [list(row) for row in copy]
                teachers = {n for n, row in enumerate(copy) if row[-1] not in ("", written.get(n))}
                typed = {}
                save(export_path, export)
            elif action == "edit the export" and detail[1] != export[detail[0]][-1]:
                export[detail[0]][-1] = detail[1]
                teachers -= {detail[0]}
                if detail[1] != written.get(detail[0]):  # else nobody could tell who wrote it
                    teachers.add(detail[0])
                typed.pop(detail[0], None)
                save(export_path, export)
            elif action == "edit the copy" and copy and detail[1] != written.get(detail[0]):
                if detail[1] != copy[detail[0]][-1] and not export[detail[0]][-1]:
                    copy[detail[0]][-1] = typed[detail[0]] = detail[1]
                    save(copy_path, copy)
            elif action == "grade":
                points = {student(n, lms): score for n, score in detail.items()} | strangers(lms)
                filled = fill_in(export_path, EXERCISE, points, book)
                text = io.StringIO(copy_path.read_bytes().decode("utf-8-sig"))
                rows = list(csv.reader(text, delimiter=delimiter))
                assert rows[: len(top)] == top
                copy, changed = rows[len(top) :], []
                for number, (old, new) in enumerate(zip(export, copy, strict=True)):
                    assert new[:-1] == old[:-1]
                    score = detail.get(number)
                    if number in teachers:
                        assert new == old
                    elif number in typed:
                        assert new[-1] == typed[number]
                    elif not old[-1]:
                        assert new[-1] == ("" if score is None else str(score))
                    if new != old:
                        who = f"{NAMES[number]} ({101 + number})"
                        changed.append(f"{who}: {old[-1] or 'empty'} -> {new[-1]}")
                        if new[-1] == str(score) and number not in typed:
                            written[number] = new[-1]
                assert filled.changed == changed


@given(others=st.dictionaries(st.sampled_from(OTHERS), marks, min_size=1, max_size=4))
def test_a_column_that_only_looks_like_ours_is_never_filled(tmp_path_factory, others):
    path = tmp_path_factory.getbasetemp() / "lookalikes.csv"
    for lms in ("canvas", ""):
        top, rows = table(lms, others)
        path.write_bytes("".join(",".join(row) + "\n" for row in top + rows).encode())
        try:
            filled = fill_in(path, EXERCISE, {student(0, lms): 5})
        except ValueError as error:
            assert lms == "canvas" and "--column" in str(error)
        else:
            assert lms != "canvas" and filled.column == "score"
