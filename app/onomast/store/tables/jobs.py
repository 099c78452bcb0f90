"""Jobs of the HTTP API, with their files and results."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Integer, LargeBinary, String, Table

from onomast.store.tables import metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", String(64), nullable=False, index=True),
    Column("created", Double, nullable=False),
    Column("state", String(16), nullable=False, index=True),
    Column("options", JSON, nullable=False),
    Column("progress", Double, nullable=False),
    Column("error", JSON),
    Column("runner", String(32)),
    Column("lease", Double, nullable=False),
    Column("starts", Integer, nullable=False),
    info={"kind": "jobs"},
)

job_files = Table(
    "job_files",
    metadata,
    Column("job", String(32), ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", JSON, nullable=False),
    Column("is_register", Boolean, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("state", String(16), nullable=False),
    Column("outcome", JSON, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Column("results", LargeBinary),
)
