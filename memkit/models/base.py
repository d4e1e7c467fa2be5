"""What every model does: `invoke` and `stream`, both built on one generator."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from memkit.concurrency import iterate_in_thread
from memkit.messages import Message, ToolCall, get_buffer_string, messages_from_dict
from memkit.models.totals import COUNTING

Stop = Sequence[str] | None


@dataclass
class Usage:
    """What a model reported about one call: its token counts, and any tools that it wants used.

    `cached_tokens` is how many of the prompt's tokens it did not have to read again.
    """

    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    cached_tokens: int | None = field(default=None, compare=False)
    tool_calls: tuple[ToolCall, ...] = field(default=(), repr=False)


class Reply(str):
    """A model's reply: ordinary text, with the call's token counts in `usage`.

    It also serves as an AI message, so you can add it to a history or to a list of messages.
    """

    usage: Usage
    type = "ai"

    def __new__(cls, text: str, usage: Usage | None = None) -> "Reply":
        reply = super().__new__(cls, text)
        reply.usage = usage or Usage()
        return reply

    @property
    def content(self) -> str:
        """The same text, for programs written for chat models that return a message."""
        return str(self)

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """The tools that the model asks you to run."""
        return self.usage.tool_calls


class LanguageModel(ABC):
    """A prompt goes in and text comes out.

    A prompt is text to continue, or a chat: a list of messages or `role`/`content` dicts.
    """

    takes_messages = True

    @abstractmethod
    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        """Yield the reply piece by piece, and note in `usage` any counts that are known."""

    @abstractmethod
    def get_num_tokens(self, text: str) -> int:
        """Count the tokens in a text."""

    @cached_property
    def writer(self) -> "LanguageModel":
        """The model that writes a memory's notes when the memory is given this one: itself."""
        return self

    def render(self, prompt: str | list[Message]) -> str:
        """Return a prompt as the text that the model reads."""
        return prompt if isinstance(prompt, str) else get_buffer_string(prompt)

    def count_prompt_tokens(self, prompt: str | list[Message]) -> int:
        """Count the tokens in a whole prompt."""
        return self.get_num_tokens(self.render(prompt))

    def invoke(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        """Return the whole reply, cut before the first of the `stop` strings."""
        usage = Usage()
        return Reply("".join(self.stream(prompt, stop, usage=usage)), usage)

    def predict(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        """The same as `invoke`."""
        return self.invoke(prompt, stop)

    __call__ = predict

    def stream(
        self, prompt: str | Sequence[Any], stop: Stop = None, *, usage: Usage | None = None
    ) -> Generator[str, None, None]:
        """Yield the reply as it is written. Pass a `Usage` to have the counts noted in it."""
        prompt, usage = read_prompt(prompt), usage or Usage()
        pieces = self._generate(prompt, usage)
        try:
            yield from self._deliver(pieces, prompt, stop, usage)
        finally:
            pieces.close()

    async def ainvoke(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        """The async form of `invoke`. Cancelling it stops the model."""
        usage = Usage()
        pieces = iterate_in_thread(self.stream(prompt, stop, usage=usage))
        return Reply("".join([piece async for piece in pieces]), usage)

    def astream(self, prompt: str | Sequence[Any], stop: Stop = None) -> AsyncIterator[str]:
        """The async form of `stream`."""
        return iterate_in_thread(self.stream(prompt, stop))

    def _deliver(
        self, pieces: Iterable[str], prompt: Any, stop: Stop, usage: Usage
    ) -> Iterator[str]:
        """Pass on the part of a model's writing that is its reply."""
        pieces = filter(None, after_thinking(iter(pieces)))
        if stop:
            pieces = until(pieces, as_list(stop))
        return self._counted(pieces, read_prompt(prompt), usage) if COUNTING.get() else pieces

    def _counted(
        self, pieces: Iterable[str], prompt: str | list[Message], usage: Usage
    ) -> Iterator[str]:
        """Add a call to the totals of `get_openai_callback`, even if its reader stops early."""
        counting, reply, finished = COUNTING.get(), "", False
        try:
            for piece in pieces:
                reply += piece
                yield piece
            finished = True
        finally:
            if finished or reply:
                read = usage.prompt_tokens or self.count_prompt_tokens(prompt)
                written = usage.reply_tokens or self.get_num_tokens(reply)
                for totals in counting:
                    totals.add(read, usage.cached_tokens or 0, written)


def read_prompt(prompt: str | Sequence[Any]) -> str | list[Message]:
    """Return a prompt as text or as a list of our messages."""
    if isinstance(prompt, str):
        return prompt
    if not isinstance(prompt, list | tuple):
        raise TypeError(f"A prompt is text or a list of messages, not {type(prompt).__name__}.")
    return messages_from_dict(prompt)


def as_list(stop: Stop) -> list[str]:
    """Return no stop strings, one or several as a list."""
    return [stop] if isinstance(stop, str) else list(stop or ())


def after_thinking(pieces: Iterator[str]) -> Iterator[str]:
    """Skip the `<think>...</think>` with which some models begin, and return the rest."""
    start = ""
    for piece in pieces:
        start += piece
        if not start.lstrip().startswith("<think>"):
            if not "<think>".startswith(start.lstrip()):
                return chain([start], pieces)
        elif reply := start.partition("</think>")[2].lstrip():
            return chain([reply], pieces)
    if not start.lstrip().startswith("<think>"):
        return iter([start])
    if "</think>" not in start:
        warnings.warn(
            "The model was still thinking when it stopped. Raise max_new_tokens.", stacklevel=2
        )
    return iter([])


def until(pieces: Iterable[str], stop: Sequence[str]) -> Generator[str, None, None]:
    """Pass text on until a stop string, holding back an ending that might be the start of one."""
    held = ""
    for piece in pieces:
        held += piece
        if found := [held.index(marker) for marker in stop if marker in held]:
            held = held[: min(found)]
            break
        starts = [n for marker in stop for n in range(len(marker)) if held.endswith(marker[:n])]
        if safe := len(held) - max(starts, default=0):
            yield held[:safe]
            held = held[safe:]
    if held:
        yield held
