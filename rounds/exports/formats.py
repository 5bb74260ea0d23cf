"""Each format as a stream of bytes, in memory that does not grow with the rounds."""

import codecs
import csv
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import orjson

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds, find_rounds
from rounds.history.serializers import local_iso, round_document
from rounds.imports.reading.cells import guard, guard_typed
from rounds.imports.reading.columns import EXPORT_HEADER
from rounds.models import Hand, Source
from rules import RulesError, RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.messages import Message

SHEET_ROWS = 1_048_576
BLOCK = 32 * 1024
_WIDTHS = {"round": 14, "played_at": 26, "player": 14, "display_name": 14, "cards": 20, "claimed_type": 14}
_AMOUNTS = ("bet", "balance", "paid", "due", "net")

RoundsWithSource = Iterable[tuple[RoundRecord, Source]]

Cell = str | int | float | None
_ROBOT = {None: None, True: "yes", False: "no"}


class Format(NamedTuple):
    media_type: str
    write: Callable[[RoundsWithSource], Iterator[bytes]]


def export(actor: Actor, wanted: RoundFilter, extension: str) -> Iterator[bytes]:
    """Stream the matching rounds, oldest first. Any refusal is raised before the first byte."""
    if extension == "xlsx":
        _check_one_sheet_holds(actor, wanted)
    source_of = cache(lambda pk: Source.objects.get(pk=pk))
    rounds = ((record, source_of(record.source_id)) for record in all_rounds(actor, wanted))
    return FORMATS[extension].write(rounds)


def rows_of(
    record: RoundRecord, source: Source, text: Callable[[str], str], amount: Callable[[int], Cell]
) -> Iterator[tuple[Cell, ...]]:
    """A row for each hand. `text` guards whatever a user wrote, and `amount` spells hundredths."""
    where = text(record.ref), local_iso(record.played_at, source), text(record.table)
    rules, status, source_name = _rules_cell(record.rules.rule_set), record.status.value, text(source.name)
    for hand in record.hands:
        yield (
            *where,
            hand.seat,
            text(hand.player),
            text(hand.display_name),
            _ROBOT[hand.robot],
            "banker" if hand.banker else "player",
            str(hand.cards),
            None if hand.bet is None else amount(hand.bet),
            record.bid if hand.banker else None,
            None if hand.balance is None else amount(hand.balance),
            text(hand.claimed_type),
            None if hand.paid is None else amount(hand.paid),
            rules,
            hand.type.key,
            hand.outcome,
            amount(hand.due),
            amount(hand.net),
            status,
            source_name,
        )


@lru_cache(maxsize=64)
def _rules_cell(rules: RuleSet) -> str:
    """A preset's name, or else the options: a stored name could mean other rules elsewhere, or later."""
    return rules.preset_name or rules.canonical_json


def _jsonl(rounds: RoundsWithSource) -> Iterator[bytes]:
    block = bytearray()
    for record, source in rounds:
        block += orjson.dumps(round_document(record, source), option=orjson.OPT_APPEND_NEWLINE)
        if len(block) >= BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _csv(rounds: RoundsWithSource) -> Iterator[bytes]:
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


def _xlsx(rounds: RoundsWithSource) -> Iterator[bytes]:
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
            sheet.write_row(0, 0, EXPORT_HEADER, book.add_format({"bold": True}))
            rows = (
                row for pair in rounds for row in rows_of(*pair, guard_typed, lambda amount: amount / POINT)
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


def _check_one_sheet_holds(actor: Actor, wanted: RoundFilter) -> None:
    rows, after = 1, None
    while places := find_rounds(actor, wanted, after=after, limit=10_000):
        rows += Hand.objects.filter(round__in=[place.round_id for place in places]).count()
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
