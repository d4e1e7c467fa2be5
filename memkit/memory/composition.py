"""Memories that hold fixed values, or are made of other memories."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from functools import cached_property
from typing import Any, Self

from pydantic import Field, field_validator, model_serializer

from memkit.context import Context
from memkit.memory.adapted import AnyMemory, as_memory, can_undo, members_of
from memkit.memory.base import BaseMemory, ContextMemory
from memkit.memory.chat import BaseChatMemory
from memkit.memory.links import Links
from memkit.memory.vector import VectorStoreRetrieverMemory
from memkit.messages import Message


class SimpleMemory(BaseMemory):
    """Supplies the same values on every turn: `SimpleMemory(memories={"shop": "Rose's"})`."""

    memories: dict[str, Any] = Field(default_factory=dict)

    @property
    def memory_variables(self) -> list[str]:
        return list(self.memories)

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return deepcopy(self.memories)

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Do nothing: the values are fixed."""

    def clear(self) -> None:
        """Do nothing: the values are fixed."""

    def undo(self) -> list[Message]:
        """Do nothing: the values are fixed."""
        return []


class CombinedMemory(ContextMemory):
    """Several memories used as one. Each fills its own variables and is given only the turn.

    Members may share one `chat_memory`; the turn is then written to it once.
    """

    memories: list[AnyMemory]

    @field_validator("memories")
    @classmethod
    def _names_differ(cls, memories: list[Any]) -> list[Any]:
        names = [name for memory in memories for name in memory.memory_variables]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two of them supply {twice[0]!r}. Give each its own memory_key.")
        return memories

    @property
    def memory_variables(self) -> list[str]:
        return [name for memory in self.memories for name in memory.memory_variables]

    def load_context(self, inputs: dict[str, Any]) -> dict[str, Context]:
        for links in self._links:
            links.check()
        contexts: dict[str, Context] = {}
        for memory in self.memories:
            contexts |= as_memory(memory).load_context(self._turn_only(inputs))
        return contexts

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        counts = [len(links.memory.document_ids) for links in self._links]
        for memory in self._members_to_save():
            as_memory(memory).save_context(self._turn_only(inputs), dict(outputs))
        for links, count in zip(self._links, counts, strict=True):
            links.add(links.memory.document_ids[count:], inputs)
        self._catch_up_sharers()

    def clear(self) -> None:
        """Clear every member, even if one of them raises an error."""
        with ExitStack() as on_leaving:
            for memory in reversed(self.memories):
                on_leaving.callback(as_memory(memory).clear)
            for links in self._links:
                links.check(always=True)

    def undo(self) -> list[Message]:
        """Take the last turn back from every member, or from none if one of them can't."""
        for links in self._links:
            links.memory._store("undo")
            links.check(always=True)
        linked = [id(links.memory) for links in self._links if links.has_last_document()]
        members = [memory for memory in self._members_to_save() if id(memory) not in linked]
        members.sort(key=can_undo)  # one that can't refuses first
        removed = [as_memory(memory).undo() for memory in members]
        for links in self._links:
            links.check()
        self._catch_up_sharers()
        return next((messages for messages in reversed(removed) if messages), [])

    def _watch(self) -> Callable[[], bool]:
        watches = [as_memory(memory)._watch() for memory in self.memories]
        return lambda: any(was_cleared() for was_cleared in watches)

    @cached_property
    def _links(self) -> list[Links]:
        """Each vector memory's documents are linked to the turns of the first history."""
        members = members_of(self)
        histories = [one.chat_memory for one in members if isinstance(one, BaseChatMemory)]
        vectors = [one for one in members if isinstance(one, VectorStoreRetrieverMemory)]
        return [Links(memory, history) for memory in vectors for history in histories[:1]]

    @model_serializer(mode="wrap", when_used="json")
    def _with_shares(self, dump: Any) -> dict[str, Any]:
        histories = [memory.chat_memory for memory in _chats_in(self)]
        return {**dump(self), "shares": [histories.index(history) for history in histories]}

    def __init__(self, *, shares: Sequence[int] = (), **settings: Any) -> None:
        super().__init__(**settings)
        chats = _chats_in(self) if shares else []
        for chat, first in zip(chats, shares, strict=False):  # the first with the same history
            chat.chat_memory = chats[first].chat_memory

    @classmethod
    def _from_saved(cls, **settings: Any) -> Self:
        if "shares" not in settings:  # older JSON doesn't say, so histories that are alike were one
            held = [(c.chat_memory.read(), c.chat_memory.notes) for c in _chats_in(cls(**settings))]
            settings["shares"] = [held.index(one) if one[0] else n for n, one in enumerate(held)]
        return cls(**settings)

    def _turn_only(self, inputs: dict[str, Any]) -> dict[str, Any]:
        loaded = self.memory_variables
        return {key: value for key, value in inputs.items() if key not in loaded}

    def _sharers(self) -> Iterator[BaseChatMemory]:
        """The members whose history is also that of an earlier member."""
        chats = [memory for memory in members_of(self) if isinstance(memory, BaseChatMemory)]
        for position, memory in enumerate(chats):
            if any(memory.chat_memory == other.chat_memory for other in chats[:position]):
                yield memory

    def _members_to_save(self) -> list[Any]:
        """Histories go last: if, say, an embedding call fails, they haven't kept the turn."""
        sharers = [id(memory) for memory in self._sharers()]
        writers = [memory for memory in members_of(self) if id(memory) not in sharers]
        return sorted(writers, key=lambda memory: isinstance(memory, BaseChatMemory))

    def _catch_up_sharers(self) -> None:
        for memory in self._sharers():
            memory._catch_up()


class ReadOnlySharedMemory(ContextMemory):
    """Lets a second chain read another's `memory` without writing to it or clearing it."""

    memory: AnyMemory

    @property
    def memory_variables(self) -> list[str]:
        return self.memory.memory_variables

    def load_context(self, inputs: dict[str, Any]) -> dict[str, Context]:
        return deepcopy(as_memory(self.memory).load_context(inputs))

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Do nothing: this view only reads."""

    def clear(self) -> None:
        """Do nothing: this view only reads."""

    def undo(self) -> list[Message]:
        """Do nothing: this view only reads."""
        return []


def _chats_in(memory: Any) -> list[BaseChatMemory]:
    """The memories with a history inside this one, those behind a read-only view included."""
    if isinstance(memory, ReadOnlySharedMemory):
        return _chats_in(memory.memory)
    if isinstance(memory, CombinedMemory):
        return [chat for member in memory.memories for chat in _chats_in(member)]
    return [memory] if isinstance(memory, BaseChatMemory) else []
