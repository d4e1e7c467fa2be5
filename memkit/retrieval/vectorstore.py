"""A store that finds documents by meaning.

Every search compares the query with every document. That is exact, and quick up to some hundreds
of thousands of documents. Beyond that, use a vector database through its LangChain retriever.
"""

import os
import uuid
from collections.abc import Iterable, Mapping
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from memkit.concurrency import Lock
from memkit.retrieval.documents import Document, Filter, as_documents, check_search
from memkit.retrieval.retriever import VectorStoreRetriever
from memkit.retrieval.storefile import Entry, read_store, write_store
from memkit.retrieval.vectors import (
    Embeddings,
    VectorIndex,
    best_first,
    check_embeddings,
    embed_query,
    embed_texts,
)


class InMemoryVectorStore:
    """Holds documents with their vectors, and finds those nearest in meaning to a query.

        store = InMemoryVectorStore(LocalEmbeddings())
        store.add_texts(["I have a cat", "I live in Oslo"])
        store.similarity_search("Any pets?", k=1)

    A `filter` is a dict of metadata that a document must have, or a function from a document to
    true or false. Threads may share a store, and the documents that it returns are copies.
    """

    def __init__(self, embedding: Embeddings) -> None:
        self.embeddings = check_embeddings(embedding)
        self._entries: list[Entry] = []  # entry i goes with row i of the index
        self._rows: dict[str, int] = {}
        self._index = VectorIndex()
        self._lock = Lock()

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str],
        embedding: Embeddings,
        metadatas: Iterable[Mapping[str, Any]] | None = None,
        *,
        ids: Iterable[str | None] | None = None,
    ) -> Self:
        """Make a store that holds these texts."""
        store = cls(embedding)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    @classmethod
    def from_documents(cls, documents: Iterable[Document], embedding: Embeddings) -> Self:
        """Make a store that holds these documents."""
        store = cls(embedding)
        store.add_documents(documents)
        return store

    @property
    def documents(self) -> list[Document]:
        """Every document, oldest first."""
        with self._lock:
            return [_document(entry) for entry in self._entries]

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: Iterable[Mapping[str, Any]] | None = None,
        *,
        ids: Iterable[str | None] | None = None,
    ) -> list[str]:
        """Add all of the texts or none, and return their ids. A known id is replaced."""
        texts = _as_strings(texts, "texts")
        metadatas = [{}] * len(texts) if metadatas is None else list(metadatas)
        ids = [None] * len(texts) if ids is None else _as_list(ids, "ids")
        if not len(texts) == len(metadatas) == len(ids):
            raise ValueError("Give one metadata dict and one id for each text, or none at all.")
        if not all(isinstance(metadata, Mapping) for metadata in metadatas):
            raise TypeError("metadatas must be a list of dicts, one for each text.")
        new_ids = _as_strings((uuid.uuid4().hex if id is None else id for id in ids), "ids")
        if len(set(new_ids)) < len(new_ids):
            raise ValueError("Two of the documents have the same id. Give each its own.")
        if texts:
            entries = list(map(Entry, new_ids, texts, (deepcopy(dict(m)) for m in metadatas)))
            vectors = embed_texts(self.embeddings, texts)
            with self._lock:
                replaced = {self._rows[id] for id in new_ids if id in self._rows}
                self._index.add(vectors)
                self._rows.update((id, row) for row, id in enumerate(new_ids, len(self)))
                self._entries += entries
                self._drop(replaced)
        return new_ids

    def add_documents(
        self, documents: Iterable[Document], ids: Iterable[str | None] | None = None
    ) -> list[str]:
        """Add documents, and return their ids. One that has no id is given a new one."""
        documents = as_documents(documents)
        return self.add_texts(
            [document.page_content for document in documents],
            [document.metadata for document in documents],
            ids=[document.id for document in documents] if ids is None else ids,
        )

    def get_by_ids(self, ids: Iterable[str]) -> list[Document]:
        """Return the documents with these ids. Unknown ids are passed over."""
        with self._lock:
            return [_document(self._entries[row]) for row in self._rows_of(ids)]

    def delete(self, ids: Iterable[str] | None = None, *, filter: Filter = None) -> None:
        """Delete the documents with these ids, or those that pass a filter, and their vectors."""
        if isinstance(ids, dict) or (ids is None and not filter):
            raise ValueError("Say what to delete: delete(ids) or delete(filter={'user': 'ana'}).")
        check_search(filter=filter)
        with self._lock:
            rows = range(len(self)) if ids is None else self._rows_of(ids)
            self._drop({row for row in rows if _passes(self._entries[row], filter)})

    def similarity_search(self, query: str, k: int = 4, filter: Filter = None) -> list[Document]:
        """Return the `k` documents nearest in meaning to the query, best first."""
        return [document for document, _ in self.similarity_search_with_score(query, k, filter)]

    def similarity_search_with_score(
        self, query: str, k: int = 4, filter: Filter = None
    ) -> list[tuple[Document, float]]:
        """Return the `k` nearest documents, each with its cosine similarity (1 is the same).

        Of two documents that score the same, the newer comes first.
        """
        check_search(k, filter)
        if not isinstance(query, str):
            raise TypeError(f"The query must be text, not {type(query).__name__}.")
        if k == 0 or not self._entries:
            return []
        vector = embed_query(self.embeddings, query)
        with self._lock:
            scores = self._index.scores(vector)
            ranked = best_first(scores, k if filter is None else len(scores))
            best = islice((row for row in ranked if _passes(self._entries[row], filter)), k)
            return [(_document(self._entries[row]), float(scores[row])) for row in best]

    def as_retriever(
        self, *, search_kwargs: Mapping[str, Any] | None = None, search_type: str = "similarity"
    ) -> VectorStoreRetriever:
        """Return a retriever that searches this store, such as `search_kwargs={"k": 2}`."""
        if search_type != "similarity":
            raise ValueError(f"The only search_type is 'similarity', not {search_type!r}.")
        return VectorStoreRetriever(vectorstore=self, search_kwargs=search_kwargs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the store to one file, such as `store.npz`. Its metadata must suit JSON."""
        with self._lock:
            write_store(Path(path), _name(self.embeddings), self._entries, self._index.rows)

    @classmethod
    def load(cls, path: str | os.PathLike[str], embedding: Embeddings) -> Self:
        """Read a saved store. Embeddings other than those that made it are refused.

        Embeddings are known by their `name`. If they have none, one document is embedded again
        to see whether it gets the same vector.
        """
        store = cls(embedding)
        saved_name, entries, vectors = read_store(Path(path))
        name = _name(embedding)
        same = saved_name == name
        if entries and not (saved_name and name):
            again = embed_texts(embedding, [entries[0].text])[0]
            same = again.shape == vectors[0].shape and np.allclose(again, vectors[0], atol=0.01)
        if not same:
            raise ValueError(
                f"{path} was made with other embeddings ({saved_name or 'unnamed'}) than these "
                f"({name or type(embedding).__name__}), so their vectors can't be compared. "
                "Load it with the same embeddings, or add the texts to a new store."
            )
        store._index.add(vectors)
        store._set_entries(entries)
        return store

    def _rows_of(self, ids: Iterable[str]) -> list[int]:
        return [self._rows[id] for id in _as_strings(ids, "ids") if id in self._rows]

    def _drop(self, rows: set[int]) -> None:
        if rows:
            kept = [row for row in range(len(self)) if row not in rows]
            self._index.keep(kept)
            self._set_entries([self._entries[row] for row in kept])

    def _set_entries(self, entries: list[Entry]) -> None:
        self._entries = entries
        self._rows = {entry.id: row for row, entry in enumerate(entries)}

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return f"InMemoryVectorStore({len(self)} document{'' if len(self) == 1 else 's'})"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy the documents and vectors. The copy shares the embeddings, which may be large."""
        copy = type(self)(self.embeddings)
        with self._lock:
            copy._index.add(self._index.rows.copy())
            copy._set_entries(list(self._entries))
        return copy


def _as_list(values: Iterable[Any], what: str) -> list[Any]:
    if isinstance(values, str):  # it would be read letter by letter
        raise TypeError(f"{what} must be a list. Put a single one in brackets.")
    return list(values)


def _as_strings(values: Iterable[Any], what: str) -> list[str]:
    values = _as_list(values, what)
    for value in values:
        if not isinstance(value, str):
            raise TypeError(f"{what} must all be text, but one is {type(value).__name__}.")
    return values


def _passes(entry: Entry, filter: Filter) -> bool:
    if isinstance(filter, Mapping):
        return filter.items() <= entry.metadata.items()
    return filter is None or filter(_document(entry))


def _document(entry: Entry) -> Document:
    return Document(page_content=entry.text, metadata=deepcopy(entry.metadata), id=entry.id)


def _name(embeddings: Embeddings) -> str | None:
    name = getattr(embeddings, "name", None)
    return name if isinstance(name, str) else None
