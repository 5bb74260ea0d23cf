"""What the readers give: tables of rows, records of JSON, and in the end the rounds in them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, Protocol

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.reading.stop import Origin

# A row's line, and its cells.
TableRow = tuple[int, list[str]]


class NumberCell(str):
    """A cell that the file marks as a number, which a mapping then gets as one."""


@dataclass
class RowTable:
    """A CSV file, a sheet, or a table of a SQL dump. Its header is one of its rows."""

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
    """One JSON value as text, which keeps long numbers exact. It may turn out not to be valid JSON."""

    origin: Origin
    line: int
    text: str
    # Whether it followed a log's prefix. A server's log has other events between its rounds.
    prefixed: bool = False
    # What the text means. A table's row is a dict by its headers, and fractions are `Decimal`s.
    value: Any = None
    # The name of its sheet or of its SQL table.
    table: str = ""
    # The text before it on its line.
    prefix: str = ""


# As much of a round as one record shows, in our JSON form.
Part = dict[str, Any]


class Mapping(Protocol):
    """Turns records into parts, which the assembler joins by their `ref`."""

    def look_ahead(self, records: Iterator[Record]) -> None:
        """Called first, with every record, for side tables to be kept. Unwalked, it reads nothing."""

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, list[Part]]]:
        """Each record with its parts. One that has none is counted as skipped."""


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_exact)


def _exact(number: Decimal) -> float | str:
    return float(number) if Decimal(repr(float(number))) == number else str(number)


class FileRound(ABC):
    """All that the files hold of one round, before it is read."""

    origin: Origin
    # Where its first record starts.
    line: int
    # Reading it finds out these. They are for warnings.
    repeated = unfinished = shows_corrections = used_base = lacks_base = False
    empty_seats = 0
    # Each ref and player that reading cleaned, as ("ref" or "player", the old spelling, the new one).
    cleaned: Sequence[tuple[str, str, str]] = ()

    @abstractmethod
    def read(self, conventions: Conventions) -> Draft | Refused:
        """The result has the original rows or records as `raw`. A doubt about the whole file is a `Stop`."""
