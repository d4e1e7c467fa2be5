"""The retriever: what a memory sees of a vector store."""

from collections.abc import Iterable, Mapping
from typing import Any

from memkit.concurrency import in_thread
from memkit.retrieval.documents import Document, as_documents, check_search


class VectorStoreRetriever:
    """A vector store with its search settings: `invoke(query)` returns the best documents.

    `search_kwargs` may hold `k` (4 by default) and `filter`. A dict filter is also written into
    the metadata of each document added here, so users can share a store and stay apart:

        store.as_retriever(search_kwargs={"k": 2, "filter": {"user": "ana"}})
    """

    def __init__(self, *, vectorstore: Any, search_kwargs: Mapping[str, Any] | None = None) -> None:
        self.vectorstore = vectorstore
        self.search_kwargs: dict[str, Any] = {
            key: dict(value) if isinstance(value, Mapping) else value
            for key, value in (search_kwargs or {}).items()
        }
        if unknown := sorted(set(self.search_kwargs) - {"k", "filter"}):
            raise ValueError(f"search_kwargs takes only 'k' and 'filter', not {unknown[0]!r}.")
        check_search(**self.search_kwargs)

    def invoke(self, query: str) -> list[Document]:
        """Return the documents nearest in meaning to the query, best first."""
        return list(self.vectorstore.similarity_search(query, **self.search_kwargs))

    def add_documents(
        self, documents: Iterable[Document], ids: Iterable[str | None] | None = None
    ) -> list[str]:
        """Add documents to the store, marked with a dict filter's metadata. Return their ids."""
        documents = as_documents(documents)
        if isinstance(filter := self.search_kwargs.get("filter"), Mapping):
            for document in documents:
                document.metadata = {**document.metadata, **filter}
        return list(self.vectorstore.add_documents(documents, ids))

    async def ainvoke(self, query: str) -> list[Document]:
        """`invoke`, run in a thread."""
        return await in_thread(self.invoke, query)

    async def aadd_documents(
        self, documents: Iterable[Document], ids: Iterable[str | None] | None = None
    ) -> list[str]:
        """`add_documents`, run in a thread."""
        return await in_thread(self.add_documents, documents, ids)

    def __repr__(self) -> str:
        return f"VectorStoreRetriever({self.vectorstore!r}, search_kwargs={self.search_kwargs})"
