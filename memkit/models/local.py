"""A small, real language model that runs on this computer."""

from collections.abc import Generator
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, ToolMessage
from memkit.models.adapter import ADAPTER, WRITER_ADAPTER
from memkit.models.base import LanguageModel, Usage, read_prompt
from memkit.models.chats import tidy_chat
from memkit.models.drafting import draft
from memkit.models.errors import SHORTEN_THE_PROMPT, PromptTooLongError
from memkit.models.files import CHAT_SIZES, MODELS, fetch
from memkit.models.neural_network import Floats, Network
from memkit.models.runtime import Tokenizer, read_config, shared
from memkit.models.settings import check_count, check_temperature

START, END, END_OF_TEXT = "<|im_start|>", "<|im_end|>", "<|endoftext|>"
# What the model's own chat template puts first in a chat that has no system message.
TRAINED_SYSTEM_MESSAGE = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
LONGEST_NOTE = 1024  # tokens. A memory cuts its notes to its own limit afterwards.
ADAPTERS = {"360m": ADAPTER, "writer": WRITER_ADAPTER, "published": None}  # on the same weights


class LocalModel(LanguageModel):
    """SmolLM2-Instruct, run on the processor. It needs no key, and no network after its download.

    >>> llm = LocalModel(max_new_tokens=20)
    >>> llm.invoke([HumanMessage("Hi!")])       # a list is a chat
    >>> llm.invoke("The capital of France is")  # a string is text to complete

    If a chat ends with an `AIMessage`, the model carries on writing that message.
    All `LocalModel`s of one size share their weights, so making another costs nothing.

    Args:
        size: "360m", which has the course's memory adapter; "published", which is the same model
            without it; "writer", which has an adapter for taking notes; "135m", which is quicker
            and often wrong; or "1.7b", which knows more, is several times slower, a 3.4 GB
            download, and needs about 4 GB of memory.
        max_new_tokens: The longest reply, in tokens.
        temperature: At 0 the model picks the likeliest token. Higher adds chance.
    """

    appends = True  # it loses lines when it copies a long summary, so it writes only new ones

    def __init__(
        self, size: str = "360m", *, max_new_tokens: int = 256, temperature: float = 0
    ) -> None:
        if size not in (*CHAT_SIZES, *ADAPTERS):
            raise ValueError(
                f"There is no local model {size!r}. "
                "Choose '360m', 'published', 'writer', '135m' or '1.7b'."
            )
        self.size = size
        self.max_new_tokens = check_count("max_new_tokens", max_new_tokens)
        self.temperature = check_temperature(temperature)
        weights = "360m" if size in ADAPTERS else size
        self.name = MODELS[weights].title
        self._adapter = ADAPTERS.get(size)
        self._folder = fetch(weights, progress=True)
        self.context_size: int = shared(read_config, self._folder)["max_position_embeddings"]

    def __repr__(self) -> str:
        chance = f", temperature={self.temperature}" if self.temperature else ""
        return f"LocalModel({self.size!r}, max_new_tokens={self.max_new_tokens}{chance})"

    @cached_property
    def writer(self) -> LanguageModel:
        """The local model that was trained to take notes, with room for a whole one."""
        return LocalModel("writer", max_new_tokens=LONGEST_NOTE)

    def render(self, prompt: str | list[Message]) -> str:
        """Return the exact text that the model reads, with the markers between messages."""
        return "".join(marker + text for marker, text in _lay_out(prompt))

    def get_num_tokens(self, text: str) -> int:
        """Count the tokens in `text`."""
        return len(self._tokenizer.encode(text))

    def count_prompt_tokens(self, prompt: str | list[Message]) -> int:
        """Count the tokens that the model reads for `prompt`, markers included."""
        return len(self._encode(prompt))

    def tokenize(self, text: str) -> list[str]:
        """Split `text` into the model's tokens. Part of a character shows as a placeholder."""
        tokenizer = self._tokenizer
        return [tokenizer.decode([token]) for token in tokenizer.encode(text)]

    def next_tokens(self, prompt: str | list[Message], k: int = 5) -> list[tuple[str, float]]:
        """Return the `k` likeliest next tokens with their chances, whatever the temperature."""
        k, tokens = check_count("k", k), self._encode_to_continue(prompt)
        network = shared(Network, self._folder)
        with network.cache_for(tokens, self._adapter) as cache:
            (scores,) = network.read(cache, tokens[len(cache.tokens) :])
        chances = np.exp(scores - scores.max())
        chances /= chances.sum()
        markers = {token: marker for marker, token in self._tokenizer.control.items()}
        return [
            (markers.get(token) or self._tokenizer.decode([token]), float(chances[token]))
            for token in np.argsort(-scores, kind="stable")[:k].tolist()
        ]

    def clear_cache(self) -> None:
        """Have the next prompt read from its start. Only the wait and `cached_tokens` change."""
        shared(Network, self._folder).forget()

    def bind_tools(self, tools: Any, **settings: Any) -> NoReturn:
        """Raise an error: this model can read tools' results, but can't choose tools."""
        raise NotImplementedError(
            "The local model is too small to choose tools. Use OpenAI(...).bind_tools(tools), or "
            "choose the tool in your own code, and show this model the result in a ToolMessage."
        )

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        tokens = self._encode_to_continue(prompt)
        usage.prompt_tokens, usage.reply_tokens = len(tokens), 0
        decode = self._tokenizer.decode_stream()
        begun = False
        for count, token in enumerate(self._predict(tokens, usage), start=1):
            usage.reply_tokens = count
            text = decode(token) or ""  # an emoji can take several tokens
            if piece := text if begun else text.lstrip():
                begun = True
                yield piece

    def _predict(self, prompt: list[int], usage: Usage) -> Generator[int, None, None]:
        """Choose a next token, read it, and go round again: that is all that writing is.

        Each step also reads a guess at the tokens after that, and keeps as much as was right.
        """
        network = shared(Network, self._folder)
        endings = {self._tokenizer.control[marker] for marker in (START, END, END_OF_TEXT)}
        tokens, limit = list(prompt), min(len(prompt) + self.max_new_tokens, self.context_size - 1)
        with network.cache_for(prompt, self._adapter) as cache:
            usage.cached_tokens = len(cache.tokens)
            while len(tokens) < limit:
                guesses = draft(tokens)[: limit - len(tokens) - 1]
                del cache.tokens[len(tokens) - 1 :]  # wrong guesses
                scores = network.read(
                    cache, tokens[len(cache.tokens) :] + guesses, len(guesses) + 1
                )
                for guess, row in zip([*guesses, None], scores, strict=True):
                    if (token := self._choose(row)) in endings:
                        del cache.tokens[len(tokens) :]  # so the next turn carries on from here
                        return
                    tokens.append(token)
                    yield token
                    if token != guess:
                        break

    def _choose(self, scores: Floats) -> int:
        if self.temperature:  # adding this noise is the same as drawing from the softmax
            noise = np.random.default_rng().gumbel(size=len(scores))
            return int(np.argmax(scores + self.temperature * noise))
        return int(np.argmax(scores))

    def _encode(self, prompt: str | list[Message]) -> list[int]:
        return encode_prompt(prompt, self._tokenizer)

    def _encode_to_continue(self, prompt: str | list[Message]) -> list[int]:
        tokens = self._encode(prompt)
        if not tokens:
            raise ValueError("The prompt is empty. Give the model some text to complete.")
        if len(tokens) >= self.context_size - 1:
            raise PromptTooLongError(
                f"The prompt has {len(tokens):,} tokens, but {self.name} has room for "
                f"{self.context_size:,}, its reply included. {SHORTEN_THE_PROMPT}"
            )
        return tokens

    @property
    def _tokenizer(self) -> Tokenizer:
        return shared(Tokenizer, self._folder)


