"""A conversation as text, written so that nobody can forge a turn by typing one."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from memkit.messages import Message, SystemMessage, as_message, message_class

SPEAKERS = ("Human", "AI", "System")


class Transcript(str):
    """Ordinary text that also keeps the `messages` it was written from.

    So one history suits both a text prompt and a chat prompt, with no guessing at roles.
    """

    messages: tuple[Message, ...]

    def __new__(cls, text: str, messages: Iterable[Message] = ()) -> "Transcript":
        transcript = super().__new__(cls, text)
        transcript.messages = tuple(messages)
        return transcript


def get_buffer_string(
    messages: Sequence[Message], human_prefix: str = "Human", ai_prefix: str = "AI"
) -> Transcript:
    """Write messages as lines of `Speaker: text`.

    A line inside a message that looks like a new speaker is indented, so it stays inside.
    """
    names = {"human": human_prefix, "ai": ai_prefix, "system": "System"}
    try:
        lines = [
            f"{names[m.type]}: {m.content if m.is_one_line else indent(m.content, names.values())}"
            for m in messages
        ]
    except AttributeError:  # these are dicts or LangChain's messages
        return get_buffer_string([as_message(m) for m in messages], human_prefix, ai_prefix)
    return Transcript("\n".join(lines), messages)


def indent(text: str, speakers: Iterable[str] = ()) -> str:
    """Indent each line, after the first, that starts as a speaker's turn does."""
    return _turn_start(tuple(speakers)).sub(r"\g<0>  ", text)


@lru_cache
def _turn_start(speakers: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(re.escape(name) for name in (*SPEAKERS, *speakers))
    line_break = "[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]"
    invisible = "[\u200b-\u200f\u2060\ufeff]*"
    return re.compile(f"{line_break}(?={invisible}(?:{names})[ \t]*:)", re.IGNORECASE)


def as_text(value: Any, human_prefix: str = "Human", ai_prefix: str = "AI") -> Any:
    """Turn a list of messages or documents into text. Any other value is returned as it is."""
    if not isinstance(value, list | tuple):
        return value
    if all(hasattr(item, "page_content") for item in value):
        return "\n".join(document.page_content for document in value)
    if all(map(_is_message, value)):
        return get_buffer_string(value, human_prefix, ai_prefix)
    return value


def as_messages(name: str, value: Any) -> list[Message]:
    """Turn a memory variable into messages: real roles for a dialogue, else a system note."""
    if isinstance(value, Transcript):
        return list(value.messages)
    if isinstance(value, list | tuple) and all(map(_is_message, value)):
        return [as_message(item) for item in value]
    if isinstance(value, str):
        before, *turns = re.split(f"(?:^|\n)({'|'.join(SPEAKERS)}): ", value)
        if turns and not before.strip():  # a dialogue that someone else's memory wrote as text
            pairs = zip(turns[::2], turns[1::2], strict=True)
            return [message_class(speaker)(content) for speaker, content in pairs]
    if isinstance(value, dict):
        value = "\n".join(f"{key}: {item}" for key, item in value.items() if item != "")
    text = str(as_text(value))
    return [SystemMessage(f"{name}:\n{text}")] if text else []


def _is_message(value: Any) -> bool:
    return hasattr(value, "content") or (isinstance(value, dict) and "role" in value)
