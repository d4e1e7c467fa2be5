"""A chat model on OpenAI's service, or on any server that speaks the same language."""

import json
import math
from collections.abc import Generator, Iterator
from typing import Any

import openai
from pydantic import SecretStr

from memkit.messages import HumanMessage, Message
from memkit.models.base import LanguageModel, Usage
from memkit.models.server import Server
from memkit.models.settings import check_count, check_temperature

DEFAULT_MODEL = "gpt-5.4-mini"


class OpenAI(LanguageModel):
    """A model reached through the official `openai` client. OpenAI charges for each call.

    >>> OpenAI()                                                  # reads OPENAI_API_KEY
    >>> OpenAI("llama3.2", base_url="http://localhost:11434/v1")  # Ollama needs no key

    A prompt that is a string is sent as one user message.

    Args:
        model: The model's name; `model_name` means the same. By default it is a compatible
            server's only model, or else gpt-5.4-mini.
        temperature: From 0 (repeatable) to 2. By default the server decides.
        max_tokens: The longest reply; `max_new_tokens` means the same.
        api_key: By default OPENAI_API_KEY, which is never sent to a different `base_url`.
        base_url: By default OPENAI_BASE_URL, or else OpenAI's own address.
        timeout: How many seconds the server may stay silent.
        max_retries: How often to try again after a passing fault.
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
    ) -> None:
        if model and model_name:
            raise ValueError("model and model_name mean the same. Pass only one.")
        if max_tokens is not None and max_new_tokens is not None:
            raise ValueError("max_tokens and max_new_tokens mean the same. Pass only one.")
        self._name = model or model_name
        if self._name and self._name.startswith("sk-"):
            raise ValueError("The model's name looks like an API key. Pass a key as api_key=.")
        limit = max_new_tokens if max_tokens is None else max_tokens
        self.max_new_tokens = None if limit is None else check_count("max_tokens", limit)
        self.temperature = None if temperature is None else check_temperature(temperature)
        self._server = Server(base_url, api_key, timeout, max_retries)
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

    def get_num_tokens(self, text: str) -> int:
        """Estimate the tokens in `text`, at four bytes each. A reply's `usage` has true counts."""
        return math.ceil(len(text.encode("utf-8", "replace")) / 4)

    def _generate(self, prompt: str | list[Message], usage: Usage) -> Generator[str, None, None]:
        messages: list[Message] = [HumanMessage(prompt)] if isinstance(prompt, str) else prompt
        pieces: list[str] = []
        ending = None
        with self._server.explaining_errors(self.name), self._request(messages) as stream:
            for event in self._events(stream):
                try:
                    text, reason = _read(event, usage)
                except (AttributeError, LookupError, TypeError):
                    raise self._server.not_the_api() from None
                ending = reason or ending
                if text is not None:
                    pieces.append(text)
                    yield text
        self._check_ending(ending, pieces)

    def _request(self, messages: list[Message]) -> openai.Stream[Any]:
        # `stop` is never sent, because some models refuse it. LanguageModel applies it.
        optional: dict[str, Any] = {
            "max_completion_tokens": self.max_new_tokens,
            "max_tokens": self.max_new_tokens,
            "stream_options": {"include_usage": True},
        }
        sent = {key: value for key, value in optional.items() if value and key not in self._unsent}
        chat: Any = [{"role": message.role, "content": message.content} for message in messages]
        try:
            stream: openai.Stream[Any] = self._server.client.chat.completions.create(
                model=self.name,
                messages=chat,
                stream=True,
                temperature=openai.omit if self.temperature is None else self.temperature,
                **sent,
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            named = [key for key in sent if key in (error.param or error.message)]
            is_last_limit = (
                named != ["stream_options"] and len(sent.keys() - {"stream_options"}) < 2
            )
            if not named or is_last_limit:
                raise
            self._unsent.add(named[0])
            return self._request(messages)
        return stream

    def _events(self, stream: openai.Stream[Any]) -> Iterator[Any]:
        """Yield the server's events. A server that can't stream sends one, with everything."""
        kind = stream.response.headers.get("content-type", "")
        if "html" in kind:
            raise self._server.not_the_api()
        if "application/json" in kind:
            whole = json.loads(stream.response.read())
            if isinstance(whole, dict) and not whole.get("choices"):
                reason = whole.get("error", "no reason given")
                raise self._server.error(f"sent no reply ({reason}). Try again.")
            yield whole
        else:
            for chunk in stream:
                yield chunk.to_dict(warnings=False) if hasattr(chunk, "to_dict") else chunk

    def _check_ending(self, ending: str | None, pieces: list[str]) -> None:
        if ending is None:
            raise self._server.error("stopped before the reply was finished. Try again.")
        if ending == "content_filter":
            raise self._server.error("blocked the reply with its filter. Reword the message.")
        if ending == "length" and not any(pieces):
            raise self._server.error(
                "used up all its tokens before writing a word. Models that reason count their "
                "thinking too: raise max_tokens, or leave it out."
            )
        if not pieces:
            raise self._server.error("sent a reply with no text. Try again, or try another model.")


def _read(event: Any, usage: Usage) -> tuple[str | None, str | None]:
    """Return an event's text and why the reply ended, if it has them. Note any token counts."""
    if counts := event.get("usage"):
        usage.prompt_tokens = counts.get("prompt_tokens")
        usage.reply_tokens = counts.get("completion_tokens")
    choice = (event.get("choices") or [{}])[0]
    part = choice.get("delta") or choice.get("message") or {}
    text = part.get("refusal") or part.get("content")
    is_whole = "message" in choice and "delta" not in choice
    ending = choice.get("finish_reason") or ("stop" if is_whole else None)
    return text if isinstance(text, str) else None, ending
