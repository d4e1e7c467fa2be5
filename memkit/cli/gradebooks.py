"""What the commands that fill a gradebook, `grade` and `total`, have in common."""

from collections.abc import Callable
from pathlib import Path

import click

from memkit.classroom.gradebook import Filling, Summary


def gradebook_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --gradebook, --column and --replace-marks."""
    gradebook = click.option(
        "--gradebook",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A Canvas, Moodle or roster CSV to fill a copy of.",
    )
    column = click.option("--column", metavar="NAME", help="The gradebook's column to fill.")
    replace = click.option(
        "--replace-marks", is_flag=True, help="Also replace marks that memkit did not write."
    )
    return gradebook(column(replace(command)))


def chosen_filling(
    gradebook: Path | None, column: str | None, replace_marks: bool, out: Path
) -> Filling | None:
    """What those three options ask for. Options that don't go together are refused."""
    if (column or replace_marks) and not gradebook:
        raise click.UsageError(f"{'--column' if column else '--replace-marks'} needs --gradebook.")
    if gradebook and gradebook.resolve() == (out / "gradebook.csv").resolve():
        raise click.UsageError(f"The filled copy goes to {gradebook}. Move your own file first.")
    return Filling(gradebook, column, replace_marks) if gradebook else None


def show_list(heading: str, lines: list[str], most: int | None = 15) -> None:
    """Print a heading and its lines, if there are any. The report has those after `most`."""
    if lines:
        click.echo(f"\n{heading}: {len(lines)}")
    for line in lines[:most]:
        click.echo("  " + "".join(c if c.isprintable() else "?" for c in line))
    if most and len(lines) > most:
        click.echo("  ... and more, in the report.")


def show_changes(book: Summary, copy: Path) -> None:
    """Print every cell that changed or was kept, and then say whether to upload."""
    show_list("Kept, because memkit did not write them (see --replace-marks)", book.kept, None)
    show_list(f"Cells that changed under {book.column!r}", book.changed, None)
    click.echo(f"\nUpload {copy}." if book.changed else "\nNo cell of the gradebook changed.")
