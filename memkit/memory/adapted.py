"""Let any object with a memory's four members serve as one: LangChain's, or your own."""

from collections.abc import Callable
from typing import Annotated, Any, Protocol

from memkit.checks import must_have
from memkit.concurrency import call
from memkit.context import Context, read_context
from memkit.memory.base import BaseMemory, ContextMemory
from memkit.messages import Message
from memkit.serializable import NESTED


class Memory(Protocol):
    """Anything with the four members of `BaseMemory`. It need not inherit from it."""

    @property
    def memory_variables(self) -> list[str]: ...

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]: ...

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None: ...

    def clear(self) -> None: ...


AnyMemory = Annotated[
    Memory, must_have("memory_variables", "load_memory_variables", "save_context", "clear"), NESTED
]
"""The type of a field that holds a memory."""

_WAYS_TO_LOAD = {"load_memory_variables", "aload_memory_variables", "buffer", "buffer_as_str"}


def as_memory(memory: Memory) -> ContextMemory:
    """Return a memory of ours as it is, and any other wrapped to behave like ours."""
    if isinstance(memory, ContextMemory) and type(memory).__module__.startswith("memkit."):
        return memory
    return AdaptedMemory(memory=memory)


class AdaptedMemory(ContextMemory):
    """Someone else's memory. Its own async methods and `undo` are used if it has them."""

    memory: Any

    @property
    def memory_variables(self) -> list[str]:
        return list(self.memory.memory_variables)

    def load_context(self, inputs: dict[str, Any]) -> dict[str, Context]:
        for cls in type(self.memory).__mro__:  # a subclass that loads in its own way is heeded
            if "load_context" in vars(cls):
                return dict(self.memory.load_context(inputs))
            if _WAYS_TO_LOAD & vars(cls).keys():
                break
        loaded = call(self.memory, "load_memory_variables", inputs)
        if not isinstance(loaded, dict):
            raise TypeError("load_memory_variables must return a dict, such as {'history': text}.")
        human = getattr(self.memory, "human_prefix", "Human")
        ai = getattr(self.memory, "ai_prefix", "AI")
        return {name: read_context(name, value, human, ai) for name, value in loaded.items()}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        call(self.memory, "save_context", inputs, outputs)

    def clear(self) -> None:
        call(self.memory, "clear")

    def undo(self) -> list[Message]:
        if not can_undo(self.memory):
            return BaseMemory.undo(self.memory)  # which says that it can't
        return list(self.memory.undo() or [])

    def _watch(self) -> Callable[[], bool]:
        return self.memory._watch() if isinstance(self.memory, BaseMemory) else super()._watch()


def can_undo(memory: Any) -> bool:
    """Whether a memory has an `undo` of its own."""
    return getattr(type(memory), "undo", BaseMemory.undo) is not BaseMemory.undo


def members_of(memory: Any) -> list[Any]:
    """Return the memories inside a combined memory, or a list of just this one."""
    inside = getattr(memory, "memories", None)
    if isinstance(inside, list) and all(hasattr(member, "save_context") for member in inside):
        return [leaf for member in inside for leaf in members_of(member)]
    return [memory]


def settings_of(memory: Any, name: str) -> list[Any]:
    """Return one setting of a memory and of those that it combines or reads, where they have it."""
    found = []
    for member in members_of(memory):
        if hasattr(member, name):
            found.append(getattr(member, name))
        elif hasattr(getattr(member, "memory", None), "save_context"):
            found += settings_of(member.memory, name)
    return found
