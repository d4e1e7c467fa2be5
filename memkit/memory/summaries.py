"""Memories that have a model rewrite old turns as a summary.

The summary is stored with the history, together with the number of messages folded into it.
So a failed model call or a restart loses nothing: the next save starts from that number.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, PlainSerializer

from memkit.history.base import BaseChatMessageHistory
from memkit.memory.chat import BaseChatMemory, Count
from memkit.memory.prompts import SUMMARY_PROMPT
from memkit.memory.writing import MOST_TOKENS_READ, clip, keep_newest, or_warn, prompt_with, write
from memkit.messages import Message, SystemMessage, message_class
from memkit.models.calling import Model, count_tokens
from memkit.serializable import NESTED
from memkit.speakers import indent
from memkit.transcript import Transcript


class _SummarisingMemory(BaseChatMemory):
    llm: Model = Field(exclude=True)
    prompt: Annotated[Any, prompt_with("summary", "new_lines"), NESTED] = SUMMARY_PROMPT
    max_summary_tokens: Count = 200  # less than LocalModel's longest reply, so it can overflow
    memory_key: str = "history"
    summary_message_cls: Annotated[
        type[Message],
        BeforeValidator(lambda cls: message_class(getattr(cls, "__name__", cls))),
        PlainSerializer(lambda cls: cls.type),
    ] = SystemMessage
    _NOTE: ClassVar[str]

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def predict_new_summary(self, messages: Sequence[Message], existing_summary: str) -> str:
        """Ask the model to fold messages into a summary, and return it. Nothing is stored."""
        new_lines = clip(self.llm, self._text(messages), MOST_TOKENS_READ)
        summary = write(self.llm, self.prompt, summary=existing_summary, new_lines=new_lines)
        return keep_newest(self.llm, summary, self.max_summary_tokens)

    @abstractmethod
    def _fold_up_to(self, folded: int) -> int:
        """The position in the history up to which messages belong in the summary."""

    def _catch_up(self) -> None:
        with or_warn("update the summary", "The turn is kept, and the next save will try again."):
            self._fold()

    def _fold(self, step: int | None = None) -> None:
        history = self.chat_memory
        if self.max_summary_tokens == 0:
            return
        with history.lock:
            log_id = history.log_id
            summary, folded = self._stored()
            for batch in self._batches(history.read(folded, self._fold_up_to(folded)), step):
                summary, folded = self.predict_new_summary(batch, summary), folded + len(batch)
                if not summary:
                    raise ValueError("the model wrote an empty summary")
                history.set_note(self._NOTE, {"text": summary, "folded": folded}, log_id)

    def _batches(self, messages: list[Message], step: int | None) -> Iterator[list[Message]]:
        """Split a backlog into `step` messages at a time, or as many as the model can read."""
        batch: list[Message] = []
        size = 0
        for message in messages:
            tokens = count_tokens(self.llm, self._text([message]) + "\n")
            starts_turn_when_half_full = message.type == "human" and size > MOST_TOKENS_READ / 2
            too_big = size + tokens > MOST_TOKENS_READ
            if batch and (len(batch) == step or starts_turn_when_half_full or too_big):
                yield batch
                batch, size = [], 0
            batch.append(message)
            size += tokens
        if batch:
            yield batch

    def _stored(self) -> tuple[str, int]:
        match self.chat_memory.get_note(self._NOTE):
            case None:
                return "", 0
            case {"text": str(text), "folded": int(folded)} if folded >= 0:
                return text, folded
        raise ValueError(
            f"The stored summary is damaged. Call chat_memory.set_note({self._NOTE!r}, None), "
            "and the next save will write it again."
        )

    def _view(self, limit: int) -> tuple[str, list[Message]]:
        """The summary, and the newest turns that are not in it and fit in `limit` tokens."""
        summary, folded = self._stored()
        recent = self._turns_within(limit, self.llm, start=folded)
        return keep_newest(self.llm, summary, self.max_summary_tokens), recent


class ConversationSummaryMemory(_SummarisingMemory):
    """Shows a summary of the whole conversation, which `llm` rewrites after every turn.

    Past `max_summary_tokens`, its first sentences are dropped. A custom `prompt` has the gaps
    {summary} and {new_lines}. `buffer=` gives a summary that covers what is in `chat_memory`.
    """

    _NOTE: ClassVar[str] = "summary"

    def __init__(self, *, buffer: str | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        if buffer:
            self.buffer = buffer

    @classmethod
    def from_messages(
        cls,
        llm: Any,
        chat_memory: BaseChatMessageHistory,
        *,
        summarize_step: int = 2,
        **settings: Any,
    ) -> Self:
        """Summarise an existing history now, `summarize_step` messages to a model call."""
        if summarize_step < 1:
            raise ValueError("summarize_step must be at least 1.")
        memory = cls(llm=llm, chat_memory=chat_memory, **settings)
        memory._fold(summarize_step)
        return memory

    @property
    def buffer(self) -> str:
        """The summary."""
        return self._stored()[0]

    @buffer.setter
    def buffer(self, text: str) -> None:
        self.chat_memory.set_note(self._NOTE, {"text": str(text), "folded": len(self.chat_memory)})

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Return the summary, followed by the newest turns that it has yet to catch up with."""
        summary, waiting = self._view(self.max_summary_tokens)
        messages = [self.summary_message_cls(summary), *waiting]
        if self.return_messages:
            return {self.memory_key: messages}
        lines = [indent(summary, [self.human_prefix, self.ai_prefix]), self._text(waiting)]
        text = "\n".join(filter(None, lines))
        return {self.memory_key: Transcript(text, messages if summary else waiting)}

    def _fold_up_to(self, folded: int) -> int:
        return len(self.chat_memory)


class ConversationSummaryBufferMemory(_SummarisingMemory):
    """Shows the newest turns word for word, after a summary of the older ones.

    `max_token_limit` bounds the turns and `max_summary_tokens` the summary. `llm` is called
    only when a turn no longer fits. A custom `prompt` has the gaps {summary} and {new_lines}.
    """

    max_token_limit: Count = 2000
    _NOTE: ClassVar[str] = "summary_buffer"

    def __init__(self, *, moving_summary_buffer: str | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        if moving_summary_buffer:
            self.moving_summary_buffer = moving_summary_buffer

    @property
    def moving_summary_buffer(self) -> str:
        """The summary of the turns that no longer fit."""
        return self._stored()[0]

    @moving_summary_buffer.setter
    def moving_summary_buffer(self, text: str) -> None:
        with self.chat_memory.lock:
            self.chat_memory.set_note(self._NOTE, {"text": str(text), "folded": self._stored()[1]})

    @property
    def buffer_as_messages(self) -> list[Message]:
        """What this memory shows, as messages."""
        summary, recent = self._view(self.max_token_limit)
        return [self.summary_message_cls(summary), *recent] if summary else recent

    @property
    def buffer(self) -> str | list[Message]:
        """What this memory shows: text, or messages if `return_messages` is set."""
        messages = self.buffer_as_messages
        return messages if self.return_messages else self._text(messages)

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return {self.memory_key: self.buffer}

    def prune(self) -> None:
        """Summarise now the turns that don't fit. Saving a turn does this by itself."""
        self._fold()

    def _fold_up_to(self, folded: int) -> int:
        end = len(self.chat_memory)
        return end - len(self._turns_within(self.max_token_limit, self.llm, folded, end))
