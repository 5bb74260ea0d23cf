"""What readers give, which is records or tables of rows, and what a mapping makes of them."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from rounds.reading.stop import Origin
from rules import RulesError

# A row's line, and its cells.
TableRow = tuple[int, list[str]]
# As much of a round as one record shows, in our JSON form.
Part = dict[str, Any]
# As much of a long record as is kept with a refusal.
LONGEST_EVIDENCE = 1 << 16
# A mapping is tried on a sample record inside a request, so a longer one is only shown, and cut short.
LONGEST_SAMPLE = 1 << 20
# A table's header is looked for in so many rows.
MOST_TITLE_ROWS = 200
# Columns further right are ignored: one stray cell would otherwise make every row thousands wide.
MOST_COLUMNS = 1000


class NumberCell(str):
    """A cell that the file marks as a number, which a mapping then gets as one."""


@dataclass
class RowTable:
    """A CSV file, a sheet, or a table of a database. Its header is one of its rows."""

    origin: Origin
    rows: Iterator[TableRow]
    # The name of a sheet or of a SQL table. One with a name may be left out, if it holds no rounds.
    name: str = ""
    # In a text file, a separator too many or too few moves the cells that follow it.
    cells_can_slip: bool = False
    # Whether backslashes in the file were read as escapes.
    escaped: bool = False
    # What to add to a workbook's serial dates, where it counts days from 1904.
    days_late: int = 0
    # The reader sets this on reaching a last line that has no line break.
    unfinished_line: int = 0


class Record(NamedTuple):
    origin: Origin
    line: int
    # The record as JSON, which is kept as evidence.
    text: str
    # What the text means. A table's row is a dict by its headers, and fractions are `Decimal`s.
    value: Any = None
    # The name of its sheet or of its SQL table.
    table: str = ""
    # The text before it on its line.
    prefix: str = ""
    # Why it has no value, if it is broken.
    error: RulesError | None = None

    @property
    def sample(self) -> str:
        """Its text, or enough of it to show that it is too long."""
        return self.text[: LONGEST_SAMPLE + 1]


# From a line's number, and its text or its cells, to the records that it holds.
Parse = Callable[[int, Any], list[Record]]


@dataclass
class Unparsed:
    """A file's records. Finding each is quick, and the slow work of parsing it can be done on any core."""

    pieces: Iterator[tuple[int, Any]]
    parse: Parse

    def __iter__(self) -> Iterator[Record]:
        return (record for piece in self.pieces for record in self.parse(*piece))

    @staticmethod
    def length_of(piece: tuple[int, str | list[str]]) -> int:
        return len(piece[1]) if isinstance(piece[1], str) else sum(map(len, piece[1]))


class Mapping(Protocol):
    """Turns records into parts, which the assembler joins by their `ref`."""

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, Iterable[Any]]]:
        """Records with their parts, in order. One with none is counted as skipped, and so is a part of None.

        A broken record comes back too, with no parts. Each batch of records may be in another process.
        """


def as_json(value: object) -> str:
    return _ENCODER.encode(value)


def _exact(number: Decimal) -> float | str:
    return float(number) if Decimal(repr(float(number))) == number else str(number)


_ENCODER = json.JSONEncoder(ensure_ascii=False, default=_exact)
