"""Adding a chat to a session, without the turns that an earlier import put there.

Equal words prove nothing, as many chats say "yes". A message with a time is known by that time
and its words. For the others, a note lists each imported chat's ids, and where they went. It holds
no words and no hash of them, so forgetting has nothing to erase in it.
"""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from memkit.history.sql import SQLChatMessageHistory
from memkit.messages import FORGOTTEN, HumanMessage, Message, split_turns

_NOTE = "pinned:imports"  # a list with {id: [position, length]} for each chat
_NO_QUESTION = "[new chat]"
_PAGE = 1000


class _Stored(NamedTuple):
    """Enough of a stored message to recognise it. A long past would not fit in memory whole."""

    hash: int
    length: int
    redacted: Message | None  # the message itself, if some of it was forgotten

    @classmethod
    def of(cls, message: Message) -> "_Stored":
        is_redacted = FORGOTTEN in message.line or any(not c.args for c in message.tool_calls)
        return cls(hash(message.line), len(message.line), message if is_redacted else None)

    def came_from(self, message: Message) -> bool:
        if self.redacted is None:
            return self.hash == hash(message.line)
        left = self.redacted.content.split(FORGOTTEN)
        return self.redacted.type == message.type and all(
            words.strip() in message.content for words in left
        )


class Merger:
    """Adds chats to one session. Call `save_note` after the last, in the same transaction."""

    def __init__(self, history: SQLChatMessageHistory) -> None:
        self._history = history
        self._stored: list[_Stored] = []
        self._by_time: dict[datetime | None, list[int]] = defaultdict(list)
        self._length = len(history)
        for start in range(0, self._length, _PAGE):
            for position, message in enumerate(history.read(start, start + _PAGE), start):
                self._stored.append(_Stored.of(message))
                self._by_time[message.time].append(position)
        self._noted: list[dict[str, list[int]]] = [
            {id: place for id, place in chat.items() if self._is_still_there(*place)}
            for chat in history.get_note(_NOTE) or []
        ]
        self._earlier = list(self._noted)  # those that no chat of this import has continued
        noted = {position for chat in self._noted for position, _ in chat.values()}
        self._unnoted = [at for at in reversed(self._by_time[None]) if at not in noted]

    def add(self, chat: dict[str, Message]) -> tuple[int, int]:
        """Return how many messages were added, and how many were there already."""
        untimed = {id: message for id, message in chat.items() if message.time is None}
        noted = self._find_noted(untimed)
        places = {id: noted[id][0] for id in noted.keys() & chat.keys()}
        places = (places or self._find_unnoted(untimed)) | self._find_timed(chat)
        already_there = len(places)
        new = self._new_messages(chat, places)
        self._history.add_messages(new)
        self._length += len(new)
        noted.update({id: [places[id], len(message.line)] for id, message in untimed.items()})
        return len(new), already_there

    def save_note(self) -> None:
        """Keep the places of the messages that have no time, for the next import."""
        if noted := [chat for chat in self._noted if chat]:
            self._history.set_note(_NOTE, noted)

    def _new_messages(self, chat: dict[str, Message], places: dict[str, int]) -> list[Message]:
        """Return what to append, and enter in `places` where it will be."""
        new: list[Message] = []
        ids = iter(chat)
        for messages in split_turns(chat.values()):
            turn = [next(ids) for _ in messages]
            known = [id for id in turn if id in places]
            end = self._length + len(new)
            if known == turn:
                continue
            if known and known == turn[: len(known)] and places[known[-1]] == end - 1:
                turn = turn[len(known) :]  # the session's last turn has grown
            elif end and messages[0].type != "human":  # or it would join another chat's turn
                new.append(HumanMessage(_NO_QUESTION, time=messages[0].time))
            for id in turn:  # a new reply brings its question again, less what was forgotten
                redacted = self._stored[places[id]].redacted if id in places else None
                places[id] = self._length + len(new)
                new.append(redacted or chat[id])
        return new

    def _is_still_there(self, position: int, length: int) -> bool:
        """After an undo, a position is empty or holds another message."""
        if position >= len(self._stored):
            return False
        return bool(self._stored[position].redacted) or self._stored[position].length == length

    def _find_timed(self, chat: dict[str, Message]) -> dict[str, int]:
        places = {}
        for id, message in chat.items():
            positions = self._by_time.get(message.time, []) if message.time else []
            for position in positions:
                if self._stored[position].came_from(message):
                    places[id] = position
                    positions.remove(position)
                    break
        return places

    def _find_noted(self, chat: dict[str, Message]) -> dict[str, list[int]]:
        """Return the entry of the chat that shares ids with this one, and agrees on them all."""
        for number, noted in enumerate(self._earlier):
            shared = [(chat[id], noted[id]) for id in chat.keys() & noted.keys()]
            if shared and all(
                len(message.line) == length and self._stored[position].came_from(message)
                for message, (position, length) in shared
            ):
                return self._earlier.pop(number)
        self._noted.append({})
        return self._noted[-1]

    def _find_unnoted(self, chat: dict[str, Message]) -> dict[str, int]:
        """A session that was imported with no note starts as its chat does, and keeps its order."""
        places = {}
        for id, message in chat.items():
            if self._unnoted and self._stored[self._unnoted[-1]].came_from(message):
                places[id] = self._unnoted.pop()
            elif not places:
                break
        return places
