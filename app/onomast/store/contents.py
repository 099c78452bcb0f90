"""What the store holds, by kind, and how to delete it."""

import time
from dataclasses import dataclass

from sqlalchemy import Table, delete, func, null, select

from onomast.errors import InputError
from onomast.store.database import Store
from onomast.store.replies import delete_abandoned
from onomast.store.tables import all_tables

_SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True)
class Holding:
    """`oldest` and `newest` are Unix times."""

    kind: str
    model: str | None
    count: int
    oldest: float
    newest: float


def kinds() -> dict[str, Table]:
    return {table.info["kind"]: table for table in all_tables().sorted_tables if "kind" in table.info}


def holdings(store: Store) -> list[Holding]:
    found = []
    with store.reading() as connection:
        for kind, table in kinds().items():
            model = table.c.get("model")
            ages = func.min(table.c.created), func.max(table.c.created)
            query = select(null() if model is None else model, func.count(), *ages).select_from(table)
            rows = connection.execute(query if model is None else query.group_by(model).order_by(model))
            found += [Holding(kind, *row) for row in rows if row[1]]
    return found


def remove(store: Store, kind: str, model: str | None = None, older_than_days: float | None = None) -> dict[str, int]:
    """Deletes one kind, or `all`, and tells how many of each. Nothing of it stays behind in a SQLite file."""
    tables = kinds()
    if kind != "all" and kind not in tables:
        raise InputError(f"The store holds no '{kind}'. Choose one of: {', '.join(tables)}, all.")
    chosen = {name: t for name, t in tables.items() if kind in (name, "all") and (model is None or "model" in t.c)}
    if not chosen:
        raise InputError(f"The {kind} cannot be chosen by --model.")
    removed = {}
    with store.writing() as connection:
        for name, table in chosen.items():
            statement = delete(table)
            if model is not None:
                statement = statement.where(table.c.model == model)
            if older_than_days is not None:
                statement = statement.where(table.c.created < time.time() - older_than_days * _SECONDS_IN_A_DAY)
            removed[name] = connection.execute(statement).rowcount
    if abandoned := delete_abandoned(store):
        removed["replies"] = removed.get("replies", 0) + abandoned
    store.compact()
    return removed
