"""The stored replies, as bytes under their request's key."""

import time
from collections.abc import Iterable

from sqlalchemy import bindparam, delete, select, text

from onomast.store.database import Store
from onomast.store.tables.replies import replies

_GET = select(replies.c.reply).where(replies.c.key == bindparam("key"))
# SQLite and PostgreSQL spell this alike, while SQLAlchemy has a separate construct for each.
_PUT = text(
    "INSERT INTO replies (key, model, created, reply) VALUES (:key, :model, :created, :reply) "
    "ON CONFLICT (key) DO UPDATE SET created = excluded.created, reply = excluded.reply"
)


def get_reply(store: Store, key: str) -> bytes | None:
    with store.reading() as connection:
        reply: bytes | None = connection.scalar(_GET, {"key": key})
    return reply


def put_replies(store: Store, entries: Iterable[tuple[str, str, bytes]]) -> None:
    """Each entry is a key, the model's name and the reply."""
    rows = [{"key": key, "model": model, "created": time.time(), "reply": reply} for key, model, reply in entries]
    if rows:
        with store.writing() as connection:
            connection.execute(_PUT, rows)


def delete_reply(store: Store, key: str) -> None:
    with store.writing() as connection:
        connection.execute(delete(replies).where(replies.c.key == key))
