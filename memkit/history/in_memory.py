"""A history that lasts as long as the program does."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import deepcopy
from operator import attrgetter
from typing import Any

from memkit.concurrency import Lock
from memkit.history.base import BaseChatMessageHistory
from memkit.history.notes import Note, undated
from memkit.messages import Message, messages_from_dict

_RANK = attrgetter("rank")


class ChatMessageHistory(BaseChatMessageHistory):
    """A list of messages in this program's memory.

    >>> history = ChatMessageHistory()
    >>> history.add_user_message("Hi!")
    >>> history.messages
    [HumanMessage(content='Hi!')]

    To copy another history, pass its `messages`, its `notes`, and as `versions` its
    `read_notes(every_version=True)`.
    """

    def __init__(
        self,
        messages: Iterable[Any] = (),
        notes: dict[str, Any] | None = None,
        versions: Iterable[Note] = (),
    ) -> None:
        super().__init__()
        self._messages = messages_from_dict(messages)
        self._notes: dict[str, list[Note]] = {}  # each note's versions, in order of rank
        self._vectors: dict[str, list[bytes]] = {}
        self._log_id = self._token = object()  # an edit renews the first, and clear() both
        if notes:
            self._swap_notes([], deepcopy([note for note in versions if note.key in notes]))
            for key, value in deepcopy(notes).items():
                if value not in (None, self.get_note(key)):
                    self._swap_notes(self.read_notes(key, True), [undated(key, value, len(self))])

    def __repr__(self) -> str:
        return f"ChatMessageHistory({len(self)} message{'' if len(self) == 1 else 's'})"

    def __len__(self) -> int:
        return len(self._messages)

    def read(self, start: int = 0, stop: int | None = None) -> list[Message]:
        return self._messages[start:stop]

    def add_messages(self, messages: Iterable[Message]) -> None:
        self._messages.extend(messages_from_dict(messages))  # one step, so threads can't interleave

    def clear(self) -> None:
        with self.lock:
            self._messages, self._notes, self._vectors = [], {}, {}
            self._log_id = self._token = object()

    def read_notes(self, key: str | None = None, every_version: bool = False) -> list[Note]:
        notes = list(self._notes.values()) if key is None else [self._notes.get(key, [])]
        return [note for versions in notes for note in versions[0 if every_version else -1 :]]

    def read_vectors(self, name: str, start: int = 0) -> list[bytes]:
        return self._vectors.get(name, [])[start:]

    def add_vectors(
        self, name: str, start: int, rows: Sequence[bytes], log_id: object = None
    ) -> None:
        with self.lock:
            length, stored = len(self), self._vectors.setdefault(name, [])
            if log_id in (None, self._log_id) and start <= len(stored):
                stored.extend(rows[len(stored) - start : max(0, length - start)])

    @property
    def log_id(self) -> object:
        return self._log_id

    def open_log(self) -> object:
        return self._token

    def cleared_since(self, token: object) -> bool:
        return token != self.open_log()

    def transaction(self) -> Lock:
        return self.lock

    def _swap_notes(self, old: Iterable[Note], new: Iterable[Note]) -> None:
        for note in old:
            del self._notes[note.key][bisect_left(self._notes[note.key], note.rank, key=_RANK)]
            if not self._notes[note.key]:
                del self._notes[note.key]
        for note in new:
            versions = self._notes.setdefault(note.key, [])
            at = bisect_left(versions, note.rank, key=_RANK)
            is_taken = at < len(versions) and versions[at].rank == note.rank
            versions[at : at + is_taken] = [note]

    def _swap_messages(self, start: int, stop: int, messages: list[Message], wipe: bool) -> None:
        self._messages[start:stop] = messages
        self._vectors = {name: rows[:start] for name, rows in self._vectors.items()}
        self._log_id = object()
