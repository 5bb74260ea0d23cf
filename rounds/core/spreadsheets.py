"""Keeps users' text as text in a spreadsheet, by a guard that downloads put on and imports take off."""

import re

# What a spreadsheet leaves in a cell whose value it has lost: an error, or a long number that it has rounded.
ERROR = r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|UNCALCULATED)!)"
ROUNDED = r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{2}"
# XlsxWriter takes text that starts with <r> for markup.
_NEEDS_GUARD = re.compile(rf"'*(?:[-=+@＝＋－＠\t\r]|<r>|(?:NULL|\\N|{ERROR}|{ROUNDED})\Z)")
# How other programs keep Excel from making 0012 a number.
TEXT_FORMULA = re.compile(r'="([^"]*)"')


def guard(text: str) -> str:
    """With an apostrophe before anything that would run as a formula, or would not be read back as it is."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def guard_typed(text: str) -> str:
    """For a workbook, where a cell of text never runs: guarded only if reading it back needs that."""
    return guard(text) if text[:1] not in "-=+@＝＋－＠" or TEXT_FORMULA.fullmatch(text) else text


def unguard(cell: str) -> str:
    if cell.startswith("'") and _NEEDS_GUARD.match(cell):
        return cell[1:]
    formula = TEXT_FORMULA.fullmatch(cell)
    return formula[1] if formula else cell
