"""A stand-in for a model, for lessons on mechanics and for tests."""

import re
import threading
from collections.abc import Callable, Generator, Sequence

from memkit.messages import Message
from memkit.models.base import LanguageModel, Usage
from memkit.words import count_words

_WORDS = re.compile(r"\s*\S+|\s+")
_numbering = threading.Lock()  # not kept in the model, so that a model can be copied


class ScriptedModel(LanguageModel):
    """A stand-in that says what you tell it to. It understands nothing.

    `replies` is one string, a list of strings to go round, or a function from the prompt's
    text to the reply. It records what it was sent in `prompts`, and counts words as tokens.
    """

    def __init__(self, replies: str | Sequence[str] | Callable[[str], str]) -> None:
        script = [replies] if isinstance(replies, str) else replies
        is_list = isinstance(script, Sequence) and all(isinstance(reply, str) for reply in script)
        if not (callable(script) or (is_list and script)):
            raise ValueError("Give ScriptedModel a string, a list of strings or a function.")
        self._script = script
        self._sent: list[str | list[Message]] = []

    @property
    def prompts(self) -> list[str]:
        """The text of each prompt it was sent, oldest first."""
        return [str(self.render(prompt)) for prompt in self._sent]

    def get_num_tokens(self, text: str) -> int:
        """Count words: a stand-in has no tokenizer."""
        return count_words(text)

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        with _numbering:
            number = len(self._sent)
            self._sent.append(prompt)
        script = self._script
        reply = script(self.render(prompt)) if callable(script) else script[number % len(script)]
        if not isinstance(reply, str):
            raise TypeError(f"The stand-in's function must return text, not {reply!r}.")
        yield from _WORDS.findall(reply)

    def __repr__(self) -> str:
        return f"ScriptedModel(a stand-in, calls={len(self._sent)})"
