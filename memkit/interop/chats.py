"""A chat as it was read from another program, before it is stored."""

from collections import Counter
from dataclasses import dataclass, field

from memkit.messages import Message

ATTACHMENT = "[attachment]"  # stands for a message that is only a picture, a sound or a file


@dataclass
class Chat:
    """`session` is where it goes unless you choose. `skipped` counts what was left out, by kind.

    `messages` are in order, each under the id that the other program gave it.
    """

    title: str
    session: str
    messages: dict[str, Message] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
