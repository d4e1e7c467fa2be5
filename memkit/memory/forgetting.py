"""Erase facts from a history: their sentences, the replies, and what was made from those."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memkit.history.base import BaseChatMessageHistory
from memkit.history.notes import Note
from memkit.memory.fact_list import FACT_KEYS, Fact, as_note, from_note
from memkit.memory.sentences import SENTENCE_GAP, key_words, names_and_numbers, sentences
from memkit.messages import FORGOTTEN, Message, text_of


class _Trace:
    """What one fact left in a history, and how to tell that a later text repeats it."""

    def __init__(
        self, fact: Fact, messages: list[Message], kept: set[str], earlier: set[str]
    ) -> None:
        self.start, self.is_said = fact.place[0], fact.turn is not None
        said = messages[self.start].content if self.is_said else ""
        written = key_words(fact.text) - {"user"}  # every fact has that word
        self.words = written & key_words(said) or written
        details = key_words(" ".join(names_and_numbers(fact.text))) & self.words
        self.details = {word for word in details - kept - earlier if len(word) > 2}
        # A fact can draw on more of its message than the sentence that it quotes.
        unquoted = self.words - key_words(fact.quote) - kept
        self.sentences = {
            fact.quote,
            *(one for one in sentences(said) if key_words(one) & unquoted),
        }

    def is_in(self, text: str, question: str = "") -> bool:
        """Has the text all of the fact's words, or those that its question lacks, or its detail?"""
        words, missing = key_words(text), self.words - key_words(question) or self.words
        return bool(self.details & words or (missing and missing <= words))


def erase(
    history: BaseChatMessageHistory, gone: Sequence[Fact], kept: Sequence[Fact], reopen: bool
) -> None:
    """Erase the facts in `gone`, in one step. With `reopen`, those that they closed are current."""
    messages, first = history.read(), min(fact.place[0] for fact in gone)
    kept_words = key_words(" ".join(fact.text for fact in kept))
    earlier = key_words(" ".join(map(text_of, messages[:first])))
    traces = [_Trace(fact, messages, kept_words, earlier) for fact in gone]
    edited = _edit_messages(messages, traces)
    changed = next((at for at, one in enumerate(edited) if one != messages[at]), len(messages))
    places, erased = {fact.place for fact in gone}, {s for one in traces for s in one.sentences}
    instead: dict[str | None, str | None] = {}  # what a fact that replaced one of them now replaces
    for fact in gone:
        instead[fact.text] = instead.get(fact.replaces, fact.replaces) if reopen else FORGOTTEN

    def revise_fact(fact: Fact) -> Fact:
        fact = replace(fact, replaces=instead.get(fact.replaces, fact.replaces))
        if fact.place in places:  # the note stays, blank, and still closes what it replaced
            return replace(fact, text=FORGOTTEN, quote="", source="")
        return replace(fact, quote="") if fact.quote in erased else fact

    def revise(note: Note) -> Note | None:
        if note.key.startswith(FACT_KEYS):
            fact = revise_fact(from_note(note.value))
            return None if reopen and fact.place in places else note._replace(value=as_note(fact))
        if note.by == "memory":  # its memory writes it again, from the edited messages
            return note if note.length <= changed or note.key == "facts_read" else None
        if not (found := [trace for trace in traces if trace.start < note.length]):
            return note
        kind, _, name = note.key.partition(":")
        if kind in ("entity", "triples") and _repeats(found, name):
            return None
        return note._replace(value=_blanked(note.value, found))

    history.rewrite(revise, range(changed, len(messages)), edited[changed:])


def _edit_messages(messages: list[Message], traces: list[_Trace]) -> list[Message]:
    edited, question, is_its_turn = [], "", False
    for position, message in enumerate(messages):
        found = [trace for trace in traces if trace.start <= position]
        if message.type == "human":
            own = [trace for trace in found if trace.is_said and trace.start == position]
            question, is_its_turn = message.content, bool(own)
            told = {s for one in found for s in one.sentences if one in own or one.is_in(s)}
            message = replace(message, content=_without(message.content, told))
        elif (is_its_turn and message.type != "system") or _repeats(
            found, text_of(message), question
        ):
            calls = [replace(call, args={}) for call in message.tool_calls]
            changes: dict[str, Any] = {"tool_calls": calls} if calls else {}
            message = replace(message, content=FORGOTTEN, **changes)
        edited.append(message)
    return edited


def _repeats(traces: list[_Trace], text: str, question: str = "") -> bool:
    return any(trace.is_in(text, question) for trace in traces)


def _without(text: str, erased: set[str]) -> str:
    """Blank some of a text's sentences, and leave the rest exactly as it was typed."""
    parts = re.split(f"({SENTENCE_GAP.pattern})", text.rstrip()) if erased else [text.rstrip()]
    for at, part in enumerate(parts):
        for sentence in erased.intersection(sentences(part)):
            parts[at] = re.sub(r"\s+".join(map(re.escape, sentence.split())), FORGOTTEN, parts[at])
    return "".join(parts) + text[len(text.rstrip()) :]


def _blanked(value: Any, traces: list[_Trace]) -> Any:
    """No memory can write this note again, so only the parts of it that repeat a fact go."""
    if isinstance(value, dict):
        return {key: _blanked(item, traces) for key, item in value.items()}
    if isinstance(value, list):
        is_triple = len(value) == 3 and all(isinstance(item, str) for item in value)
        if is_triple and _repeats(traces, " ".join(value)):
            return [FORGOTTEN] * 3
        return [_blanked(item, traces) for item in value]
    if isinstance(value, str):
        return _without(value, {one for one in sentences(value) if _repeats(traces, one)})
    return value
