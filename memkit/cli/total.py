"""`memkit total`: from several results folders to one course mark."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memkit.classroom.gradebook import Summary
from memkit.cli.gradebooks import chosen_filling, gradebook_options, show_changes, show_list
from memkit.cli.running import use_any_console

if TYPE_CHECKING:
    from memkit.classroom.matching import Person
    from memkit.classroom.total import Total

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("results", nargs=-1, required=True, type=_FOLDER)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the course marks.",
)
@click.option(
    "--weight",
    "weights",
    type=(_FOLDER, click.FloatRange(0, 10**6, min_open=True)),
    multiple=True,
    metavar="FOLDER NUMBER",
    help="How much that exercise counts. The others count 1.",
)
@click.option(
    "--late-penalty",
    type=click.FloatRange(0, 100),
    default=0,
    metavar="PERCENT",
    help="Take this share off the score of late work.",
)
@click.option(
    "--drop-lowest",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Leave out each student's N lowest percentages.",
)
@click.option(
    "--never-drop", type=_FOLDER, multiple=True, metavar="FOLDER", help="This one always counts."
)
@click.option("--missing-as-zero", is_flag=True, help="Count work that was never handed in as 0.")
@gradebook_options
def command(
    results: tuple[Path, ...],
    out: Path,
    weights: tuple[tuple[Path, float], ...],
    late_penalty: float,
    drop_lowest: int,
    never_drop: tuple[Path, ...],
    missing_as_zero: bool,
    gradebook: Path | None,
    column: str | None,
    replace_marks: bool,
) -> None:
    """Join the RESULTS folders of `memkit grade` into one course mark for each student.

    A student whose work still needs review gets no mark, never a lower one.
    """
    from memkit.classroom.total import Policy, exercises_in, total_course

    use_any_console()
    filling = chosen_filling(gradebook, column, replace_marks, out)
    if any(map(math.isnan, [late_penalty, *dict(weights).values()])):
        raise click.UsageError("Weights and the penalty must be numbers.")
    if drop_lowest >= len(results):
        raise click.UsageError("--drop-lowest must leave at least one exercise.")
    try:
        ids = exercises_in(results)
        for folder in [*dict(weights), *never_drop]:
            if folder.resolve() not in ids:
                raise click.UsageError(f"{folder} is named in an option, but not among RESULTS.")
        by_id = {ids[folder.resolve()]: weight for folder, weight in weights}
        kept = [ids[folder.resolve()] for folder in never_drop]
        policy = Policy(by_id, late_penalty, drop_lowest, kept, missing_as_zero)
        totals, summary = total_course(ids, policy, out, filling)
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from error
    _summarise(totals, summary, out)


def _summarise(course: "dict[Person, Total]", summary: Summary, out: Path) -> None:
    totals = course.items()
    waiting = [f"{p.label}: {'; '.join(total.waits_for)}" for p, total in totals if total.waits_for]
    zeros = [f"{p.label}: {', '.join(total.zeros)}" for p, total in totals if total.zeros]
    click.echo(f"Course marks: {len(totals) - len(waiting)} of {len(totals)} students.")
    show_list("No mark yet", waiting, None)
    if any(reason.endswith(": missing") for _, total in totals for reason in total.waits_for):
        click.echo("To count missing work as 0, give --missing-as-zero.")
    show_list("Missing work that counts as 0", zeros, None)
    show_list("Unmatched work", summary.unmatched, None)
    if summary.unmatched:
        click.echo(
            "Give its authors their marks, in the gradebook or in that folder's overrides.csv. "
            "Then give 0 there to each student who handed nothing in."
        )
    show_list("Left as they were in the gradebook", summary.left, None)
    show_list("Warnings", summary.warnings, None)
    click.echo(f"\nEach student's exercises are in {out / 'totals.csv'}.")
    if summary.column:
        show_changes(summary, out / "gradebook.csv")
