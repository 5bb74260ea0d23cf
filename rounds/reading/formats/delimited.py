"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence

from rounds.reading.formats.text import LONGEST_LINE, Text
from rounds.reading.records import MOST_COLUMNS, RowTable, TableRow
from rules.engine.messages import Message

csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))

SEPARATORS = ",\t;|，；"
_ESCAPE = re.compile(r"\\(\r\n|[\0-\x7f])")
_MEANINGS = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "N": "\\N"}
# While a line is split, an escaped character hides in a plane of Unicode that no real text uses.
_HIDDEN = 0xE0F00
_REVEALED = {_HIDDEN + code: _MEANINGS.get(chr(code), chr(code)) for code in range(128)}


def read_delimited(text: Text, head: Sequence[str], separator: str, backslashes: str | None) -> RowTable:
    escaped = (backslashes or _use_of_backslashes(text, head, separator)) == "escape"
    table = RowTable(text.origin, iter(()), cells_can_slip=True, escaped=escaped)
    table.rows = _rows(text, separator, table)
    return table


def find_separator(head: Sequence[str], count_known: Callable[[list[str]], int]) -> str:
    """The one that makes the best header of some line near the top."""

    def fit(separator: str) -> tuple[int, ...]:
        rows = [split_roughly(line, separator) for line in head]
        known = max(map(count_known, rows))
        # Cells may be full of commas, so an unknown header is told by plain words in every cell.
        plain = max((len(cells) for cells in rows[:20] if all(map(_is_word, cells))), default=0)
        # Without any header it is the commonest, except that a tab is hardly ever part of a cell.
        fewest = min(map(len, rows))
        return max(known, 1), max(plain, 1), fewest > 1 and separator == "\t", fewest

    return max(SEPARATORS, key=fit)


def split_roughly(line: str, separator: str) -> list[str]:
    """Without regard to quoting, which is enough to tell a header by."""
    return [cell.strip(' "\r\n') for cell in line.split(separator, MOST_COLUMNS)]


def split_escaped(line: str) -> list[str]:
    """A line of tab-separated text as MySQL and PostgreSQL write it."""
    return [cell.translate(_REVEALED) for cell in _hide_escapes(line.rstrip("\r\n")).split("\t")]


def _is_word(cell: str) -> bool:
    return re.fullmatch(r"(?![0-9]+$)[^{}\[\]\"]*", cell[:200]) is not None


def _use_of_backslashes(text: Text, head: Sequence[str], separator: str) -> str:
    """MySQL's OUTFILE escapes with backslashes. Other programs write them as they are."""
    if not text.may_hold(b"\\"):
        return "plain"
    edge = re.escape(separator)
    never_escaped = re.compile(
        rf"""\\[^\\"'0bnrtZN{edge}\r\n]|\\N[^{edge}\r\n]|[^\\"{edge}]""[^{edge}\r\n]"""
    )
    null = re.compile(rf"(?:^|{edge})\\N(?:{edge}|\r?$)")
    escaped_quote = re.compile(rf'(?:^|{edge})"[^"]*\\"[^"{edge}\r\n]')
    doubled, proven = 0, False
    for number, line in text.lines():
        if "\\" in line:
            rest = line.replace("\\\\", "_")
            if never_escaped.search(rest):
                return "plain"
            proven = proven or bool(null.search(rest) or escaped_quote.search(rest))
            doubled = doubled or (number if rest != line else 0)
    if doubled and not proven and (separator == "\t" or head[-1].startswith('"')):
        cause = Message("Every backslash in this file is doubled. MySQL writes a single one that way.")
        raise text.origin.stop(cause, "backslashes", line=doubled)
    return "escape" if proven else "plain"


def _rows(text: Text, separator: str, table: RowTable) -> Iterator[TableRow]:
    lines = _with_escapes_hidden(text.lines()) if table.escaped else text.lines()
    for number, line in lines:
        taken = [line]
        cells = _split_quoted(taken, lines, separator) if '"' in line else line.split(separator)
        if cells is None:
            cause = Message("A quotation mark opens a cell here, and is not closed properly.")
            raise text.origin.stop(cause, line=number)
        if taken[-1][-1] not in "\r\n":
            table.unfinished_line = number
        if table.escaped:
            cells = [cell.translate(_REVEALED) for cell in cells]
        yield number, list(map(str.strip, cells))


def _hide_escapes(line: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(_HIDDEN + ord(escape[1][-1])), line)


def _with_escapes_hidden(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        parts = [_hide_escapes(line)]
        # An escaped line break is part of its cell, and the row goes on.
        while parts[-1][-1] == chr(_HIDDEN + ord("\n")) and len(parts) < 1000 and (more := next(lines, None)):
            parts.append(_hide_escapes(more[1]))
        yield number, "".join(parts)


def _split_quoted(taken: list[str], lines: Iterator[tuple[int, str]], separator: str) -> list[str] | None:
    """The row that starts with the line in `taken`, to which any further lines of it are added."""

    def row_lines() -> Iterator[str]:
        yield taken[0]
        size = len(taken[0])
        while size <= LONGEST_LINE and (more := next(lines, None)):
            taken.append(more[1])
            size += len(more[1])
            yield more[1]

    def split(row: Iterator[str]) -> list[str] | None:
        try:
            return next(csv.reader(row, delimiter=separator, strict=True, skipinitialspace=True))
        except csv.Error:
            return None

    cells = split(row_lines())
    if cells is None and len(taken) == 1:
        padding = rf'(?<=") ++(?={re.escape(separator)}|\s*$)'
        cells = split(iter([re.sub(padding, "", taken[0])]))
        if cells is None and separator == "\t" and taken[0].count('"') % 2 == 0:
            cells = taken[0].split("\t")  # Databases write TSV without quoting.
    # Two stray quotes would swallow the rows between them. JSON in a cell has many commas of its own.
    if cells and len(taken) > 1:
        spanning = [cell for cell in cells if "\n" in cell and cell.lstrip()[:1] not in ("{", "[")]
        if any(cell.count(separator) >= max(len(cells) - 1, 3) for cell in spanning):
            return None
    return cells
