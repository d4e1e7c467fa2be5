"""Read the objects in a JSON or JSON Lines file, and say where a fault is."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from memkit.userfiles.text import decode

MOST_BYTES = 100_000_000
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")
_FAULTS = {
    "missing": "is missing",
    "string_type": "must be text",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "model_type": "must be an object, in braces",
    "dict_type": "must be an object, in braces",
}


def read_objects(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the place and the value of each object: one, a list of them, or one to a line."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} is over {MOST_BYTES // 10**6} MB. Split it into several files.")
    text = re.sub("\r\n?", "\n", decode(path.read_bytes()).text)
    decoder = json.JSONDecoder(
        object_pairs_hook=_with_lower_case_keys,
        parse_float=lambda digits: digits.removesuffix(".0"),  # an answer of 4.80 keeps its 0
        parse_constant=lambda name: None,  # NaN is how pandas writes a missing value
    )
    line, start, end = 1, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        place = f"{path}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            unfinished = text[start : error.pos].rstrip()
            if "\n" in unfinished or len(unfinished) <= 1:  # else a JSON Lines line was cut short
                place = f"{path}, line {error.lineno}"
            raise ValueError(f"{place}: this is not valid JSON. {_syntax_fault(error)}.") from None
        except RecursionError:
            raise ValueError(f"{place}: the JSON is nested too deeply.") from None
        except ValueError as error:
            raise ValueError(f"{place}: {error}") from None
        if isinstance(value, list):
            yield from ((f"{path}, conversation {n}", one) for n, one in enumerate(value, start=1))
        else:
            yield place, value


def describe_fault(error: ValueError) -> str:
    """Put pydantic's first complaint in plain words: 'item 2 of "turns" must be a list.'"""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    steps = [f"item {at + 1}" if isinstance(at, int) else f'"{at}"' for at in first["loc"]]
    where = " of ".join(reversed(steps))
    if first["type"] in _FAULTS:
        return f"{where or 'each conversation'} {_FAULTS[first['type']]}."
    cause = first["msg"].removeprefix("Value error, ")
    return f"in {where}, {cause}" if where else cause


def _with_lower_case_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {}
    for key, value in pairs:
        if key.strip().lower() in record:
            raise ValueError(f'"{key}" appears twice in one object. Keep one.')
        record[key.strip().lower()] = value
    return record


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if before.endswith(",") and after.startswith(("]", "}")):
        return "Remove the comma before the closing bracket"
    if after.startswith(("```", "//", "/*", "#")):
        return "Remove the comment or the code fence"
    return f"{error.msg.removesuffix(' at')} at {after[:20]!r}" if after else "It ends too soon"
