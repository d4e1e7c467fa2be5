"""A connection to OpenAI or a compatible server, with errors that a beginner can act on."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import SecretStr

from memkit.models.errors import (
    SHORTEN_THE_PROMPT,
    ModelError,
    ModelUnavailableError,
    PromptTooLongError,
)
from memkit.models.settings import one_of

# A stream that breaks raises the errors of openai's HTTP library: httpx, or httpx2 from openai 3.
_HTTP = import_module("httpx" if openai.__version__.startswith("2.") else "httpx2")
OPENAI_URL = "https://api.openai.com/v1"
CHECK_THE_ADDRESS = "Check base_url or OPENAI_BASE_URL: the address usually ends in /v1."
SIGNS_OF_OVERFLOW = ("context_length", "context length", "context size", "context window")
SIGNS_OF_NO_CREDIT = ("insufficient_quota", "insufficient balance", "credit balance")
TOO_LONG = "found the text too long for {model} ({said}). " + SHORTEN_THE_PROMPT
NEEDS_A_KEY = (
    "needs a key: pass api_key=. OPENAI_API_KEY is sent only to OpenAI, or to the address in "
    "OPENAI_BASE_URL."
)
REFUSALS = {
    400: "refused the request ({said}). Check the model's name and settings.",
    401: "refused the key. Check api_key or OPENAI_API_KEY, or make a new one.",
    402: "says your account has no credit. Add some, or use LocalModel().",
    403: "does not let you use {model} ({said}). Check the key's permissions.",
    404: "has no model {model!r} ({said}). Old models are retired: choose another with model= or "
    "load_model('openai:NAME'). If the name is right: " + CHECK_THE_ADDRESS,
    429: "is getting too many requests ({said}). Wait a minute and try again.",
}


class Server:
    """An address, and the key that may be sent to it.

    `OPENAI_API_KEY` goes only to `OPENAI_BASE_URL` or, if that is not set, to OpenAI.
    Any other address gets a key only if one is passed in.
    """

    def __init__(
        self,
        base_url: str | None,
        api_key: str | SecretStr | None,
        timeout: float,
        max_retries: int,
        more: dict[str, Any],
    ) -> None:
        """Also take, out of `more`, the other arguments that concern the connection."""
        base_url = one_of(base_url=base_url, openai_api_base=more.pop("openai_api_base", None))
        api_key = one_of(api_key=api_key, openai_api_key=more.pop("openai_api_key", None))
        self._timeout = more.pop("request_timeout", None) or timeout or 120
        usual_url = _tidy(os.environ.get("OPENAI_BASE_URL")) or OPENAI_URL
        self.url = _tidy(base_url) or usual_url
        self.is_openai = self.url == OPENAI_URL
        self._label = _label_of(self.url)
        if api_key is None and self.url == usual_url:
            api_key = os.environ.get("OPENAI_API_KEY")
        self._key = _clean_key(api_key)
        headers = _clean_headers(more.pop("default_headers", None) or {})
        self._secrets = [self._key, *(v.removeprefix("Bearer ") for v in headers.values())]
        if self.is_openai and not self._key:
            raise ModelUnavailableError(
                "OpenAI needs an API key: set OPENAI_API_KEY, or pass api_key=. For a server on "
                "your own computer, set OPENAI_BASE_URL. The local model, LocalModel(), needs "
                "neither and is free."
            )
        self.client = openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",  # the client insists on one, even if the server doesn't
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, 5)),
            max_retries=max_retries,
            default_headers=headers,
            organization=more.pop("organization", more.pop("openai_organization", None)),
        )

    def __deepcopy__(self, memo: dict[int, Any]) -> "Server":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the key and the headers out of a pickle. Loading one reads the environment."""
        return Server, (self.url, None, self._timeout, self.client.max_retries, {})

    def choose_model(self, default: str) -> str:
        """Pick a model when none was named: the server's only one, or else `default`."""
        names = [] if self.is_openai else self._model_names()
        if len(names) == 1:
            return names[0]
        if names and default not in names:
            raise self.error(f"has several models. Choose one with model=: {', '.join(names[:20])}")
        return default

    def error(self, problem: str, kind: type[ModelError] = ModelError) -> ModelError:
        """Make an error that names this server and never holds the key."""
        return kind(f"The server at {self._label} {self._hide_key(problem)}")

    def not_the_api(self) -> ModelError:
        """Make the error for an answer that no OpenAI-compatible server would give."""
        return self.error(
            "sent a web page, or something else that is not a model's answer. "
            f"{CHECK_THE_ADDRESS} On public Wi-Fi, you may have to sign in first."
        )

    @contextmanager
    def explaining_errors(self, model: str) -> Iterator[None]:
        """Turn the client's errors into ours. The originals are hidden: they may quote the key."""
        try:
            yield
        except (openai.APITimeoutError, _HTTP.TimeoutException):
            problem = f"did not answer in time. If it is only slow, raise timeout={self._timeout}."
            raise self.error(problem, ModelUnavailableError) from None
        except (openai.APIConnectionError, _HTTP.RequestError):
            problem = "could not be reached, or hung up. Is it running, and are you online?"
            raise self.error(f"{problem} {CHECK_THE_ADDRESS}", ModelUnavailableError) from None
        except openai.APIError as error:
            raise self._explain(error, model) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise self.not_the_api() from None

    def _explain(self, error: openai.APIError, model: str) -> ModelError:
        status = getattr(error, "status_code", None)
        said = error.body.get("message") if isinstance(error.body, dict) else None
        said = self._hide_key(str(said or error.message))[:300]
        signs = f"{error.code} {error.type} {said}".lower()
        kind: type[ModelError] = ModelError
        if status == 401:
            problem = REFUSALS[401] if self._key else NEEDS_A_KEY
        elif any(sign in signs for sign in SIGNS_OF_OVERFLOW):
            problem, kind = TOO_LONG, PromptTooLongError
        elif any(sign in signs for sign in SIGNS_OF_NO_CREDIT):
            problem = REFUSALS[402]
        elif error.param == "temperature":
            problem = "does not take this temperature for {model}. Leave temperature out."
        elif status is None or status >= 500:
            problem = "failed ({said}). Try again; if the server is yours, read its log."
            kind = ModelUnavailableError
        else:
            problem = REFUSALS.get(status, REFUSALS[400])
        return self.error(problem.format(model=model, said=said), kind)

    def _model_names(self) -> list[str]:
        client = self.client.with_options(max_retries=0)
        try:
            listing = client.models.with_raw_response.list().http_response.json()
            return sorted(str(model["id"]) for model in listing["data"])
        except (openai.APIError, ValueError, LookupError, TypeError):
            return []  # not every server has a list, and the next request explains any fault

    def _hide_key(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) > 6:  # "x" or "ollama" is a placeholder, and a part of ordinary words
                text = text.replace(secret, "[key]")
        return text


def sendable(value: Any) -> Any:
    """Return JSON data with "?" in place of any half of an emoji, which UTF-8 can't carry."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def _tidy(url: str | None) -> str:
    return str(url or "").strip().rstrip("/")


def _label_of(url: str) -> str:
    """Check an address, and return it without any password or query."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError(
            "base_url or OPENAI_BASE_URL must be a whole address, such as "
            "http://localhost:11434/v1."
        )
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _clean_key(given: str | SecretStr | None) -> str:
    key = (given.get_secret_value() if isinstance(given, SecretStr) else given or "").strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise ValueError("The API key holds a space or an unusual character. Copy it again.")
    return key


def _clean_headers(headers: dict[str, str]) -> dict[str, str]:
    for value in headers.values():
        if not (isinstance(value, str) and value.isascii() and value.strip().isprintable()):
            raise ValueError("Each value in default_headers must be one line of plain ASCII text.")
    return {name: value.strip() for name, value in headers.items()}
