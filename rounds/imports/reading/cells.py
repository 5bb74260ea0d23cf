"""Text in a spreadsheet cell: how an export guards it, and how an import takes the guard off again."""

import re
from functools import lru_cache

from rules import RulesError
from rules.engine.messages import Message, quote

EMPTY = frozenset(("", "\\N", "NULL"))
# What the workbook reader gives for a formula whose result was never saved.
UNCALCULATED = "#UNCALCULATED!"

_ERROR = r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|UNCALCULATED)!)"
_ROUNDED = r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{2}"
# XlsxWriter takes text that starts with <r> for markup.
_NEEDS_GUARD = re.compile(rf"'*(?:[-=+@＝＋－＠\t\r]|<r>|(?:NULL|\\N|{_ERROR}|{_ROUNDED})\Z)")
_LOST = re.compile(f"(?P<error>{_ERROR})|{_ROUNDED}")
# How other programs keep Excel from making 0012 a number.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guard(text: str) -> str:
    """With an apostrophe before anything that would run as a formula, or would not be read back as it is."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def guard_typed(text: str) -> str:
    """For a workbook, where a cell of text never runs: guarded only if reading it back needs that."""
    return guard(text) if text[:1] not in "-=+@＝＋－＠" or _TEXT_FORMULA.fullmatch(text) else text


def unguard(cell: str) -> str:
    if cell.startswith("'") and _NEEDS_GUARD.match(cell):
        return cell[1:]
    formula = _TEXT_FORMULA.fullmatch(cell)
    return formula[1] if formula else cell


@lru_cache(maxsize=16384)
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
