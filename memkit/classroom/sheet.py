"""CSV files as people save them, changed one cell at a time with every other byte kept."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

from memkit.userfiles.spreadsheets import no_formula
from memkit.userfiles.text import decode

MAX_BYTES = 20_000_000
_HEADER_WITHIN = 50  # rows
_TWO_NUMBERS = re.compile(r"[1-9]\d{0,2},\d{3}")  # 1,250 is 1250 or 1.25


def fold(text: str) -> str:
    """`text` without its case, accents, spaces and punctuation, for comparing names."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())


def as_number(text: str) -> float | None:
    """A number of points, written with a decimal point or a decimal comma, if `text` is one."""
    text = unicodedata.normalize("NFKC", text).lstrip("'+")
    plain = re.sub(r"[., ](?=\d{3}[.,])", "", text).replace(",", ".")
    is_number = re.fullmatch(r"(\d+\.?\d*|\.\d+)([Ee][-+]?\d\d?)?", plain)
    return float(plain) if is_number and not _TWO_NUMBERS.fullmatch(text) else None


def points(number: float | None) -> str:
    """A score as text: "7", "7.5" or "6.67". No score is no text."""
    return "" if number is None else f"{number:.2f}".rstrip("0").removesuffix(".")


def same_mark(one: str, other: str) -> bool:
    """Whether two cells say the same, as "7.5" and "7,50" do."""
    return one == other or (as_number(one) is not None and as_number(one) == as_number(other))


@dataclass
class Row:
    """One record. `raw` holds its cells as the file spells them, quotes and all."""

    number: int
    raw: list[str]
    ending: str

    def __getitem__(self, column: int | None) -> str:
        """The text of a cell, or "" if there is no such column."""
        text = self.raw[column].strip() if column is not None and column < len(self.raw) else ""
        if text.startswith('="'):  # how exports protect leading zeros from Excel
            text = text[1:]
        if text.startswith('"') and text.endswith('"'):
            text = text[1:-1].replace('""', '"')
        return text.strip()

    def texts(self) -> list[str]:
        """The text of every cell."""
        return [self[column] for column in range(len(self.raw))]


class Sheet:
    """A CSV file, whose header is the first row that holds the most of `headings`.

    The `csv` module forgets how a cell was quoted and how a line ended, so it cannot give back
    a file with only the marks changed.
    """

    def __init__(self, path: Path, headings: Collection[str]) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path} is over {MAX_BYTES // 10**6} MB. Export only this class.")
        data = path.read_bytes()
        text, self._encoding = decode(data)
        self._bom = data.removesuffix(text.encode(self._encoding))
        known = {fold(heading) for heading in headings}
        best = 0
        for delimiter in ",;\t|":
            for index, row in enumerate(islice(_split(text, delimiter), _HEADER_WITHIN)):
                if (found := len(known & {fold(cell) for cell in row.texts()})) > best:
                    best, self.delimiter, start = found, delimiter, index
        if not best or "\0" in text:
            raise ValueError(
                f"{path} has no header row in English, or is not a CSV file. It needs a column "
                "such as `student`. Export it in English, or Save As CSV UTF-8 in Excel."
            )
        self._all = list(_split(text, self.delimiter))
        self.header = self._all[start]
        self.rows = [
            row
            for row in self._all[start + 1 :]
            if any(row.texts()) and row.texts() != self.header.texts()
        ]
        for row in self.rows:
            if any(cell.count('"') % 2 and cell.lstrip().startswith('"') for cell in row.raw):
                raise self.error(row, "a quotation mark is never closed. Close or remove it.")
            if any(row.texts()[len(self.header.raw) :]):
                raise self.error(
                    row,
                    "there are more cells than headings. "
                    f"Put quotation marks round a cell that holds {self.delimiter!r}.",
                )

    def error(self, row: Row, problem: str) -> ValueError:
        """An error that says where `problem` is."""
        return ValueError(f"{self.path}, row {row.number}: {problem}")

    def columns(self, *headings: str) -> list[int]:
        """Every column under one of `headings`, in the order of `headings`."""
        folded = [fold(cell) for cell in self.header.texts()]
        return [i for heading in headings for i, cell in enumerate(folded) if cell == fold(heading)]

    def column(self, *headings: str) -> int | None:
        """The column under the first of `headings` that the file has."""
        for heading in headings:
            if len(found := self.columns(heading)) > 1:
                raise self.error(self.header, f"two columns are called {heading!r}. Rename one.")
            if found:
                return found[0]
        return None

    def required(self, heading: str) -> int:
        """The column under a heading that the file must have."""
        if (column := self.column(heading)) is None:
            raise self.error(self.header, f"the header needs the column `{heading}`.")
        return column

    def number(self, row: Row, column: int) -> float:
        """A cell as a number of points, or an error that says where it is."""
        text = row[column]
        if (number := as_number(text)) is not None:
            return number
        if _TWO_NUMBERS.fullmatch(text):
            raise self.error(row, f"{text!r} could be two numbers. Write it without the comma.")
        raise self.error(
            row, f"{self.header[column]} is {text!r}. Write a number of points, such as 7.5."
        )

    def set(self, row: Row, column: int, text: str) -> None:
        """Replace one cell."""
        row.raw += [""] * (column + 1 - len(row.raw))
        if row.raw[column].startswith('"') or set(text) & {self.delimiter, '"', "\n", "\r"}:
            text = '"' + text.replace('"', '""') + '"'
        row.raw[column] = text

    def add_column(self, heading: str) -> int:
        """Add an empty column on the right, and return its index."""
        column = len(self.header.raw)
        for row in self.rows:
            self.set(row, column, "")
        self.set(self.header, column, no_formula(heading))
        return column

    def add_row(self) -> Row:
        """Add an empty row at the end."""
        last = self._all[-1]
        last.ending = last.ending or self.header.ending or "\r\n"
        row = Row(last.number + 1, [""] * len(self.header.raw), last.ending)
        self._all.append(row)
        self.rows.append(row)
        return row

    def to_bytes(self) -> bytes:
        """The file in the encoding that it came in, or as UTF-8 if new text needs that."""
        text = "".join(self.delimiter.join(row.raw) + row.ending for row in self._all)
        try:
            return self._bom + text.encode(self._encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig")


def _split(text: str, delimiter: str) -> Iterator[Row]:
    cell = rf'((?: *"[^"]*+(?:""[^"]*+)*+")?[^{delimiter}\r\n]*)([{delimiter}]|\r*\n|\r|\Z)'
    numbers, raw = count(1), []
    for match in re.finditer(cell, text):
        raw.append(match[1])
        if match[2] != delimiter:
            if raw != [""] or match[2]:
                yield Row(next(numbers), raw, match[2])
            raw = []
