"""Replies, and the batches at a provider that will bring more."""

from sqlalchemy import Column, Double, Integer, LargeBinary, String, Table, Text

from onomast.store.tables import metadata

replies = Table(
    "replies",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("model", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("reply", LargeBinary, nullable=False),
    info={"kind": "replies"},
)

batches = Table(
    "batches",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("endpoint", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("requests", Integer, nullable=False),
    Column("file_id", Text, nullable=False),
    Column("batch_id", Text),
    info={"kind": "batches"},
)
