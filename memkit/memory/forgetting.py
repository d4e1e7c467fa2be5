"""Erase facts from a history: their sentences, the replies, and what was made from those."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memkit.history.base import BaseChatMessageHistory
from memkit.history.notes import Note, edit_texts
from memkit.memory.entities import BEFORE
from memkit.memory.fact_list import FACT_KEYS, Fact, as_note, from_note
from memkit.memory.notes import REREAD
from memkit.memory.sentences import SENTENCE_GAP, key_words, names_and_numbers, sentences
from memkit.messages import FORGOTTEN, Message, text_of


class _Trace:
    """What one fact left in a history, and how to tell that a later text repeats it."""

    def __init__(
        self, fact: Fact, start: int, messages: list[Message], kept: Sequence[Fact]
    ) -> None:
        self.start, self.is_said = start, fact.turn is not None
        said = messages[start].content if self.is_said else ""
        written = key_words(fact.text) - {"user"}  # every fact has that word
        others = key_words(" ".join(one.text for one in kept))
        heard = written & key_words(said)
        self.words = heard or written
        details = key_words(" ".join(names_and_numbers(fact.text))) & self.words - others
        earlier = key_words(" ".join(map(text_of, messages[:start]))) if details else set()
        self.details = {word for word in details - earlier if len(word) > 2}
        # A fact can draw on more of its message than the sentence that it quotes.
        unquoted = self.words - key_words(fact.quote) - others
        self.sentences = {fact.quote, *(s for s in sentences(said) if key_words(s) & unquoted)}
        if fact.quote and not heard:  # in other words, so the quote is a guess
            self.sentences = set(sentences(said)) - {one.quote for one in kept} or self.sentences

    def is_in(self, text: str, question: str = "") -> bool:
        """Has the text all of the fact's words, or those that its question lacks, or its detail?"""
        words, missing = key_words(text), self.words - key_words(question) or self.words
        return bool(self.details & words or (missing and missing <= words))


def erase(
    history: BaseChatMessageHistory, gone: Sequence[Fact], kept: Sequence[Fact], reopen: bool
) -> None:
    """Erase the facts in `gone`. With `reopen`, those that they closed are current again."""
    messages, lengths = history.read(), {note.key: note.length for note in history.read_notes()}
    traces = [_Trace(one, min(one.place[0], lengths[one.key]), messages, kept) for one in gone]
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
        is_old_summary = (
            note.by == "turn" and isinstance(note.value, dict) and "folded" in note.value
        )
        if note.by == "memory" or is_old_summary:  # its memory writes it again
            return note if note.length <= changed or note.key == "facts_read" else None
        return _without_facts(note, [trace for trace in traces if _may_hold(note, trace)])

    history.rewrite(revise, range(changed, len(messages)), edited[changed:])
    if changed < len(messages):
        history.set_note(REREAD, True, by="hand")


def _may_hold(note: Note, trace: _Trace) -> bool:
    """A note set just before or after an added fact could be older, so it needs every word."""
    is_beside = trace.start == note.length and not trace.is_said
    return trace.start < note.length or (is_beside and trace.words <= key_words(str(note.value)))


def _without_facts(note: Note, traces: list[_Trace]) -> Note | None:
    """No memory can write this note again, so only the parts of it that repeat a fact go."""

    def edit(text: str) -> str:
        return _without(text, {one for one in sentences(text) if _repeats(traces, one)})

    kind, _, name = note.key.partition(":")
    if not traces:
        return note
    if kind == "entity" and _repeats(traces, name):
        return None
    if kind == "triples":
        value = [triple for triple in note.value if not _repeats(traces, " ".join(triple))]
    elif note.key.startswith(BEFORE):
        value = [[name, edit_texts(old, edit), *more] for name, old, *more in note.value]
    else:
        value = edit_texts(note.value, edit)
    return None if kind == "triples" and not value else note._replace(value=value)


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
