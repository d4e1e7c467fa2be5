"""What every history offers. A history only grows; a memory chooses what to show of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

from memkit.concurrency import Lock, in_thread
from memkit.messages import AIMessage, HumanMessage, Message

_PAGE = 200  # messages read at a time when walking back from the end


class BaseChatMessageHistory(ABC):
    """An append-only log of messages, with notes (summaries, entities) kept beside it."""

    def __init__(self) -> None:
        self.lock = Lock()  # memories hold this while they bring their notes up to date

    @abstractmethod
    def __len__(self) -> int:
        """The number of messages."""

    @abstractmethod
    def read(self, start: int = 0, stop: int | None = None) -> list[Message]:
        """Return the messages from position `start` up to `stop`, counting from 0."""

    @abstractmethod
    def add_messages(self, messages: Iterable[Message]) -> None:
        """Append all of these messages together, or none of them."""

    @abstractmethod
    def clear(self) -> None:
        """Delete every message and note."""

    @property
    @abstractmethod
    def log_id(self) -> object:
        """A value that identifies this log until it is cleared."""

    @property
    @abstractmethod
    def notes(self) -> dict[str, Any]:
        """A copy of all the notes."""

    @abstractmethod
    def get_note(self, key: str) -> Any:
        """Return one note, or None."""

    @abstractmethod
    def set_note(self, key: str, value: Any, log_id: object = None) -> None:
        """Store a note that JSON can hold, or delete it with None.

        With `log_id`, nothing is stored if the log has been cleared since. So a summary that
        was being written during a `clear()` can't bring the conversation back.
        """

    @property
    def messages(self) -> list[Message]:
        """A copy of all the messages, oldest first."""
        return self.read()

    @messages.setter
    def messages(self, messages: object) -> None:
        raise AttributeError("A history only grows. Call clear(), then add_messages(messages).")

    def add_message(self, message: Message) -> None:
        """Append one message."""
        self.add_messages([message])

    def add_user_message(self, message: str | Message) -> None:
        """Append something that the user said."""
        self.add_message(HumanMessage(message) if isinstance(message, str) else message)

    def add_ai_message(self, message: str | Message) -> None:
        """Append something that the model said."""
        self.add_message(AIMessage(message) if isinstance(message, str) else message)

    async def aget_messages(self) -> list[Message]:
        """The async form of `messages`."""
        return list(await in_thread(self.read))

    async def aadd_messages(self, messages: Iterable[Message]) -> None:
        """The async form of `add_messages`."""
        await in_thread(self.add_messages, messages)

    async def aclear(self) -> None:
        """The async form of `clear`."""
        await in_thread(self.clear)

    def turns_newest_first(
        self, start: int = 0, stop: int | None = None
    ) -> Iterator[list[Message]]:
        """Walk back through the turns, reading no further than the caller goes.

        A turn is a human message and whatever follows it, up to the next human message.
        """
        backwards: list[Message] = []
        for end in range(len(self) if stop is None else stop, start, -_PAGE):
            for message in reversed(self.read(max(start, end - _PAGE), end)):
                backwards.append(message)
                if message.type == "human":
                    yield backwards[::-1]
                    backwards = []
        if backwards:
            yield backwards[::-1]

    def __bool__(self) -> bool:
        return True  # so that `history or default` keeps an empty history
