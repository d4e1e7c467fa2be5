"""Packs the feedback into the zips that Moodle and Canvas take."""

import json
from pathlib import Path, PurePosixPath
from textwrap import indent

from memkit.classroom.archives import as_zip
from memkit.classroom.folder import write
from memkit.classroom.grades import Grade
from memkit.classroom.marking import Marking
from memkit.classroom.pages import render
from memkit.classroom.students import Student
from memkit.course.exercise import Exercise


def write_zips(
    out: Path, marking: Marking, pages: dict[Student, Path], exercise: Exercise, warnings: list[str]
) -> list[Path]:
    """Write and return a zip for each LMS that the work came from. Add to `warnings`."""
    contents = {
        "moodle": _for_moodle(marking, pages, warnings),
        "canvas": _for_canvas(marking.listed(), pages, exercise, warnings),
    }
    zips = []
    for lms, files in contents.items():
        path = out / f"feedback-{lms}.zip"
        if files:
            write(path, as_zip(files))
            zips.append(path)
        else:
            path.unlink(missing_ok=True)
    return zips


def _for_moodle(
    marking: Marking, pages: dict[Student, Path], warnings: list[str]
) -> dict[str, bytes]:
    """Moodle gives a file to the participant whose number follows the first underscore."""
    if marking.class_list.lms == "moodle":
        readers = [(p.name, p.lms_id, grade.student) for p, grade in marking.by_person.items()]
    elif readers := [(s.name, s.id, s) for s in marking.work if s.lms == "moodle" and s.id]:
        warnings.append(
            "If students worked in groups, give Moodle's worksheet as --gradebook before you "
            "upload feedback-moodle.zip. Moodle would take a group's number for a student's."
        )
    files = {}
    for name, id, student in readers:
        name = "".join(c if c.isalnum() else " " for c in name).strip() or "Participant"
        files[f"{name}_{id}_assignsubmission_file_/feedback.html"] = pages[student].read_bytes()
    return files


def _for_canvas(
    grades: list[Grade], pages: dict[Student, Path], exercise: Exercise, warnings: list[str]
) -> dict[str, bytes]:
    """Canvas shows a returned file under the name of the upload, so it must be of that kind."""
    files, left_out = {}, []
    for grade in grades:
        if grade.student.lms != "canvas":
            continue
        text = render("feedback.txt", grade=grade, exercise=exercise).decode()
        kind = PurePosixPath(name := grade.submission.upload).suffix.lower()
        if kind == ".ipynb":
            files[name] = _as_notebook(text)
        elif kind == ".zip":
            files[name] = as_zip({"feedback.html": pages[grade.student].read_bytes()})
        elif kind in (".py", ".txt"):
            files[name] = indent(text, "# ").encode()
        else:
            left_out.append(grade.student.label)
    if left_out:
        warnings.append(
            "Canvas takes feedback only on an uploaded notebook, script or zip. Send these "
            f"students their page from feedback/ yourself: {', '.join(left_out)}."
        )
    return files


def _as_notebook(text: str) -> bytes:
    """A notebook of one raw cell, whose text no viewer takes for Markdown or code."""
    cell = {"cell_type": "raw", "id": "feedback", "metadata": {}, "source": text.splitlines(True)}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()
