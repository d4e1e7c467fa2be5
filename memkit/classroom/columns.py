"""Chooses the gradebook's column for an exercise. Where it is not sure, it asks."""

import re

from memkit.classroom import matching
from memkit.classroom.sheet import Sheet, fold
from memkit.course.exercise import Exercise

PEOPLE = (*matching.FULL_NAMES, *matching.FIRST_NAMES, *matching.LAST_NAMES, *matching.IDS)
SCORES = ("grade", "score", "points", "mark")
_CANVAS_ASSIGNMENT = re.compile(r"(?s)(.*?)\s*[(\uff08](\d+)[)\uff09]")


def choose_column(sheet: Sheet, lms: str, exercise: Exercise, wanted: str | None) -> int:
    """The column that is `wanted`, or else the one that is surely for `exercise`.

    A roster that has no such column gets one.
    """
    titles = _assignments(sheet)
    if wanted:
        found = sheet.columns(wanted) or [c for c in titles if fold(titles[c]) == fold(wanted)]
    elif lms == "canvas":
        found = [column for column, title in titles.items() if _is_named(title, exercise)]
    elif lms == "moodle":
        found = sheet.columns("grade")
    else:
        headings = enumerate(sheet.header.texts())
        found = [column for column, heading in headings if _is_named(heading, exercise)]
        scores = sheet.columns(*SCORES)
        if not found and any(row[column] for column in scores for row in sheet.rows):
            return sheet.add_column(f"exercise {exercise.id}" if exercise.id else exercise.title)
        found = found or scores
    if len(found) == 1 and found[0] in sheet.columns(*PEOPLE):
        raise ValueError(f"{wanted!r} says who the students are. Give --column one for marks.")
    if len(found) == 1:
        return found[0]
    if not found and not lms:
        return sheet.add_column(wanted or ("score" if exercise.id else exercise.title))
    choices = ", ".join(repr(sheet.header[column]) for column in titles or found)
    advice = f"It has {choices}." if choices else "Add the assignment, and export again."
    raise ValueError(
        f"Which column of {sheet.path} is for {exercise.title!r}? Name it with --column. {advice}"
    )


def column_key(heading: str, lms: str) -> str:
    """What a column is known by, from one export to the next."""
    assignment = _CANVAS_ASSIGNMENT.fullmatch(heading)
    return assignment[2] if assignment and lms == "canvas" else fold(heading)


def find_lms(sheet: Sheet, has_points_row: bool) -> str:
    """Where a gradebook is from: "canvas", "moodle", or "" for a roster."""
    if sheet.columns("ID") and (sheet.columns("SIS login ID") or has_points_row):
        return "canvas"
    if len(sheet.columns("identifier", "grade")) == 2:
        return "moodle"
    if _is_translated_export(sheet):
        raise ValueError(
            f"{sheet.path} looks like an export from Moodle or Canvas in another language. Set "
            "your language there to English, and export it again."
        )
    return ""


def _is_translated_export(sheet: Sheet) -> bool:
    """Whether a file that has no English LMS headings is an LMS's export all the same."""
    if _assignments(sheet) and any("SIS" in heading for heading in sheet.header.texts()):
        return True
    # Moodle's has a word and a number for each participant, and one maximum all down a column.
    columns = [{row[column] for row in sheet.rows} for column in range(len(sheet.header.raw))]
    participants = [re.fullmatch(r"(\D{3,})\d+", text) for text in columns[0]]
    return (
        len({match and match[1] for match in participants}) == 1
        and all(participants)
        and not sheet.columns(*matching.FULL_NAMES, *matching.LAST_NAMES)
        and any(len(cells) == 1 and re.fullmatch(r"\d+[.,]00+", min(cells)) for cells in columns)
    )


def _assignments(sheet: Sheet) -> dict[int, str]:
    """The title of each column that is headed as Canvas does it: `Lab 3 (502)`."""
    matches = enumerate(map(_CANVAS_ASSIGNMENT.fullmatch, sheet.header.texts()))
    return {column: match[1] for column, match in matches if match}


def _is_named(heading: str, exercise: Exercise) -> bool:
    """Whether a heading is "Exercise 3", the exercise's title, or both, and says nothing else."""
    if re.search(r"\d[.,]\d", heading) and fold(heading) != fold(exercise.title):
        return False  # exercise 1.1 is not exercise 11
    id, title = f"0*{fold(exercise.id).lstrip('0')}", fold(exercise.title)
    named = f"(memkit|(memkit)?(exercise|ex)){id}" if exercise.id else title
    return bool(fold(heading) and re.fullmatch(f"{named}({title})?|({id})?{title}", fold(heading)))
