"""What a memory hands to a chain: one value, sorted by how a model should read it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from memkit.message_forms import is_document, is_message
from memkit.messages import (
    HumanMessage,
    Message,
    SystemMessage,
    get_buffer_string,
    message_class,
    messages_from_dict,
    text_of,
    unindent,
)

_SPEAKERS = {"human": "User", "ai": "Assistant", "tool": "Tool", "system": "Note"}


@dataclass
class Context:
    """What a memory shows for one of its variables.

    Attributes:
        value: All of it, as `load_memory_variables` returns it.
        notes: Background, such as a summary. It joins the system message.
        dialogue: What was just said. It is sent with its roles.
        recalled: Older messages that a search found. They are quoted next to the question,
            because a model takes dialogue for what was just said.
        facts: Facts about the user. They are quoted too.
    """

    value: Any
    notes: Sequence[str] = ()
    dialogue: Sequence[Message] = ()
    recalled: Sequence[Message] = ()
    facts: Sequence[str] = ()

    def as_messages(self) -> list[Message]:
        """All of it as messages, for a placeholder in a template of your own."""
        recalled = list(self.recalled)
        if any(message.type == "system" for message in recalled):  # a document has no role
            recalled = [HumanMessage(quote_messages(recalled))]
        facts = [HumanMessage(quote_facts(self.facts))] if self.facts else []
        return [*map(SystemMessage, self.notes), *facts, *recalled, *self.dialogue]


def quote_messages(messages: Iterable[Message]) -> str:
    """List old messages, each after the name of its speaker."""
    lines = [f"{_SPEAKERS[message.type]}: {text_of(message)}" for message in messages]
    return _listed("Said earlier:", lines)


def quote_facts(facts: Iterable[str]) -> str:
    """List facts under a heading."""
    return _listed("Facts about the user:", facts)


def _listed(heading: str, items: Iterable[str]) -> str:
    """An item's later lines are indented, so that none of them can pass for another item."""
    lines = ["- " + "\n    ".join(item.splitlines()) for item in items]
    return "\n".join([heading, *lines]) if lines else ""


def read_context(name: str, value: Any, human: str = "Human", ai: str = "AI") -> Context:
    """Sort a bare value, such as a memory of your own loads. What isn't dialogue is a note."""
    if isinstance(value, list | tuple) and all(map(is_message, value)):
        return Context(value, dialogue=messages_from_dict(value))
    if isinstance(value, list | tuple) and all(map(is_document, value)):
        return Context(value, recalled=[SystemMessage(one.page_content) for one in value])
    if isinstance(value, str) and (dialogue := _read_transcript(value, human, ai)):
        return Context(value, dialogue=dialogue)
    text = as_note(value)
    return Context(value, notes=[f"{name}:\n{text}"] if text else [])


def _read_transcript(text: str, human: str, ai: str) -> list[Message]:
    roles = {"Human": "human", "AI": "ai", "System": "system", human: "human", ai: "ai"}
    labels = "|".join(map(re.escape, [*roles, "Tool"]))
    before, *parts = re.split(f"(?:^|\n)({labels}): ", text)
    said = zip(parts[::2], [unindent(part, roles) for part in parts[1::2]], strict=True)
    messages = [
        message_class(roles[label])(words) if label in roles else HumanMessage(f"Tool: {words}")
        for label, words in said
    ]
    return [] if before.strip() else messages


def as_text(value: Any, human: str = "Human", ai: str = "AI") -> Any:
    """Turn a list of messages or documents into text. Any other value is returned as it is."""
    if isinstance(value, list | tuple) and all(map(is_document, value)):
        return "\n".join(document.page_content for document in value)
    if isinstance(value, list | tuple) and all(map(is_message, value)):
        return get_buffer_string(value, human, ai)
    return value


def as_note(value: Any) -> str:
    """Write any memory variable as text. A dict gets a line for each value that isn't empty."""
    if isinstance(value, dict):
        return "\n".join(f"{key}: {item}" for key, item in value.items() if item != "")
    return str(as_text(value))
