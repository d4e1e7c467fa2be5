"""Memories that show turns word for word: all of them, the last few, or as many as fit."""

from typing import Any

from pydantic import Field

from memkit.memory.chat import BaseChatMemory, Count
from memkit.messages import Message
from memkit.models.calling import Model


class ConversationBufferMemory(BaseChatMemory):
    """Shows the whole conversation. It loses nothing, and the prompt grows on every turn.

    >>> memory = ConversationBufferMemory()
    >>> memory.save_context({"input": "Hi!"}, {"response": "Hello!"})
    >>> memory.load_memory_variables({})
    {'history': 'Human: Hi!\\nAI: Hello!'}
    """

    memory_key: str = "history"

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return {self.memory_key: self.buffer}

    @property
    def buffer(self) -> str | list[Message]:
        """What this memory shows: text, or messages if `return_messages` is set."""
        return self.buffer_as_messages if self.return_messages else self.buffer_as_str

    @property
    def buffer_as_str(self) -> str:
        """What this memory shows, as text."""
        return self._text(self.buffer_as_messages)

    @property
    def buffer_as_messages(self) -> list[Message]:
        """What this memory shows, as messages."""
        return self.chat_memory.messages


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

    @property
    def buffer_as_messages(self) -> list[Message]:
        return self._turns_within(self.max_token_limit, self.llm)
