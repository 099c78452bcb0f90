"""Brings a store's tables up to date. Each file `versions/NNNN_name.py` is the Alembic revision NNNN."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, column, func, inspect, select, table

from onomast.errors import OnomastError

if TYPE_CHECKING:
    from onomast.store.database import Store

# Not Alembic's usual name, so that the store can share a PostgreSQL database with another application.
VERSION_TABLE = "onomast_version"
_FOLDER = Path(__file__).parent
_ADVISORY_LOCK = int.from_bytes(b"onomast")
_alembic_in_use = threading.Lock()  # Alembic keeps its state in module variables


def migrate(store: "Store") -> None:
    with store.reading() as connection:
        if not _is_behind(connection, store.name):
            return

    from alembic.command import upgrade
    from alembic.config import Config

    with _alembic_in_use, store.writing() as connection:
        if connection.dialect.name == "postgresql":
            connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        if _is_behind(connection, store.name):  # another process may have been first
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
            upgrade(config, "head")


def _is_behind(connection: Connection, name: str) -> bool:
    if not inspect(connection).has_table(VERSION_TABLE):
        return True
    revision = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    known = [path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py")]
    if revision is not None and revision not in known:
        raise OnomastError(
            f"The store {name} was written by a newer Onomast (revision {revision}; this one knows {max(known)}). "
            "Upgrade Onomast, or set ONOMAST_HOME or ONOMAST_STORE to another place."
        )
    return bool(revision != max(known))
