"""Alembic runs this file, inside the transaction that `migrate` holds."""

from alembic import context

from onomast.store.migrations import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
