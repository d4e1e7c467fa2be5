"""Read the fact writer's cases in data/, whose README gives the format."""

import re
from dataclasses import dataclass

from training.chats import read_parts

_VERDICT = re.compile(r"(KEEP|CLOSE) (\d+) (.+)")


@dataclass(frozen=True)
class Change:
    """A new fact, the known fact that is nearest to it, and whether that one is now untrue."""

    text: str
    nearest: str | None
    closes: bool


@dataclass
class Case:
    """Some known facts, and messages that might each come next, with what each would change."""

    known: list[str]
    messages: dict[str, list[Change]]


def read_cases(pattern: str) -> list[Case]:
    """Return the cases in the files whose names match a pattern."""
    return [_read(part) for part in read_parts(pattern)]


def _read(lines: str) -> Case:
    case = Case([], {})
    for line in filter(str.strip, lines.splitlines()):
        if line.startswith(number := f"{len(case.known) + 1}. "):
            case.known.append(line.removeprefix(number))
            continue
        said, *parts = line.split(" | ")
        verdicts = [found for part in parts if (found := _VERDICT.fullmatch(part))]
        if parts != ["NONE"] and not 0 < len(verdicts) == len(parts):
            raise ValueError(f"This line is no fact or message. See data/README.md: {line}")
        case.messages[said] = [
            Change(found[3], case.known[int(found[2]) - 1], found[1] == "CLOSE")
            for found in verdicts
        ]
    return case
