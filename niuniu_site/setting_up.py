"""The one transaction in which a database is set up or upgraded."""

from collections.abc import Iterator
from contextlib import contextmanager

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
