"""Empties SQLite's write-ahead log (WAL) into the database, in a way that is safe on every SQLite.

SQLite calls that a checkpoint. Before 3.51.3, one that runs just as another connection commits can leave
pages out for good, which corrupts the file. SQLite's own checkpoints take no write lock, so they are turned
off, and ours hold the lock. The one that the last connection makes as it closes has the file to itself.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

# Each batch of an import rewrites the same index pages, so rare checkpoints copy far less in all.
LARGEST_WAL = 64 * 1024 * 1024
_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")


def take_over_checkpoints(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Receives `connection_created`."""
    if connection.vendor != "sqlite":
        return
    connection.connection.execute("PRAGMA wal_autocheckpoint=0")
    # The file is cut back to this size when the WAL starts again, so a larger one is due for a checkpoint.
    connection.connection.execute(f"PRAGMA journal_size_limit={LARGEST_WAL}")
    if _checkpoint_before_writing not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _checkpoint_before_writing)


def _checkpoint_before_writing(
    execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]
) -> Any:
    connection = context["connection"]
    if not connection.connection.in_transaction and sql.startswith(_WRITES):
        file = connection.settings_dict["NAME"]
        if (wal := Path(f"{file}-wal")).exists() and wal.stat().st_size > LARGEST_WAL:
            with connection.wrap_database_errors:
                _checkpoint(connection.connection, file)
    return execute(sql, parameters, many, context)


def _checkpoint(holder: sqlite3.Connection, file: str | Path) -> None:
    # The other modes take the lock themselves, but go ahead without it if they have to wait too long.
    holder.execute("BEGIN IMMEDIATE")
    try:
        # A connection cannot checkpoint inside its own transaction.
        with closing(sqlite3.connect(file)) as copier:
            copier.execute("PRAGMA wal_checkpoint(PASSIVE)")
    finally:
        holder.rollback()
