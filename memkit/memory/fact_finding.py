"""Ask a model which facts a message adds, and which older ones it replaces."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from memkit.memory.fact_list import Fact
from memkit.memory.sentences import names_and_numbers, sentences
from memkit.memory.writing import MOST_TOKENS_READ, clip, write
from memkit.messages import FORGOTTEN
from memkit.models.base import LanguageModel
from memkit.retrieval.keywords import key_words

_OPERATION = re.compile(r"(?i)[-*\s]*(?:ADD\b|REPLACE\W*(\d{1,9}))[\s:.]*(.*)")
_CLOSING = re.compile(r"(?:\d+\. )?(.*) CLOSE\W*")


def find_facts(llm: LanguageModel, prompt: Any, said: str, known: Sequence[Fact]) -> Iterator[Fact]:
    """Have the model read a message, and return the facts that it writes.

    A fact with an invented name or number is refused, and closes nothing. The user's own sentence
    is kept in its place.
    """
    told = [sentence for sentence in sentences(said) if FORGOTTEN not in sentence]
    if not told:
        return
    listed = "\n".join(f"{number}. {fact.text}" for number, fact in enumerate(known, 1))
    message = clip(llm, " ".join(told), MOST_TOKENS_READ // 2)
    sources = " ".join([message, *(fact.text for fact in known)])
    for text, old in _read_operations(write(llm, prompt, facts=listed, input=message), known):
        quote = _most_like(text, told)
        if invents(text, sources):
            yield Fact(f"The user said: {quote}", quote=quote)
        else:
            yield Fact(text, quote=quote, replaces=old)


def _read_operations(reply: str, known: Sequence[Fact]) -> list[tuple[str, str | None]]:
    """Return the text of each new fact, and of the known fact that it replaces, if any.

    A writer names that fact by its number after REPLACE, or copies it above an ADD line and writes
    CLOSE. A small model judges better with that fact in front of it, and nothing new yet written.
    """
    numbered = {number: fact.text for number, fact in enumerate(known, 1)}
    found, closed = list[tuple[str, str | None]](), None
    for line in map(str.strip, reply.splitlines()):
        if (operation := _OPERATION.fullmatch(line)) and operation[2]:
            found.append((operation[2], numbered.get(int(operation[1] or 0), closed)))
            closed = None
        elif (closing := _CLOSING.fullmatch(line)) and closing[1] in numbered.values():
            closed = closing[1]
    return found


def invents(fact: str, sources: str) -> bool:
    """Does a fact hold a name or a number that is nowhere in its sources?

    The word after the first is spared, because German writes "Der Nutzer" with a capital. A name
    may be spelt out, or have another ending: "Fridays" is found in "fri" and in "Friday".
    """
    known = key_words(re.sub(r"\d+", r" \g<0> ", sources))
    subject = fact.split()[1:2]
    details = [one for one in names_and_numbers(fact) if one.isdigit() or [one] != subject]
    return any(
        name.isdigit() or not any(_is_form_of(name, word) for word in known)
        for name in key_words(" ".join(details)) - known
    )


def _is_form_of(name: str, word: str) -> bool:
    same_but_for_ending = len(name) > 5 and word.startswith(name[:-1])
    return same_but_for_ending or (len(word) > 2 and name.startswith(word))


def _most_like(fact: str, told: list[str]) -> str:
    wanted = key_words(fact)
    return max(told, key=lambda sentence: len(wanted & key_words(sentence)))
