"""The rows of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import IO, NamedTuple

from rounds.imports.reading.columns import MOST_TITLE_ROWS, count_known
from rounds.imports.reading.text import CHUNK, LONGEST_LINE, UNDECODED, TextPlace, is_too_long, line_too_long
from rules.engine.messages import Message

SEPARATORS = ",\t;|，；"


class Chunk(NamedTuple):
    """Some rows of a table, each with its line."""

    rows: list[tuple[int, list[str]]]
    sheet: str = ""
    # The last of them is the end of a file that has no final line break.
    unfinished: bool = False


def find_separator(head: str, columns: Mapping[str, str]) -> str:
    """The one that makes the best header of some line near the top."""
    lines = head.splitlines()[:MOST_TITLE_ROWS] or [""]

    def fit(separator: str) -> tuple[int, int]:
        rows = ([cell.strip(' "') for cell in line.split(separator, 500)] for line in lines)
        return max((count_known(cells, columns), len(cells)) for cells in rows)

    return max(SEPARATORS, key=fit)


@dataclass
class DelimitedReader:
    place: TextPlace
    separator: str

    @property
    def share(self) -> float:
        return self.place.share

    def read(self, file: IO[bytes]) -> Chunk | None:
        rows, size, last = [], 0, "\n"
        with self.place.open(file) as text:
            while size < CHUNK and (line := self._line(text)):
                number, taken = self.place.line, [line]
                cells = self._quoted(taken, text) if '"' in line else line.split(self.separator)
                rows.append((number, list(map(str.strip, cells))))
                size += sum(map(len, taken)) + 20
                last = taken[-1]
        return Chunk(rows, unfinished=last[-1] not in "\r\n") if rows else None

    def _line(self, text: IO[str]) -> str:
        line = text.readline(LONGEST_LINE + 2)
        self.place.line += bool(line)
        # With part of a row unread there is no telling which round lacks a hand, so these two stop.
        if is_too_long(line):
            raise self.place.stop(line_too_long(), code="too_long")
        if line.isascii():
            return line
        self.place.check_encoding(line)
        if UNDECODED.search(line):
            raise self.place.stop(self.place.not_decoded(), "encoding")
        return line.lstrip("\ufeff")  # on any line: files get joined end to end

    def _quoted(self, taken: list[str], text: IO[str]) -> list[str]:
        """The row that starts with the line in `taken`, to which any further lines of it are added."""
        first = self.place.line

        def lines() -> Iterator[str]:
            yield taken[0]
            size = len(taken[0])
            while size <= LONGEST_LINE and (line := self._line(text)):
                taken.append(line)
                size += len(line)
                yield line

        cells = self._split(lines())
        if cells is None and len(taken) == 1:
            padding = rf'(?<=") ++(?={re.escape(self.separator)}|\s*$)'
            cells = self._split(iter([re.sub(padding, "", taken[0])]))
            if cells is None and self.separator == "\t" and taken[0].count('"') % 2 == 0:
                cells = taken[0].split("\t")  # databases write TSV without quoting
        # Two stray quotes would swallow the rows between them.
        if cells is None or (len(taken) > 1 and self._holds_rows(cells)):
            self.place.line = first
            raise self.place.stop(Message("A quotation mark opens a cell here, and is not closed properly."))
        return cells

    def _split(self, lines: Iterator[str]) -> list[str] | None:
        try:
            return next(csv.reader(lines, delimiter=self.separator, strict=True, skipinitialspace=True))
        except csv.Error:
            return None

    def _holds_rows(self, cells: list[str]) -> bool:
        return any("\n" in cell and cell.count(self.separator) >= max(len(cells) - 1, 3) for cell in cells)
