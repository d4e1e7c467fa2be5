"""Checks on the arguments of the vector store and its retriever."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from memkit.retrieval.documents import Document

Filter = Mapping[str, Any] | Callable[[Document], bool] | None


def check_search(k: int = 4, filter: Filter = None) -> None:
    """Refuse settings that make no sense for a search."""
    if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 0:
        raise ValueError(f"k must be a whole number, 0 or more, not {k!r}.")
    if not (filter is None or isinstance(filter, Mapping) or callable(filter)):
        raise TypeError(f"A filter is a dict of metadata or a function, not {filter!r}.")


def as_list(values: Iterable[Any], what: str) -> list[Any]:
    """Return a list. A lone string is refused, as it would be read letter by letter."""
    if isinstance(values, str):
        raise TypeError(f"{what} must be a list. Put a single one in brackets.")
    return list(values)


def as_strings(values: Iterable[Any], what: str) -> list[str]:
    """Return a list of strings."""
    values = as_list(values, what)
    for value in values:
        if not isinstance(value, str):
            raise TypeError(f"{what} must all be text, but one is {type(value).__name__}.")
    return values


def as_documents(values: Iterable[Document]) -> list[Document]:
    """Return a list of documents, ours or LangChain's."""
    values = as_list(values, "documents")
    if not all(hasattr(value, "page_content") for value in values):
        raise TypeError("add_documents takes a list of Documents. For plain text, use add_texts.")
    return values
