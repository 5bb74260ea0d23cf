"""Sorts a table's rows into runs of one round, and leaves out what is no hand: titles, totals, remarks."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from rounds.core.values import read_role
from rounds.imports.reading.cells import EMPTY, UNCALCULATED, unguard
from rounds.imports.reading.columns import Layout
from rounds.imports.reading.delimited import Chunk
from rounds.imports.reading.heading import Heading
from rounds.imports.reading.notes import Notes
from rounds.imports.reading.remarks import holds_unsplit_hand, is_remark
from rounds.imports.reading.spellings import Spellings
from rounds.imports.reading.spool import Run
from rounds.imports.reading.stop import Stop, at
from rules import RulesError
from rules.engine.messages import Message, quote

# A line, its cells, and what is amiss: nothing, one of these two, or else the count of cells it came with.
Row = tuple[int, list[str], int]
SOUND, NO_REF, CUT_OFF = 0, -1, -2
LONGEST_RUN = 200


@dataclass
class Grouper:
    heading: Heading
    spellings: Spellings
    notes: Notes
    merged_cells: str | None
    # How many rows came with each count of cells, where that is not the header's.
    widths: Counter[int] = field(default_factory=Counter)
    rows_read: int = 0
    has_strays: bool = False
    # Whether its clocks are numbers like 191530, so that 1530 is 00:15:30 without its zeros.
    has_long_clocks: bool = False
    # The last line, if no line break follows it.
    unfinished_line: int = 0

    _layout: Layout | None = None
    _layout_number: int = 0
    _sheet: str | None = None
    _done: list[Run] = field(default_factory=list)
    _amounts: dict[str, None] = field(default_factory=dict)
    # The open run: its rows, the cells that name it, and how many of its rows spell them out.
    _rows: list[Row] = field(default_factory=list)
    _ref: list[str] = field(default_factory=list)
    _moment: list[str] = field(default_factory=list)
    _stated: int = 0
    # What the file shows of merged cells.
    _merged: bool = False
    _repeats_table: bool = False
    _blank_table: Message | None = None

    def take(self, chunk: Chunk) -> list[Run]:
        if chunk.sheet != self._sheet:
            self._end_sheet()
            self._sheet = chunk.sheet
        if chunk.unfinished:
            self.unfinished_line = chunk.rows[-1][0]
        for line, cells in chunk.rows:
            if self._layout:
                self._add(self._layout, line, cells)
            elif layout := self.heading.search(line, cells, chunk.sheet):
                self._use(layout)
                for row in self.heading.hands_above(layout):
                    self._add(layout, *row)
        if not chunk.sheet and not self._layout and self.heading.gave_up:
            self.heading.finish(self.notes)
        return self._hand_over()

    def finish(self) -> list[Run]:
        self._end_sheet()
        self.heading.finish(self.notes)
        if self._blank_table and self._merged and not self._repeats_table and not self.merged_cells:
            cause = Message("In a file with merged cells, this blank could be no table, or the table above.")
            raise Stop(at(self._blank_table, cause), "merged_cells")
        return self._hand_over()

    def _hand_over(self) -> list[Run]:
        self.spellings.see_amounts(self._amounts)
        done, self._done, self._amounts = self._done, [], {}
        return done

    def _use(self, layout: Layout) -> None:
        self._close()
        self._layout, self._layout_number = layout, self.heading.layouts.index(layout)
        self._ref, self._moment, self._stated = [], [], 0

    def _end_sheet(self) -> None:
        self._close()
        if self._sheet and not self._layout:
            if self.heading.layouts and self.heading.hands_above(self.heading.layouts[-1]):
                cause = Message("Sheet %(sheet)s holds hands, but has no header.", sheet=quote(self._sheet))
                raise Stop(cause, "sheet")
            self.notes.add("sheet", quote(self._sheet))
        self._layout = None
        self.heading.start_sheet()

    def _add(self, layout: Layout, line: int, cells: list[str]) -> None:
        flaw, places = SOUND, layout.places
        if len(cells) != len(layout.header):
            flaw = self._pad(layout, line, cells)
        ref = [cells[each] for each in places["round"]]
        if ref == self._ref and self._stated and cells[places["cards"][0]]:
            self._stated += 1
        elif not any(cells) or self._is_header(layout, cells):
            return
        elif flaw == CUT_OFF and self._ref and "/".join(self._ref).startswith("/".join(ref).rstrip("/")):
            pass  # the cut may have taken part of the ref too
        elif is_remark(layout, cells, in_round=ref == self._ref):
            if holds_unsplit_hand(layout, cells):  # there is no telling which round would lack it
                cause = Message("This row holds a hand, but is not split into columns as the header is.")
                raise Stop(at(layout.where(line), cause))
            self.notes.add("skipped", line)
            return
        elif not self._join(layout, line, cells, ref):
            flaw = NO_REF
        if flaw > 0:
            self.widths[flaw] += 1
        if len(self._rows) >= LONGEST_RUN:
            self._close()
        self._rows.append((line, cells, flaw))

    def _pad(self, layout: Layout, line: int, cells: list[str]) -> int:
        count = len(cells)
        cells += [""] * (layout.reach - count)
        if layout.sheet:  # a workbook's cells cannot slip into the next column
            return SOUND
        if count < len(layout.header) and line == self.unfinished_line and not self.widths[count]:
            return CUT_OFF if count <= layout.reach else SOUND
        return SOUND if layout.reach <= count < len(layout.header) else count

    def _is_header(self, layout: Layout, cells: list[str]) -> bool:
        """A header again, perhaps in another order. A time that ends in digits rules most rows out."""
        if any(map(str.isdigit, cells[layout.places["played_at"][0]][-4:])) and cells[0] != layout.header[0]:
            return False
        other = self.heading.read(cells, layout.sheet)
        if other and other != layout:
            self._use(other)
        return other is not None

    def _join(self, layout: Layout, line: int, cells: list[str], ref: list[str]) -> bool:
        """Let the row go on with the open run or start another. False if it has no ref to go by."""
        positions = layout.places["played_at"] + layout.places.get("table", ())
        moment = [cells[each] for each in positions]
        named = EMPTY.isdisjoint(ref)
        if ref == self._ref and self._stated:
            return True
        # Merged cells name a round once, at its top. Where it was named twice, a blank is a lost value.
        if not named and self._stated == 1 and _under(ref + moment, self._ref + self._moment):
            self._merged = True
            return True
        if self._moment and ref[-1] not in EMPTY:
            if self.merged_cells == "across":
                for position, above in zip(
                    layout.places["round"] + positions, self._ref + self._moment, strict=True
                ):
                    cells[position] = cells[position] or above
                ref, moment = (
                    [cells[each] for each in layout.places["round"]],
                    [cells[each] for each in positions],
                )
                named = EMPTY.isdisjoint(ref)
            elif "table" in layout.places and self._moment[-1]:
                self._repeats_table |= moment[-1] == self._moment[-1]
                if not moment[-1] and not self._blank_table:
                    self._blank_table = layout.where(line, "table")
        if named or self._stated or not self._rows or not _under(moment, self._moment):
            self._close()
            self._ref, self._moment, self._stated = ref, moment, int(named)
        return named

    def _close(self) -> None:
        rows, self._rows, layout = self._rows, [], self._layout
        if not rows or not layout:
            return
        self.rows_read += len(rows)
        self._look_at(layout, rows)
        content, moment = (self._layout_number, rows), "\t".join(self._moment).strip()
        if self._stated:
            key = "/".join([unicodedata.normalize("NFC", unguard(part)) for part in self._ref])
            self._done.append(Run(key, content, moment))
        else:
            stray = not _is_whole_round(layout, rows)
            self.has_strays |= stray
            # No ref starts with a space.
            self._done.append(Run(f" {self._layout_number} {rows[0][0]}", content, moment, stray))

    def _look_at(self, layout: Layout, rows: list[Row]) -> None:
        self.spellings.see_times(self._moment[:1])
        if len(layout.places["played_at"]) == 2 and self._moment:
            self.has_long_clocks |= self._moment[1].isdigit() and len(self._moment[1]) in (5, 6)
        self._amounts.update(dict.fromkeys([row[1][each] for row in rows for each in layout.amounts]))
        for line, cells, _flaw in rows if layout.sheet else ():
            for ours, positions in layout.places.items() if UNCALCULATED in cells else ():
                if any(cells[each] == UNCALCULATED for each in positions):
                    cause = Message("This formula has no saved result. Open the workbook, and save it again.")
                    raise Stop(at(layout.where(line, ours), cause))


def _under(cells: list[str], above: list[str]) -> bool:
    return all(cell in ("", top) for cell, top in zip(cells, above, strict=True))


def _is_whole_round(layout: Layout, rows: list[Row]) -> bool:
    if len(rows) < 2 or "role" not in layout.places:
        return len(rows) >= 2
    try:
        return any(read_role(cells[layout.places["role"][0]]) for _line, cells, _flaw in rows)
    except RulesError:
        return False
