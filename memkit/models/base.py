"""What memkit's own models share: `invoke` and `stream`, built on one generator."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from memkit.concurrency import in_thread, iterate_in_thread
from memkit.messages import Message, messages_from_dict
from memkit.transcript import get_buffer_string

Stop = Sequence[str] | None


@dataclass
class Usage:
    """The token counts of one call, where the model reported them."""

    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class Reply(str):
    """A model's reply: ordinary text, with the call's token counts in `usage`."""

    usage: Usage

    def __new__(cls, text: str, usage: Usage | None = None) -> "Reply":
        reply = super().__new__(cls, text)
        reply.usage = usage or Usage()
        return reply

    @property
    def content(self) -> str:
        """The same text, for programs written for chat models that return a message."""
        return str(self)


class LanguageModel(ABC):
    """A prompt goes in and text comes out.

    A prompt is text to continue, or a chat: a list of messages or `role`/`content` dicts.
    """

    @abstractmethod
    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        """Yield the reply piece by piece, and note in `usage` any counts that are known."""

    @abstractmethod
    def get_num_tokens(self, text: str) -> int:
        """Count the tokens in a text."""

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

    def stream(
        self, prompt: str | Sequence[Any], stop: Stop = None, *, usage: Usage | None = None
    ) -> Generator[str, None, None]:
        """Yield the reply as it is written. Pass a `Usage` to have the counts noted in it."""
        with closing(self._generate(read_prompt(prompt), usage or Usage())) as pieces:
            yield from until(pieces, [stop] if isinstance(stop, str) else stop or ())

    async def ainvoke(self, prompt: str | Sequence[Any], stop: Stop = None) -> Reply:
        """The async form of `invoke`."""
        reply: Reply = await in_thread(self.invoke, prompt, stop)
        return reply

    def astream(self, prompt: str | Sequence[Any], stop: Stop = None) -> AsyncIterator[str]:
        """The async form of `stream`."""
        return iterate_in_thread(self.stream(prompt, stop))


def read_prompt(prompt: str | Sequence[Any]) -> str | list[Message]:
    """Return a prompt as text or as a list of our messages."""
    if isinstance(prompt, str):
        return prompt
    if not isinstance(prompt, list | tuple):
        raise TypeError(f"A prompt is text or a list of messages, not {type(prompt).__name__}.")
    if all(issubclass(kind, Message) for kind in set(map(type, prompt))):
        return list(prompt)
    return messages_from_dict(prompt)


def until(pieces: Iterable[str], stop: Sequence[str]) -> Generator[str, None, None]:
    """Pass text on until a stop string, holding back an ending that might be the start of one."""
    if not stop:
        yield from filter(None, pieces)
        return
    held = ""
    for piece in pieces:
        held += piece
        if found := [held.index(marker) for marker in stop if marker in held]:
            held = held[: min(found)]
            break
        starts = [n for marker in stop for n in range(len(marker)) if held.endswith(marker[:n])]
        if safe := len(held) - max(starts):
            yield held[:safe]
            held = held[safe:]
    if held:
        yield held
