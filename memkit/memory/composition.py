"""Memories that hold fixed values, or are made of other memories."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import Field, field_validator

from memkit.concurrency import call_async, in_thread
from memkit.memory.base import AnyMemory, BaseMemory, members_of
from memkit.memory.chat import BaseChatMemory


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


class CombinedMemory(BaseMemory):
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

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        loaded: dict[str, Any] = {}
        for memory in self.memories:
            loaded |= memory.load_memory_variables(self._turn_only(inputs))
        return loaded

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        for memory in self._members_to_save():
            memory.save_context(self._turn_only(inputs), dict(outputs))
        self._catch_up_sharers()

    def clear(self) -> None:
        for memory in self.memories:
            memory.clear()

    async def aload_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        loaded: dict[str, Any] = {}
        for memory in self.memories:
            loaded |= await call_async(memory, "load_memory_variables", self._turn_only(inputs))
        return loaded

    async def asave_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        for memory in self._members_to_save():
            await call_async(memory, "save_context", self._turn_only(inputs), dict(outputs))
        await in_thread(self._catch_up_sharers)

    async def aclear(self) -> None:
        for memory in self.memories:
            await call_async(memory, "clear")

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
        """Histories go last: they can't take a turn back if, say, an embedding call fails."""
        sharers = [id(memory) for memory in self._sharers()]
        writers = [memory for memory in members_of(self) if id(memory) not in sharers]
        return sorted(writers, key=lambda memory: isinstance(memory, BaseChatMemory))

    def _catch_up_sharers(self) -> None:
        for memory in self._sharers():
            memory._catch_up()


class ReadOnlySharedMemory(BaseMemory):
    """Lets a second chain read another's `memory` without writing to it or clearing it."""

    memory: AnyMemory

    @property
    def memory_variables(self) -> list[str]:
        return self.memory.memory_variables

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return deepcopy(self.memory.load_memory_variables(inputs))

    async def aload_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return deepcopy(dict(await call_async(self.memory, "load_memory_variables", inputs)))

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Do nothing: this view only reads."""

    def clear(self) -> None:
        """Do nothing: this view only reads."""
