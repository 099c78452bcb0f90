"""Opens the store, and turns the database's faults into messages."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from onomast.errors import InputError, OnomastError, require_extra
from onomast.settings import Settings
from onomast.store.migrations import migrate

_FILE_NAME = "store.sqlite"
_LOCK_SECONDS = 60


class StoreError(OnomastError):
    pass


class Store:
    """Safe to share between threads, and to open from several processes. Opening brings its tables up to date."""

    def __init__(self, settings: Settings) -> None:
        self.url = store_url(settings)
        self.path = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        # A URL may hold a password in its query too.
        self.name = str(self.path or self.url.set(drivername="postgresql", query={}).render_as_string())
        with self._explained():
            self._engine = _sqlite(self.url, self.path) if self.path else _postgresql(self.url)
        try:
            migrate(self)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Each statement sees what is committed by then. It never waits for a writer."""
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. SQLite has a single writer at a time, so keep it short, and never nest two."""
        with self._explained(), self._engine.begin() as connection:
            if self.path:
                # A transaction that takes the lock only at its first write fails at once if another has written since.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def compact(self) -> None:
        """Gives the room of deleted rows back to the disk."""
        with self.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM")
        self.empty_log()

    def empty_log(self) -> None:
        """SQLite overwrites what is deleted, but its write-ahead log still holds the pages as they were."""
        if self.path:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self._fault(str(error.orig).strip().partition("\n")[0]) from error

    def _fault(self, cause: str) -> StoreError:
        if not self.path:
            advice = "Check that the server runs, and that ONOMAST_STORE is right."
        elif "malformed" in cause or "not a database" in cause:
            advice = "The file is damaged. Move it away, and Onomast starts a new one."
        elif "locked" in cause:
            advice = "Another program is writing to it. Run again when that has ended."
        else:
            advice = _FOLDER_ADVICE
        return StoreError(f"Cannot use the store {self.name}: {cause.rstrip('.')}. {advice}")


_FOLDER_ADVICE = (
    "Free some disk space, or set ONOMAST_HOME to a folder that you can write to. --no-cache needs no store."
)


def store_url(settings: Settings) -> URL:
    if settings.store is None:
        return URL.create("sqlite", database=str(settings.home.expanduser().absolute() / _FILE_NAME))
    try:
        url = make_url(settings.store.get_secret_value())
    except (ArgumentError, ValueError):
        pass  # its message repeats the URL, with any password
    else:
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return URL.create("sqlite", database=str(Path(url.database or "").absolute()))
    raise InputError("The store must look like postgresql://user@host/database or sqlite:///path/to/file.")


def _postgresql(url: URL) -> Engine:
    require_extra("cluster", "psycopg")
    url = url.set(query={"connect_timeout": "10", **url.query})
    return create_engine(url, hide_parameters=True, pool_pre_ping=True)


def _sqlite(url: URL, path: Path) -> Engine:
    try:
        # Replies repeat the sources. SQLite gives its side files the mode of this one.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of a file drops the process's locks on it, so an existing one is left alone.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError as error:
        raise StoreError(f"Cannot create the store {path}: {error.strerror}. {_FOLDER_ADVICE}") from error
    engine = create_engine(url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": _LOCK_SECONDS})
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


# SQLite does not wait when two processes switch a new file to WAL at once.
@retry(
    retry=retry_if_exception_message(match=".*locked"),
    wait=wait_random(0, 0.05),
    stop=stop_after_delay(_LOCK_SECONDS),
    reraise=True,
)
def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
