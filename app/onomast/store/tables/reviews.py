"""The workbench's files as they were uploaded, and the review of each document in them."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, LargeBinary, String, Table, Text

from onomast.store.tables import metadata

review_files = Table(
    "review_files",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("created", Double, nullable=False),
    Column("about", JSON, nullable=False),
    Column("data", LargeBinary, nullable=False),
    info={"kind": "reviews"},
)

reviews = Table(
    "reviews",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("file_id", String(32), ForeignKey("review_files.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("position", Integer, nullable=False),
    Column("heading", JSON, nullable=False),
    Column("progress", JSON, nullable=False),
    Column("review", JSON, nullable=False),
    Column("document", JSON, nullable=False),
)
