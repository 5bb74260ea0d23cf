"""A database's tables of typed values, which become rows of cells. They are in a dump or an SQLite file."""

import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from decimal import Decimal
from itertools import chain, groupby, islice
from pathlib import Path
from shutil import copyfile, copyfileobj

from rounds.reading.formats.text import LONGEST_LINE
from rounds.reading.packing import Member, damaged, size_of
from rounds.reading.records import NumberCell, RowTable, TableRow
from rounds.reading.stop import Origin
from rules.engine.messages import Message, listing, quote

NULL = "\\N"
# So many rows show whether a column's BLOBs are text. Five cards as bytes pass for text one time in twenty.
ROWS_FOR_BLOBS = 200
# No amount, id or time has more digits than this, and writing out 1e999999 would take a megabyte.
MOST_DIGITS = 40
# Views and virtual tables, which have no pages, would run the file's own SQL.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"

# A table's name, with its columns if they are known.
TableKey = tuple[str, tuple[str, ...]]
# A row's line, and its values: None, a number, text or bytes.
TypedRow = tuple[int, list[object]]


def read_database(member: Member, wanted: str | None) -> Iterator[RowTable]:
    """A copy of the SQLite file is opened, so that the file itself is never written to."""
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


def tables_of(
    rows: Iterable[tuple[TableKey, TypedRow]], origin: Origin, wanted: str | None
) -> Iterator[RowTable]:
    names = {}
    for (name, columns), group in groupby(rows, key=lambda row: row[0]):
        names[name] = True
        if wanted in (None, name):
            yield RowTable(origin, _as_cells(columns, (row for _key, row in group)), name)
    if wanted is not None and wanted not in names:
        cause = Message(
            "The dump has no rows of a table %(name)s. Its tables are %(tables)s.",
            name=quote(wanted),
            tables=listing(map(quote, list(names)[:40])),
        )
        raise origin.stop(cause, "sheet")


def _as_cells(columns: tuple[str, ...], rows: Iterator[TypedRow]) -> Iterator[TableRow]:
    first = list(islice(rows, ROWS_FOR_BLOBS))
    yield first[0][0], list(columns) or [f"#{number + 1}" for number in range(len(first[0][1]))]
    binary = {
        position
        for _line, values in first
        for position, value in enumerate(values)
        if isinstance(value, bytes) and not _is_text(value)
    }
    for line, values in chain(first, rows):
        yield line, [_cell(value, is_binary=position in binary) for position, value in enumerate(values)]


def _cell(value: object, *, is_binary: bool) -> str:
    match value:
        case None:
            return NULL
        case bool():
            return str(value).lower()
        case bytes():
            return f"0x{value.hex().upper()}" if is_binary or not _is_text(value) else value.decode().strip()
        case int() | float() | Decimal() if (number := Decimal(str(value))).is_finite():
            if abs(number.adjusted()) < MOST_DIGITS:
                digits = f"{number:f}"
                return NumberCell(digits.rstrip("0").rstrip(".") if "." in digits else digits)
    return str(value).strip()


def _is_text(blob: bytes) -> bool:
    with suppress(UnicodeError):
        return all(char >= " " or char in "\t\r\n" for char in set(blob.decode()))
    return False
