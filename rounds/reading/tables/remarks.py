"""Tells the rows that are no hand. A hand that has lost its player is still one, and refuses its round."""

import re

from rounds.reading.cells import EMPTY
from rounds.reading.formats.delimited import SEPARATORS
from rounds.reading.tables.columns import TableLayout
from rules import RulesError, parse_hand

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|average|[合总總小共] *[计計]|汇总|匯總|平均)[:：]?", re.I)
_RULING = re.compile(r"[-+= ]*--[-+= ]*|\([0-9]+ (rows?|行).*\)|[0-9]+ rows? (in set|selected).*")


def is_ruling(cells: list[str]) -> bool:
    """Whether it is what a database's client prints around a result: a line of dashes, or a count of rows."""
    return all(_RULING.fullmatch(cell[:200]) or cell == "-" for cell in cells if cell) and set(cells) != {"-"}


def is_remark(layout: TableLayout, cells: list[str], *, in_round: bool) -> bool:
    """Whether it is a total, a note or a row of units. `in_round`: it has the ref of the row above."""
    places = layout.places
    if cells[places["cards"][0]] not in EMPTY and cells[places["player"][0]] not in EMPTY:
        return False

    def has(column: str) -> bool:
        return any(
            cells[at] not in EMPTY and not _TOTAL.fullmatch(cells[at]) for at in places.get(column, ())
        )

    if has("cards") or has("role"):
        return False
    if any(_TOTAL.fullmatch(cell) for cell in cells):
        return True
    if has("player"):
        return places["player"] == (0,) and not any(cells[1:])  # It is a note in the first column.
    timed = any(char.isdigit() for at in places.get("played_at", ()) for char in cells[at])
    return not (has("round") and (in_round or timed))


def holds_unsplit_hand(layout: TableLayout, cells: list[str]) -> bool:
    """Whether one cell is a whole row: pasted into a sheet, or from a file with another separator."""
    time, cards = layout.times[0], layout.places["cards"][0]
    for parts in (cell.split(separator) for cell in cells for separator in SEPARATORS if separator in cell):
        fits = len(parts) >= layout.reach and all(re.search("[0-9]", parts[at]) for at in (time, cards))
        if fits or any(looks_dealt(part) for part in parts[: layout.reach]):
            return True
    return False


def looks_dealt(cards: str) -> bool:
    try:
        parse_hand(cards)
    except RulesError as error:
        return error.attr == "card_codes" and len(cards.replace(",", " ").split()) == 5
    return True
