"""Opening SQLite or PostgreSQL safely: transactions, versions, and errors that say what to do."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memkit.history import tables
from memkit.history.address import read_address

TIMEOUT = 15.0
LANGCHAIN_TABLE = "message_store"
_BUSY = "Every connection is in use. Close some, or pass a longer timeout=."
_ADVICE = {
    "QueuePool": _BUSY,
    "too many": _BUSY,
    "connection slots": _BUSY,
    "lock": "Another program is holding it. Close that program, or pass a longer timeout=.",
    "not a database": "It is damaged or another kind of file. Restore a copy, or use a new path.",
    "malformed": "It is damaged. Restore a copy, or use a new path.",
    "unable to open": "Check the path, that its folder exists, and that you may write there.",
    "readonly": "Check that you may write to the file and its folder.",
    "encoding": "Use a database that was created with ENCODING 'UTF8'.",
    "connect": "Check that the server is running, and the address, user and password.",
}
_UPGRADE_LOCK = "SELECT pg_advisory_xact_lock%s(hashtext('memkit'))"
_writing: ContextVar[tuple[sa.URL, sa.Connection] | None] = ContextVar("writing", default=None)


class HistoryError(RuntimeError):
    """A stored history could not be read or written. The message says why, and what to do."""


class Connector:
    """Connects to an SQLite file or a PostgreSQL database, whatever tables it holds."""

    def __init__(
        self, connection: str | os.PathLike[str], timeout: float = TIMEOUT, read_only: bool = False
    ) -> None:
        self.url, self._timeout = read_address(connection), timeout
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.name = str(self.url.database if self.is_sqlite else self.url.set(query={}))
        if read_only and self.is_sqlite:
            options = {"mode": "ro", "uri": "true"}
            self.url = self.url.set(database=Path(self.name).as_uri(), query=options)

    def is_same_as(self, other: "Connector") -> bool:
        """Do both lead to one database? An SQLite file is known under any of its names."""
        if os.path.isfile(self.name) and os.path.isfile(other.name):
            return os.path.samefile(self.name, other.name)
        return self.name == other.name

    def error(self, cause: str, advice: str) -> HistoryError:
        """An error that names the database, without its password."""
        return HistoryError(f"Can't use the database {self.name}: {cause}. {advice}".strip())

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """Lend a connection, and turn whatever goes wrong with it into a `HistoryError`."""
        try:
            with _engine(self.url, self._timeout, os.getpid()).connect() as db:
                if not self.is_sqlite:  # for this transaction only, which suits PgBouncer
                    wait = max(1, round(self._timeout * 1000))
                    db.exec_driver_sql(f"SET LOCAL lock_timeout = {wait}")
                yield db
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(error.__cause__ or error.args[0]).partition("\n")[0]
            advice = next((text for sign, text in _ADVICE.items() if sign in cause), "")
            raise self.error(cause, advice) from None


class Database(Connector):
    """A database that holds memkit's tables, in a version that we know.

    An older version is upgraded just before the first write, so reading alone changes nothing.
    """

    def __init__(self, connection: str | os.PathLike[str], timeout: float = TIMEOUT) -> None:
        super().__init__(connection, timeout)
        self.version = 0
        with self.reading() as db:
            is_langchains = sa.inspect(db).has_table(LANGCHAIN_TABLE)
        if is_langchains and not self.rows(sa.select(tables.messages.c.position).limit(1)):
            warnings.warn(
                f"{self.name} has LangChain's table {LANGCHAIN_TABLE}, which memkit doesn't read, "
                "so this history starts empty. Copy those chats with the command "
                "`memkit import FILE_OR_URL --db NEW_FILE`, or with memkit.import_chats().",
                stacklevel=3,
            )
        elif self.version == 0:
            self._upgrade()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Lend a connection, on which the tables are those of `version` until it is given back."""
        current = self._current_write()
        with current or self.connect() as db:
            if self.version < tables.VERSION:  # another process may be upgrading it
                if not current:
                    db.exec_driver_sql("BEGIN" if self.is_sqlite else _UPGRADE_LOCK % "_shared")
                self.version = self._read_version(db)
            yield db

    def rows(self, query: sa.Select[Any]) -> Sequence[Any]:
        """Run a query on one table. A table that this version lacks has no rows."""
        with self.reading() as db:
            exists = query.selected_columns[0].table.name in tables.NAMES_IN_VERSION[self.version]
            return db.execute(query).all() if exists else []

    def transaction(self) -> AbstractContextManager[sa.Connection]:
        """All that is written inside takes effect together, or not at all. It can be nested."""
        if self.version < tables.VERSION:
            self._upgrade()
        return self._current_write() or self._new_write()

    def _current_write(self) -> AbstractContextManager[sa.Connection] | None:
        current = _writing.get()
        return nullcontext(current[1]) if current and current[0] == self.url else None

    @contextmanager
    def _new_write(self) -> Iterator[sa.Connection]:
        with self.connect() as db:
            if self.is_sqlite:
                db.exec_driver_sql("PRAGMA secure_delete = ON")  # overwrite what is deleted
                db.exec_driver_sql("BEGIN IMMEDIATE")  # queue for the write lock before reading
            before = _writing.set((self.url, db))
            try:
                yield db
            finally:
                _writing.reset(before)
            db.commit()
            if self.is_sqlite and db.info.get("wipe"):
                self._wipe(db)
            elif self.is_sqlite and "wipe" in db.info:  # empty any write-ahead log, if it is free
                db.exec_driver_sql("PRAGMA busy_timeout = 0")
                db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _wipe(self, db: sa.Connection) -> None:
        """Write the file afresh, because rows that were once moved leave copies in its gaps."""
        with suppress(sa.exc.OperationalError):
            db.exec_driver_sql("VACUUM")
            if not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                return
        warnings.warn(
            f"The text is deleted, but {self.name} could not be written afresh, so a copy may be "
            "left in the file. Close any other program that has it open, and run VACUUM on it.",
            RuntimeWarning,
            stacklevel=2,
        )

    def _read_version(self, db: sa.Connection) -> int:
        """The version of the memkit tables, or 0 if there are none yet."""
        known = set[str]().union(*tables.NAMES_IN_VERSION.values())
        found = known.intersection(sa.inspect(db).get_table_names())
        version = db.scalar(sa.select(tables.versions)) if tables.versions.name in found else 0
        if isinstance(version, int) and found == tables.NAMES_IN_VERSION.get(version):
            return version
        if isinstance(version, int) and version > tables.VERSION:
            cause = f"it has schema version {version}, newer than this memkit's {tables.VERSION}"
            raise self.error(cause, "Upgrade memkit to open it.")
        raise self.error("its memkit tables are incomplete", _ADVICE["malformed"])

    def _upgrade(self) -> None:
        with self._current_write() or self._new_write() as db:
            if not self.is_sqlite:  # wait for any other process that is doing the same
                db.exec_driver_sql(_UPGRADE_LOCK % "")
            if (version := self._read_version(db)) < tables.VERSION:
                tables.upgrade(db, version)
        self.version = tables.VERSION


@lru_cache(maxsize=32)
def _engine(url: sa.URL, timeout: float, process: int) -> sa.Engine:
    """One engine for each database and process: a forked process must not share connections."""
    if url.get_backend_name() == "sqlite":
        # No pool, so the file is closed between calls and can be moved or deleted, on Windows too.
        options = {"timeout": timeout, "isolation_level": None}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)
    settings = {
        "connect_timeout": max(2, round(timeout)),
        "client_encoding": "utf8",  # or an SQL_ASCII database would answer in bytes
        "prepare_threshold": None,  # PgBouncer may give each transaction another connection
    }
    try:
        return sa.create_engine(
            url, pool_pre_ping=True, pool_timeout=timeout, connect_args=settings
        )
    except ImportError:
        raise HistoryError('PostgreSQL needs its driver: pip install "psycopg[binary]"') from None
