"""What every memory must do: say what it supplies, load it, save a turn, and clear."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Annotated, Any, Protocol

from pydantic import PlainValidator

from memkit.concurrency import in_thread
from memkit.serializable import NESTED, Serializable


class BaseMemory(Serializable, ABC):
    """State that a chain reads before each call to the model, and updates after it.

    A subclass declares its settings as fields and writes the four abstract members.
    The three async methods then work too.
    """

    @property
    @abstractmethod
    def memory_variables(self) -> list[str]:
        """The names of the prompt's gaps that this memory fills."""

    @abstractmethod
    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """Return a value for each of `memory_variables`, given the coming turn's inputs."""

    @abstractmethod
    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """Remember one finished turn."""

    @abstractmethod
    def clear(self) -> None:
        """Forget the conversation."""

    async def aload_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        """The async form of `load_memory_variables`."""
        return dict(await in_thread(self.load_memory_variables, inputs))

    async def asave_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None:
        """The async form of `save_context`."""
        await in_thread(self.save_context, inputs, outputs)

    async def aclear(self) -> None:
        """The async form of `clear`."""
        await in_thread(self.clear)


class Memory(Protocol):
    """Anything with the four members of `BaseMemory`. It need not inherit from it."""

    @property
    def memory_variables(self) -> list[str]: ...

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]: ...

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, str]) -> None: ...

    def clear(self) -> None: ...


def having(*members: str, advice: str = "") -> PlainValidator:
    """Check a field by what its value can do, so that a class of your own is welcome."""

    def check(value: Any) -> Any:
        if isinstance(value, type):
            raise ValueError(f"{value.__name__} is a class. Pass an instance: {value.__name__}().")
        if missing := [name for name in members if not hasattr(value, name)]:
            problem = f"this {type(value).__name__} has no {', '.join(missing)}."
            raise ValueError(f"{problem} {advice}".strip())
        return value

    return PlainValidator(check)


AnyMemory = Annotated[
    Memory, having("memory_variables", "load_memory_variables", "save_context", "clear"), NESTED
]
"""The type of a field that holds a memory."""


def members_of(memory: Any) -> list[Any]:
    """Return the memories inside a combined memory, or a list of just this one."""
    inside = getattr(memory, "memories", None)
    if isinstance(inside, list) and all(hasattr(member, "save_context") for member in inside):
        return [leaf for member in inside for leaf in members_of(member)]
    return [memory]


def pick(values: dict[str, Any], setting: str, key: str | None, ignore: Iterable[str] = ()) -> str:
    """Return the text of one side of a turn: `values[key]`, or the only value that could be it."""
    if not isinstance(values, dict):
        raise ValueError("Pass inputs and outputs as dicts: {'input': 'Hi'}, {'output': 'Hello'}.")
    if key is None:
        candidates = [name for name in values if name not in ignore]
        if len(candidates) != 1:
            raise ValueError(
                f"Expected one {setting.removesuffix('_key')} but got {candidates}. "
                f"Pass exactly one, or name it with {setting}= on the memory."
            )
        key = candidates[0]
    if key not in values:
        raise ValueError(f"The memory has {setting}={key!r}, but was given {list(values)}.")
    text = values[key]
    if not isinstance(text, str):
        advice = "Pass its .content." if hasattr(text, "content") else "Use str()."
        raise ValueError(f"{key!r} must be text, not {type(text).__name__}. {advice}")
    return text
