"""Messages: a piece of text, and who said it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from memkit.speakers import SPEAKERS, indent


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said. It can't be changed, so it is safe to share.

    `type` is LangChain's word for the speaker, and `role` is the word that chat models use.
    `line` is how it reads in a transcript, written once here and not again on every turn.
    """

    content: str
    line: str = field(init=False, repr=False, compare=False)
    type: ClassVar[str]
    role: ClassVar[str]

    def __post_init__(self) -> None:
        if not isinstance(self.content, str):
            raise TypeError(f"A message holds text, not {type(self.content).__name__}. Use str().")
        object.__setattr__(self, "content", str(self.content))
        object.__setattr__(self, "line", f"{SPEAKERS[self.type]}: {indent(self.content)}")

    def __deepcopy__(self, memo: object) -> "Message":
        return self  # it can't change, so it is its own copy


class HumanMessage(Message):
    """What the user said: `HumanMessage("Hi!")`."""

    __slots__ = ()
    type, role = "human", "user"


class AIMessage(Message):
    """What the model replied: `AIMessage("Hello!")`."""

    __slots__ = ()
    type, role = "ai", "assistant"


class SystemMessage(Message):
    """Instructions or background from the application: `SystemMessage("Be brief.")`."""

    __slots__ = ()
    type, role = "system", "system"


_CLASSES: dict[str, type[Message]] = {
    **dict.fromkeys(["human", "user"], HumanMessage),
    **dict.fromkeys(["ai", "assistant"], AIMessage),
    **dict.fromkeys(["system", "developer"], SystemMessage),
}


def message_class(speaker: object) -> type[Message]:
    """Return the class for a role, a type or a class name, such as "user" or "AIMessage"."""
    name = str(speaker).strip().lower().removesuffix("chunk").removesuffix("message")
    if name not in _CLASSES:
        raise ValueError(f"{speaker!r} is not a role that memkit keeps: {', '.join(_CLASSES)}.")
    return _CLASSES[name]


def as_message(value: Any) -> Message:
    """Return a message of ours, given one, a saved dict, a (role, text) pair or LangChain's."""
    if isinstance(value, Message):
        return value
    if isinstance(value, tuple | list) and len(value) == 2:
        speaker, content = value
    elif isinstance(value, Mapping):
        body = value.get("data") or value.get("kwargs") or value  # LangChain nests it, two ways
        body = body if isinstance(body, Mapping) else value
        speaker = body.get("role") or body.get("type") or value.get("type")
        content = body.get("content")
    elif hasattr(value, "content") and hasattr(value, "type"):
        speaker, content = getattr(value, "role", value.type), value.content
    else:
        raise ValueError(f"a {type(value).__name__} is not a message. Use HumanMessage(text).")
    return message_class(speaker)(_text_of(content))


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts such as {"type": "text", "text": "Hi"}."""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, Mapping) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError('its "content" is not text. Leave out images and tool calls.')
    return "".join(map(str, texts))


def messages_to_dict(messages: Iterable[Message]) -> list[dict[str, Any]]:
    """Return messages as dicts for `json.dump`, in the form that LangChain also reads."""
    return [{"type": m.type, "data": {"content": m.content}} for m in messages]


def messages_from_dict(messages: Iterable[Any]) -> list[Message]:
    """Read messages saved by memkit or LangChain, or a list of `{"role":, "content":}` dicts."""
    if isinstance(messages, str | bytes | Mapping):
        raise ValueError(
            f"Expected a list of messages, not a {type(messages).__name__}. "
            "Parse JSON text with json.loads, and pass the list that holds the messages."
        )
    result = []
    for number, value in enumerate(messages, start=1):
        try:
            result.append(as_message(value))
        except ValueError as error:
            raise ValueError(f"Message {number}: {error}") from None
    return result
