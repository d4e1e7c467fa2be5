"""Stop typed text from passing for a new speaker's turn."""

import re
from collections.abc import Iterable
from functools import lru_cache

SPEAKERS = {"human": "Human", "ai": "AI", "system": "System"}


def indent(text: str, speakers: Iterable[str] = ()) -> str:
    """Indent each line, after the first, that starts as a turn does: with a name and a colon."""
    if text.splitlines() == [text]:
        return text
    return _turn_start(tuple(speakers)).sub(r"\g<0>  ", text)


@lru_cache
def _turn_start(speakers: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(re.escape(name) for name in (*SPEAKERS.values(), *speakers))
    line_break = "[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]"
    invisible = "[\u200b-\u200f\u2060\ufeff]*"
    return re.compile(f"{line_break}(?={invisible}(?:{names})[ \t]*:)", re.IGNORECASE)
