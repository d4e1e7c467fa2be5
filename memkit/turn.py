"""The record of one call to a model."""

from dataclasses import dataclass, field
from typing import Any

from memkit.messages import Message
from memkit.models.base import LanguageModel, Usage
from memkit.models.calling import count_tokens, render


@dataclass
class Turn:
    """What a chain sent to its model, and what came back.

    The counts are the ones the model or its server reported. Where there are none, they come
    from the model's `get_num_tokens`, which for a remote model is an estimate.
    """

    prompt: str | list[Message]
    llm: Any = field(repr=False)
    stop: tuple[str, ...] = field(default=(), repr=False)
    response: str = ""
    usage: Usage = field(default_factory=Usage, repr=False)

    @property
    def prompt_text(self) -> str:
        """The prompt as the model reads it, with any control tokens."""
        return render(self.llm, self.prompt)

    @property
    def prompt_tokens(self) -> int:
        """The size of the prompt."""
        if self.usage.prompt_tokens is not None:
            return self.usage.prompt_tokens
        if isinstance(self.llm, LanguageModel):
            return self.llm.count_prompt_tokens(self.prompt)
        return count_tokens(self.llm, self.prompt_text)

    @property
    def response_tokens(self) -> int:
        """The size of the reply."""
        if self.usage.reply_tokens is not None:
            return self.usage.reply_tokens
        return count_tokens(self.llm, self.response)
