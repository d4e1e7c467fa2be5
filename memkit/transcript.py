"""A conversation as text, written so that nobody can forge a turn by typing one."""

import re
from collections.abc import Iterable
from typing import Any

from memkit.messages import Message, SystemMessage, message_class, messages_from_dict
from memkit.speakers import SPEAKERS, indent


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
    messages: Iterable[Message], human_prefix: str = "Human", ai_prefix: str = "AI"
) -> Transcript:
    """Write messages as lines of `Speaker: text`.

    A line inside a message that looks like a new speaker is indented, so it stays inside.
    """
    messages = tuple(messages)
    try:
        return Transcript(write_lines(messages, human_prefix, ai_prefix), messages)
    except AttributeError:  # these are dicts or LangChain's messages
        return get_buffer_string(messages_from_dict(messages), human_prefix, ai_prefix)


def write_lines(messages: Iterable[Message], human_prefix: str, ai_prefix: str) -> str:
    """The text of `get_buffer_string`, as a plain string."""
    if human_prefix == "Human" and ai_prefix == "AI":
        return "\n".join([message.line for message in messages])
    names = SPEAKERS | {"human": human_prefix, "ai": ai_prefix}
    return "\n".join(f"{names[m.type]}: {indent(m.content, names.values())}" for m in messages)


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
        return messages_from_dict(value)
    if isinstance(value, str):
        before, *turns = re.split(f"(?:^|\n)({'|'.join(SPEAKERS.values())}): ", value)
        if turns and not before.strip():  # a dialogue that someone else's memory wrote as text
            pairs = zip(turns[::2], turns[1::2], strict=True)
            return [message_class(speaker)(content) for speaker, content in pairs]
    text = as_note(value)
    return [SystemMessage(f"{name}:\n{text}")] if text else []


def as_note(value: Any) -> str:
    """Write any memory variable as text. A dict gets a line for each value that isn't empty."""
    if isinstance(value, dict):
        return "\n".join(f"{key}: {item}" for key, item in value.items() if item != "")
    return str(as_text(value))


def _is_message(value: Any) -> bool:
    return hasattr(value, "content") or (isinstance(value, dict) and "role" in value)
