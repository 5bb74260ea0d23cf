"""SQLite's WAL is checkpointed only under the write lock, and stays small."""

import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from rounds.ledger import wal
from rounds.models import Source

WRITER = """
import os
from django.db import connection
from rounds.ledger import wal
from rounds.models import Round, Source
from rounds.tests.support import a_round, record

wal.LARGEST_WAL = {limit}
connection.close()
source, sizes = Source.objects.get(), []
for number in range({rounds}):
    record(source, a_round(f"{{os.getpid()}}-{{number}}"))
    Source.objects.update(timezone="")
    Round.objects.count()
    sizes.append(os.path.getsize(f"{{connection.settings_dict['NAME']}}-wal"))
print(max(sizes))
"""


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has this WAL")
def test_no_checkpoint_can_meet_a_commit(transactional_db, monkeypatch):
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
    connect, locked = sqlite3.connect, []

    def try_to_write(sql):
        with closing(connect(connection.settings_dict["NAME"], timeout=0)) as rival:
            try:
                rival.execute("BEGIN IMMEDIATE")
                locked.append((sql, False))
            except sqlite3.OperationalError:
                locked.append((sql, True))

    def watched(file):
        copier = connect(file)
        copier.set_trace_callback(try_to_write)
        return copier

    Source.objects.update(timezone="UTC")
    monkeypatch.setattr(wal, "LARGEST_WAL", 0)
    monkeypatch.setattr(sqlite3, "connect", watched)
    Source.objects.update(timezone="")
    assert locked == [("PRAGMA wal_checkpoint(PASSIVE)", True)]


def test_processes_write_and_checkpoint_at_once(sqlite_site):
    limit, rounds = 300_000, 100
    sqlite_site.key()
    script = WRITER.format(limit=limit, rounds=rounds)
    writers = [sqlite_site.start("shell", "-v0", "-c", script) for _process in range(3)]
    outputs = [writer.communicate() for writer in writers]
    assert [errors for _largest, errors in outputs] == [""] * 3
    # With no checkpoint, these rounds make a WAL of a hundred times the limit.
    assert max(int(largest) for largest, _errors in outputs) < 10 * limit
    with closing(sqlite3.connect(sqlite_site.folder / "niuniu.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert sqlite_site.audited_rounds() == 3 * rounds
