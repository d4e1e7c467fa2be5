"""What became of each turn, worked out from what a memory loads. So it suits any memory."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import product

from memkit.course.widgets.turns import Exchange

_LAYOUTS = [
    r"Human: %s AI: %s(?= Human:| \0|$)",  # a transcript
    r"(?<!\w)%s\W*?(?:\w+\W+?){0,4}?%s(?!\w)",  # any other: a few words may come before the reply
]
_TELLING_LENGTH = 12  # a shorter message, such as "Yes", could turn up anywhere by chance
_OPENING = 24  # a memory may cut a summary short, so only its first characters are looked for


class Fate(StrEnum):
    """How a past turn appears in the prompt."""

    KEPT = "kept"
    RETRIEVED = "retrieved"
    SUMMARISED = "summarised"
    HALF_KEPT = "half kept"
    HALF_RETRIEVED = "half retrieved"
    DROPPED = "dropped"


_IF_SEARCHED = {Fate.KEPT: Fate.RETRIEVED, Fate.HALF_KEPT: Fate.HALF_RETRIEVED}


def find_fates(
    turns: Sequence[Exchange], loaded: str, calls: Sequence[tuple[str, str]] = ()
) -> list[Fate]:
    """Find each turn in the text that a memory `loaded`.

    `calls` holds the prompt and the reply of each call that the memory made to a model.
    """
    pairs = [(_flat(said), _flat(reply)) for said, reply in turns]
    rest = _flat(loaded)
    fates = [Fate.DROPPED] * len(turns)
    # Text that is found is used up. Long turns go first, as they may contain short ones,
    # and of two equal turns the newer is taken to be the one that was kept.
    order = sorted(reversed(range(len(pairs))), key=lambda index: -len("".join(pairs[index])))
    for layout, index in product(_LAYOUTS, order):
        if fates[index] is Fate.DROPPED and pairs[index][0] in rest:
            rest, found = re.subn(layout % tuple(map(re.escape, pairs[index])), "\0", rest, count=1)
            if found:
                fates[index] = Fate.KEPT
    sources = _sources(rest, calls)
    for index, pair in reversed(list(enumerate(pairs))):
        if fates[index] is Fate.KEPT:
            continue
        if pair[0] in sources:
            fates[index] = Fate.SUMMARISED
        elif halves := [side for side in pair if len(side) >= _TELLING_LENGTH and side in rest]:
            fates[index] = Fate.KEPT if len(halves) == 2 else Fate.HALF_KEPT
            for half in halves:
                rest = rest.replace(half, "\0", 1)
    return fates


def mark_retrieved(fates: Sequence[Fate], for_another_question: Sequence[Fate]) -> list[Fate]:
    """In a memory that searches, only the newest turns that stay for any question are kept."""
    marked = list(fates)
    recent = True
    for index in reversed(range(len(fates))):
        recent = recent and fates[index] is for_another_question[index] is Fate.KEPT
        if not recent:
            marked[index] = _IF_SEARCHED.get(fates[index], fates[index])
    return marked


def _sources(loaded: str, calls: Sequence[tuple[str, str]]) -> str:
    """Return all that a model read on the way to `loaded`: a summary, the one before it..."""
    sources = ""
    for prompt, reply in reversed(calls):
        opening = _flat(reply)[:_OPENING]
        if opening and (opening in loaded or opening in sources):
            sources += _flat(prompt)
    return sources


def _flat(text: str) -> str:
    return " ".join(text.split())
