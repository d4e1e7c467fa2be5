"""Histories that last as long as the program does."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from memkit.history.base import BaseChatMessageHistory
from memkit.messages import Message, messages_from_dict


class ChatMessageHistory(BaseChatMessageHistory):
    """A list of messages in this program's memory.

    >>> history = ChatMessageHistory()
    >>> history.add_user_message("Hi!")
    >>> history.messages
    [HumanMessage(content='Hi!')]
    """

    def __init__(self, messages: Iterable[Any] = (), notes: dict[str, Any] | None = None) -> None:
        super().__init__()
        self._messages = messages_from_dict(messages)
        self._notes = deepcopy(dict(notes or {}))
        self._log_id = object()

    def __len__(self) -> int:
        return len(self._messages)

    def read(self, start: int = 0, stop: int | None = None) -> list[Message]:
        return self._messages[start:stop]

    def add_messages(self, messages: Iterable[Message]) -> None:
        self._messages.extend(messages_from_dict(messages))  # one step, so threads can't interleave

    def clear(self) -> None:
        with self.lock:
            self._messages, self._notes, self._log_id = [], {}, object()

    @property
    def log_id(self) -> object:
        return self._log_id

    @property
    def notes(self) -> dict[str, Any]:
        return deepcopy(self._notes.copy())

    def get_note(self, key: str) -> Any:
        return deepcopy(self._notes.get(key))

    def set_note(self, key: str, value: Any, log_id: object = None) -> None:
        with self.lock:
            if log_id not in (None, self._log_id):
                return
            if value is None:
                self._notes.pop(key, None)
            else:
                self._notes[key] = deepcopy(value)

    def __repr__(self) -> str:
        return f"ChatMessageHistory({len(self)} message{'' if len(self) == 1 else 's'})"


class AdaptedHistory(ChatMessageHistory):
    """Lets any object with `messages`, `add_messages` and `clear` serve as a history.

    The messages stay in that object, `store`. Notes are kept here, so they end with the program.
    """

    def __init__(self, store: Any) -> None:
        super().__init__()
        self.store = store

    def __len__(self) -> int:
        return len(self.store.messages)

    def read(self, start: int = 0, stop: int | None = None) -> list[Message]:
        return messages_from_dict(self.store.messages[start:stop])

    def add_messages(self, messages: Iterable[Message]) -> None:
        with self.lock:
            self.store.add_messages(messages_from_dict(messages))

    def clear(self) -> None:
        with self.lock:
            self.store.clear()
            super().clear()
