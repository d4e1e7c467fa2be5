"""A history that survives a restart, in SQLite or PostgreSQL."""

import json
import os
import uuid
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from memkit.history import database as tables
from memkit.history.base import BaseChatMessageHistory
from memkit.messages import Message, as_message, messages_from_dict

_TIMEOUT = 15.0


class SQLChatMessageHistory(BaseChatMessageHistory):
    """One session's messages and notes, in a database that many sessions can share.

    `connection` is "sqlite:///chat.db", a file's path, or "postgresql://USER@HOST/NAME".
    `timeout` is how many seconds to wait for a locked database. A turn is written in one
    transaction, so threads and processes can write to one session together.
    """

    def __init__(
        self,
        session_id: str,
        connection: str | os.PathLike[str] = "sqlite:///chat.db",
        *,
        timeout: float = _TIMEOUT,
    ) -> None:
        if not (isinstance(session_id, str) and 0 < len(session_id) <= 500):
            raise ValueError("session_id must be text of 1 to 500 characters, such as 'user-7'.")
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in session_id):
            raise ValueError("session_id has a character that databases can't hold. Remove it.")
        super().__init__()
        self.session_id = session_id
        self._database = tables.Database(connection, timeout)

    @staticmethod
    def list_sessions(connection: str | os.PathLike[str] = "sqlite:///chat.db") -> list[str]:
        """Return the ids of the sessions in a database. To delete one, `clear()` its history."""
        with tables.Database(connection, _TIMEOUT).transaction() as db:
            return sorted(db.scalars(sa.select(tables.sessions.c.session_id)))

    def __len__(self) -> int:
        return int(next(iter(self._select(tables.sessions.c.length)), 0))

    @property
    def log_id(self) -> object:
        return next(iter(self._select(tables.sessions.c.log_id)), "")

    def read(self, start: int = 0, stop: int | None = None) -> list[Message]:
        if start < 0 or (stop or 0) < 0:
            start, stop, _ = slice(start, stop).indices(len(self))
        position = tables.messages.c.position
        within = [position >= start] if stop is None else [position >= start, position < stop]
        rows = self._select(tables.messages.c.message, *within, order=position)
        return [self._decode(row, as_message) for row in rows]

    def add_messages(self, messages: Iterable[Message]) -> None:
        texts = [
            _encode({"role": m.role, "content": m.content}) for m in messages_from_dict(messages)
        ]
        if not texts:
            return
        with self._database.transaction(write=True) as db:
            first = self._claim(db, len(texts)) - len(texts)
            rows = [
                {"session_id": self.session_id, "position": position, "message": text}
                for position, text in enumerate(texts, start=first)
            ]
            db.execute(tables.messages.insert(), rows)

    def clear(self) -> None:
        """Delete this session. In SQLite its text is also wiped from the file."""
        with self.lock:
            with self._database.transaction(write=True) as db:
                self._claim(db)
                for table in (tables.messages, tables.notes, tables.sessions):
                    db.execute(table.delete().where(self._mine(table)))
            self._database.scrub()

    @property
    def notes(self) -> dict[str, Any]:
        query = sa.select(tables.notes.c.key, tables.notes.c.value).where(self._mine(tables.notes))
        with self._database.transaction() as db:
            return {self._decode(key): self._decode(value) for key, value in db.execute(query)}

    def get_note(self, key: str) -> Any:
        rows = self._select(tables.notes.c.value, tables.notes.c.key == _encode(key))
        return self._decode(rows[0]) if rows else None

    def set_note(self, key: str, value: Any, log_id: object = None) -> None:
        notes, sessions = tables.notes, tables.sessions
        with self._database.transaction(write=True) as db:
            self._claim(db)
            current = db.scalar(sa.select(sessions.c.log_id).where(self._mine(sessions)))
            if log_id not in (None, current):
                db.rollback()
                return
            db.execute(notes.delete().where(self._mine(notes), notes.c.key == _encode(key)))
            if value is not None:
                row = {"session_id": self.session_id, "key": _encode(key), "value": _encode(value)}
                db.execute(notes.insert(), row)

    def _claim(self, db: sa.Connection, more: int = 0) -> int:
        """Lock this session's row until the transaction ends, and return its new length."""
        sessions = tables.sessions
        new = {"session_id": self.session_id, "log_id": uuid.uuid4().hex, "length": more}
        grow = {"length": sessions.c.length + more}
        insert = self._database.insert(sessions).values(new)
        db.execute(insert.on_conflict_do_update(index_elements=["session_id"], set_=grow))
        return int(db.scalars(sa.select(sessions.c.length).where(self._mine(sessions))).one())

    def _mine(self, table: Any) -> Any:
        return table.c.session_id == self.session_id

    def _select(self, column: Any, *conditions: Any, order: Any = None) -> list[Any]:
        query = sa.select(column).where(self._mine(column.table), *conditions).order_by(order)
        with self._database.transaction() as db:
            return list(db.scalars(query))

    def _decode(self, text: str, convert: Any = lambda value: value) -> Any:
        try:
            return convert(json.loads(text))
        except (TypeError, ValueError):
            cause = f"a row of session {self.session_id!r} is damaged"
            raise self._database.error(cause, "Restore a copy, or clear() the session.") from None

    def __eq__(self, other: object) -> bool:
        """Two objects for one session of one database are the same history."""
        return isinstance(other, SQLChatMessageHistory) and self._address == other._address

    def __hash__(self) -> int:
        return hash(self._address)

    @property
    def _address(self) -> tuple[str | None, str]:
        return self._database.name, self.session_id

    def __repr__(self) -> str:
        return f"SQLChatMessageHistory({self.session_id!r})"


def _encode(value: Any) -> str:
    """JSON that stays readable, and escapes what a database refuses (NUL, half a surrogate)."""
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode("utf-8")
