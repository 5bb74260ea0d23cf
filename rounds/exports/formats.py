"""Each format as a stream of bytes, in memory that does not grow with the rounds."""

import codecs
import csv
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import orjson

from rounds.exports.rows import rows_of
from rounds.models import Hand, Source
from rounds.queries.documents import round_document
from rounds.queries.filters import RoundFilter
from rounds.queries.rounds import all_rounds, find_rounds
from rounds.queries.scope import Scope
from rounds.reading.cells import guard, guard_typed
from rounds.reading.columns import EXPORT_HEADER
from rounds.records.round import RoundRecord
from rules import RulesError, format_amount
from rules.engine.amounts import POINT
from rules.engine.messages import Message

SHEET_ROWS = 1_048_576
BLOCK = 32 * 1024
_WIDTHS = {"round": 14, "played_at": 26, "player": 14, "display_name": 14, "cards": 20, "claimed_type": 14}
_AMOUNTS = ("bet", "balance", "paid", "due", "net")

Rounds = Iterable[tuple[RoundRecord, Source]]


class Format(NamedTuple):
    media_type: str
    write: Callable[[Rounds], Iterator[bytes]]


def export(scope: Scope, wanted: RoundFilter, extension: str) -> Iterator[bytes]:
    """Oldest first. Any refusal is raised here, before the first byte."""
    if extension == "xlsx":
        _check_one_sheet_holds(scope, wanted)
    source_of = cache(lambda pk: Source.objects.get(pk=pk))
    rounds = ((each, source_of(each.source_id)) for each in all_rounds(scope, wanted))
    return FORMATS[extension].write(rounds)


def _jsonl(rounds: Rounds) -> Iterator[bytes]:
    block = bytearray()
    for record, source in rounds:
        block += orjson.dumps(round_document(record, source), option=orjson.OPT_APPEND_NEWLINE)
        if len(block) >= BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _csv(rounds: Rounds) -> Iterator[bytes]:
    # Without the mark, Excel reads Chinese in the system's code page.
    yield codecs.BOM_UTF8 + ",".join(EXPORT_HEADER).encode() + b"\r\n"
    block = io.StringIO()
    writer, text = csv.writer(block), lru_cache(maxsize=16384)(guard)
    for record, source in rounds:
        writer.writerows(rows_of(record, source, text, format_amount))
        if block.tell() >= BLOCK:
            yield block.getvalue().encode()
            block.seek(0)
            block.truncate()
    yield block.getvalue().encode()


def _xlsx(rounds: Rounds) -> Iterator[bytes]:
    import xlsxwriter  # slow to load

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet, two_places = book.add_worksheet("rounds"), book.add_format({"num_format": "#,##0.00"})
            for column, name in enumerate(EXPORT_HEADER):
                sheet.set_column(
                    column, column, _WIDTHS.get(name, 11), two_places if name in _AMOUNTS else None
                )
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, EXPORT_HEADER, book.add_format({"bold": True}))
            rows = (
                row for each in rounds for row in rows_of(*each, guard_typed, lambda amount: amount / POINT)
            )
            for number, row in enumerate(rows, start=1):
                if number >= SHEET_ROWS:  # recorded since they were counted
                    raise _too_many()
                for column, cell in enumerate(row):
                    # Never `write`, which would make formulas and links of text.
                    if isinstance(cell, int | float):
                        sheet.write_number(number, column, cell)
                    elif cell:
                        sheet.write_string(number, column, cell)
        file.seek(0)
        while block := file.read(BLOCK):
            yield block


def _check_one_sheet_holds(scope: Scope, wanted: RoundFilter) -> None:
    rows, after = 1, None
    while places := find_rounds(scope, wanted, after=after, limit=10_000):
        rows += Hand.objects.filter(round__in=[each.round_id for each in places]).count()
        after = places[-1]
        if rows > SHEET_ROWS:
            raise _too_many()


def _too_many() -> RulesError:
    message = Message(
        "These rounds need more than the 1,048,576 rows of a sheet. Narrow the filters, or use CSV."
    )
    return RulesError("too_long", message)


FORMATS = {
    "jsonl": Format("application/x-ndjson", _jsonl),
    "csv": Format("text/csv; charset=utf-8", _csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
}
