"""The tables of an SQLite database. A copy of it is opened, so that the file itself is never written to."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from shutil import copyfile, copyfileobj

from rounds.reading.databases import TableKey, TypedRow, tables_of
from rounds.reading.packing import Member, damaged, size_of
from rounds.reading.records import RowTable
from rounds.reading.text import LONGEST_LINE

# Views and virtual tables, which have no pages, would run the file's own SQL.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"


def read_database(member: Member, wanted: str | None) -> Iterator[RowTable]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        with copy.open("wb") as file:
            copyfileobj(member.file, file)
        # A database that is in use has its newest rows in a second file.
        if isinstance(path := getattr(member.file, "name", None), str) and Path(f"{path}-wal").is_file():
            copyfile(f"{path}-wal", f"{copy}-wal")
        with closing(sqlite3.connect(f"{copy.as_uri()}?mode=ro", uri=True)) as database:
            yield from tables_of(_rows(database, member), member.origin, wanted)


def _rows(database: sqlite3.Connection, member: Member) -> Iterator[tuple[TableKey, TypedRow]]:
    """A row's line is its place in its table."""
    try:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_LINE)
        # SQLite would read the missing end of a page as zeros.
        if size_of(member.file) % database.execute("PRAGMA page_size").fetchone()[0]:
            raise damaged(member.origin)
        database.execute("PRAGMA trusted_schema = OFF")
        for (name,) in database.execute(_TABLES).fetchall():
            rows = database.execute('SELECT * FROM "{}"'.format(name.replace('"', '""')))
            key = name, tuple(column[0] for column in rows.description)
            for line, values in enumerate(rows, start=1):
                yield key, (line, list(values))
    except (sqlite3.Error, UnicodeError) as error:
        raise damaged(member.origin) from error
