"""Stands between a memory and its model, to see what is summarised and to write nothing twice."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import cached_property
from typing import Any

from memkit.course.widgets.fates import Call
from memkit.messages import Message
from memkit.models.adapted import as_model
from memkit.models.base import LanguageModel, Stop, Usage, read_prompt


class ModelNeeded(BaseException):
    """A new reply is needed, and nobody has chosen to wait for it.

    It is not an `Exception`, so that a memory doesn't take it for a failure and carry on.
    """


class Recording:
    """The calls that one memory has made to models. `while_waiting` is called during each."""

    def __init__(self, while_waiting: Callable[[], object]) -> None:
        self.while_waiting = while_waiting
        self.may_ask = False
        self.replies: dict[str, str] = {}
        self.calls: list[Call] = []  # since the memory was last made
        self.failure: Exception | None = None  # a memory would only warn of it, out of sight


class RecordedModel(LanguageModel):
    """A model that repeats the reply in `recording` when it is sent the same prompt again."""

    def __init__(self, llm: Any, recording: Recording) -> None:
        self._llm = as_model(llm)
        self._recording = recording
        self.takes_messages = self._llm.takes_messages

    @cached_property
    def writer(self) -> LanguageModel:
        return RecordedModel(self._llm.writer, self._recording)

    def stream(
        self, prompt: Any, stop: Stop = None, *, usage: Usage | None = None
    ) -> Generator[str, None, None]:
        """Yield the recorded reply, or ask the model if the recording allows the wait."""
        recording, prompt = self._recording, read_prompt(prompt)
        text = str(self.render(prompt))
        if text not in recording.replies:
            recording.replies[text] = self._ask(prompt, stop)
        recording.calls.append((text, recording.replies[text]))
        yield recording.replies[text]

    def _ask(self, prompt: Any, stop: Stop) -> str:
        while_waiting, reply = self._recording.while_waiting, ""
        if not self._recording.may_ask:
            raise ModelNeeded
        while_waiting()
        try:
            with closing(self._llm.stream(prompt, stop)) as pieces:
                for piece in pieces:
                    reply += piece
                    while_waiting()
        except Exception as error:
            self._recording.failure = error
            raise
        return reply

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        return self.stream(prompt)

    def render(self, prompt: str | list[Message]) -> str:
        return self._llm.render(prompt)

    def get_num_tokens(self, text: str) -> int:
        return self._llm.get_num_tokens(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_llm"), name)
