"""Makes a Gradescope autograder, and is the program that the autograder runs.

python -m memkit.classroom.gradescope /autograder
"""

import json
import posixpath
import secrets
import sys
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from memkit.authoring.datafiles import files_for_grading
from memkit.classroom.archives import as_zip, open_files
from memkit.classroom.students import Student, Upload
from memkit.classroom.submissions import examine
from memkit.classroom.work import Work
from memkit.course.exercise import TASKS_FOLDER, Exercise, load_exercise
from memkit.course.judge import RIGHT
from memkit.course.report import as_text
from memkit.files import write_file
from memkit.grading.job import Job, Limits
from memkit.grading.pool import run_jobs

MEGABYTES = 400  # for the notebook. With the grader's own, that is well within Gradescope's 768
_SCRIPTS = ("setup.sh", "run_autograder")
_OWN = "exercise/solutions"  # two deep, because a notebook may open `../data`


def make_autograder(exercise: Exercise, visibility: str, limits: Limits) -> bytes:
    """The zip to upload. It holds memkit, the checks, their data and a secret seed."""
    from memkit.classroom.handout import program_files  # grading itself needs no nbformat

    if not exercise.tasks:
        raise ValueError("This exercise has only written answers, so there is nothing to run.")
    data, checks = files_for_grading(exercise), exercise.id
    contents = {posixpath.normpath(f"{_OWN}/{n}"): path.read_bytes() for n, path in data.items()}
    if exercise.path.parent != TASKS_FOLDER:
        checks = f"{_OWN}/{exercise.path.name}"
        contents[checks] = exercise.path.read_bytes()
    settings = {
        "checks": checks,
        "data": list(data),
        "seed": secrets.token_hex(16),
        "visibility": visibility,
        "limits": [limits.seconds, limits.megabytes],
    }
    contents["settings.json"] = json.dumps(settings, indent=1).encode()
    contents["README.md"] = f"The autograder of {exercise.title!r}. Keep it private.\n".encode()
    program = program_files()
    for name in _SCRIPTS:  # a checkout on Windows gives them CRLF
        contents[name] = program[f"memkit/classroom/templates/{name}"].replace(b"\r\n", b"\n")
    return as_zip(program | contents, executable=_SCRIPTS)


def run_autograder(root: Path) -> None:
    """Grade `root/submission`, and write `root/results/results.json`."""
    source = root / "source"
    settings = json.loads((source / "settings.json").read_bytes())
    exercise = load_exercise(settings["checks"], source)
    data = {name: source / _OWN / name for name in settings["data"]}
    with open_files(root / "submission") as found:
        inside = [replace(file, path=PurePosixPath("submission", file.path)) for file in found]
        submission, choice = examine([Upload("", files=inside)], exercise, data)
        work = Work(Student(""), submission)
        if choice:
            limits, beside = Limits(*settings["limits"]), choice.companions()
            job = Job(choice.notebook, exercise.path, settings["seed"], limits, beside, data)
            [(_, work.outcome)] = run_jobs([(None, job)], processes=1)
    results = _results(work, exercise, settings["visibility"])
    write_file(root / "results" / "results.json", json.dumps(results, indent=1).encode())


def _results(work: Work, exercise: Exercise, visibility: str) -> dict[str, Any]:
    """Gradescope insists on a score, so work that needs review gets the points that are sure."""
    tests: list[dict[str, Any]] = [
        {
            "name": result["title"],
            "score": result["points"],
            "max_score": result["max_points"],
            "status": "passed" if result["status"] == RIGHT else "failed",
            "output": as_text(result),
            "visibility": visibility,
        }
        for result in work.outcome.results
    ]
    notes = [f"{work.submission.file} was graded."]
    if work.problem:
        notes = ["This is not your final score. Submit again, or tell your instructor."]
        review = {"name": "Needs review", "status": "failed", "tags": ["needs review"], "score": 0}
        tests.insert(0, review | {"output": work.problem, "visibility": "visible"})
    if exercise.questions:
        notes.append("Your instructor marks the written answers.")
    if work.outcome.notes:
        notes += ["These lines did not run:", *work.outcome.notes]
    return {"output": "\n".join(notes), "output_format": "text", "tests": tests}


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]).resolve())
