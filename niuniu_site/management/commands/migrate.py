"""Migrates the database, all at once or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.core.management.commands import migrate
from django.db import connections, transaction

_SET_UP_LOCK = int.from_bytes(b"niuniu")


@contextmanager
def all_or_nothing(alias: str = "default") -> Iterator[None]:
    """One process at a time gets in, from whichever machine, and a kill leaves none of its work behind."""
    connection = connections[alias]
    # SQLite changes a table only with its foreign keys off, and cannot turn them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic(alias):
        # On SQLite the transaction itself is the lock.
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_SET_UP_LOCK])
        yield


class Command(migrate.Command):
    """Django's own commits each migration before it notes it as done, and our triggers come later still."""

    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        with all_or_nothing(connection.alias):
            if connection.vendor == "sqlite" and not connection.introspection.table_names():
                # It will hold sessions and unplayed seeds, and a folder that was there may be open to all.
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        Path(f"{connection.settings_dict['NAME']}{suffix}").chmod(0o600)
            super().handle(*args, **options)
