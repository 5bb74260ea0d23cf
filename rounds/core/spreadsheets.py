"""Writes CSV, and keeps users' text as text in it, by a guard that downloads put on and imports take off."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

# What a spreadsheet leaves in a cell whose value it has lost: an error, or a long number that it has rounded.
ERROR = r"#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|UNCALCULATED)!)"
ROUNDED = r"[0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{2}"
# XlsxWriter takes text that starts with <r> for markup.
_NEEDS_GUARD = re.compile(rf"'*(?:[-=+@＝＋－＠\t\r]|<r>|(?:NULL|\\N|{ERROR}|{ROUNDED})\Z)")
# How other programs keep Excel from making 0012 a number.
TEXT_FORMULA = re.compile(r'="([^"]*)"')
_NEGATIVE_AMOUNT = re.compile(r"-[0-9]+\.[0-9]{2}")
CSV_TYPE = "text/csv; charset=utf-8"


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


def cell_of(value: object) -> str:
    """A value as the API's JSON has it. Text is guarded, unless it is only an amount such as -10.00."""
    if isinstance(value, str):
        return value if _NEGATIVE_AMOUNT.fullmatch(value) else guard(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def csv_file(rows: Iterable[Iterable[Any]], spell: Callable[[Any], str] = cell_of) -> Iterator[bytes]:
    """A file to download, a row at a time. The header is the first of `rows`."""
    # Without the byte order mark, Excel reads Chinese in the system's code page.
    yield codecs.BOM_UTF8
    for row in rows:
        yield f"{csv_line(list(map(spell, row)))}\r\n".encode()


def csv_line(cells: Sequence[str]) -> str:
    """One row, with its cells quoted where they need it, and with no line ending."""
    line = ",".join(cells)
    # Most rows need no quoting, and the `csv` module takes five times as long to find that out.
    if line and line.count(",") < len(cells) and not ('"' in line or "\r" in line or "\n" in line):
        return line
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().removesuffix("\r\n")
