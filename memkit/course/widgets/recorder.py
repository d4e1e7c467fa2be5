"""Stands between a memory and its model, so that no summary is written twice."""

from typing import Any

from memkit.models.base import Reply, Stop, read_prompt
from memkit.models.calling import ask, render


class ModelNeeded(BaseException):
    """A new reply is needed, and nobody has chosen to wait for it.

    It is not an `Exception`, so that a memory doesn't take it for a failure and carry on.
    """


class Recording:
    """The calls that one memory has made to models."""

    def __init__(self) -> None:
        self.replies: dict[str, str] = {}
        self.calls: list[tuple[str, str]] = []  # since the memory was last made
        self.may_wait = False


class RecordedModel:
    """A model that repeats the reply in `recording` when it is sent the same prompt again."""

    def __init__(self, llm: Any, recording: Recording) -> None:
        self._llm = llm
        self._recording = recording

    def invoke(self, prompt: Any, stop: Stop = None) -> Reply:
        """Return the recorded reply, or ask the model if the recording allows the wait."""
        recording, prompt = self._recording, read_prompt(prompt)
        text = render(self._llm, prompt)
        if text not in recording.replies:
            if not recording.may_wait:
                raise ModelNeeded
            recording.replies[text] = "".join(ask(self._llm, prompt, stop or ()))
        recording.calls.append((text, recording.replies[text]))
        return Reply(recording.replies[text])

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_llm"), name)
