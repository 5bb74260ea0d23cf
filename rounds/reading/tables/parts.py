"""The mapping for known headers: it makes parts of the rows that `grouping` has found for one round."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import repeat
from typing import Any

from rounds.core.conventions import is_banker
from rounds.core.spreadsheets import csv_line, unguard
from rounds.reading.assembler import PlacedPart
from rounds.reading.cells import EMPTY, IDS, read_id, wrong_width
from rounds.reading.tables.columns import TEXT_COLUMNS, field_of
from rounds.reading.tables.grouping import CUT_OFF, Grouper, HandRow
from rules import RulesError
from rules.engine.errors import Flaw
from rules.engine.exact_json import read_json
from rules.engine.messages import Message

_OF_THE_ROUND = ("ref", "played_at", "table", "rules", "partial", "hands_dealt")
_CORRECTED = ("corrected", "void", "withdrawn")
_NOTHING = dict.fromkeys(EMPTY)
_WHOLE_TIME = re.compile(r"[0-9]{4}[-/.年].*[0-9]:[0-9]|[-/.][0-9]{4} .*:|^[0-9]{10,13}$")
_SERIAL_AND_FRACTION = re.compile(r"[0-9]{5} 0\.[0-9]+")
_SERIAL = re.compile(r"[0-9]{5}(?![0-9])")


def parts_of(run: tuple[int, Sequence[HandRow]], grouper: Grouper, *, is_all: bool) -> list[PlacedPart]:
    """A part for each row of a run, which is its layout's number and its rows. `is_all`: it is the only run.

    The usual round's rows have nothing to settle between them, and so make one part, which is far quicker.
    """
    number, rows = run
    whole = _Rows(rows, number, grouper)
    bids = whole.bids()
    if is_all and whole.are_plain():
        return [whole.part(whole.other_fields() | {"bid": next(filter(None, bids), None)})]
    # Under merged cells, only the top row has the ref.
    fields = whole.other_fields() | {"ref": whole.columns["ref"][0]}
    apart = (_Rows([row], number, grouper) for row in rows)
    return [row.part(fields | {"bid": bid}) for row, bid in zip(apart, bids, strict=True)]


class _Rows:
    """Neighbouring rows, turned into a column of cleaned values for each field. A blank is None."""

    def __init__(self, rows: Sequence[HandRow], number: int, grouper: Grouper) -> None:
        layout = self._layout = grouper.layouts[number]
        self._lines, table, shapes = zip(*rows, strict=True)
        self._grouper, self._text = grouper, "\n".join(map(csv_line, table))
        self._notes = ["unfinished"] * ((number, self._lines[-1]) in grouper.unfinished)
        self._cells: list[tuple[str, ...]] = list(zip(*table, strict=False))
        self._flaws: list[Flaw] = []
        self._cleaned: list[tuple[str, str, str]] = []
        self.columns: dict[str, list[Any]] = {}
        for name, position, clean in layout.single:
            cells = self._cells[position]
            try:
                self.columns[name] = list(map(clean, cells) if clean else map(_NOTHING.get, cells, cells))
            except RulesError as error:
                self.columns[name] = list(cells)
                self._flaws.append(Flaw.of(error, name))
            if name in IDS and (layout.table.escaped or tuple(self.columns[name]) != cells):
                for cell, text in zip(cells, self.columns[name], strict=True):
                    self._note_cleaned(name, cell, text)
        for ours, positions in layout.joined:
            self.columns[field_of(ours)] = [self._joined(ours, positions, cells) for cells in table]
        if layout.table.days_late and "played_at" in self.columns:
            self.columns["played_at"] = [self._from_1904(time) for time in self.columns["played_at"]]
        for cells, shape in zip(table, shapes, strict=True) if any(shapes) else ():
            self._check_shape(cells, shape)

    def are_plain(self) -> bool:
        """Whether they agree on the round, and are each another player's, and have no flaw."""
        count, columns = len(self._lines), self.columns
        for name in _OF_THE_ROUND:
            if name in columns and columns[name].count(columns[name][0]) < count:
                return False
        return not self._flaws and len({*columns["player"]} - {None}) == count

    def bids(self) -> list[str | None]:
        """The banker's, since other rows may hold the bids that lost. Under merged cells it is on top."""
        columns, nothing = self.columns, [None] * len(self._lines)
        bids, roles = columns.get("bid", nothing), columns.get("banker", nothing)
        if not any(bids[1:]) and not columns.get("played_at", bids[:1])[-1]:
            return list(bids)
        return [
            bid if bid and is_banker({"banker": role}) else None
            for bid, role in zip(bids, roles, strict=True)
        ]

    def other_fields(self) -> dict[str, Any]:
        """The further columns on which the rows agree, such as a mode that rules may go by."""
        return {
            name: cells[0]
            for name, position in self._layout.others
            for cells in self._cells[position : position + 1]
            if cells.count(cells[0]) == len(cells)
        }

    def part(self, fields: dict[str, Any]) -> PlacedPart:
        columns = self.columns.copy()
        data = {name: columns.pop(name)[0] for name in _OF_THE_ROUND if name in columns} | fields
        columns.pop("bid", None)
        rows = list(map(dict, map(zip, repeat(list(columns)), zip(*columns.values(), strict=True))))
        data["hands"] = rows
        # A box has no player, so the rows of a shared round come here one at a time.
        role = str(rows[0].get("banker")).lower() if len(rows) == 1 else ""
        if role == "box":
            rows[0]["banker"], data["bettors"] = None, []
        elif role == "bettor":
            data["hands"], data["bettors"] = [], rows
            try:
                rows[0]["bets"] = read_json(rows[0].get("bets") or "null")
            except RulesError as error:
                self._flaws.append(Flaw.of(error, "bets"))
        layout, origin = self._layout, self._layout.table.origin
        notes = self._notes + ["corrected"] * (layout.is_export and data.get("status") in _CORRECTED)
        return PlacedPart(data, origin, self._lines, self._text, self._flaws, self._cleaned, notes, layout)

    def _joined(self, ours: str, positions: Sequence[int], cells: Sequence[str]) -> str | None:
        parts = [cells[position] for position in positions]
        if ours == "cards":
            return " ".join(part for part in parts if part not in EMPTY)
        if ours == "played_at" and _WHOLE_TIME.search(parts[-1]):
            return parts[-1]  # The time's column has the date too.
        if not EMPTY.isdisjoint(parts):
            return None
        if ours == "played_at":
            if self._grouper.has_long_clocks and parts[-1].isdigit():
                parts[-1] = parts[-1].zfill(6)
            text = " ".join([parts[0].removesuffix(" 00:00:00"), *parts[1:]])
            return text.replace(" 0.", ".") if _SERIAL_AND_FRACTION.fullmatch(text) else text
        written = text = "/".join(parts)
        try:
            if ours in TEXT_COLUMNS:
                text = "/".join(read_id(cells[at], ours, self._layout.marks.get(at, "")) for at in positions)
        except RulesError as error:
            self._flaws.append(Flaw.of(error, field_of(ours)))
        if field_of(ours) in IDS:
            self._note_cleaned(field_of(ours), written, text)
        return text

    def _note_cleaned(self, name: str, cell: str, text: str | None) -> None:
        as_written = unguard(cell).replace("\\", "\\\\") if self._layout.table.escaped else unguard(cell)
        if text and as_written != text:
            self._cleaned.append((name, as_written, text))

    def _from_1904(self, time: str | None) -> str | None:
        serial = _SERIAL.match(time or "")
        return f"{Decimal(serial[0]) + self._layout.table.days_late}{serial.string[5:]}" if serial else time

    def _check_shape(self, cells: Sequence[str], shape: int) -> None:
        width = len(self._layout.header)
        if shape == CUT_OFF:
            self._flaws.append(Flaw("malformed", Message("The file ends in the middle of this row.")))
        elif shape and (shape not in self._grouper.usual_widths or any(cells[width:])):
            self._flaws.append(Flaw("malformed", wrong_width(shape, width)))
