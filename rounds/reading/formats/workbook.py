"""The sheets of a workbook, with each cell as the text that it shows.

calamine reads the values. It cannot tell a number that is shown as 0012, an error, or a formula that was
never calculated, so openpyxl reads those beside it.
"""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import coordinate_to_tuple
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from rounds.core.profile import Profile
from rounds.core.times import EXCEL_EPOCH, from_serial
from rounds.reading.cells import UNCALCULATED
from rounds.reading.formats.text import LONGEST_LINE, line_too_long
from rounds.reading.packing import Member, damaged
from rounds.reading.records import MOST_COLUMNS, RowTable, TableRow
from rounds.reading.stop import Origin, Stop
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message, listing, quote

EXCEL_DIGITS = 15
_ZERO = re.compile(r"-?0(\.0*)?")
_DAMAGE = (CalamineError, ParseError, zipfile.BadZipFile, zlib.error, EOFError)
# openpyxl has no error of its own: it raises whatever a part that it cannot understand happens to cause.
_NOT_UNDERSTOOD = (*_DAMAGE, ValueError, LookupError, TypeError, OSError, AttributeError, OverflowError)


class Stored(NamedTuple):
    """A number, an error or a formula, as the file has it."""

    kind: str
    value: str | None
    style: int
    is_formula: bool


