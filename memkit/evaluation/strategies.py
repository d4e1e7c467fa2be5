"""memkit's own memories, each set up to keep within a budget."""

from typing import Any

from memkit.evaluation.running import Strategy
from memkit.memory.buffers import ConversationTokenBufferMemory
from memkit.memory.entities import ConversationEntityMemory
from memkit.memory.facts import FactMemory
from memkit.memory.hybrid import HybridMemory
from memkit.memory.summaries import ConversationSummaryBufferMemory, ConversationSummaryMemory
from memkit.memory.vector import VectorStoreRetrieverMemory
from memkit.models.adapted import as_model
from memkit.retrieval.documents import Document
from memkit.retrieval.vectors import Embeddings
from memkit.retrieval.vectorstore import InMemoryVectorStore

NEED_EMBEDDINGS = ("vector", "hybrid", "facts")
NEED_A_MODEL = ("summary", "summary-buffer", "entity", "facts")


def standard_strategies(
    embeddings: Embeddings | None = None, *, summaries: bool = False
) -> dict[str, Strategy]:
    """Return memkit's memories by name, ready for `evaluate`.

    "recent" and "keywords" need nothing. With `embeddings` come "vector" and "hybrid". With
    `summaries=True` come "summary", "summary-buffer", "entity" and "facts", which need
    `evaluate(llm=)`.
    """

    def recent(budget: int, llm: Any) -> ConversationTokenBufferMemory:
        return ConversationTokenBufferMemory(llm=llm, max_token_limit=budget)

    def hybrid(budget: int, llm: Any, embeddings: Embeddings | None = embeddings) -> HybridMemory:
        return HybridMemory(
            embeddings=embeddings,
            max_token_limit=budget,
            recent_turns=1,  # two turns would take most of a small budget
            count_tokens=llm.get_num_tokens,
        )

    strategies: dict[str, Strategy] = {
        "recent": recent,
        "keywords": lambda budget, llm: hybrid(budget, llm, None),
    }
    if embeddings is not None:
        strategies["vector"] = lambda budget, llm: VectorStoreRetrieverMemory(
            retriever=_BudgetRetriever(InMemoryVectorStore(embeddings), budget, llm)
        )
        strategies["hybrid"] = hybrid
    if summaries:
        strategies["summary"] = lambda budget, llm: ConversationSummaryMemory(
            llm=llm, max_summary_tokens=budget
        )
        strategies["summary-buffer"] = lambda budget, llm: ConversationSummaryBufferMemory(
            llm=llm, max_token_limit=budget // 2, max_summary_tokens=budget // 2
        )
        strategies["entity"] = lambda budget, llm: ConversationEntityMemory(
            llm=llm, max_summary_tokens=budget // 2
        )
        strategies["facts"] = lambda budget, llm: FactMemory(
            llm=llm, embeddings=embeddings, max_token_limit=budget
        )
    return strategies


class _BudgetRetriever:
    """Returns as many of the best documents as fit in a budget, in place of a fixed `k`."""

    def __init__(self, store: InMemoryVectorStore, budget: int, llm: Any) -> None:
        self.store, self.budget, self.llm = store, budget, llm

    def add_documents(self, documents: list[Document]) -> list[str]:
        return self.store.add_documents(documents)

    def invoke(self, query: str) -> list[Document]:
        room, kept = self.budget, []
        for document in self.store.similarity_search(query, k=self.budget):
            cost = as_model(self.llm).get_num_tokens(document.page_content + "\n")
            if cost <= room:
                room -= cost
                kept.append(document)
        return kept
