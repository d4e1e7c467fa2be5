"""A small, real language model that runs on this computer."""

from collections.abc import Generator
from typing import Any, NoReturn

import numpy as np

from memkit.messages import AIMessage, HumanMessage, Message, SystemMessage, ToolMessage
from memkit.models.base import LanguageModel, Usage, read_prompt, tidy_chat
from memkit.models.echoes import Echoes, earlier_messages
from memkit.models.errors import SHORTEN_THE_PROMPT, PromptTooLongError
from memkit.models.files import CHAT_SIZES, MODELS, fetch
from memkit.models.neural_network import Floats, Network
from memkit.models.runtime import Tokenizer, read_config, shared
from memkit.models.settings import check_count, check_temperature

START, END, END_OF_TEXT = "<|im_start|>", "<|im_end|>", "<|endoftext|>"
# What the model's own chat template puts first in a chat that has no system message.
TRAINED_SYSTEM_MESSAGE = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


class LocalModel(LanguageModel):
    """SmolLM2-Instruct, run on the processor. It needs no key, and no network after its download.

    >>> llm = LocalModel(max_new_tokens=20)
    >>> llm.invoke([HumanMessage("Hi!")])       # a list is a chat
    >>> llm.invoke("The capital of France is")  # a string is text to complete

    If a chat ends with an `AIMessage`, the model carries on writing that message.
    All `LocalModel`s of one size share their weights, so making another costs nothing.

    Args:
        size: "360m"; "135m", which is quicker and often wrong; or "1.7b", which is right more
            often, several times slower, a 3.4 GB download, and needs about 4 GB of memory.
        max_new_tokens: The longest reply, in tokens.
        temperature: At 0 the model picks the likeliest token. Higher adds chance.
        avoid_echoes: Make it less likely that a reply opens as earlier messages of the chat did.
            Without this, a small model soon gives one reply to everything. Turn it off where
            replies should repeat, as when the earlier ones are examples of labels to choose from.
    """

    is_small = True  # so memories ask it for one short note at a time

    def __init__(
        self,
        size: str = "360m",
        *,
        max_new_tokens: int = 256,
        temperature: float = 0,
        avoid_echoes: bool = True,
    ) -> None:
        if size not in CHAT_SIZES:
            raise ValueError(f"There is no local model {size!r}. Choose '360m', '135m' or '1.7b'.")
        self.size = size
        self.name = MODELS[size].title
        self.max_new_tokens = check_count("max_new_tokens", max_new_tokens)
        self.temperature = check_temperature(temperature)
        self.avoid_echoes = avoid_echoes
        self._folder = fetch(size, progress=True)
        self.context_size: int = shared(read_config, self._folder)["max_position_embeddings"]

    def __repr__(self) -> str:
        chance = f", temperature={self.temperature}" if self.temperature else ""
        plain = "" if self.avoid_echoes else ", avoid_echoes=False"
        return f"LocalModel({self.size!r}, max_new_tokens={self.max_new_tokens}{chance}{plain})"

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
        tokens = self._encode(prompt)
        if not tokens:
            raise ValueError("The prompt is empty. Give the model some text to complete.")
        if len(tokens) >= self.context_size:
            raise PromptTooLongError(
                f"The prompt has {len(tokens):,} tokens, but {self.name} has room for "
                f"{self.context_size:,}, its reply included. {SHORTEN_THE_PROMPT}"
            )
        usage.prompt_tokens, usage.reply_tokens = len(tokens), 0
        decode = self._tokenizer.decode_stream()
        earlier = earlier_messages(prompt) if self.avoid_echoes else []
        echoes = Echoes(earlier, self._tokenizer.encode)
        begun = False
        for count, token in enumerate(self._predict(tokens, echoes, usage), start=1):
            usage.reply_tokens = count
            text = decode(token) or ""  # an emoji can take several tokens
            if piece := text if begun else text.lstrip():
                begun = True
                yield piece

    def _predict(
        self, tokens: list[int], echoes: Echoes, usage: Usage
    ) -> Generator[int, None, None]:
        """Choose a next token, read it, and go round again: that is all that writing is."""
        network = shared(Network, self._folder)
        endings = {self._tokenizer.control[marker] for marker in (START, END, END_OF_TEXT)}
        with network.cache_for(tokens) as cache:
            usage.cached_tokens = len(cache.tokens)
            unread = tokens[len(cache.tokens) :]
            written: list[int] = []
            for _ in range(min(self.max_new_tokens, self.context_size - len(tokens))):
                token = self._choose(echoes.discourage(network.read(cache, unread), written))
                if token in endings:
                    return
                yield token
                written.append(token)
                unread = [token]

    def _choose(self, scores: Floats) -> int:
        if self.temperature:  # adding this noise is the same as drawing from the softmax
            noise = np.random.default_rng().gumbel(size=len(scores))
            return int(np.argmax(scores + self.temperature * noise))
        return int(np.argmax(scores))

    def _encode(self, prompt: str | list[Message]) -> list[int]:
        tokenizer = self._tokenizer
        tokens = []
        for marker, text in _lay_out(prompt):
            if marker:
                tokens.append(tokenizer.control[marker])
            tokens += tokenizer.encode(text)
        return tokens

    @property
    def _tokenizer(self) -> Tokenizer:
        return shared(Tokenizer, self._folder)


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
