"""Takes off the marks that other programs put on the ids and amounts in a table's cells."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial

from rounds.core.spreadsheets import ERROR, ROUNDED, TEXT_FORMULA, unguard
from rules import RulesError
from rules.engine.messages import Message, quote

# A round and a player are known by these, so a change in how they are read could record them twice.
IDS = ("ref", "player")
AMOUNTS = ("bet", "base", "paid", "tax", "balance")
EMPTY = frozenset(("", "\\N", "NULL"))
# What the workbook reader gives for a formula whose result was never saved.
UNCALCULATED = "#UNCALCULATED!"

_LOST = re.compile(f"(?P<error>{ERROR})|{ROUNDED}")
MARKS = ("`", "'")
_MARKED_DIGITS = re.compile("[`']([0-9]+)")
# pandas writes whole numbers so, in a column that has a gap. Past 16 digits it has rounded them too.
_FLOAT_ID = re.compile(r"([0-9]{1,16})[.,]0+")
FLOAT = ".0"
_GROUPED_DIGITS = re.compile(r"[1-9][0-9]{0,2}([,\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*")

# What programs write for the bet of a banker, who has none.
_NO_BET = frozenset(("-", "–", "—", "--", "/", "NaN", "nan", "N/A", "n/a", "NA", "None", "null"))
_ZERO_DASH = re.compile(r"(?:[¥￥$€£] *)?[-–—－]{1,2}(?: *[€元])?")
_MULTIPLE = re.compile(r"^[x×*]\s*|\s*[x×倍]$", re.I)
_LONG_FRACTION = re.compile(r"-?[0-9]{1,12}\.[0-9]{7,20}|-?[0-9]\.[0-9]+[eE]-[0-9]{2}")
# Sums in binary leave less dust than this, and no game pays in fractions so small.
_DUST = Decimal("2e-7")
# MySQL's bit(1), as each of its tools writes it.
_BITS = dict.fromkeys(("\x01", "\\1", "b'1'", "0x01", "0x1", "\\x01"), "1") | dict.fromkeys(
    ("\x00", "\\0", "b'0'", "0x00", "0x0", "\\x00"), "0"
)


def read_cell(cell: str) -> str:
    """A name or an id, unless a spreadsheet has destroyed it."""
    if lost := _LOST.fullmatch(cell):
        message = Message("%(value)s is a spreadsheet's error, not a value.", value=quote(cell))
        if not lost["error"]:
            message = Message(
                "%(value)s is a long number whose last digits a spreadsheet dropped. "
                "Use the original file, or keep this column as text.",
                value=quote(cell),
            )
        raise RulesError("bad_value", message)
    return unguard(cell)


def without_mark(cell: str) -> str:
    """A time, an amount or any other cell whose value cannot start with a mark."""
    formula = TEXT_FORMULA.fullmatch(cell)
    return formula[1].strip() if formula else cell[1:].strip() if cell.startswith(MARKS) else cell


def mark_of(cell: str) -> str:
    """What a program may have added to this name or id. It is sure only if the whole column has it."""
    if cell.startswith(MARKS) and not (len(cell) > 1 and cell.endswith(cell[0])):
        return cell[0]
    return FLOAT if _FLOAT_ID.fullmatch(cell) else ""


def clean_id(cell: str, mark: str = "") -> str:
    """A name or an id without `mark`, which its whole column has. A mark before digits always comes off."""
    if grouped := _GROUPED_DIGITS.fullmatch(cell):
        return cell.replace(grouped[1], "")
    if mark == FLOAT and (number := _FLOAT_ID.fullmatch(cell)):
        return number[1]
    if mark and cell.startswith(mark):
        return cell[1:].strip()
    digits = _MARKED_DIGITS.fullmatch(cell)
    return digits[1] if digits else cell


def read_id(cell: str, column: str, mark: str = "") -> str:
    """The cell without what a program added to it."""
    if cell.isalnum():
        return cell
    # A ref like 7.0 may be a shoe and a hand, so it is a float only if its whole column is.
    return clean_id(read_cell(cell), mark or (FLOAT if column in ("player", "table") else ""))


def clean_bit(cell: str) -> str:
    return _BITS.get(cell, cell)


@lru_cache(maxsize=16384)
def clean_amount(cell: str) -> str:
    """An amount without the dust of binary sums. An accountant's lone dash is zero."""
    if _ZERO_DASH.fullmatch(cell):
        return "0"
    if _LONG_FRACTION.fullmatch(cell) and abs(Decimal(cell) - round(Decimal(cell), 2)) < _DUST:
        return f"{round(Decimal(cell), 2) + 0:f}"
    return cell


@lru_cache(maxsize=16384)
def clean_bet(cell: str) -> str:
    """A bet, which may be written as a multiple: x4 or 4倍."""
    return "" if cell in _NO_BET else clean_amount(_MULTIPLE.sub("", cell) or cell)


# What cleans each field of our JSON form, where the value is text and nothing is known of its column.
CLEANERS: dict[str, Callable[[str], str]] = {
    **{name: partial(read_id, column=name) for name in ("ref", "table", "player")},
    **dict.fromkeys(("banker", "robot", "partial"), clean_bit),
    **dict.fromkeys(AMOUNTS, clean_amount),
    "bet": clean_bet,
}


def wrong_width(count: int, expected: int) -> Message:
    return Message(
        "The row has %(count)s cells, and the header %(expected)s.", count=count, expected=expected
    )


def not_calculated() -> Message:
    return Message("This formula has no saved result. Open the workbook, and save it again.")
