"""`memkit grade`: from a class's submissions to grades, feedback and a gradebook."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memkit.cli.gradebooks import chosen_filling, gradebook_options, show_changes, show_list
from memkit.cli.running import chosen_exercise, exercise_options, limit_options, use_any_console
from memkit.grading.job import Limits

if TYPE_CHECKING:
    from memkit.classroom.grading import Graded


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@exercise_options
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results. Give the same one to resume, regrade or add late work.",
)
@gradebook_options
@click.option(
    "--forget-others", is_flag=True, help="Drop the results of students who are not in SUBMISSIONS."
)
@limit_options
def command(
    submissions: Path,
    number: str | None,
    checks: Path | None,
    out: Path,
    gradebook: Path | None,
    column: str | None,
    replace_marks: bool,
    forget_others: bool,
    timeout: float,
    memory: int,
    jobs: int,
) -> None:
    """Grade a class. SUBMISSIONS is a folder, or a zip from Canvas, Moodle or anywhere else.

    This runs your students' code with your own rights. It is not a security sandbox.
    """
    from memkit.classroom.grading import Request, grade_class

    use_any_console()
    exercise = chosen_exercise(number, checks)
    filling = chosen_filling(gradebook, column, replace_marks, out)
    request = Request(
        submissions, exercise, out, Limits(timeout, memory), jobs, filling, forget_others
    )
    try:
        graded = grade_class(request)
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from error
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command again to carry on from here.", err=True)
        raise SystemExit(130) from None
    _summarise(graded, out)


def _summarise(graded: "Graded", out: Path) -> None:
    scored = sum(grade.score is not None for grade in graded.grades)
    click.echo(f"Scored {scored} of {len(graded.grades)} students. Notebooks run: {graded.ran}.")
    if graded.others:
        click.echo(f"Students kept from earlier runs: {graded.others}.")
    waiting = [grade for grade in graded.grades if grade.status == "needs review"]
    show_list("Needs review", [f"{grade.student.label}: {grade.waits_for}" for grade in waiting])
    show_list("The checks give another score than last time", graded.rescored, None)
    if graded.column:
        click.echo(f"\nScores entered under {graded.column!r}: {graded.entered}.")
        show_list("Missing (in the gradebook, but handed nothing in)", graded.missing)
        show_list("Unmatched (enter these by hand)", graded.unmatched)
        show_list("Left as they were", graded.left)
    show_list("Warnings", graded.warnings, None)
    click.echo(f"\nOpen {out / 'report.html'}. Beside it are grades.csv and feedback/.")
    if any(marks.points is None for grade in waiting for marks in grade.marks):
        click.echo(f"Mark the written answers in {out / 'marks.csv'}, then run this again.")
    for path in graded.zips:
        click.echo(f"To return all the feedback at once, use {path}.")
    if graded.column:
        show_changes(graded, out / "gradebook.csv")
