"""What a memory that searches has loaded: ordinary text, or an ordinary list, and a little more.

A model that is shown old turns as dialogue tends to copy an old reply. So the value also says
which part was looked up, and the default prompt quotes that part next to the question.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memkit.messages import Message, Transcript

HEADING = "Earlier I said:"  # stands above the quoted lines


@dataclass(frozen=True)
class Layout:
    """Where the parts go. `dialogue` is sent as messages, and `quoted` stands before the question.

    A small model gets `quoted_briefly` instead, because every needless line distracts it.
    """

    dialogue: Sequence[Message] = ()
    quoted: str = ""
    quoted_briefly: str = ""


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


def quoted_lines(message: str) -> list[str]:
    """Return the lines that the default prompt quoted at the start of a message, if any."""
    lines = message.splitlines() if message.startswith(HEADING) else []
    return [line.removeprefix("- ") for line in lines if line.startswith("- ")]
