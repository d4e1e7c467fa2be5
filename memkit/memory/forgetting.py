"""Blank out a fact wherever a history repeats it: in messages, summaries and other notes."""

import re
from collections.abc import Sequence

from memkit.history.base import BaseChatMessageHistory
from memkit.memory.fact_list import FORGOTTEN, Fact
from memkit.memory.sentences import key_words, replace_words, sentences

_NAMED = ("entity:", "triples:")  # notes whose keys hold a name, which `redact` can't edit


def blank_out(
    history: BaseChatMessageHistory, gone: Sequence[Fact], kept: Sequence[Fact], delete: list[str]
) -> None:
    """Blank the sentences that state the facts in `gone`, and their own words anywhere else.

    The notes in `delete`, and any named after one of those words, are deleted in the same step.
    """
    untouched = {fact.source for fact in kept} | {fact.text for fact in kept}
    stated = {text for fact in gone for text in (fact.text, fact.quote) if text} - untouched
    parts = {part.rstrip(".!") or part for text in stated for part in sentences(text)}
    stating = "|".join(map(re.escape, sorted(parts, key=len, reverse=True))) or "(?!)"
    own_words = _own_words(history, gone, kept)

    def edit(text: str) -> str:
        if text in untouched:
            return text
        if text in stated:
            return FORGOTTEN
        text = re.sub(rf"(?<!\w)(?:{stating})(?!\w)", FORGOTTEN, text)
        return replace_words(text, own_words, FORGOTTEN)

    named_after = [key for key in history.notes if key_words(key.partition(":")[2]) & own_words]
    history.redact(edit, delete + [key for key in named_after if key.startswith(_NAMED)])


def _own_words(
    history: BaseChatMessageHistory, gone: Sequence[Fact], kept: Sequence[Fact]
) -> set[str]:
    """The names and numbers in these facts, and the words that they first brought into the chat.

    A word that a kept fact also has is not their own.
    """
    said = " ".join(fact.quote or fact.text for fact in gone)
    written = " ".join(fact.text for fact in gone)
    # A fact can draw on more of its message than the one sentence that it quotes.
    heard = set[str]().union(*(_words_in(history, f.place[0], 1) for f in gone if f.quote))
    own = key_words(said) | (key_words(written) & heard)
    own -= _words_in(history, 0, min(fact.place[0] for fact in gone))
    own |= _details(said) | (_details(written) & heard)
    erased = {fact.quote for fact in gone}  # one sentence can hold a kept fact too
    shared = [fact.text for fact in kept] + [f.quote for f in kept if f.quote not in erased]
    return own - key_words(" ".join([*shared, FORGOTTEN, "user"]))  # all notes say "the user"


def _words_in(history: BaseChatMessageHistory, start: int, count: int) -> set[str]:
    return key_words(" ".join(message.content for message in history.read(start, start + count)))


def _details(text: str) -> set[str]:
    """The words that have a digit, such as "KT58", and those after the first with a capital."""
    found = re.finditer(r"\w+", text)
    details = [w[0] for w in found if re.search(r"\d", w[0]) or (w.start() and w[0][0].isupper())]
    return key_words(" ".join(details))
