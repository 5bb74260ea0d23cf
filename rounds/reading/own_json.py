"""The mappings for JSON that needs no profile: rounds in our own form, and hands named like columns."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from rounds.reading.columns import MOST_COLUMNS
from rounds.reading.records import Record, TableRow, as_json
from rules.engine.messages import Message


class OwnJson:
    """Each record is a round. Only a server's log, whose lines have a prefix, has other events between."""

    def look_ahead(self, records: Iterator[Record]) -> None:
        pass

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, list[Any]]]:
        for record in records:
            if record.error or (record.prefix and not record.value.keys() & {"ref", "hands"}):
                yield record, []
                continue
            if isinstance(record.value, dict):
                record.value.pop("base", None)  # Our own bets are whole stakes.
            yield record, [record.text if record.value is None else record.value]


def rows_of_objects(records: Iterable[Record]) -> Iterator[TableRow]:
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


def _cell(value: object) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < 30:
        return f"{value.normalize():f}"
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else as_json(value)
