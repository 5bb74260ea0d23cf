"""Decides whose turn it is to write, so that no writer starves and none waits behind a rebuild."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Generic, TypeVar

from django.conf import settings
from django.core.files import locks
from django.db import OperationalError, connection, transaction

from rounds.proofs.errors import LogUnavailable
from rules.engine.messages import Message

T = TypeVar("T")
R = TypeVar("R")

# A writer that has not had its turn after this many seconds gives up, and its client is told to try again.
PATIENCE = 20
# Writers of rounds queue for their turn. Any other that waits for SQLite, such as someone signing in, looks
# every 100 ms and gets in only if it finds the lock free. So long work leaves such a gap now and then.
PAUSE_SECONDS = 0.11
# The first half of the key of PostgreSQL's advisory locks. The second is the source's id.
_LOCK_SPACE = 0x6E6975
_BEING_REBUILT = Message("The records are being rebuilt, so nothing can be written. Try again soon.")


@contextmanager
def write_transaction(source_id: int, *, rebuilding: bool = False) -> Iterator[None]:
    """A transaction for writing to a source. While one is `rebuilding`, the others are refused at once."""
    with ExitStack() as stack:
        # Inside a transaction, SQLite's one write lock is ours already.
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            _begin_on_sqlite(stack, rebuilding)
        else:
            stack.enter_context(transaction.atomic())
        if connection.vendor == "postgresql":
            _begin_on_postgresql(source_id, rebuilding)
        yield


def _begin_on_postgresql(source_id: int, rebuilding: bool) -> None:
    # The lock and the setting end with the transaction, as a pooler in transaction mode requires.
    with connection.cursor() as cursor:
        if rebuilding:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [_LOCK_SPACE, source_id])
            return
        cursor.execute(
            "SELECT pg_try_advisory_xact_lock_shared(%s, %s), set_config('lock_timeout', %s, true)",
            [_LOCK_SPACE, source_id, f"{PATIENCE}s"],
        )
        if not cursor.fetchone()[0]:
            raise LogUnavailable(_BEING_REBUILT)


def _begin_on_sqlite(stack: ExitStack, rebuilding: bool) -> None:
    """SQLite has no queue: a waiting writer sleeps, and loses to any that comes along meanwhile.

    So writers queue for a lock on a file, and only the first of them waits for the database.
    """
    started = time.monotonic()
    rebuild = stack.enter_context((settings.DATA_DIR / "rebuild.lock").open("a"))
    with (settings.DATA_DIR / "write.lock").open("a") as queue:
        locks.lock(queue, locks.LOCK_EX)
        if not locks.lock(rebuild, locks.LOCK_EX if rebuilding else locks.LOCK_SH | locks.LOCK_NB):
            raise LogUnavailable(_BEING_REBUILT)
        if time.monotonic() > started + PATIENCE:
            raise OperationalError("database is locked")
        # SQLite copies each page that a statement changes to a temporary file, in case a trigger refuses it,
        # which takes half of the time of storing hands. It decides where as the transaction begins.
        connection.ensure_connection()
        connection.connection.execute("PRAGMA temp_store=MEMORY")
        try:
            stack.enter_context(transaction.atomic())
        finally:
            # Long sorts still belong on disk.
            connection.connection.execute("PRAGMA temp_store=DEFAULT")


class Group(Generic[T, R]):
    def __init__(self) -> None:
        self.items: list[T] = []
        self.results: Future[list[R]] = Future()


class GroupCommit(Generic[T, R]):
    """Lets the threads that are waiting for one lock share a transaction, with its signature and its flush.

    The first to come waits for the lock on behalf of all. Nobody is answered before the commit.
    """

    def __init__(self, most_items: int) -> None:
        self._most_items = most_items
        self._waiting: dict[Hashable, Group[T, R]] = {}
        self._guard = threading.Lock()

    def write(
        self, key: Hashable, items: Sequence[T], write: Callable[[Callable[[], list[T]]], list[R]]
    ) -> list[R]:
        """The results for these items. Calls with one key must have the same `write`.

        `write` takes the lock, calls its argument for all the items, commits, and returns a result for each.
        """
        own = Group[T, R]()
        with self._guard:
            group = self._waiting.get(key, own)
            if len(group.items) + len(items) > self._most_items:
                group = own
            self._waiting[key] = group
            start = len(group.items)
            group.items += items
        if group is own:
            try:
                group.results.set_result(write(lambda: self._close(key, group)))
            except BaseException as error:
                self._close(key, group)
                group.results.set_exception(error)
        return group.results.result()[start : start + len(items)]

    def _close(self, key: Hashable, group: Group[T, R]) -> list[T]:
        with self._guard:
            if self._waiting.get(key) is group:
                del self._waiting[key]
        return group.items
