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


def _is_memkit(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).partition(".")[0] == "memkit"


def _learners_modules(answer: object) -> set[object]:
    """The notebook, and the learner's own module if the answer was imported from one."""
    return {"__main__", "" if _is_memkit(answer) else getattr(answer, "__module__", "")}


def learners_line(stack: Stack, answer: object) -> str:
    """Quote the innermost line of the learner's own in `stack`, or return "" if there is none."""
    for frame, number in reversed(stack):
        source = linecache.getline(frame.f_code.co_filename, number or 0).strip()
        if source and frame.f_globals.get("__name__") in _learners_modules(answer):
            name = frame.f_code.co_qualname.replace("<locals>.", "")
            return f"line {number} of your cell, in {name}:\n{source}"
    return ""


def _learners_functions(answer: object) -> Iterator[FunctionType]:
    """The functions that the learner wrote in `answer`, which is a function or a class."""
    members = [answer]
    if isinstance(answer, type):
        members = [member for base in answer.__mro__ for member in vars(base).values()]
    for member in members:
        function: Any = member.fget if isinstance(member, property) else member
        if isinstance(function, FunctionType | classmethod | staticmethod):
            function = inspect.unwrap(function)  # type: ignore[arg-type]
        if inspect.isfunction(function) and function.__module__ in _learners_modules(answer):
            yield function


def is_untouched(answer: object, starter: str) -> bool:
    """Say whether the cell of `answer` still holds `starter`, comments and layout aside."""
    files = {function.__code__.co_filename for function in _learners_functions(answer)}
    return bool(starter and files) and all(
        holds_code("".join(linecache.getlines(file)), starter) for file in files
    )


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
        self._listed = instead_of
        self._codes = [inspect.unwrap(f).__code__ for f in instead_of if inspect.isfunction(f)]
        self._modules = _learners_modules(answer)
        self.used = self._handed_in(answer)

    def start(self) -> None:
        """Watch the calls that this thread makes from now on."""
        if any(map(inspect.isbuiltin, self._listed)):
            sys.setprofile(self._on_event)  # slower, but it also sees calls such as sorted()
        elif self._listed:
            sys.settrace(self._on_event)

    def _handed_in(self, answer: Any) -> str:
        """Name the library class or function that `answer` is, or adds nothing to."""
        while isinstance(answer, partial):
            answer = answer.func
        if inspect.isroutine(answer):
            return answer.__name__ if _is_memkit(answer) or answer in self._listed else ""
        if not isinstance(answer, type):
            return ""
        base = next(filter(_is_memkit, answer.__mro__), None)
        if base and not inspect.isabstract(base) and not any(_learners_functions(answer)):
            return base.__name__
        return self._listed_base(answer)

    def _listed_base(self, kind: type) -> str:
        """If `kind` descends from a listed class, name its nearest class in the library."""
        if not any(base in self._listed for base in kind.__mro__):
            return ""
        return next(filter(_is_memkit, kind.__mro__), kind).__name__

    def _is_learners(self, frame: FrameType | None) -> bool:
        return frame is not None and frame.f_globals.get("__name__") in self._modules

    def _on_event(self, frame: FrameType, event: str, builtin: Any) -> None:
        # Only the learner's own calls count: the check and the library may use what they like.
        if event == "c_call" and builtin in self._listed and self._is_learners(frame):
            self.used = builtin.__name__
        if event != "call" or self.used or not self._is_learners(frame.f_back):
            return
        code = frame.f_code
        if code in self._codes:
            self.used = code.co_name
        elif code.co_argcount and not self._is_learners(frame):
            first = frame.f_locals.get(code.co_varnames[0])  # a method's self or cls
            self.used = self._listed_base(first if isinstance(first, type) else type(first))
