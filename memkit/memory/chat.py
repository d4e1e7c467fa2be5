"""The base of the memories that keep their turns in a history."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, PlainValidator

from memkit.history.base import BaseChatMessageHistory
from memkit.history.in_memory import AdaptedHistory, ChatMessageHistory
from memkit.memory.base import BaseMemory, pick
from memkit.messages import AIMessage, HumanMessage, Message, messages_to_dict
from memkit.models.calling import count_tokens
from memkit.transcript import get_buffer_string, write_lines

Count = Annotated[int, Field(ge=0)]
"""The type of a limit. Zero means none at all."""


def _read_history(value: Any) -> BaseChatMessageHistory:
    if isinstance(value, BaseChatMessageHistory):
        return value
    if isinstance(value, dict) and set(value) == {"messages", "notes"}:
        return ChatMessageHistory(**value)
    members = ("messages", "add_messages", "clear")
    if not isinstance(value, type) and all(hasattr(value, name) for name in members):
        return AdaptedHistory(value)
    raise ValueError("pass a history, such as ChatMessageHistory(messages=[...]).")


def _dump_history(history: BaseChatMessageHistory) -> dict[str, Any]:
    """The content only: a database's address may hold a password."""
    with history.lock:
        return {"notes": history.notes, "messages": messages_to_dict(history.messages)}


class BaseChatMemory(BaseMemory):
    """A memory that appends each turn to `chat_memory` and shows some view of it.

    A subclass writes `memory_variables` and `load_memory_variables`. `input_key` and
    `output_key` say which values are the turn, when there is more than one of either.
    `return_messages=True` loads a list of messages in place of text.
    """

    chat_memory: Annotated[
        BaseChatMessageHistory, PlainValidator(_read_history), PlainSerializer(_dump_history)
    ] = Field(default_factory=ChatMessageHistory)
    input_key: str | None = None
    output_key: str | None = None
    return_messages: bool = False
    human_prefix: str = "Human"
    ai_prefix: str = "AI"

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Append the turn to the history: both of its messages, or neither."""
        said = pick(inputs, "input_key", self.input_key, [*self.memory_variables, "stop"])
        output_key = self.output_key or ("output" if "output" in outputs else None)
        reply = pick(outputs, "output_key", output_key)
        self.chat_memory.add_messages([HumanMessage(said), AIMessage(reply)])
        self._catch_up()

    def clear(self) -> None:
        """Delete the history, with any summary or entities made from it."""
        self.chat_memory.clear()

    def _catch_up(self) -> None:
        """Bring whatever is made from the history, such as a summary, up to date."""

    def _text(self, messages: Sequence[Message]) -> str:
        return get_buffer_string(messages, self.human_prefix, self.ai_prefix)

    def _last_turns(self, k: int) -> list[Message]:
        return _in_order(islice(self.chat_memory.turns_newest_first(), k))

    def _turns_within(
        self, limit: int, llm: Any, start: int = 0, stop: int | None = None
    ) -> list[Message]:
        """The newest whole turns between two positions that fit in `limit` tokens."""
        kept = []
        for turn in self.chat_memory.turns_newest_first(start, stop):
            text = write_lines(turn, self.human_prefix, self.ai_prefix)
            limit -= count_tokens(llm, text + "\n")  # the line break is a token too
            if limit < 0:
                break
            kept.append(turn)
        return _in_order(kept)


def _in_order(newest_first: Iterable[list[Message]]) -> list[Message]:
    return [message for turn in reversed(list(newest_first)) for message in turn]
