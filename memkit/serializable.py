"""The base of memories, prompts and the chain: checked settings that can be saved as JSON."""

import json
import sys
import warnings
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, PlainSerializer, ValidationError, model_validator

from memkit.messages import revive_message

FORMAT, VERSION = "memkit.memory", 3  # each older version has fewer keys, and opens as it is
_NEVER_SAVED = {"llm", "retriever", "embeddings", "count_tokens"}
_MISTAKEN_FOR = {"chat_history": "chat_memory", "history": "chat_memory", "model": "llm"}


class Serializable(BaseModel):
    """A pydantic model that refuses unknown or invalid settings and round-trips through JSON.

    Fields declared with `Field(exclude=True)`, such as a model or a retriever, are left out
    of the JSON and passed to `from_json` again.
    """

    model_config = ConfigDict(
        extra="forbid",
        arbitrary_types_allowed=True,
        validate_assignment=True,
        serialize_by_alias=True,
        defer_build=True,
        ignored_types=(cached_property,),
    )

    def __init__(self, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise ValueError(_explain(type(self), error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        before = dict(self.__dict__)
        try:
            super().__setattr__(name, value)
        except ValidationError as error:
            self.__dict__.update(before)  # pydantic keeps a value that a model validator refused
            raise ValueError(_explain(type(self), error)) from None
        if name in type(self).model_fields:
            self._drop_cached_values()

    def model_copy(self, **options: Any) -> Self:
        """Return a copy, as pydantic does. `update={...}` changes some of its settings."""
        copy = super().model_copy(**options)
        copy._drop_cached_values()
        return copy

    def _drop_cached_values(self) -> None:
        """They were worked out from the settings, which have changed."""
        for name in list(vars(self)):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(self)[name]

    @model_validator(mode="before")
    @classmethod
    def _accept_dumps(cls, settings: Any) -> Any:
        if not isinstance(settings, dict):
            return settings
        return {name: _rebuild(name, value, {}) for name, value in settings.items()}

    def to_json(self) -> str:
        """Return the state, and the settings that are not defaults, as text for `from_json`."""
        saved = {"format": FORMAT, "version": VERSION, "memkit_type": type(self).__name__}
        try:
            state = self.model_dump(mode="json", exclude_defaults=True)
        except ValueError as error:
            raise ValueError(
                f"This {type(self).__name__} holds something that JSON can't ({error}). "
                "Declare such a field with Field(exclude=True), and pass it to from_json again."
            ) from None
        return json.dumps({**saved, "left_out": sorted(_unsaved(self)), "state": state}, indent=1)

    @classmethod
    def from_json(cls, text: str | bytes, **settings: Any) -> Self:
        """Rebuild what `to_json` saved. Pass `llm=`, `retriever=` or `embeddings=` again."""
        try:
            text = text.removeprefix("\ufeff") if isinstance(text, str) else text
            saved = json.loads(text, object_hook=revive_message)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"This is not JSON ({error}). Pass the text from to_json().") from None
        if not _is_dump(saved) or saved.get("format") != FORMAT:
            raise ValueError(
                "This JSON was not written by to_json(). "
                "For a list of messages, use messages_from_dict(json.loads(text))."
            )
        if str(saved.get("version")) not in ("1", "2", "3"):
            raise ValueError(
                f"This JSON has format version {saved.get('version')!r}, and this memkit reads "
                f"versions up to {VERSION}. Upgrade memkit to open it."
            )
        found = cls if saved["memkit_type"] == cls.__name__ else _class_named(saved["memkit_type"])
        if not issubclass(found, cls):
            name = found.__name__
            raise ValueError(f"This JSON holds a {name}. Load it with {name}.from_json().")
        for_parts = _NEVER_SAVED.union(*map(_left_out, _family())) - set(found.model_fields)
        own = {name: value for name, value in settings.items() if name not in for_parts}
        rebuilt: Self = _build(found, saved["state"], own, settings)
        left_out = saved.get("left_out")
        for name in left_out if isinstance(left_out, list) else []:
            if name not in list(settings):
                warnings.warn(
                    f"This {found.__name__} had a {name} of its own, which JSON can't hold, so "
                    f"the default is used. Pass {name}=... to from_json.",
                    stacklevel=2,
                )
        return rebuilt

    @classmethod
    def _from_saved(cls, **settings: Any) -> Self:
        return cls(**settings)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.model_dump() == other.model_dump()

    def __repr__(self) -> str:
        """Show only the settings that differ from their defaults."""
        shown = []
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if field.repr and value != field.default:
                text = f"<{type(value).__name__}>" if field.exclude else repr(value)
                shown.append(f"{name}={text}")
        return f"{type(self).__name__}({', '.join(shown)})"

    __str__ = __repr__


def _explain(cls: type[BaseModel], error: ValidationError) -> str:
    """Put pydantic's report into a sentence for each problem."""
    problems = []
    for problem in error.errors():
        name = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] in ("extra_forbidden", "no_such_attribute"):
            known = [field.alias or key for key, field in cls.model_fields.items()]
            likely = get_close_matches(_MISTAKEN_FOR.get(name, name.lower()), known, n=1)
            advice = f"Did you mean {likely[0]}?" if likely else f"It has: {', '.join(known)}."
            problems.append(f"there is no setting called {name}. {advice}")
        elif problem["type"] == "missing":
            problems.append(f"pass {name}=..., which is required.")
        elif problem["type"] == "value_error":
            problems.append(f"{name}{': ' if name else ''}{problem['ctx']['error']}")
        elif problem["msg"].startswith("Input "):
            problems.append(f"{name} {problem['msg'].removeprefix('Input ')}.")
        else:
            problems.append(f"{name}: {problem['msg']}.")
    return "\n".join(f"{cls.__name__}: {problem}" for problem in dict.fromkeys(problems))


def _dump(value: Any, info: Any) -> Any:
    """Dump a nested value together with the name of its class."""
    if value is None:
        return None
    state = None
    if isinstance(value, Serializable):
        state = value.model_dump(mode=info.mode, exclude_defaults=info.exclude_defaults)
    return {"memkit_type": type(value).__name__, "state": state}


NESTED = PlainSerializer(_dump)
"""Marks a field that holds another `Serializable`, whose class is known only at run time."""


def _is_dump(value: Any) -> bool:
    return isinstance(value, dict) and "memkit_type" in value and "state" in value


def _rebuild(name: str, value: Any, shared: dict[str, Any]) -> Any:
    """Undo `_dump`. A nested object takes the models and retrievers it needs from `shared`."""
    if isinstance(value, list) and any(map(_is_dump, value)):
        return [_rebuild(name, item, shared) for item in value]
    if not _is_dump(value):
        return value
    if value["state"] is None:
        raise ValueError(f"A {value['memkit_type']} is not saved in JSON. Pass {name}= again.")
    cls = _class_named(value["memkit_type"])
    needed = {name: shared[name] for name in _left_out(cls) if name in shared}
    return _build(cls, value["state"], needed, shared)


def _build(cls: type[Serializable], state: Any, own: dict[str, Any], shared: dict[str, Any]) -> Any:
    if not isinstance(state, dict):
        raise ValueError(f"The saved state of this {cls.__name__} is damaged. Restore a copy.")
    rebuilt = {n: _rebuild(n, value, shared) for n, value in state.items() if n not in own}
    return cls._from_saved(**rebuilt, **own)


def _family(cls: type[Serializable] = Serializable) -> Iterator[type[Serializable]]:
    yield cls
    for child in cls.__subclasses__():
        yield from _family(child)


def _class_named(name: str) -> type[Serializable]:
    getattr(sys.modules["memkit"], name, None)  # some of memkit's classes load on first use
    found = [cls for cls in _family() if cls.__name__ == name]
    if not found:
        raise ValueError(f"This JSON holds a {name}. Import or define that class first.")
    ours = [cls for cls in found if cls.__module__.startswith("memkit.")]
    return (ours or found)[-1]  # the last is the newest, if a cell defined it more than once


def _unsaved(value: Any) -> set[str]:
    """The settings that were given to an object, or to one inside it, and that JSON leaves out."""
    if isinstance(value, list):
        return set().union(*map(_unsaved, value))
    if not isinstance(value, Serializable):
        return set()
    given = {name for name in value.model_fields_set if getattr(value, name) is not None}
    left_out = given & _left_out(type(value))
    return left_out | _unsaved([getattr(value, name) for name in given - left_out])


def _left_out(cls: type[Serializable]) -> set[str]:
    return {name for name, field in cls.model_fields.items() if field.exclude}