class _StoredCells(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's own cells have either a formula or its result, and it fails on a boolean written as true."""

    def parse_cell(self, element: Element) -> tuple[int, Stored] | None:
        place, kind = element.get("r"), element.get("t", "n")
        self.col_counter: int = coordinate_to_tuple(place)[1] if place else self.col_counter + 1
        is_formula = element.find(FORMULA_TAG) is not None
        if kind not in ("n", "e") and not is_formula:
            return None
        style = int(element.get("s") or 0)
        return self.col_counter - 1, Stored(kind, element.findtext(VALUE_TAG), style, is_formula)


def read_workbook(member: Member, profile: Profile, said: ReadingWarnings) -> Iterator[RowTable]:
    with _reading(member.origin):
        book = CalamineWorkbook.from_filelike(member.file)
    styled = None
    with suppress(*_NOT_UNDERSTOOD), warnings.catch_warnings(action="ignore"):
        styled = openpyxl.load_workbook(member.file, read_only=True, keep_links=False)
    for name in _chosen_sheets(book, profile.sheet, member.origin, said):
        if styled is None or name not in styled:
            said.add("formats", quote(name))
        cells = _Cells(styled[name] if styled and name in styled else None, profile.decimal_mark or ".")
        origin = member.origin._replace(sheet=name)
        with _reading(origin):
            sheet = book.get_sheet_by_name(name)
        yield RowTable(origin, _rows(sheet, cells, origin), name, days_late=(cells.epoch - EXCEL_EPOCH).days)


class _Cells:
    """Makes text of one sheet's cells. `styled` is that sheet in openpyxl, if it could open the file."""

    def __init__(self, styled: Any, decimal_mark: str) -> None:
        self._styled, self._decimal_mark = styled, decimal_mark
        self.epoch: date = styled.parent.epoch.date() if styled else EXCEL_EPOCH
        self._widths: dict[int, int] = {}

    def stored_rows(self) -> Iterator[tuple[int, dict[int, Stored]]]:
        if self._styled:
            with self._styled._get_source() as xml:
                for line, cells in _StoredCells(xml, []).parse():
                    yield line, dict(filter(None, cells))

    def text(self, value: object, stored: Stored | None) -> str:
        if stored and stored.is_formula and self._has_no_result(stored):
            return UNCALCULATED
        written = (stored and stored.value) or ""
        if stored and stored.kind == "e":
            return written
        match value:
            case str():
                return value.strip()
            case bool():
                return str(value).lower()
            case int() | float():
                return self._number(value, written).zfill(self._width(stored.style) if stored else 0)
            case datetime() if written:
                # A serial with few decimals stands for a whole second, which calamine cannot know.
                return _moment(from_serial(Decimal(written), self.epoch))
            case datetime():
                return _moment(value)
            case time() | timedelta() if written and 0 <= Decimal(written) < 1:
                return from_serial(Decimal(written)).time().isoformat()
        return str(value)

    def _has_no_result(self, cell: Stored) -> bool:
        if not cell.value:
            return cell.value is None or cell.kind != "str"
        return _ZERO.fullmatch(cell.value) is not None and self._zeros_are_stand_ins

    @cached_property
    def _zeros_are_stand_ins(self) -> bool:
        """A program that cannot calculate writes zero for every formula, and asks Excel to work them out."""
        calculation = self._styled.parent.calculation
        results = (
            cell.value for _line, row in self.stored_rows() for cell in row.values() if cell.is_formula
        )
        return bool(calculation and calculation.fullCalcOnLoad) and all(
            _ZERO.fullmatch(result) for result in results if result
        )

    def _number(self, value: float, written: str) -> str:
        # A long id that a program wrote out in full is exact. One that ends in zeros was rounded by Excel.
        if written.isdigit() and (len(written) <= EXCEL_DIGITS or written[-1] != "0"):
            return written
        number = Decimal(f"{value:.{EXCEL_DIGITS}g}")
        if not abs(value) < 10**EXCEL_DIGITS:
            return f"{number:E}"
        return f"{round(number, 10).normalize() + 0:f}".replace(".", self._decimal_mark)

    def _width(self, style: int) -> int:
        """How many digits this style pads a number to."""
        if style not in self._widths:
            code = ""
            with suppress(IndexError):
                code = ReadOnlyCell(self._styled, 1, 1, None, style_id=style).number_format or ""
            self._widths[style] = len(code) if re.fullmatch("0{2,100}", code) else 0
        return self._widths[style]


def _rows(sheet: CalamineSheet, cells: _Cells, origin: Origin) -> Iterator[TableRow]:
    if sheet.start is None:
        return
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _right) in sheet.merged_cell_ranges or ():
        merges.setdefault(top + 1, []).append((column, bottom + 1))
    # For each column, the last line and the text of the merged cell that is open there.
    merged: dict[int, tuple[int, str]] = {}
    stored_rows, stored_line, stored = cells.stored_rows(), 0, dict[int, Stored]()
    # calamine leaves out empty columns at the left, but not empty rows at the top.
    margin: list[object] = [""] * sheet.start[1]
    with _reading(origin):
        for line, values in enumerate(sheet.iter_rows(), start=1):
            while stored_line < line:
                stored_line, stored = next(stored_rows, (line, {}))
            here = stored if stored_line == line else {}
            row = [*margin, *values[:MOST_COLUMNS]]
            row += [""] * (max(here, default=0) + 1 - len(row))
            texts = [cells.text(value, here.get(column)) for column, value in enumerate(row[:MOST_COLUMNS])]
            for column, bottom in merges.get(line, ()):
                if any(texts[column : column + 1]):
                    merged[column] = bottom, texts[column]
            if sum(map(len, texts)) > LONGEST_LINE:
                raise origin.stop(line_too_long(), code="too_long", line=line)
            if any(texts):
                texts += [""] * (max(merged, default=0) + 1 - len(texts))
                for column, (bottom, text) in merged.items():
                    if line <= bottom:
                        texts[column] = text
                while not texts[-1]:
                    texts.pop()
                yield line, texts


def _moment(moment: datetime) -> str:
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")


def _chosen_sheets(
    book: CalamineWorkbook, wanted: str | None, origin: Origin, said: ReadingWarnings
) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted is None:
        hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
        for name in hidden:
            said.add("sheet", quote(name))
        return [name for name in names if name not in hidden]
    if wanted not in names:
        cause = Message(
            "The workbook has no sheet %(name)s. Its sheets are %(sheets)s.",
            name=quote(wanted),
            sheets=listing(map(quote, names[:40])),
        )
        raise origin.stop(cause, "sheet")
    return [wanted]


@contextmanager
def _reading(origin: Origin) -> Iterator[None]:
    try:
        yield
    except Stop:
        raise
    except (*_NOT_UNDERSTOOD, ArithmeticError) as error:
        if "Cell limit" in str(error):
            cause = Message(
                "A sheet spans more than 100,000,000 cells. Clear whatever lies far to the right or below."
            )
            raise origin.stop(cause, code="too_long") from None
        raise damaged(origin) from error
