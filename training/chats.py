"""Read the labelled chats in data/, whose README gives the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

DATA = Path(__file__).parent / "data"
_LINE = re.compile(r"([A-Z])(\d*) ?([^:]*): ?(.*)")


@dataclass
class Question:
    """A question about a fact, its answer, the reply if untold, and any other fact it needs."""

    text: str
    answer: str
    untold: str
    needs: "Fact | None" = None


@dataclass(eq=False)
class Fact:
    """A fact, the position of the turn that told it, and the earlier fact that it ends."""

    text: str
    told_at: int
    ends: "Fact | None" = None
    questions: list[Question] = field(default_factory=list)

    @property
    def versions(self) -> list["Fact"]:
        """The facts that this one replaced, oldest first, and then itself."""
        return [*(self.ends.versions if self.ends else []), self]


@dataclass
class Turn:
    """A message, its reply, its facts, and its other lines by label as (name, text) pairs."""

    said: str
    reply: str = ""
    facts: list[Fact] = field(default_factory=list)
    labels: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def texts(self, label: str) -> list[str]:
        """The texts of the lines that have one label."""
        return [text for _, text in self.labels.get(label, [])]


@dataclass
class Chat:
    """Some turns, with any system prompt, a form's slots, and questions that have no answer."""

    system: str = ""
    slots: str = ""
    turns: list[Turn] = field(default_factory=list)
    unanswerable: list[Question] = field(default_factory=list)

    def facts_before(self, position: int) -> list[Fact]:
        """The facts that are current once this many turns have been taken."""
        told = [fact for turn in self.turns[:position] for fact in turn.facts]
        return [fact for fact in told if not any(other.ends is fact for other in told)]


def read_chats(pattern: str) -> list[Chat]:
    """Return the chats in the files whose names match a pattern."""
    return [_read(part) for part in read_parts(pattern)]


def read_parts(pattern: str) -> list[str]:
    """Return the texts between the === lines of those files."""
    texts = [file.read_text(encoding="utf-8") for file in sorted(DATA.glob(f"{pattern}.txt"))]
    return [part for text in texts for part in text.split("===") if part.strip()]


def _read(lines: str) -> Chat:
    chat, facts = Chat(), dict[str, Fact]()
    for line in filter(str.strip, lines.splitlines()):
        if not (found := _LINE.fullmatch(line)):
            raise ValueError(f"This line has no label. See data/README.md: {line}")
        label, number, name, text = found.groups()
        text = text.replace("\\n", "\n")
        if label == "S":
            chat.system = text
        elif label == "L":
            chat.slots = text
        elif label == "U":
            chat.turns.append(Turn(text))
        elif label == "A":
            chat.turns[-1].reply = text
        elif label == "F":
            ends = facts[name.removeprefix("ends ")] if name else None
            facts[number] = Fact(text, len(chat.turns) - 1, ends)
            chat.turns[-1].facts.append(facts[number])
        elif label == "Q":
            asked, answer, untold = text.split(" | ")
            question = Question(asked, answer, untold, facts[number] if number else None)
            chat.turns[-1].facts[-1].questions.append(question)
        elif label == "X":
            asked, reply = text.split(" | ")
            chat.unanswerable.append(Question(asked, reply, reply))
        else:
            chat.turns[-1].labels.setdefault(label, []).append((name, text))
    return chat
