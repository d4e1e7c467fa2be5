"""One thing to learn: a prompt, its reply, and how much each part of the reply counts."""

from dataclasses import dataclass, field

from memkit.messages import Message

OPENING = r"^\S+ ?\S*"  # a reply's first two words, which settle what kind of reply it is
DECLINING = "You haven't"


@dataclass
class Example:
    """A prompt, and the reply to learn.

    The tokens that match a pattern in `stress` decide something, and count as much as it says. The
    others count `weight` times: little, where many other words would have done as well. If it is
    `general`, the model also learns to stay near the published weights' own scores.

    `declines` says whether the reply should open with `DECLINING`, which is learnt as a choice of
    its own. With an empty reply, only that choice is learnt, and it costs few tokens.
    """

    prompt: str | list[Message]
    reply: str
    weight: float = 0.8
    stress: dict[str, float] = field(default_factory=lambda: {OPENING: 1.6})
    general: bool = False
    declines: bool | None = None
