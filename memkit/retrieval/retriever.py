"""The retriever: what a memory sees of a vector store."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from memkit.retrieval.arguments import as_documents, check_search
from memkit.retrieval.documents import Document

if TYPE_CHECKING:
    from memkit.retrieval.vectorstore import InMemoryVectorStore


class VectorStoreRetriever:
    """A vector store with its search settings: `invoke(query)` returns the best documents.

    `search_kwargs` may hold `k` (4 by default) and `filter`. A dict filter is also written into
    the metadata of each document added here, so users can share a store and stay apart:

        store.as_retriever(search_kwargs={"k": 2, "filter": {"user": "ana"}})
    """

    def __init__(
        self, *, vectorstore: "InMemoryVectorStore", search_kwargs: Mapping[str, Any] | None = None
    ) -> None:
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
        return self.vectorstore.similarity_search(query, **self.search_kwargs)

    def add_documents(
        self, documents: Iterable[Document], ids: Iterable[str | None] | None = None
    ) -> list[str]:
        """Add documents to the store, marked with a dict filter's metadata. Return their ids."""
        filter = self.search_kwargs.get("filter")
        stamp = filter if isinstance(filter, Mapping) else {}
        stamped = [
            Document(
                page_content=each.page_content, metadata={**each.metadata, **stamp}, id=each.id
            )
            for each in as_documents(documents)
        ]
        return self.vectorstore.add_documents(stamped, ids)

    async def ainvoke(self, query: str) -> list[Document]:
        """`invoke`, run in a thread."""
        return await asyncio.to_thread(self.invoke, query)

    async def aadd_documents(
        self, documents: Iterable[Document], ids: Iterable[str | None] | None = None
    ) -> list[str]:
        """`add_documents`, run in a thread."""
        return await asyncio.to_thread(self.add_documents, documents, ids)

    def __repr__(self) -> str:
        return f"VectorStoreRetriever({self.vectorstore!r}, search_kwargs={self.search_kwargs})"
