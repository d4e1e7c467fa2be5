"""The tables behind `SQLChatMessageHistory`, and the way from each older version to this one."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from memkit.history.notes import Note, undated

VERSION = 3
_schema = sa.MetaData()
versions = sa.Table("memkit_version", _schema, sa.Column("version", sa.Integer, nullable=False))
sessions = sa.Table(
    "memkit_sessions",
    _schema,
    sa.Column("session_id", sa.Text, primary_key=True),
    sa.Column("log_id", sa.Text, nullable=False),
    sa.Column("length", sa.Integer, nullable=False),
)
messages = sa.Table(
    "memkit_messages",
    _schema,
    sa.Column("session_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("message", sa.Text, nullable=False),
)
notes = sa.Table(
    "memkit_note_versions",
    _schema,
    sa.Column("session_id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("rank", sa.Integer, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
    sa.Column("length", sa.Integer, nullable=False),
    sa.Column("author", sa.Text, nullable=False),
)
vectors = sa.Table(
    "memkit_vectors",
    _schema,
    sa.Column("session_id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),
)
_ALWAYS = {versions.name, sessions.name, messages.name}
NAMES_IN_VERSION: dict[int, set[str]] = {
    0: set(),
    1: _ALWAYS | {"memkit_notes"},
    2: _ALWAYS | {"memkit_notes", "memkit_journal", vectors.name},
    3: set(_schema.tables),
}


def encode(value: Any) -> str:
    """JSON that stays readable, and escapes what a database refuses (NUL, half a surrogate)."""
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace").decode("utf-8")


def note_row(session_id: str, note: Note) -> dict[str, Any]:
    """Return the row that holds one version of a note."""
    place = {"session_id": session_id, "key": encode(note.key), "rank": note.rank}
    return place | {"value": encode(note.value), "length": note.length, "author": note.by}


def old_notes(db: sa.Connection, version: int, session_id: str) -> Iterator[Note]:
    """Read a session's notes from the tables of version 1 or 2, each note's newest version first.

    Version 2's journal has the value that a note had before each change, and the length then.
    """

    def rows(columns: str, table: str, order: str = "") -> Any:
        query = f"SELECT {columns} FROM {table} WHERE session_id = :id {order}"
        return db.execute(sa.text(query), {"id": session_id})

    length = rows("length", sessions.name).scalar() or 0
    values = dict(rows("key, value", "memkit_notes").all())
    changes = (
        rows("key, length, value", "memkit_journal", "ORDER BY length DESC") if version == 2 else []
    )
    for key, changed_at, before in changes:
        if values.get(key) is not None:
            yield Note(_read(key), _read(values[key]), changed_at)
        values[key] = before
    for key, value in values.items():
        if value is not None:
            yield undated(_read(key), _read(value), length)


def _read(text: str) -> Any:
    """A damaged note is kept as its text, so that it can't stop the other sessions' upgrade."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def upgrade(db: sa.Connection, version: int) -> None:
    """Bring an empty or older database up to `VERSION`. The caller makes it one transaction."""
    _schema.create_all(db)
    for session_id in db.scalars(sa.select(sessions.c.session_id)).all():
        if rows := [note_row(session_id, note) for note in old_notes(db, version, session_id)]:
            db.execute(notes.insert(), rows)
    for name in NAMES_IN_VERSION[version] - NAMES_IN_VERSION[VERSION]:
        db.exec_driver_sql(f"DROP TABLE {name}")
    db.execute(versions.delete())
    db.execute(versions.insert().values(version=VERSION))
