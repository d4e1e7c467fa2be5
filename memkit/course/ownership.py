"""Whose code is this? Tells a learner's work from the library's and from what was handed out."""

import ast
import inspect
import linecache
import sys
from collections.abc import Iterator
from functools import partial
from types import FrameType, FunctionType
from typing import Any

from memkit.course.limits import Stack


def _is_memkit(module: str | None) -> bool:
    return str(module).partition(".")[0] == "memkit"


def _is_learners(module: str | None, filename: str) -> bool:
    """A learner's code is whatever is not memkit, Python itself or an installed package."""
    return not (
        _is_memkit(module)
        or str(module).partition(".")[0] in sys.stdlib_module_names
        or "site-packages" in filename
        or "dist-packages" in filename
        or filename == "<string>"  # methods that `dataclass` writes
    )


def _in_learners_code(frame: FrameType) -> bool:
    return _is_learners(frame.f_globals.get("__name__"), frame.f_code.co_filename)


def learners_line(stack: Stack) -> str:
    """Quote the innermost line of the learner's own in `stack`, or return "" if there is none."""
    for frame, number in reversed(stack):
        if _in_learners_code(frame):
            code = frame.f_code
            source = linecache.getline(code.co_filename, number or 0).strip()
            name = code.co_qualname.replace("<locals>.", "")
            return f"line {number} of your cell, in {name}:\n{source}"
    return ""


def _learners_functions(answer: object) -> Iterator[FunctionType]:
    """The functions that the learner wrote in `answer`, which is a function or a class."""
    members = [answer]
    if isinstance(answer, type):
        members = [member for base in answer.__mro__ for member in vars(base).values()]
    for member in members:
        function = member.fget if isinstance(member, property) else member
        if isinstance(function, FunctionType | classmethod | staticmethod):
            function = inspect.unwrap(function)  # type: ignore[arg-type]
        if isinstance(function, FunctionType) and _is_learners(
            function.__module__, function.__code__.co_filename
        ):
            yield function


def is_untouched(answer: object, starter: str) -> bool:
    """Say whether the cell of `answer` still holds `starter`, comments and layout aside."""
    function = next(_learners_functions(answer), None)
    if not starter or function is None:
        return False
    cell = "".join(linecache.getlines(function.__code__.co_filename))
    return holds_code(cell, starter)


def holds_code(cell: str, code: str) -> bool:
    """Say whether every top-level statement of `code` is in `cell`, and is not redefined there."""
    try:
        return _statements(code).items() <= _statements(cell).items()
    except SyntaxError:
        return False


def _statements(source: str) -> dict[str, str]:
    nodes = ast.parse(source).body
    return {getattr(node, "name", None) or ast.dump(node): ast.dump(node) for node in nodes}


class LibraryWatch:
    """Notices an answer that lets the library do the work. `used` names what it leant on."""

    def __init__(self, answer: object, instead_of: tuple[Any, ...]) -> None:
        self._classes = [thing for thing in instead_of if isinstance(thing, type)]
        self._functions = {
            inspect.unwrap(thing).__code__: thing.__name__
            for thing in instead_of
            if not isinstance(thing, type)
        }
        self.used = self._handed_in(answer)

    def start(self) -> None:
        """Watch the calls that this thread makes from now on."""
        if self._classes or self._functions:
            sys.setprofile(self._on_event)

    def _handed_in(self, answer: Any) -> str:
        """Name the library class or function that `answer` is, or adds nothing to."""
        while isinstance(answer, partial):
            answer = answer.func
        if inspect.isroutine(answer):
            return answer.__name__ if _is_memkit(getattr(answer, "__module__", None)) else ""
        if not isinstance(answer, type):
            return ""
        if any(_learners_functions(answer)) or inspect.isabstract(answer):
            return self._listed_base(answer)
        return next((base.__name__ for base in answer.__mro__ if _is_memkit(base.__module__)), "")

    def _listed_base(self, kind: type) -> str:
        return next((base.__name__ for base in kind.__mro__ if base in self._classes), "")

    def _on_event(self, frame: FrameType, event: str, arg: object) -> None:
        # Only the learner's own calls count: the check and the library may use what they like.
        if event != "call" or self.used or not (frame.f_back and _in_learners_code(frame.f_back)):
            return
        code = frame.f_code
        first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        if code in self._functions:
            self.used = self._functions[code]
        elif not _in_learners_code(frame):  # a method, if `first` is its self or cls
            self.used = self._listed_base(first if isinstance(first, type) else type(first))
