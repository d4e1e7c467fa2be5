"""Cuts the solution regions out of a code cell, and leaves stubs in their place."""

import ast
import re
from collections.abc import Collection, Iterator
from textwrap import dedent

MARKER = re.compile(r"\s*#+\s*(BEGIN|END)\s+SOLUTION\b.*", re.IGNORECASE)


def regions(source: str) -> Iterator[tuple[int, int]]:
    """Yield the line indexes of each pair of markers. Markers that don't pair up are refused."""
    markers = [
        (index, marker[1].upper())
        for index, line in enumerate(source.split("\n"))
        if (marker := MARKER.fullmatch(line))
    ]
    if [kind for _, kind in markers] != ["BEGIN", "END"] * (len(markers) // 2):
        raise ValueError("each ### BEGIN SOLUTION needs one ### END SOLUTION after it")
    if len(markers) != len(re.findall(r"#\s*(BEGIN|END)[\s_]*SOLUTION", source, re.IGNORECASE)):
        raise ValueError("write ### BEGIN SOLUTION and ### END SOLUTION on lines of their own")
    for (begin, _), (end, _) in zip(markers[::2], markers[1::2], strict=True):
        yield begin, end


def with_stubs(source: str, answers: Collection[str]) -> str:
    """Return `source` with a stub for each region. `answers` are the tasks' variable names."""
    lines = source.split("\n")
    for begin, end in reversed(list(regions(source))):
        body = [line for line in lines[begin + 1 : end] if line.strip()[:1] not in ("", "#")]
        first = body[0] if body else lines[begin]
        margin = first[: len(first) - len(first.lstrip())]
        if _inside_function(lines[:begin], margin):
            stubs = ["raise NotImplementedError  # replace this line with your code"]
        else:
            names = [name for name in _defined(lines[begin + 1 : end]) if name in answers]
            stubs = [f"{name} = ...  # replace the dots with your answer" for name in names]
        lines[begin : end + 1] = [margin + stub for stub in stubs or ["...  # your code here"]]
    return "\n".join(lines)


def _inside_function(lines_before: list[str], margin: str) -> bool:
    """Say whether a statement with this margin, after these lines, is in a function's body."""
    tree = _parse("\n".join([*lines_before, f"{margin}pass"]))
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return any(function.end_lineno == len(lines_before) + 1 for function in functions)


def _defined(lines: list[str]) -> list[str]:
    """The names that these lines assign or define."""
    names = []
    for node in ast.walk(_parse(dedent("\n".join(lines)))):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.append(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.append(node.name)
    return list(dict.fromkeys(names))


def _parse(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise ValueError(
            f"a solution region must hold whole statements, in a cell of plain Python ({error.msg})"
        ) from error
