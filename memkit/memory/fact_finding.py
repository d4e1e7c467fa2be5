"""Ask a model which facts a message adds, and which older ones it replaces."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from memkit.memory.fact_list import FORGOTTEN, Fact
from memkit.memory.sentences import key_words, names_and_numbers, sentences, words
from memkit.memory.writing import MOST_TOKENS_READ, clip, write

_OPERATION = re.compile(r"(?i)[-*\s]*(?:ADD\b|REPLACE\W*(\d{1,9}))[\s:.]*(.*)")


def find_facts(llm: Any, prompt: Any, said: str, known: Sequence[Fact]) -> Iterator[Fact]:
    """Have the model write ADD and REPLACE lines, and return the facts in them.

    A fact with an invented name or number is refused, and closes nothing. The user's own sentence
    is kept in its place.
    """
    told = [sentence for sentence in sentences(said) if FORGOTTEN not in sentence]
    if not told:
        return
    listed = "\n".join(f"{number}. {fact.text}" for number, fact in enumerate(known, 1))
    message = clip(llm, " ".join(told), MOST_TOKENS_READ // 2)
    sources = " ".join([message, *(fact.text for fact in known)])
    for number, text in _read_operations(write(llm, prompt, facts=listed, input=message)):
        old = known[number - 1].text if 0 < number <= len(known) else None
        quote = _most_like(text, told)
        if invents(text, sources):
            yield Fact(f"The user said: {quote}", quote=quote)
        else:
            yield Fact(text, quote=quote, replaces=old)


def _read_operations(reply: str) -> list[tuple[int, str]]:
    """Return each new fact, with the number of the fact that it replaces, or else 0.

    A REPLACE line with no fact of its own is about the fact above it. A small model judges better
    once it has written the new fact down.
    """
    found: list[tuple[int, str]] = []
    for line in reply.splitlines():
        if operation := _OPERATION.fullmatch(line.strip()):
            number, text = int(operation[1] or 0), operation[2]
            if text:
                found.append((number, text))
            elif number and found:
                found[-1] = (number, found[-1][1])
    return found


def invents(fact: str, sources: str) -> bool:
    """Does a fact hold a name or a number that is nowhere in its sources?

    The word after the first is spared, because German writes "Der Nutzer" with a capital. A name
    may be spelt out, or have another ending: "Tuesdays" is found in "tues" and in "Tuesday".
    """
    known = set(words(re.sub(r"\d+", r" \g<0> ", sources)))
    subject = fact.split()[1:2]
    for detail in names_and_numbers(fact):
        name = "".join(words(detail))
        if name in known or ([detail] == subject and detail.isalpha()):
            continue
        if detail.isdigit() or not any(_is_form_of(name, word) for word in known):
            return True
    return False


def _is_form_of(name: str, word: str) -> bool:
    same_but_for_ending = len(name) > 5 and word.startswith(name[:-1])
    return same_but_for_ending or (len(word) > 3 and name.startswith(word))


def _most_like(fact: str, told: list[str]) -> str:
    wanted = key_words(fact)
    return max(told, key=lambda sentence: len(wanted & key_words(sentence)))
