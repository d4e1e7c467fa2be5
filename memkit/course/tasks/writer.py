"""The writer that the project's checks hand to an assistant.

It is a stand-in: it knows the few sentences that the checks use, and what a model makes of them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memkit.models.scripted import ScriptedModel

_SENTENCES = [
    ("", r"my (?P<slot>\w+ code) is (?:now )?(?P<value>\d+)"),
    ("city", r"(?:I live in the city of|we have moved to|home is) (?P<value>\w+)"),
    ("job", r"(?:my job is that of a|I have retrained as a) (?P<value>\w+)"),
    ("allergy", r"(?:I am allergic to|I get a rash from) (?P<value>\w+)"),
    ("allergy", r"I was wrong about (?P<ends>\w+): it is (?P<value>\w+) that I must avoid"),
]
_NOTE = r"(?:^(?P<number>\d+)\. )?the user"
_OWN_NOTES = [
    ("", _NOTE + r"'s (?P<slot>\w+ code|city|job) is (?P<value>\w+)"),
    ("allergy", _NOTE + r" is allergic to (?P<value>\w+)"),
]


@dataclass(frozen=True)
class _Fact:
    slot: str
    value: str
    ends: str | None  # an allergy that it takes back
    number: str | None  # its place in a numbered list
    is_note: bool

    def __str__(self) -> str:
        if self.slot == "allergy":
            return f"The user is allergic to {self.value}."
        return f"The user's {self.slot} is {self.value}."

    def replaces(self, old: "_Fact") -> bool:
        """A user may have several allergies, but one of everything else."""
        return old.slot == self.slot and (self.slot != "allergy" or old.value == self.ends)


def stand_in_writer() -> ScriptedModel:
    """Return the writer that the checks use, so that you can try your own prompts on it.

    To a prompt that says "ADD", it replies with lesson 13's operations. To one that lists
    "Slots:", it replies with lesson 08's "slot: value" lines. To any other, it lists the facts
    in the prompt that still hold.
    """
    return ScriptedModel(_reply)


def _reply(prompt: str) -> str:
    facts = _facts_in(prompt)
    told = [fact for fact in facts if not fact.is_note]
    if re.search(r"\bADD\b", prompt):
        known = [fact for fact in facts if fact.is_note]
        lines = [_operation(fact, known, prompt) for fact in _still_true(told)]
    elif slots := re.search(r"(?i)\bslots:(.*)", prompt):
        lines = [f"{fact.slot}: {fact.value}" for fact in told if fact.slot in slots[1].lower()]
    else:
        lines = [str(fact) for fact in _still_true([f for f in facts if f.is_note] + told)]
    return "\n".join(lines) or "NONE"


def _facts_in(prompt: str) -> list[_Fact]:
    def found() -> Iterator[tuple[int, _Fact]]:
        for slot, pattern in _SENTENCES + _OWN_NOTES:
            for match in re.finditer(pattern, prompt, re.IGNORECASE | re.MULTILINE):
                parts = match.groupdict()
                name, ends = parts.get("slot", slot).lower(), parts.get("ends")
                fact = _Fact(name, parts["value"], ends, parts.get("number"), "number" in parts)
                yield match.start(), fact

    return [fact for _, fact in sorted(found(), key=lambda pair: pair[0])]


def _still_true(facts: list[_Fact]) -> list[_Fact]:
    kept: list[_Fact] = []
    for fact in facts:
        kept = [old for old in kept if not fact.replaces(old) and str(old) != str(fact)] + [fact]
    return kept


def _operation(fact: _Fact, known: list[_Fact], prompt: str) -> str:
    ended = [old for old in known if fact.replaces(old) and old.value != fact.value]
    if ended and "CLOSE" in prompt:
        return f"{ended[-1]} CLOSE\nADD {fact}"
    if ended and ended[-1].number and "REPLACE" in prompt:
        return f"REPLACE {ended[-1].number} {fact}"
    return f"ADD {fact}"
