"""A fact, and how a history's notes hold a list of them.

A stored fact never changes. It names the fact that it replaces, and that is what closes the
older one. So taking a fact back opens the older one again.
"""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from memkit.history.base import PINNED

FORGOTTEN = "[forgotten]"
_KEYS = ("fact:", f"{PINNED}fact:")


@dataclass(frozen=True)
class Fact:
    """One short statement, with where it came from and when it was true.

    Attributes:
        text: The fact, such as "The user lives in Porto."
        source: "user" for what the user said, or the source that was given to `add`.
        turn: The turn that it came from, counting from 1. None for a fact given to `add`.
        time: When it was said. None if the message had no time.
        quote: The user's sentence that supports it.
        replaces: The text of the fact that it closed, if any.
        closed: Whether a newer fact has replaced it.
        until: The time of that newer fact.
    """

    text: str
    source: str = "user"
    turn: int | None = None
    time: datetime | None = None
    quote: str = field(default="", repr=False)
    replaces: str | None = field(default=None, repr=False)
    closed: bool = False
    until: datetime | None = field(default=None, repr=False)
    place: tuple[int, int] = field(default=(0, 0), repr=False)  # (messages before it, its number)

    @property
    def key(self) -> str:
        """The name of the note that holds it. `undo` leaves a fact that came from no turn."""
        return f"{PINNED if self.turn is None else ''}fact:{self.place[1]}"

    def was_true_at(self, time: datetime) -> bool:
        """Was this the current fact at that time? A fact with no time counts as always known."""
        begun = self.time is None or self.time <= time
        return begun and (not self.closed or (self.until is not None and time < self.until))


def as_note(fact: Fact) -> dict[str, Any]:
    """Return a fact as JSON values. Its time is a number, so that redacting text can't harm it."""
    names = ("text", "source", "turn", "quote", "replaces")
    seconds = fact.time.timestamp() if fact.time else None
    return {name: getattr(fact, name) for name in names} | {"time": seconds, "place": [*fact.place]}


def read_facts(notes: dict[str, Any]) -> list[Fact]:
    """Return the facts in a history's notes, in the order read. Replaced or repeated ones close.

    A fact that is dated before the one that it replaces is itself the closed one.
    """
    stored = [_read(note) for key, note in notes.items() if key.startswith(_KEYS)]
    facts, current = sorted(stored, key=lambda fact: fact.place), dict[str | None, int]()
    previous: dict[int, int] = {}  # from a fact's position to that of the one that it closed
    forgotten: list[int] = []

    def close(older: int, newer: int) -> None:
        facts[older] = replace(facts[older], closed=True, until=facts[newer].time)
        previous[newer] = older

    for position, fact in enumerate(facts):
        for text in (fact.replaces, fact.text):
            old, newer = current.get(text), None
            while old is not None and _is_before(fact, facts[old]):
                old, newer = previous.get(old), old
            if old is not None:
                close(old, position)
            if newer is not None:
                close(position, newer)
                break
            current.pop(text, None)
        # Forgotten facts can't be told apart, so they close one only if they are all newer.
        rivals = forgotten if fact.replaces == FORGOTTEN else []
        if rivals and all(_is_before(fact, facts[rival]) for rival in rivals):
            facts[position] = replace(fact, closed=True, until=facts[rivals[-1]].time)
        if fact.text == FORGOTTEN:
            forgotten.append(position)
        elif not facts[position].closed:
            current[fact.text] = position
    return facts


def _is_before(fact: Fact, other: Fact) -> bool:
    return fact.time is not None and other.time is not None and fact.time < other.time


def _read(note: dict[str, Any]) -> Fact:
    time = None if note["time"] is None else datetime.fromtimestamp(note["time"], UTC)
    fields: dict[str, Any] = note | {"time": time, "place": tuple(note["place"])}
    return Fact(**fields)
