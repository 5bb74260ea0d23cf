"""Each format as a stream of bytes, in memory that does not grow with the rounds."""

import gc
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import orjson
from django.db.models import Q

from rounds.actor import Actor
from rounds.core.export_columns import CHINESE_HEADER, EXPORT_HEADER
from rounds.core.record import RoundRecord
from rounds.core.spreadsheets import CSV_TYPE, csv_file, guard, guard_typed
from rounds.exports.rows import Spelling, rows_of, spelt_rows
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds, find_rounds
from rounds.history.search import IS_BETTOR
from rounds.history.serializers import round_document
from rounds.models import Hand, Source
from rules import RulesError, format_amount
from rules.engine.amounts import POINT
from rules.engine.messages import Message

SHEET_ROWS = 1_048_576
BLOCK = 32 * 1024
MOST_SPELLINGS = 50_000
_WIDTHS = {"round": 14, "played_at": 26, "player": 14, "display_name": 14, "cards": 20, "claimed_type": 14}
_AMOUNTS = ("bet", "balance", "paid", "due", "net", "commission", "tax", "due_low", "due_high", "box_total")

RoundsWithSource = Iterable[tuple[RoundRecord, Source]]


class Reader(NamedTuple):
    """Whom a table is for."""

    own_ids: Collection[int]
    chinese: bool

    @property
    def header(self) -> tuple[str, ...]:
        return CHINESE_HEADER if self.chinese else EXPORT_HEADER


ANYONE = Reader(own_ids=(), chinese=False)


class Format(NamedTuple):
    media_type: str
    write: Callable[[RoundsWithSource, Reader], Iterator[bytes]]


def export(actor: Actor, wanted: RoundFilter, extension: str, *, chinese: bool = False) -> Iterator[bytes]:
    """Stream the matching rounds, oldest first. Any refusal is raised before the first byte."""
    if extension == "xlsx" and has_more_rows(actor, wanted, than=SHEET_ROWS - 1):
        raise _too_many()
    source_of = cache(lambda pk: Source.objects.get(pk=pk))
    rounds = ((record, source_of(record.source_id)) for record in all_rounds(actor, wanted))
    return FORMATS[extension].write(rounds, Reader(actor.player_ids, chinese))


def has_more_rows(actor: Actor, wanted: RoundFilter, *, than: int) -> bool:
    rows, after = 0, None
    while rows <= than and (places := find_rounds(actor, wanted, after=after, limit=5000)):
        hands = Hand.objects.filter(round__in=[place.round_id for place in places])
        if not actor.sees_all_players:
            hands = hands.filter(~IS_BETTOR | Q(player__in=actor.player_ids))
        rows += hands.count()
        after = places[-1]
    return rows > than


def _jsonl(rounds: RoundsWithSource, _reader: Reader = ANYONE) -> Iterator[bytes]:
    return _in_blocks(
        orjson.dumps(round_document(*pair), option=orjson.OPT_APPEND_NEWLINE) for pair in rounds
    )


def _csv(rounds: RoundsWithSource, reader: Reader = ANYONE) -> Iterator[bytes]:
    spelling = Spelling(
        _remembering(guard), _remembering(str), _remembering(str), _remembering(format_amount)
    )
    rows = (row for record, source in rounds for row in spelt_rows(record, source, spelling, *reader))
    return _in_blocks(csv_file(chain([reader.header], rows), str))


def _remembering(spell: Callable[[Any], str]) -> Callable[[Any], str]:
    """Names and amounts repeat, and looking one up is many times as fast as spelling it."""
    return lru_cache(MOST_SPELLINGS)(lambda value: "" if value is None else spell(value))


def _in_blocks(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """There is always a first block, even if it is empty, because the API waits for it before answering."""
    yield _next_block(pieces)
    while block := _next_block(pieces):
        yield block


def _next_block(pieces: Iterator[bytes]) -> bytes:
    # Records hold no cycles, yet the collector would spend a quarter of the time on them as they are loaded.
    if pausing := gc.isenabled():
        gc.disable()
    try:
        block = bytearray()
        while len(block) < BLOCK and (piece := next(pieces, None)):
            block += piece
        return bytes(block)
    finally:
        if pausing:
            gc.enable()


def _xlsx(rounds: RoundsWithSource, reader: Reader = ANYONE) -> Iterator[bytes]:
    # It is slow to load, and only this format needs it.
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet, two_places = book.add_worksheet("rounds"), book.add_format({"num_format": "#,##0.00"})
            for column, name in enumerate(EXPORT_HEADER):
                sheet.set_column(
                    column, column, _WIDTHS.get(name, 11), two_places if name in _AMOUNTS else None
                )
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, reader.header, book.add_format({"bold": True}))
            rows = (
                row
                for pair in rounds
                for row in rows_of(*pair, guard_typed, lambda amount: amount / POINT, *reader)
            )
            for number, row in enumerate(rows, start=1):
                # More rounds may have been recorded since they were counted.
                if number >= SHEET_ROWS:
                    raise _too_many()
                for column, cell in enumerate(row):
                    # The general `write` would turn some text into formulas and links.
                    if isinstance(cell, int | float):
                        sheet.write_number(number, column, cell)
                    elif cell:
                        sheet.write_string(number, column, cell)
        file.seek(0)
        while block := file.read(BLOCK):
            yield block


def _too_many() -> RulesError:
    message = Message(
        "These rounds need more than the 1,048,576 rows of a sheet. Narrow the filters, or use CSV."
    )
    return RulesError("too_long", message)


FORMATS = {
    "jsonl": Format("application/x-ndjson", _jsonl),
    "csv": Format(CSV_TYPE, _csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx),
}
