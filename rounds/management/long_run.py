"""Settings for a command that writes a great many rounds, and has its process to itself."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

CHECKPOINT_PAGES = 40_000


@contextmanager
def long_run() -> Iterator[None]:
    thresholds = gc.get_threshold()
    # A batch is many small objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(1_000_000)
    try:
        with _rare_checkpoints():
            yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _rare_checkpoints() -> Iterator[None]:
    """Each batch rewrites the same index pages, so copying them out of the WAL after each is wasted."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA wal_autocheckpoint").fetchone()
        cursor.execute(f"PRAGMA wal_autocheckpoint={CHECKPOINT_PAGES}")
        yield
        cursor.execute(f"PRAGMA wal_autocheckpoint={usual}")
