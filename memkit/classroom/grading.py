"""Grades a whole class: from the download to the files in the results folder."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from memkit.authoring.datafiles import files_for_grading
from memkit.authoring.hidden import NOTICE
from memkit.classroom import pages
from memkit.classroom.archives import open_files
from memkit.classroom.cells import Book
from memkit.classroom.folder import as_json, digest, open_results, write, write_settings
from memkit.classroom.gradebook import Filling, Gradebook, Summary
from memkit.classroom.grades import Grade, grades_csv
from memkit.classroom.marking import Marking
from memkit.classroom.records import read_records
from memkit.classroom.returning import write_zips
from memkit.classroom.students import Student, Upload, sort_by_student
from memkit.classroom.submissions import examine
from memkit.classroom.work import Work, add_version
from memkit.course.exercise import Exercise
from memkit.grading.job import Job, Limits, Outcome
from memkit.grading.pool import run_jobs


@dataclass(frozen=True)
class Request:
    """What to grade, and how. Each is an argument of `memkit grade`."""

    source: Path
    exercise: Exercise
    out: Path
    limits: Limits
    processes: int
    filling: Filling | None = None
    forget_others: bool = False


@dataclass
class Graded(Summary):
    """A class's grades. `ran` counts the notebooks that had no outcome from an earlier run."""

    grades: list[Grade] = field(default_factory=list)
    ran: int = 0
    others: int = 0  # students of earlier runs who are not in this one
    rescored: list[str] = field(default_factory=list)  # whose checks now give another score
    missing: list[str] = field(default_factory=list)  # in the gradebook, with no submission
    zips: list[Path] = field(default_factory=list)


def grade_class(request: Request) -> Graded:
    """Add the submissions in a folder or zip to a results folder, and write its results anew."""
    source, exercise, out, filling = request.source, request.exercise, request.out, request.filling
    if source.resolve() == out.resolve():
        raise ValueError("The results need a folder of their own. Give --out another one.")
    if filling and not (out / "grading.json").exists():  # a fault must leave no folder
        Gradebook(filling, exercise, Book())
    with open_files(source, leave_out=[out, exercise.path]) as files:
        if not (students := sort_by_student(files, source.stem)):
            raise ValueError(f"There are no submissions in {source}.")
        with open_results(out, exercise.id) as seed:
            records, graded = read_records(out, exercise), Graded()
            gradebook = Gradebook(filling, exercise, records.book) if filling else None
            before = Marking(out, records, [])  # a slip shows before the wait
            if records.work:
                before.note_resubmissions()  # a new row is about the work that its writer saw

            new = _run(students, request, seed, graded)
            records.use(exercise)
            for id, work in new.items():
                add_version(records.work.setdefault(work.student.label, {}), id, work)
            if request.forget_others:
                records.work = {student.label: records.work[student.label] for student in students}
            marking = Marking(out, records, graded.warnings)  # again: the run may have been long
            _compare(before, marking, list(new.values()), graded)
            _fill(gradebook, out / "gradebook.csv", marking, graded)
            write_settings(out, exercise.id, seed)
            write(out / "class.json", as_json(records))
            _write_results(out, exercise, marking, graded)
    return graded


def _run(
    students: dict[Student, list[Upload]], request: Request, seed: str, graded: Graded
) -> dict[str, Work]:
    """Each student's work, under a digest of their files. Outcomes are kept in `cache/`."""
    new, exercise, release = {}, request.exercise, version("memkit-course")
    data, code = files_for_grading(exercise), exercise.path.read_bytes()
    checks = digest(code, *(path.read_bytes() for path in data.values()))
    handed_out = [exercise.path.name, *(PurePosixPath(name).name for name in data)]
    if NOTICE.encode() in code:
        graded.warnings.append(
            f"{exercise.path} is the students' copy, without the hidden tests. Give --checks the "
            "one in solutions/."
        )
    bar = tqdm(total=len(students), desc="Grading", unit=" students", smoothing=0.05)

    def jobs() -> Iterator[tuple[tuple[Work, Path], Job]]:
        """Read a submission only when a process is free for it, so that memory stays flat."""
        for student, uploads in students.items():
            submission, choice = examine(uploads, exercise, handed_out)
            work = Work(student, submission, checks=checks, out_of=exercise.points)
            beside = choice.companions() if choice else {}
            new[work.date(uploads, request.source, beside)] = work
            if choice and exercise.tasks:
                notebook, limits = choice.notebook, request.limits
                inputs = [notebook.cells, notebook.python, seed, limits, release, checks]
                key = digest(as_json([inputs, list(beside)]), *beside.values())
                saved = request.out / "cache" / f"{key}.json"
                try:
                    work.outcome = Outcome(**json.loads(saved.read_bytes()))
                except (OSError, ValueError, TypeError):
                    yield (work, saved), Job(notebook, exercise.path, seed, limits, beside, data)
                    continue
            bar.update()

    with bar:
        for (work, saved), outcome in run_jobs(jobs(), request.processes):
            work.outcome = outcome
            if not outcome.temporary:  # or else another run may do better
                write(saved, as_json(outcome))
            graded.ran += 1
            bar.update()
    return new


def _compare(before: Marking, after: Marking, new: list[Work], graded: Graded) -> None:
    """Say what this download changed, and what it left as it was."""
    scores = {student.label: work.checks_give for student, work in before.work.items()}
    now = {student.label: work for student, work in after.work.items()}
    graded.others = len(now) - len(new)
    for label, work in now.items():
        if scores.get(label, work.checks_give) != work.checks_give:
            graded.rescored.append(f"{label}: {scores[label]} -> {work.checks_give}")
    if older := [w.student.label for w in new if not w.is_same_as(now[w.student.label])]:
        graded.warnings.append(
            f"Newer work than this download's counts for {', '.join(older)}. If it should not, "
            "give a score in overrides.csv."
        )
    if stale := [label for label, work in now.items() if work.checks not in ("", new[0].checks)]:
        graded.warnings.append(
            f"The checks have changed since {len(stale)} of the earlier results, such as "
            f"{stale[0]}'s. Grade those submissions again."
        )
    graded.warnings += after.note_resubmissions()


def _fill(gradebook: Gradebook | None, copy: Path, marking: Marking, graded: Graded) -> None:
    if gradebook:
        gradebook.fill(copy, {p: grade.share for p, grade in marking.by_person.items()}, graded)
        graded.missing = [p.label for p in marking.matches.missing if p not in marking.by_person]
        graded.unmatched = [f"{s.label}: {why}" for s, why in marking.matches.unmatched.items()]
    elif copy.exists():
        graded.warnings.append(f"{copy} is from an earlier run. Give --gradebook to renew it.")


def _write_results(out: Path, exercise: Exercise, marking: Marking, graded: Graded) -> None:
    graded.grades = grades = marking.listed()
    marking.overrides.write_grades(grades_csv(grades, exercise), graded.warnings)
    if exercise.questions:
        marking.sheet.add_rows(grade.student for grade in grades if grade.student in marking.work)
    names = pages.file_names(list(marking.grades))
    written = pages.write_feedback(out / "feedback", marking.grades.values(), exercise, names)
    graded.zips = write_zips(out, marking, written, exercise, graded.warnings)
    write(out / "report.html", pages.class_report(grades, exercise, names, graded))
