"""A chat model on OpenAI's service, or on any server that speaks the same language."""

import copy
import math
import re
import warnings
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from typing import Any

import openai
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from pydantic import SecretStr

from memkit.messages import HumanMessage, Message, to_openai
from memkit.models.base import LanguageModel, Stop, Usage, after_thinking, as_list
from memkit.models.chats import tidy_chat
from memkit.models.incoming import IncomingReply
from memkit.models.server import Server, sendable
from memkit.models.settings import check_count, check_temperature, one_of, request_fields
from memkit.models.tools import describe_tool

DEFAULT_MODEL = "gpt-5.4-mini"
BYTES_PER_TOKEN = 4
THINKING_TOKENS = 4096  # what a reasoning model gets on top of `max_new_tokens`
FIELDS = CompletionCreateParamsBase.__annotations__.keys() - {"messages", "n", "stream_options"}
# A word, or three characters of Chinese or Japanese, is seldom less than a token.
AT_LEAST_A_TOKEN = re.compile(r"[\u3040-\u9fff]{1,3}|[^\s\u3040-\u9fff]{1,40}")


class _NeedsRoomToThinkError(Exception):
    """The model turns out to reason, and has written nothing yet: ask it again."""


class OpenAI(LanguageModel):
    """A model reached through the official `openai` client. OpenAI charges for each call.

    >>> OpenAI()                                                  # reads OPENAI_API_KEY
    >>> OpenAI("llama3.2", base_url="http://localhost:11434/v1")  # Ollama needs no key

    A prompt that is a string is sent as one user message.

    Args:
        model: The model's name; `model_name` means the same. By default it is a compatible
            server's only model, or else gpt-5.4-mini.
        temperature: From 0 (repeatable) to 2. By default the server decides.
        max_tokens: The most that the model may write, its thinking included.
        max_new_tokens: The longest reply. A reasoning model gets 4,096 more tokens to think in.
        api_key: By default OPENAI_API_KEY, which is never sent to a different `base_url`.
        base_url: By default OPENAI_BASE_URL, or else OpenAI's own address.
        timeout: How many seconds the server may stay silent.
        max_retries: How often to try again after a passing fault.
        streaming: With False, the server is asked to send each reply in one piece.
        stop: Strings before which every reply is cut.
        **more: Fields of the request, such as `reasoning_effort`, `top_p` and `seed`, or any
            others in `extra_body={...}`; `default_headers` and `organization`; and LangChain's
            names for the arguments above, such as `openai_api_key`.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        model_name: str | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        max_new_tokens: int | None = None,
        api_key: str | SecretStr | None = None,
        base_url: str | None = None,
        timeout: float = 120,
        max_retries: int = 2,
        streaming: bool = True,
        stop: Stop = None,
        **more: Any,
    ) -> None:
        self._name: str | None = one_of(model=model or None, model_name=model_name or None)
        if self._name and self._name.startswith("sk-"):
            raise ValueError("The model's name looks like an API key. Pass a key as api_key=.")
        limit = one_of(
            max_tokens=max_tokens,
            max_completion_tokens=more.pop("max_completion_tokens", None),
            max_new_tokens=max_new_tokens,
        )
        self.max_new_tokens = None if limit is None else check_count("max_tokens", limit)
        self.temperature = None if temperature is None else check_temperature(temperature)
        self.streaming = streaming
        self.stop = as_list(stop)
        self._server = Server(base_url, api_key, timeout, max_retries, more)
        self._fields = request_fields(more, FIELDS, unneeded=["verbose", "stream_usage"])
        self._may_add_room = max_new_tokens is not None
        self._room_to_think = 0
        # Servers differ in which fields they know. These are the ones this server does without.
        self._unsent = {"max_tokens"} if self._server.is_openai else set()

    def __repr__(self) -> str:
        return f"OpenAI({self._name!r})" if self._name else "OpenAI()"

    @property
    def name(self) -> str:
        """The model's name. If none was given, a compatible server is asked for it once."""
        if not self._name:
            self._name = self._server.choose_model(DEFAULT_MODEL)
        return self._name

    def bind_tools(
        self,
        tools: Iterable[Any],
        *,
        tool_choice: str | dict[str, Any] | None = None,
        parallel_tool_calls: bool | None = None,
    ) -> "OpenAI":
        """Return a copy of this model that may ask for `tools`, in a reply's `tool_calls`.

        A tool is a function with type hints and a docstring, a dict in OpenAI's form, a pydantic
        class or a LangChain tool. Running it is up to you. `tool_choice` is "auto", "none",
        "required" or the name of a tool.
        """
        if isinstance(tool_choice, str) and tool_choice not in ("auto", "none", "required"):
            named = {"type": "function", "function": {"name": tool_choice}}
            tool_choice = "required" if tool_choice == "any" else named  # "any" is LangChain's
        bound = copy.copy(self)
        bound._fields = self._fields | {
            "tools": [describe_tool(tool) for tool in tools] or None,
            "tool_choice": tool_choice,
            "parallel_tool_calls": parallel_tool_calls,
        }
        return bound

    def get_num_tokens(self, text: str) -> int:
        """Estimate the tokens in `text`, at four bytes each. A reply's `usage` has true counts."""
        return math.ceil(len(text.encode("utf-8", "replace")) / BYTES_PER_TOKEN)

    def render(self, prompt: str | list[Message]) -> str:
        """Return a prompt as text, with its messages as they are sent."""
        return super().render(prompt if isinstance(prompt, str) else tidy_chat(prompt))

    def stream(
        self, prompt: str | Sequence[Any], stop: Stop = None, *, usage: Usage | None = None
    ) -> Generator[str, None, None]:
        """Yield the reply as it is written. Pass a `Usage` to get its counts and tool calls."""
        # Stop strings are never sent, because some models refuse them. They are applied here.
        return super().stream(prompt, self.stop + as_list(stop), usage=usage)

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        chat = tidy_chat([HumanMessage(prompt)] if isinstance(prompt, str) else prompt)
        room = self._room_to_think
        try:
            with closing(self._receive(chat, usage, room)) as pieces:
                reply = after_thinking(pieces)
                yield from _shortened(reply, self.max_new_tokens) if room else reply
        except _NeedsRoomToThinkError:
            self._room_to_think = THINKING_TOKENS
            yield from self._generate(prompt, usage)

    def _receive(self, chat: list[Message], usage: Usage, room: int) -> Generator[str, None, None]:
        """Make one request, and yield the text that comes back."""
        reply = IncomingReply(self._server, usage)
        with self._server.explaining_errors(self.name), self._request(chat, room) as stream:
            for text in reply.read(stream):
                if reply.shows_thinking and self._may_add_room and not room:
                    self._room_to_think = THINKING_TOKENS
                    if reply.ending in (None, "length") and not reply.has_begun:
                        raise _NeedsRoomToThinkError
                yield text
        reply.finish()
        _warn_if_cut(chat, usage.prompt_tokens)

    def _request(self, chat: list[Message], room: int) -> openai.Stream[Any]:
        limit = self.max_new_tokens and self.max_new_tokens + room
        optional: dict[str, Any] = {
            "max_completion_tokens": limit,
            "max_tokens": limit,
            "stream_options": self.streaming and {"include_usage": True},
        }
        sent = {key: value for key, value in optional.items() if value and key not in self._unsent}
        fields = {"stream": self.streaming, "temperature": self.temperature, **sent, **self._fields}
        try:
            stream: openai.Stream[Any] = self._server.client.chat.completions.create(
                model=sendable(self.name),
                messages=sendable(to_openai(chat)),
                stream=True,
                extra_body=sendable({k: v for k, v in fields.items() if v is not None}),
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "output limit was reached" in error.message and self._may_add_room and not room:
                raise _NeedsRoomToThinkError from None  # how OpenAI says that thinking took it all
            refused = [key for key in sent if key in (error.param or error.message)]
            limits = sent.keys() - {"stream_options"}
            if not refused or limits == {refused[0]}:  # never go on with no limit at all
                raise
            self._unsent.add(refused[0])
            return self._request(chat, room)
        return stream


def _shortened(pieces: Iterable[str], tokens: int | None) -> Generator[str, None, None]:
    """Pass on about this many tokens. Read the rest too, since the counts come last."""
    left = (tokens or 0) * BYTES_PER_TOKEN
    for piece in pieces:
        yield piece[: max(left, 0)]
        left -= len(piece)


def _warn_if_cut(chat: list[Message], tokens_read: int | None) -> None:
    """Some servers drop part of a long prompt and report no error, but their count shows it."""
    fewest = sum(len(AT_LEAST_A_TOKEN.findall(message.content)) for message in chat)
    if tokens_read and fewest > 200 and tokens_read < 0.9 * fewest:
        warnings.warn(
            f"The server read {tokens_read:,} tokens of a prompt that has at least {fewest:,}, so "
            "the model probably missed part of it. Raise the server's context size (for Ollama, "
            "set OLLAMA_CONTEXT_LENGTH), or use a memory that stays bounded.",
            stacklevel=2,
        )
