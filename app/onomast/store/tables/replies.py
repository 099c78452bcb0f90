"""Replies, who has used them, and the batches at a provider that will bring more."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, String, Table, Text, UniqueConstraint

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

# A row with neither job nor review marks a reply whose user was deleted.
reply_uses = Table(
    "reply_uses",
    metadata,
    Column("key", String(64), ForeignKey("replies.key", ondelete="CASCADE"), nullable=False, index=True),
    Column("job", String(32), ForeignKey("jobs.id", ondelete="SET NULL")),
    Column("review", String(32), ForeignKey("reviews.id", ondelete="SET NULL")),
    UniqueConstraint("job", "key"),
    UniqueConstraint("review", "key"),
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
