"""What a memory that searches has loaded: ordinary text, or an ordinary list, and a little more.

A model that is shown old turns as dialogue takes them for what was just said. So the value also
says which part was looked up, and the default prompt quotes that part next to the question.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from memkit.messages import Message, Transcript, text_of

_SPEAKERS = {"human": "User", "ai": "Assistant", "tool": "Tool", "system": "Note"}


@dataclass(frozen=True)
class Layout:
    """Where the parts go. `dialogue` is sent as messages, and `quoted` precedes the question."""

    dialogue: Sequence[Message] = ()
    quoted: str = ""


class RecalledText(Transcript):
    """Text with a `layout`."""

    layout: Layout


class RecalledList(list[Any]):
    """A list of messages or documents with a `layout`."""

    layout: Layout


def with_layout(value: Transcript | list[Any], layout: Layout) -> RecalledText | RecalledList:
    """Return a value equal to this one, which tells the default prompt how to lay it out."""
    marked = RecalledList(value) if isinstance(value, list) else RecalledText(value, value.messages)
    marked.layout = layout
    return marked


def quote_messages(messages: Iterable[Message]) -> str:
    """List old messages, each after the name of its speaker."""
    lines = [f"{_SPEAKERS[message.type]}: {text_of(message)}" for message in messages]
    return _listed("Said earlier:", lines)


def quote_facts(facts: Iterable[str]) -> str:
    """List facts under a heading."""
    return _listed("Facts about the user:", list(facts))


def _listed(heading: str, items: list[str]) -> str:
    """An item's later lines are indented, so that none of them can pass for another item."""
    lines = ["- " + "\n    ".join(item.splitlines()) for item in items]
    return "\n".join([heading, *lines]) if lines else ""
