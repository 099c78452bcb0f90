"""The stored replies, as bytes under their request's key.

A reply copies its source, so it goes with the last job or review that has used it. One that any other run has used
belongs to none, and stays: that run may be resumed, and cannot be deleted.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import and_, bindparam, delete, exists, or_, select, text, update
from sqlalchemy.exc import IntegrityError

from onomast.store.database import Store
from onomast.store.tables.replies import replies, reply_uses

_GET = select(replies.c.reply).where(replies.c.key == bindparam("key"))
_MODEL_AND_USE = select(replies.c.model, exists().where(reply_uses.c.key == replies.c.key)).where(
    replies.c.key == bindparam("key")
)
# SQLite and PostgreSQL spell these alike, while SQLAlchemy has a separate construct for each.
_PUT = text(
    "INSERT INTO replies (key, model, created, reply) VALUES (:key, :model, :created, :reply) "
    "ON CONFLICT (key) DO UPDATE SET created = excluded.created, reply = excluded.reply"
)
_USE = text("INSERT INTO reply_uses (key, job, review) VALUES (:key, :job, :review) ON CONFLICT DO NOTHING")


class User(NamedTuple):
    """The id of either a job or a document under review."""

    job: str | None = None
    review: str | None = None


def get_reply(store: Store, key: str) -> bytes | None:
    with store.reading() as connection:
        reply: bytes | None = connection.scalar(_GET, {"key": key})
    return reply


def put_replies(store: Store, entries: Iterable[tuple[str, str, bytes]], user: User | None = None) -> None:
    """Each entry is a key, the model's name and the reply. Nothing is kept for a user that was deleted meanwhile."""
    rows = [{"key": key, "model": model, "created": time.time(), "reply": reply} for key, model, reply in entries]
    if rows:
        with suppress(IntegrityError), store.writing() as connection:
            connection.execute(_PUT, rows)
            if user:
                connection.execute(_USE, [{"key": row["key"], **user._asdict()} for row in rows])


def note_reuse(store: Store, key: str, model: str, user: User | None) -> None:
    """Also files the reply under `model`, since one from a batch's file came with the server's name for that."""
    with store.reading() as connection:
        filed_under, has_user = connection.execute(_MODEL_AND_USE, {"key": key}).first() or (model, False)
    if filed_under == model and not has_user:
        return
    with suppress(IntegrityError), store.writing() as connection:
        if filed_under != model:
            connection.execute(update(replies).where(replies.c.key == key).values(model=model))
        if user and has_user:
            connection.execute(_USE, {"key": key, **user._asdict()})
        elif has_user:
            connection.execute(delete(reply_uses).where(reply_uses.c.key == key))


def delete_reply(store: Store, key: str) -> None:
    with store.writing() as connection:
        connection.execute(delete(replies).where(replies.c.key == key))


def delete_abandoned(store: Store) -> int:
    """Call it once the deletion of jobs or reviews is committed, so that of two at a time the later one sees both."""
    other = reply_uses.alias()
    has_ended = and_(reply_uses.c.job.is_(None), reply_uses.c.review.is_(None))
    is_shared = exists().where(
        other.c.key == reply_uses.c.key, or_(other.c.job.is_not(None), other.c.review.is_not(None))
    )
    with store.writing() as connection:
        abandoned = select(reply_uses.c.key).where(has_ended, ~is_shared)
        count = connection.execute(delete(replies).where(replies.c.key.in_(abandoned))).rowcount
        connection.execute(delete(reply_uses).where(has_ended, is_shared))
    store.empty_log()
    return count