def encode_prompt(prompt: str | list[Message], tokenizer: Tokenizer) -> list[int]:
    """Return the tokens that the model reads for a prompt."""
    tokens = []
    for marker, text in _lay_out(prompt):
        if marker:
            tokens.append(tokenizer.control[marker])
        tokens += tokenizer.encode(text)
    return tokens


def _lay_out(prompt: str | list[Message]) -> list[tuple[str, str]]:
    """Return a prompt as (marker, text) pairs. Kept apart, no text can pass for a marker."""
    prompt = read_prompt(prompt)
    if isinstance(prompt, str):
        return [("", prompt)]
    messages = _without_tool_roles(prompt)
    if not messages or messages[0].role != "system":
        messages.insert(0, SystemMessage(TRAINED_SYSTEM_MESSAGE))
    if messages[-1].role != "assistant":
        messages.append(AIMessage(""))
    parts = []
    for message in messages:
        parts += [(START, f"{message.role}\n{message.content}"), (END, "\n")]
    return parts[:-1]  # the last message stays open, for the model to write


def _without_tool_roles(chat: list[Message]) -> list[Message]:
    """The model knows no tool role, so write calls as the AI's words and results as the user's."""
    plain: list[Message] = []
    names: dict[str, str] = {}
    for message in chat:
        if isinstance(message, ToolMessage):
            name = names.get(message.tool_call_id, "the tool")
            plain.append(HumanMessage(f"Result of {name}:\n{message.content}"))
        elif message.tool_calls:
            names |= {call.id: call.name for call in message.tool_calls}
            calls = [f"I will call {call}." for call in message.tool_calls]
            plain.append(AIMessage(" ".join([message.content, *calls]).strip()))
        else:
            plain.append(message)
    return plain if plain == chat else tidy_chat(plain)  # several results make one message
