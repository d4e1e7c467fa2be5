"""Write CSV that is safe to open in a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Iterable


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """A new CSV file that Excel opens with its accents intact and no formulas."""
    text = io.StringIO()
    cells = ([no_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(text).writerows(cells)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def no_formula(cell: str) -> str:
    """`cell`, with an apostrophe before whatever a spreadsheet would take for a formula."""

    def is_formula(text: str) -> bool:
        return unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))

    # Where Excel splits at semicolons, whatever follows one starts a cell too.
    return ";".join("'" * is_formula(part) + part for part in cell.split(";"))
