"""A table whose headers we do not know gives records. JSON whose keys are headers that we know gives rows."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice

from rounds.core.spreadsheets import unguard
from rounds.reading.cells import EMPTY, UNCALCULATED, clean_id, not_calculated, wrong_width
from rounds.reading.records import (
    MOST_COLUMNS,
    MOST_TITLE_ROWS,
    NumberCell,
    Record,
    RowTable,
    TableRow,
    Unparsed,
    as_json,
)
from rounds.reading.tables.grouping import is_ruling
from rules.engine.messages import Message

# A time, a long number or JSON. No column is called so.
_VALUE = re.compile(r'[0-9]{8}|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|[\[{]+["0-9]')


def records_of(table: RowTable) -> tuple[list[str], list[Record], Unparsed]:
    """The header, a list of the first record if there is one, and every row below the header as an object.

    The header is the first row that is about as full as any, since titles may stand above it, and that holds
    no values. A column without a name of its own goes by `#3` and so on, and a table without a header is
    given one of those. The table keeps its rows until the records are walked.
    """
    top = list(islice(table.rows, MOST_TITLE_ROWS))
    fullest = max((sum(map(bool, cells)) for _line, cells in top), default=0)
    full = [row for row in top if sum(map(bool, row[1])) > fullest / 2]
    header = next((cells for _line, cells in full if not any(map(_VALUE.match, cells))), [])
    if full and not header:
        header = [f"#{position + 1}" for position in range(max(len(cells) for _line, cells in full))]
        top.insert(top.index(full[0]), (full[0][0], header))
    table.rows = chain(top, table.rows)
    keys: dict[str, None] = {}
    for position, name in enumerate(map(_plain, header)):
        keys[name if name and name not in keys else f"#{position + 1}"] = None

    def parse(line: int, cells: list[str]) -> list[Record]:
        value = dict(zip(keys, map(_value, cells + [""] * (len(keys) - len(cells))), strict=False))
        return [Record(table.origin, line, as_json(value), value, table.name)]

    first = next((parse(*row) for row in _below(header, top)), [])
    return header, first, Unparsed(_whole_rows(table, header), parse)


def rows_of(records: Iterable[Record]) -> Iterator[TableRow]:
    """A row for each object. The header grows, and is given again, whenever an object has a new key."""
    header: dict[str, None] = {}
    for record in records:
        # Nobody could tell which round lacks a hand that cannot be read.
        if record.error:
            raise record.origin.stop(record.error.message, code=record.error.code, line=record.line)
        if not isinstance(record.value, dict):
            cause = Message("This must be a list of objects, one for each hand.")
            raise record.origin.stop(cause, line=record.line)
        if len(header) < MOST_COLUMNS and not header.keys() >= record.value.keys():
            header |= dict.fromkeys(record.value)
            yield record.line, list(header)
        yield record.line, [_cell(record.value.get(key)) for key in header]


def _below(header: list[str], rows: Iterable[TableRow]) -> Iterator[TableRow]:
    is_below = False
    for line, cells in rows:
        if cells == header:
            is_below = True
        elif is_below and not is_ruling(cells):
            yield line, cells


def _whole_rows(table: RowTable, header: list[str]) -> Iterator[TableRow]:
    for line, cells in _below(header, table.rows):
        if UNCALCULATED in cells:
            raise table.origin.stop(not_calculated(), line=line)
        is_cut = line == table.unfinished_line and len(cells) < len(header)
        if table.cells_can_slip and (any(cells[len(header) :]) or is_cut):
            raise table.origin.stop(wrong_width(len(cells), len(header)), line=line)
        yield line, cells


def _value(cell: str) -> object:
    if isinstance(cell, NumberCell):
        return Decimal(cell) if "." in cell else int(cell)
    return None if cell and cell in EMPTY else _plain(cell)


def _plain(cell: str) -> str:
    return clean_id(unguard(cell), "`") if cell[:1] in "`'=" else cell


def _cell(value: object) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < 30:
        return f"{value.normalize():f}"
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else as_json(value)
