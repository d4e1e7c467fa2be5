"""Embeddings: a text goes in, and out comes a list of numbers that stands for its meaning.

Texts that mean much the same get lists that point much the same way. Every list has length 1.
A text too long for the model is read in parts, and the parts' lists are averaged.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import SecretStr

from memkit.models.files import MODELS, fetch
from memkit.models.settings import check_count, one_of, request_fields
from memkit.retrieval.vectors import Floats, unit


class _Embeddings(ABC):
    """What both kinds share. A subclass cuts a text into parts, and embeds parts."""

    def embed_documents(self, texts: Iterable[str]) -> list[list[float]]:
        """Return one vector for each text, in order."""
        if isinstance(texts, str):
            raise TypeError("embed_documents takes a list of texts. For one, use embed_query.")
        parts: list[Any] = []
        starts = []
        for text in texts:
            if not isinstance(text, str):
                raise TypeError(f"Only a string can be embedded, not a {type(text).__name__}.")
            starts.append(len(parts))
            parts += self._split(text)
        if not parts:
            return []
        weights = np.array([[len(part)] for part in parts], np.float32)
        sums = np.add.reduceat(unit(self._embed(parts)) * weights, starts)
        vectors: list[list[float]] = unit(sums).tolist()
        return vectors

    def embed_query(self, text: str) -> list[float]:
        """Return the vector of one text."""
        return self.embed_documents([text])[0]

    @abstractmethod
    def _split(self, text: str) -> list[Any]:
        """Return at least one part, each of them short enough for the model."""

    @abstractmethod
    def _embed(self, parts: list[Any]) -> Floats:
        """Return a row for each part."""


class LocalEmbeddings(_Embeddings):
    """all-MiniLM-L6-v2, run on the processor: 384 numbers a text, best in English, and free.

    >>> len(LocalEmbeddings().embed_query("My cat is called Miso."))
    384
    """

    name = MODELS["minilm"].title

    _PART_TOKENS = 254  # the model's makers use 256, and two of those mark the start and the end
    _BATCH_TOKENS = 1024

    def __init__(self) -> None:
        from memkit.models.runtime import Tokenizer, open_graph, shared

        folder = fetch("minilm", progress=True)
        self._tokenizer = shared(Tokenizer, folder)
        self._graph = shared(open_graph, folder)

    def __repr__(self) -> str:
        return "LocalEmbeddings()"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a new object, which shares the same weights."""
        return type(self), ()

    def _split(self, text: str) -> list[list[int]]:
        tokens = self._tokenizer.encode(text)
        first, last = self._tokenizer.control["[CLS]"], self._tokenizer.control["[SEP]"]
        starts = range(0, len(tokens) or 1, self._PART_TOKENS)
        return [[first, *tokens[at : at + self._PART_TOKENS], last] for at in starts]

    def _embed(self, parts: list[list[int]]) -> Floats:
        # Parts of equal length go together, so no time is spent on padding.
        rows_by_length: dict[int, list[int]] = {}
        for row, part in enumerate(parts):
            rows_by_length.setdefault(len(part), []).append(row)
        vectors = np.empty((len(parts), 384), np.float32)
        for length, rows in rows_by_length.items():
            step = self._BATCH_TOKENS // length
            for at in range(0, len(rows), step):
                batch = rows[at : at + step]
                tokens = np.array([parts[row] for row in batch], np.int64)
                inputs = {
                    "input_ids": tokens,
                    "attention_mask": np.ones_like(tokens),
                    "token_type_ids": np.zeros_like(tokens),
                }
                vectors[batch] = self._graph.run(None, inputs)[0].mean(axis=1)
        return vectors


class OpenAIEmbeddings(_Embeddings):
    """Embeddings from OpenAI, which charges for them, or from a compatible server.

    `model` is by default a compatible server's only model, or else text-embedding-3-small.
    `dimensions` asks for shorter vectors, and `chunk_size` is the most texts in one request.
    The arguments for the connection, and `extra_body`, are those of `OpenAI`.
    Any number of texts can be passed at once.
    """

    # The service counts tokens. No token is less than a byte, so counting bytes is safe.
    _PART = re.compile(rb".{1,8192}(?![\x80-\xbf])", re.DOTALL)  # never ends inside a character
    _BATCH_BYTES = 300_000

    def __init__(
        self,
        model: str | None = None,
        *,
        api_key: str | SecretStr | None = None,
        base_url: str | None = None,
        timeout: float = 120,
        max_retries: int = 2,
        chunk_size: int = 2048,
        **more: Any,
    ) -> None:
        from memkit.models.server import Server, sendable

        self._name: str | None = one_of(model=model, model_name=more.pop("model_name", None))
        self.chunk_size = min(check_count("chunk_size", chunk_size), 2048)
        self._server = Server(base_url, api_key, timeout, max_retries, more)
        unneeded = ["check_embedding_ctx_length", "tiktoken_enabled", "show_progress_bar"]
        self._fields = sendable(request_fields(more, ["dimensions", "user"], unneeded))

    def __repr__(self) -> str:
        return f"OpenAIEmbeddings({self._name!r})" if self._name else "OpenAIEmbeddings()"

    @property
    def name(self) -> str:
        """The model's name. If none was given, a compatible server is asked for it once."""
        if not self._name:
            self._name = self._server.choose_model("text-embedding-3-small")
        return self._name

    def _split(self, text: str) -> list[bytes]:
        data = text.encode("utf-8", "replace") or b" "  # the service refuses an empty text
        return self._PART.findall(data)

    def _embed(self, parts: list[bytes]) -> Floats:
        batches: list[list[str]] = [[]]
        size = 0
        for part in parts:
            size += len(part)
            if len(batches[-1]) == self.chunk_size or size > self._BATCH_BYTES:
                batches.append([])
                size = len(part)
            batches[-1].append(part.decode("utf-8"))
        return np.concatenate([self._request(batch) for batch in batches])

    def _request(self, batch: list[str]) -> Floats:
        create = self._server.client.embeddings.with_raw_response.create
        with self._server.explaining_errors(self.name):
            response = create(
                model=self.name, input=batch, encoding_format="float", extra_body=self._fields
            )
            answer = response.http_response.json()
        vectors = np.empty(0, np.float32)
        with suppress(AttributeError, LookupError, TypeError, ValueError):
            # Some servers number no vector, and some leave out only the 0. The sort keeps ties.
            items = sorted(answer["data"], key=lambda item: item.get("index") or 0)
            vectors = np.array([item["embedding"] for item in items], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(batch) or not vectors.size:
            problem = f"did not send a vector for each text. Is {self.name} an embedding model?"
            raise self._server.error(problem)
        return vectors
