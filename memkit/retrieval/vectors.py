"""Texts as rows of a matrix, so that one multiplication compares a query with all of them."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# A vector takes eight times more room as a Python list, so only this many are held that way.
_BATCH = 1024


@runtime_checkable
class Embeddings(Protocol):
    """Anything that turns text into vectors: memkit's embeddings, LangChain's or your own."""

    def embed_documents(self, texts: list[str], /) -> list[list[float]]:
        """Return one vector for each text to be stored."""

    def embed_query(self, text: str, /) -> list[float]:
        """Return the vector of a text to search for."""


def check_embeddings(value: object) -> Embeddings:
    """Return the value if it can embed text, and refuse it if not."""
    if isinstance(value, type) or not isinstance(value, Embeddings):
        raise ValueError(
            "Pass an object with embed_documents and embed_query methods, "
            "such as LocalEmbeddings()."
        )
    return value


def embed_texts(embeddings: Embeddings, texts: Sequence[str]) -> Floats:
    """Embed one or more texts, and return a matrix with a row of length 1 for each."""
    return np.vstack(list(embed_in_batches(embeddings, texts)))


def embed_in_batches(embeddings: Embeddings, texts: Sequence[str]) -> Iterator[Floats]:
    """Yield the rows of `embed_texts` a batch at a time, so that a failure loses only one."""
    for start in range(0, len(texts), _BATCH):
        batch = list(texts[start : start + _BATCH])
        yield _unit_rows(embeddings.embed_documents(batch), len(batch))


def embed_query(embeddings: Embeddings, query: str) -> Floats:
    """Embed a query, and return its vector scaled to length 1."""
    vector: Floats = _unit_rows([embeddings.embed_query(query)], 1)[0]
    return vector


def fingerprint(embeddings: Embeddings) -> str:
    """Return a name that differs between embedding models, whose vectors must never be mixed.

    Embeddings need not say what they are, so this looks at the vector of a fixed sentence.
    """
    vector = embed_query(embeddings, "Which model made the numbers for this short sentence?")
    return f"{type(embeddings).__name__} {len(vector)} {sorted(best_first(vector, 4))}"


def best_first(scores: Floats, count: int) -> list[int]:
    """Return the positions of the `count` highest scores. Of two equal ones, the later wins."""
    lowest = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    best = np.flatnonzero(scores >= lowest)  # much quicker than sorting every score
    order: list[int] = best[np.argsort(scores[best], kind="stable")[::-1][:count]].tolist()
    return order


def with_neighbours(values: NDArray[Any], reach: int) -> Floats:
    """Add to each number, or row, the `reach` before it and the `reach` after it."""
    values = values.astype(np.float32)
    sums = values.copy()
    for step in range(1, reach + 1):
        sums[step:] += values[:-step]
        sums[:-step] += values[step:]
    return sums


def unit(rows: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths == 0, 1, lengths), np.float32)


def _unit_rows(vectors: list[list[float]], expected: int) -> Floats:
    """Check what the embeddings returned, and scale each vector."""
    problem = "The embeddings must return one list of finite numbers a text, all of one length."
    try:
        rows = np.array(vectors, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise ValueError(problem) from error
    if rows.ndim != 2 or len(rows) != expected or not rows.size or not np.isfinite(rows).all():
        raise ValueError(problem)
    return unit(rows)


class VectorIndex:
    """A growing matrix of vectors of length 1, numbered in the order added."""

    def __init__(self) -> None:
        self._matrix: Floats = np.empty((0, 0), dtype=np.float32)
        self._count = 0

    @property
    def rows(self) -> Floats:
        """The vectors, without the spare room that follows them."""
        return self._matrix[: self._count]

    def add(self, rows: Floats) -> None:
        """Append rows. The room doubles when it runs out, so adding stays cheap."""
        self._check_width(rows.shape[1])
        end = self._count + len(rows)
        if self._count == 0:
            self._matrix = rows
        else:
            if end > len(self._matrix):
                larger = np.zeros((2 * end, rows.shape[1]), dtype=np.float32)
                larger[: self._count] = self.rows
                self._matrix = larger
            self._matrix[self._count : end] = rows
        self._count = end

    def keep(self, numbers: list[int]) -> None:
        """Drop every row but these, which are numbered again from 0."""
        self._matrix, self._count = self.rows[numbers], len(numbers)

    def scores(self, query: Floats) -> Floats:
        """Return the cosine similarity of the query to every row."""
        self._check_width(len(query))
        if self._count == 0:
            return np.empty(0, dtype=np.float32)
        # The same as `rows @ query`, but on one core, and equal rows get exactly equal scores.
        scores: Floats = np.vecdot(self.rows, query)
        return scores

    def __getstate__(self) -> dict[str, Any]:
        """Leave the spare room out of copies and pickles."""
        return vars(self) | {"_matrix": self.rows}

    def _check_width(self, width: int) -> None:
        if self._count and width != self._matrix.shape[1]:
            raise ValueError(
                f"The embeddings gave a vector of {width} numbers, but the stored ones have "
                f"{self._matrix.shape[1]}. Use the embeddings that made the stored vectors."
            )
