from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from operator import methodcaller
from typing import Any

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and no writer has to wait."""
    with ExitStack() as stack:
        connection.ensure_connection()
        if connection.vendor == "sqlite":
            # Text that is not UTF-8 is damage to report, not a reason for a query to fail.
            stack.enter_context(
                _set(
                    connection.connection, "text_factory", methodcaller("decode", "utf-8", "surrogateescape")
                )
            )
        if not connection.in_atomic_block:
            # Our transactions on SQLite otherwise begin by taking the write lock.
            with _set(connection, "transaction_mode", "DEFERRED"):
                stack.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


@contextmanager
def _set(target: Any, name: str, value: object) -> Iterator[None]:
    before = getattr(target, name, None)
    setattr(target, name, value)
    try:
        yield
    finally:
        setattr(target, name, before)
