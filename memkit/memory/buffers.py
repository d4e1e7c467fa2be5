"""Buffers with a limit: the last few turns, or as many as fit in a number of tokens."""

import warnings
from functools import cached_property

from pydantic import Field

from memkit.memory.chat import ConversationBufferMemory, Count
from memkit.messages import Message
from memkit.models.adapted import Model, as_model
from memkit.models.base import LanguageModel


class ConversationBufferWindowMemory(ConversationBufferMemory):
    """Shows the last `k` turns. Older ones stay in `chat_memory`, so `k` can be raised later."""

    k: Count = 5

    @property
    def buffer_as_messages(self) -> list[Message]:
        return self._last_turns(self.k)


class ConversationTokenBufferMemory(ConversationBufferMemory):
    """Shows the newest whole turns that fit in `max_token_limit`, as `llm` counts tokens.

    The model is only asked to count, never to write. Older turns stay in `chat_memory`.
    """

    llm: Model = Field(exclude=True)
    max_token_limit: Count = 2000

    @cached_property
    def _model(self) -> LanguageModel:
        return as_model(self.llm)

    @property
    def buffer_as_messages(self) -> list[Message]:
        messages = self._turns_within(self.max_token_limit, self._model)
        if not messages and self.max_token_limit and len(self.chat_memory):
            warnings.warn(
                f"The newest turn alone is over max_token_limit={self.max_token_limit}, so this "
                "memory shows nothing. Raise the limit, or use a memory that summarises.",
                stacklevel=2,
            )
        return messages
