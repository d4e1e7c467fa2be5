"""How the lab makes a fresh memory from what it was given: an instance, a class or a function."""

import inspect
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from memkit.checks import lacks
from memkit.history.base import BaseChatMessageHistory
from memkit.history.in_memory import ChatMessageHistory
from memkit.memory.buffers import (
    ConversationBufferWindowMemory,
    ConversationTokenBufferMemory,
)
from memkit.memory.chat import ConversationBufferMemory
from memkit.memory.hybrid import HybridMemory
from memkit.memory.summaries import ConversationSummaryBufferMemory
from memkit.memory.vector import VectorStoreRetrieverMemory
from memkit.retrieval.embeddings import LocalEmbeddings
from memkit.retrieval.vectorstore import InMemoryVectorStore

_SLIDER_OF = {"k": "k", "max_token_limit": "budget", "budget": "budget"}
_SHARED = ("llm", "embeddings")
_TRIM_ON_LOAD = (ConversationBufferWindowMemory, ConversationTokenBufferMemory, HybridMemory)


class Recipe:
    """Makes copies of one memory. `sliders` names those of "k" and "budget" that it follows."""

    def __init__(self, source: Any, llm: Any) -> None:
        self._is_instance = not isinstance(source, type) and not lacks(source, "save_context")
        if self._is_instance:
            names = [name for part in parts_of(source) for name in vars(part)]
        elif callable(source):
            names = list(getattr(source, "model_fields", inspect.signature(source).parameters))
        else:
            raise ValueError(
                f"{source!r} is not a memory. Pass a memory, its class, or a function that "
                "makes one, such as lambda k: ConversationBufferWindowMemory(k=k)."
            )
        self._source = source
        self._fixed = {"llm": llm} if "llm" in names else {}
        self._slider_of = {name: _SLIDER_OF[name] for name in names if name in _SLIDER_OF}
        self.sliders = sorted(set(self._slider_of.values()), reverse=True)

    def make(self, limits: Mapping[str, int]) -> Any:
        """Return a new memory, set to the sliders' values. It never shares a history with yours."""
        if self._is_instance:
            memory = _copy(self._source)
            self._set(memory, limits)
            return memory
        memory = self._source(**self._fixed, **self._settings(limits))
        copies = _copy_histories(memory)
        for part in parts_of(memory):
            for name, value in list(vars(part).items()):
                if id(value) in copies:
                    setattr(part, name, copies[id(value)])
        return memory

    def adjust(self, memory: Any, limits: Mapping[str, int]) -> bool:
        """Set the sliders' values on a memory in use, if that is as good as making it again."""
        is_ours = self._is_instance or self._source is type(memory)
        if self._source is _vector_memory:
            memory.retriever.search_kwargs["k"] = limits["k"]
        elif is_ours and type(memory) in _TRIM_ON_LOAD:
            self._set(memory, limits)
        else:
            return False
        return True

    def _settings(self, limits: Mapping[str, int]) -> dict[str, int]:
        return {name: limits[slider] for name, slider in self._slider_of.items()}

    def _set(self, memory: Any, limits: Mapping[str, int]) -> None:
        settings = self._settings(limits)
        for part in parts_of(memory):
            for name in settings.keys() & vars(part).keys():
                setattr(part, name, settings[name])


def read_recipes(memories: Any, llm: Any) -> dict[str, Recipe]:
    """Return a recipe for each memory in a dict or a list, by name. None gives four of ours."""
    if memories is None:
        memories = {
            "Buffer": ConversationBufferMemory,
            "Window": ConversationBufferWindowMemory,
            "Summary buffer": ConversationSummaryBufferMemory,
            "Vector": _vector_memory,
        }
    if not isinstance(memories, Mapping):
        sources = memories if isinstance(memories, list | tuple) else [memories]
        names = [getattr(source, "__name__", type(source).__name__) for source in sources]
        memories = {
            f"{name} {index + 1}" if names.count(name) > 1 else name: sources[index]
            for index, name in enumerate(names)
        }
    if not memories:
        raise ValueError(
            "memories is empty. Pass at least one, or leave it out for the usual four."
        )
    return {str(name): Recipe(source, llm) for name, source in memories.items()}


def parts_of(memory: Any) -> Iterator[Any]:
    """Yield a memory and every memory inside it."""
    yield memory
    for value in vars(memory).values():
        for item in value if isinstance(value, list) else [value]:
            if not lacks(item, "save_context"):
                yield from parts_of(item)


def _copy_histories(memory: Any) -> dict[int, Any]:
    """Copy each history, which may be a database, into this program's memory. The keys are ids."""
    return {
        id(value): ChatMessageHistory(value.messages, value.notes, value.read_notes(None, True))
        for part in parts_of(memory)
        for value in vars(part).values()
        if isinstance(value, BaseChatMessageHistory)
    }


def _copy(memory: Any) -> Any:
    """Copy a memory, sharing its models."""
    instead = _copy_histories(memory)
    for part in parts_of(memory):
        for name, value in vars(part).items():
            if name in _SHARED or callable(value):
                instead[id(value)] = value
    try:
        return deepcopy(memory, instead)
    except TypeError as error:
        name = type(memory).__name__
        raise ValueError(
            f"This {name} can't be copied ({error}). Pass a function: lambda: {name}(...)."
        ) from error


def _vector_memory(k: int) -> VectorStoreRetrieverMemory:
    store = InMemoryVectorStore(LocalEmbeddings())
    return VectorStoreRetrieverMemory(retriever=store.as_retriever(search_kwargs={"k": k}))
