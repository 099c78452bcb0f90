"""The database that holds replies, batches, jobs and reviews: SQLite in `ONOMAST_HOME`, or PostgreSQL."""

from onomast.store.database import Store, StoreError

__all__ = ["Store", "StoreError"]
