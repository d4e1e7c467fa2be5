"""Copying the chats that another program kept into a memkit database."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from memkit.history.database import Connector, Database
from memkit.history.sql import SQLChatMessageHistory
from memkit.interop.chatgpt import read_chatgpt
from memkit.interop.chats import Chat
from memkit.interop.merging import Merger
from memkit.interop.message_store import read_message_store


@dataclass
class ImportReport:
    """What an import found. `added` counts messages by session, and `skipped` parts by kind."""

    chats: int = 0
    already_there: int = 0
    added: dict[str, int] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)


def import_chats(
    source: str | os.PathLike[str],
    connection: str | os.PathLike[str],
    *,
    session: str | None = None,
    title: str = "",
) -> ImportReport:
    """Copy a ChatGPT export or a LangChain database into `connection`: all of it, or nothing.

    ChatGPT's chats all go into the session "chatgpt", and LangChain's keep their session ids,
    unless you name one `session` for all. With `title`, only chats with that text in their title
    are copied. A turn that was imported before is not added again, even if it was forgotten since.
    """
    try:
        chats = _read(source, Connector(connection))
        wanted = (chat for chat in chats if title.casefold() in chat.title.casefold())
        return _store(wanted, connection, session)
    except MemoryError:
        raise ValueError(
            "There is not enough memory for these chats, and nothing was imported. Close other "
            "programs, or unpack the export and import its numbered files one at a time."
        ) from None


def _read(source: str | os.PathLike[str], destination: Connector) -> Iterable[Chat]:
    path = Path(os.path.expanduser(source))
    if os.path.exists(path) and not _is_sqlite(path):
        return read_chatgpt(path)
    database = Connector(source, read_only=True)
    if database.is_sqlite and not os.path.isfile(database.name):
        raise ValueError(f"There is no file {database.name}. Check its name and folder.")
    if database.is_same_as(destination):
        raise ValueError("An import never writes to its source. Choose another database for it.")
    return read_message_store(database)


def _is_sqlite(path: Path) -> bool:
    if path.is_dir():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _store(
    chats: Iterable[Chat], connection: str | os.PathLike[str], session: str | None
) -> ImportReport:
    report = ImportReport()
    mergers: dict[str, Merger] = {}
    with Database(connection).transaction():
        for chat in chats:
            name = chat.session if session is None else session
            if name not in mergers:
                mergers[name] = Merger(SQLChatMessageHistory(name, connection))
            added, already_there = mergers[name].add(chat.messages)
            report.chats += 1
            report.added[name] = report.added.get(name, 0) + added
            report.already_there += already_there
            report.skipped += chat.skipped
        for merger in mergers.values():
            merger.save_note()
    return report
