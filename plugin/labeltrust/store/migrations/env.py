"""Alembic's entry point. `database.migrate` hands over the connection."""

from alembic import context

from labeltrust.store.database import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
with context.begin_transaction():
    context.run_migrations()
