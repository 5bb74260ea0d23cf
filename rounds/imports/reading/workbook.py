"""The rows of an XLSX workbook, sheet after sheet."""

import posixpath
import re
from dataclasses import dataclass, field
from datetime import date
from functools import cache, lru_cache
from typing import IO, Self
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from rounds.core.profile import Profile
from rounds.core.times import EXCEL_EPOCH
from rounds.imports.reading.columns import MOST_COLUMNS
from rounds.imports.reading.delimited import Chunk
from rounds.imports.reading.notes import Notes
from rounds.imports.reading.packing import damaged, extract, open_zip, size_of, unpacking
from rounds.imports.reading.scratch import Scratch
from rounds.imports.reading.sheet_cells import CellReader, read_formats, string_of
from rounds.imports.reading.stop import Stop, at
from rounds.imports.reading.text import LONGEST_LINE, line_too_long
from rounds.imports.reading.xml_pieces import parse, read_piece
from rules.engine.messages import Message, listing, quote

WORKBOOK = "xl/workbook.xml"
LARGEST_INDEX = 8 << 20
_RANGE = re.compile(r"([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})")


@dataclass
class WorkbookReader:
    cells: CellReader
    # What is left to go through: the part of the archive, the tag of its items, and the sheet's name.
    passes: list[tuple[str, str, str]]
    _all_passes: int
    _unpacked: str = ""
    _offset: int = 0
    _done: float = 0
    _line: int = 0
    _strings: int = 0
    # By column, the last row and the value of the merged cell that is open there.
    _merged: dict[int, tuple[int, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, archive: ZipFile, profile: Profile, notes: Notes) -> Self:
        book = _index(archive, WORKBOOK)
        parts, kinds = {}, {}
        for link in _index(archive, "xl/_rels/workbook.xml.rels"):
            part = posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")
            parts[link.get("Id")] = kinds[link.get("Type", "").rpartition("/")[2]] = part
        passes = [(kinds["sharedStrings"], "si", "")] if "sharedStrings" in kinds else []
        for sheet in _chosen_sheets(book, profile.sheet, notes):
            link_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            passes += [
                (parts.get(link_id, ""), tag, sheet.get("name") or "?") for tag in ("mergeCell", "row")
            ]

        def is_set(tag: str, attribute: str) -> bool:
            return any(each.get(attribute) in ("1", "true") for each in book.iterfind(f"{{*}}{tag}"))

        cells = CellReader(
            formats=read_formats(_index(archive, kinds["styles"])) if "styles" in kinds else {},
            epoch=date(1904, 1, 1) if is_set("workbookPr", "date1904") else EXCEL_EPOCH,
            decimal_mark=profile.decimal_mark or ".",
            uncalculated=is_set("calcPr", "fullCalcOnLoad"),
        )
        return cls(cells, passes, len(passes))

    @property
    def share(self) -> float:
        return 1 - (len(self.passes) - self._done) / (self._all_passes or 1)

    def read(self, file: IO[bytes], scratch: Scratch) -> Chunk | None:
        """Some rows, or none while strings and merged cells are put aside."""
        if not self.passes:
            return None
        (part, tag, sheet), xml, db = self.passes[0], scratch.file("part.xml"), scratch.db
        if part != self._unpacked:
            extract(open_zip(file, None), part, xml)
            db.execute("CREATE TABLE IF NOT EXISTS strings (id INTEGER PRIMARY KEY, text)")
            db.execute("CREATE TABLE IF NOT EXISTS merges (top, col, bottom, PRIMARY KEY (top, col))")
            db.execute("DELETE FROM merges")
            self._unpacked, self._line, self._merged = part, 0, {}
            return Chunk([], sheet)
        items, offset = read_piece(xml, tag, self._offset)
        rows = []
        try:
            if tag == "si":
                texts = [string_of(item).strip().encode(errors="surrogatepass") for item in items]
                db.executemany("INSERT INTO strings VALUES (?, ?)", enumerate(texts, self._strings))
                self._strings += len(texts)
            elif tag == "mergeCell":
                spans = [span for item in items if (span := _RANGE.fullmatch(item.get("ref", "")))]
                merges = [(int(span[2]), _column(span[1]), int(span[3])) for span in spans]
                db.executemany("INSERT OR IGNORE INTO merges VALUES (?, ?, ?)", merges)
            else:
                rows = self._rows(items, scratch, sheet)
        except Stop:
            raise
        except (ValueError, TypeError, OverflowError):
            raise damaged() from None
        self._offset, self._done = offset or 0, (offset or 0) / size_of(xml)
        if offset is None:
            del self.passes[0]
        return Chunk(rows, sheet)

    def _rows(self, items: list[Element], scratch: Scratch, sheet: str) -> list[tuple[int, list[str]]]:
        @cache
        def shared(number: str) -> str:
            (text,) = scratch.db.execute("SELECT text FROM strings WHERE id = ?", [int(number)]).fetchone()
            return str(text, errors="surrogatepass")

        rows, size = [], 0
        for row in items:
            self._line = line = int(row.get("r") or self._line + 1)
            namespace, values, column = row.tag.removesuffix("row"), {}, -1
            for cell in row:
                column = _column(cell.get("r", "").rstrip("0123456789")) if cell.get("r") else column + 1
                number = cell.findtext(namespace + "v") if cell.get("t") == "s" else None
                text = shared(number) if number else self.cells.text(cell, namespace).strip()
                if text and column < MOST_COLUMNS:
                    values[column] = text
            for column, bottom in scratch.db.execute("SELECT col, bottom FROM merges WHERE top = ?", [line]):
                if column in values:
                    self._merged[column] = bottom, values[column]
            if values:
                values |= {column: text for column, (bottom, text) in self._merged.items() if line <= bottom}
                rows.append((line, [values.get(column, "") for column in range(max(values) + 1)]))
                size += (length := sum(map(len, values.values())))
                # One long shared string can fill any number of cells.
                if length > LONGEST_LINE or size > 256 * LONGEST_LINE:
                    place = Message("Sheet %(sheet)s, row %(line)s", sheet=quote(sheet), line=line)
                    raise Stop(at(place, line_too_long()), code="too_long")
        return rows


def _chosen_sheets(book: Element, wanted: str | None, notes: Notes) -> list[Element]:
    sheets = book.findall("{*}sheets/*")
    if wanted is None:
        for sheet in sheets:
            if sheet.get("state", "visible") != "visible":
                notes.add("sheet", quote(sheet.get("name")))
        return [sheet for sheet in sheets if sheet.get("state", "visible") == "visible"]
    if chosen := [sheet for sheet in sheets if sheet.get("name") == wanted]:
        return chosen
    message = Message(
        "The workbook has no sheet %(name)s. Its sheets are %(sheets)s.",
        name=quote(wanted),
        sheets=listing(quote(sheet.get("name")) for sheet in sheets[:40]),
    )
    raise Stop(message, "sheet")


def _index(archive: ZipFile, name: str) -> Element:
    """One of the small parts that describe the rest."""
    if name not in archive.NameToInfo or archive.getinfo(name).file_size > LARGEST_INDEX:
        raise damaged()
    with unpacking(), archive.open(name) as part:
        return parse(part.read(LARGEST_INDEX))


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    from openpyxl.utils import column_index_from_string  # slow to load

    return int(column_index_from_string(letters)) - 1
