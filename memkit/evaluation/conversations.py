"""What a memory is tested on: conversations, and questions about them."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Question:
    """Something to ask when a conversation is over.

    `evidence` holds the whole messages that are needed to answer it. A question with none is
    unanswerable. A reply is right if it contains one of the `answers`. `kind` is any label.
    """

    text: str
    evidence: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    kind: str = "other"

    def __post_init__(self) -> None:
        if isinstance(self.evidence, str) or isinstance(self.answers, str):
            raise TypeError("evidence and answers are lists. Put a single text in brackets.")


@dataclass
class Conversation:
    """`turns` of (what the user said, what was replied), and `questions` about them.

    `skipped` counts, by reason, the questions in the file that could not be used.
    """

    name: str
    turns: list[tuple[str, str]]
    questions: list[Question]
    skipped: dict[str, int] = field(default_factory=dict)

    def __repr__(self) -> str:
        sizes = f"{len(self.turns)} turns, {len(self.questions)} questions"
        return f"Conversation({self.name!r}, {sizes})"
