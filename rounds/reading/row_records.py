"""A table's rows as records, for a mapping that gets each row as an object by its headers."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice

from rounds.core.spreadsheets import unguard
from rounds.reading.cells import EMPTY, UNCALCULATED, clean_id, not_calculated, wrong_width
from rounds.reading.columns import MOST_TITLE_ROWS
from rounds.reading.records import NumberCell, Record, RowTable, TableRow, as_json
from rounds.reading.remarks import is_ruling


def top_of(table: RowTable) -> tuple[list[TableRow], list[str]]:
    """The first rows, which stay in the table, and the header among them.

    That is the first row that is about as full as any, since titles may stand above it.
    """
    top = list(islice(table.rows, MOST_TITLE_ROWS))
    table.rows = chain(top, table.rows)
    fullest = max((sum(map(bool, cells)) for _line, cells in top), default=0)
    return top, next((cells for _line, cells in top if sum(map(bool, cells)) > fullest / 2), [])


def records_of(table: RowTable, header: list[str]) -> Iterator[Record]:
    """Each row under the header. A column without a name of its own goes by `#3` and so on."""
    keys: dict[str, None] = {}
    for position, name in enumerate(map(_plain, header)):
        keys[name if name and name not in keys else f"#{position + 1}"] = None
    is_below = False
    for line, cells in table.rows:
        is_below = is_below or cells == header
        if not is_below or cells == header or not any(cells) or is_ruling(cells):
            continue
        if UNCALCULATED in cells:
            raise table.origin.stop(not_calculated(), line=line)
        is_cut = line == table.unfinished_line and len(cells) < len(header)
        if table.cells_can_slip and (any(cells[len(header) :]) or is_cut):
            raise table.origin.stop(wrong_width(len(cells), len(header)), line=line)
        value = dict(zip(keys, map(_value, cells + [""] * (len(keys) - len(cells))), strict=False))
        yield Record(table.origin, line, as_json(value), value, table.name)


def _value(cell: str) -> object:
    if isinstance(cell, NumberCell):
        return Decimal(cell) if "." in cell else int(cell)
    return None if cell and cell in EMPTY else _plain(cell)


def _plain(cell: str) -> str:
    return clean_id(unguard(cell), "`") if cell[:1] in "`'=" else cell
