"""Each format as a stream of bytes, in memory that does not grow with the rounds."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

import orjson
from django import forms
from django.db.models import Q

from rounds.actor import Actor
from rounds.core.export_columns import CHINESE_HEADER, EXPORT_HEADER
from rounds.core.spreadsheets import CSV_TYPE, csv_file, guard, guard_typed
from rounds.exports.rows import Cell, rows_of
from rounds.history.filters import RoundFilter, RoundFilterForm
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
TOO_MANY = Message(
    "These rounds need more than the 1,048,576 rows of a sheet. Narrow the filters, or use CSV."
)
MEDIA_TYPES = {
    "jsonl": "application/x-ndjson",
    "csv": CSV_TYPE,
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class ExportForm(RoundFilterForm):
    language = forms.ChoiceField(required=False, choices=[("en", "en"), ("zh-hans", "zh-hans")])
    descriptions = RoundFilterForm.descriptions | {
        "language": "Of a table's headings, hand types and outcomes. `Accept-Language` never changes them."
    }


def export(actor: Actor, wanted: RoundFilter, extension: str, language: str = "") -> Iterator[bytes]:
    """Stream the matching rounds, oldest first. Any refusal is raised before the first byte."""
    source_of, chinese = cache(lambda pk: Source.objects.get(pk=pk)), language == "zh-hans"
    rounds = ((record, source_of(record.source_id)) for record in all_rounds(actor, wanted))

    def rows(text: Callable[[str], str], amount: Callable[[int], Cell]) -> Iterator[Sequence[Cell]]:
        # Names and amounts repeat, and looking one up is many times as fast as spelling it.
        guarded = lru_cache(MOST_SPELLINGS)(text)
        spelt = lru_cache(MOST_SPELLINGS)(lambda value: "" if value is None else amount(value))
        own_ids = actor.player_ids
        yield CHINESE_HEADER if chinese else EXPORT_HEADER
        for record, source in rounds:
            yield from rows_of(record, source, guarded, spelt, own_ids, chinese)

    if extension == "jsonl":
        return _in_blocks(orjson.dumps(round_document(*pair)) + b"\n" for pair in rounds)
    if extension == "csv":
        return _in_blocks(csv_file(rows(guard, format_amount), str))
    if has_more_rows(actor, wanted, than=SHEET_ROWS - 1):
        raise RulesError("too_long", TOO_MANY)
    return _workbook(rows(guard_typed, lambda amount: amount / POINT))


def has_more_rows(actor: Actor, wanted: RoundFilter, *, than: int) -> bool:
    rows, after = 0, None
    while rows <= than and (places := find_rounds(actor, wanted, after=after, limit=5000)):
        hands = Hand.objects.filter(round__in=[place.round_id for place in places])
        if not actor.sees_all_players:
            hands = hands.filter(~IS_BETTOR | Q(player__in=actor.player_ids))
        rows += hands.count()
        after = places[-1]
    return rows > than


def _in_blocks(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """There is always a block, even if it is empty, because the API waits for one before answering."""
    block = bytearray()
    for piece in pieces:
        block += piece
        if len(block) >= BLOCK:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def _workbook(rows: Iterator[Sequence[Cell]]) -> Iterator[bytes]:
    # It is slow to load, and only this format needs it.
    import xlsxwriter

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet, two_places = book.add_worksheet("rounds"), book.add_format({"num_format": "#,##0.00"})
            for column, name in enumerate(EXPORT_HEADER):
                cell_format = two_places if name in _AMOUNTS else None
                sheet.set_column(column, column, _WIDTHS.get(name, 11), cell_format)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, next(rows), book.add_format({"bold": True}))
            for number, row in enumerate(rows, start=1):
                # More rounds may have been recorded since they were counted.
                if number >= SHEET_ROWS:
                    raise RulesError("too_long", TOO_MANY)
                for column, cell in enumerate(row):
                    # The general `write` would turn some text into formulas and links.
                    if isinstance(cell, int | float):
                        sheet.write_number(number, column, cell)
                    elif cell:
                        sheet.write_string(number, column, cell)
        file.seek(0)
        while block := file.read(BLOCK):
            yield block
