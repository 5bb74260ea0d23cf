"""A workbook's cells as the text that they stand for."""

import re
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from xml.etree.ElementTree import Element

from rounds.core.times import from_serial
from rounds.imports.reading.cells import UNCALCULATED
from rounds.imports.reading.xml_pieces import children

EXCEL_DIGITS = 15
# Excel's built-in Chinese, Japanese and Korean dates, which a file refers to only by number.
_EAST_ASIAN_DATES = {str(number) for number in (*range(27, 37), *range(50, 59))}
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")


@dataclass(frozen=True)
class CellReader:
    # By style: "date", or the zeros that a number is padded with.
    formats: dict[str, str]
    epoch: date
    decimal_mark: str
    # Whether the program that wrote the file left its formulas for Excel to work out.
    uncalculated: bool

    def text(self, cell: Element, namespace: str) -> str:
        """For any cell but one that holds a shared string."""
        kind, value = cell.get("t", "n"), cell.findtext(namespace + "v")
        if kind == "inlineStr":
            return "".join(string_of(each) for each in children(cell, "is"))
        if cell.find(namespace + "f") is not None and (
            value is None or (not value and kind != "str") or (value == "0" and self.uncalculated)
        ):
            return UNCALCULATED
        if not value:
            return ""
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind == "d":
            return value.removesuffix("Z")  # a spreadsheet's times have no zone, whatever the file writes
        return (
            self._number(value, self.formats.get(cell.get("s", "0"), "")) if kind == "n" else _unescape(value)
        )

    def _number(self, value: str, shown_as: str) -> str:
        if shown_as != "date" and value.isdigit() and (len(value) <= EXCEL_DIGITS or value[-1] != "0"):
            return value.zfill(len(shown_as))
        try:
            number = Decimal(f"{float(value):.{EXCEL_DIGITS}g}")
            if shown_as == "date" and 0 <= number < 100_000:
                moment = from_serial(Decimal(value), self.epoch)
                if number < 1:
                    return moment.time().isoformat()
                return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
            if abs(number) >= 10**EXCEL_DIGITS:
                return f"{number:E}"
            # Sums in binary leave dust, as in 0.1 + 0.2 - 0.3.
            text = f"{round(number, 10).normalize() + 0:f}"
        except (ValueError, ArithmeticError):
            return value
        return text.replace(".", self.decimal_mark).zfill(0 if shown_as == "date" else len(shown_as))


def read_formats(styles: Element) -> dict[str, str]:
    # Not above: it loads NumPy, and every command and worker would wait for that.
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    codes |= {
        each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")
    }
    formats = {}
    for style, each in enumerate(styles.iterfind("{*}cellXfs/*")):
        number = each.get("numFmtId", "0")
        code = codes.get(number, "")[:255]
        if is_date_format(code) or (not code and number in _EAST_ASIAN_DATES):
            formats[str(style)] = "date"
        elif re.fullmatch("00+", code):
            formats[str(style)] = code
    return formats


def string_of(item: Element) -> str:
    """Plain or in runs of formatting, without its phonetic guide."""
    texts = children(item, "t") or item.findall("{*}r/{*}t")
    return _unescape("".join(each.text or "" for each in texts))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text
