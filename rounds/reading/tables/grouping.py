"""Sorts a table's rows into runs of one round, and leaves out what is no hand: titles, totals and remarks.

A hand that has lost its player is still one, and refuses its round.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from rounds.core.conventions import is_banker
from rounds.core.profile import Profile
from rounds.core.spreadsheets import unguard
from rounds.reading.cells import (
    EMPTY,
    MARKS,
    UNCALCULATED,
    clean_bit,
    clean_id,
    mark_of,
    not_calculated,
    without_mark,
)
from rounds.reading.formats.delimited import SEPARATORS
from rounds.reading.records import MOST_TITLE_ROWS, RowTable, TableRow
from rounds.reading.spellings import Spellings
from rounds.reading.spool import Run, run_of
from rounds.reading.stop import Stop, at
from rounds.reading.tables.columns import TableLayout, count_known, is_header, read_layout
from rounds.reading.warnings import ReadingWarnings
from rules import RulesError, parse_hand
from rules.engine.messages import Message, quote

# A line, its cells, and its shape: one of the next two, or else the count of cells that it came with.
HandRow = tuple[int, list[str], int]
SOUND, CUT_OFF = 0, -1
LONGEST_RUN = 200
MOST_HEADERS = 1000
# A few hundred ordinary rounds, which spreads the cost of each step and keeps memory flat.
CHARACTERS_AT_ONCE = 200_000
# Some programs leave out empty cells at the end of a row, or add one. A width rarer than this is damage.
USUAL_SHARE = 0.02
_MARKED_CELL = re.compile("(?:^|\t)[`'=]")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|average|[合总總小共] *[计計]|汇总|匯總|平均)[:：]?", re.I)
_RULING = re.compile(r"[-+= ]*--[-+= ]*|\([0-9]+ (rows?|行).*\)|[0-9]+ rows? (in set|selected).*")


class Grouper:
    """Give `runs` every table of an import, and then call `finish`."""

    def __init__(self, profile: Profile, spellings: Spellings, warnings: ReadingWarnings) -> None:
        self._profile, self._spellings, self._warnings = profile, spellings, warnings
        # Every header that was found. A run names its own by its position here.
        self.layouts: list[TableLayout] = []
        # The first header, or else the row that is most like one, for someone to choose the columns from.
        self.likeliest: list[str] = []
        self._likeness = (0, 0)
        # How many rows came with each count of cells, where that is not the header's.
        self._widths: Counter[int] = Counter()
        self.usual_widths: set[int] = set()
        self.rows_read = 0
        # Whether clocks are numbers like 191530, so that 1530 is 00:15:30 without its zeros.
        self.has_long_clocks = False
        # The layout's number and the line, for each last line that has no line break.
        self.unfinished: set[tuple[int, int]] = set()

        self._layout: TableLayout | None = None
        self._layout_number = self._first_of_table = 0
        # The runs that are closed, and their rows, which are looked at together because that is quicker.
        self._done: list[Run] = []
        self._unseen: list[HandRow] = []
        self._characters = 0
        # The open run: its rows, the cells that name it, and how many of its rows spell those out.
        self._rows: list[HandRow] = []
        self._ref: list[str] = []
        self._moment: list[str] = []
        self._stated = 0
        # What the files show of merged cells.
        self._merged = self._repeats_table = False
        self._blank_table: Message | None = None

    def runs(self, table: RowTable) -> Iterator[list[Run]]:
        """Gives no run, and adds no layout, if the table has no header that we know."""
        self._layout, self._first_of_table = None, len(self.layouts)
        titles: list[TableRow] = []
        for line, cells in table.rows:
            if table.name:  # Known columns take any cell as plain text, even one that is marked as a number.
                cells[:] = map(str, cells)
            if self._layout:
                self._add(self._layout, line, cells)
                if self._characters > CHARACTERS_AT_ONCE:
                    yield self._batch()
            elif layout := self._search(table, cells):
                self._use(layout)
                # Sorting a sheet can move its header down among the hands.
                for row in _hands_among(titles, layout):
                    self._add(layout, *row)
            elif any(cells):
                titles.append((line, cells))
                if len(titles) >= MOST_TITLE_ROWS:
                    break
        self._close()
        yield self._batch()
        is_bare_sheet = table.origin.sheet and self.layouts and not self._layout
        if is_bare_sheet and _hands_among(titles, self.layouts[-1]):
            cause = Message("Sheet %(sheet)s holds hands, but has no header.", sheet=quote(table.name))
            raise table.origin.stop(cause, "sheet")

    def finish(self) -> None:
        fewest = max(1, USUAL_SHARE * self.rows_read)
        self.usual_widths = {width for width, rows in self._widths.items() if rows > fewest}
        if self._blank_table and self._merged and not self._repeats_table and not self._profile.merged_cells:
            cause = Message("In a file with merged cells, this blank could be no table, or the table above.")
            raise Stop(at(self._blank_table, cause), "merged_cells")

    def _search(self, table: RowTable, cells: list[str]) -> TableLayout | None:
        known = count_known(cells, self._profile.columns)
        likeness = (known if known > 1 else 0, 0 if self.likeliest and known < 2 else sum(map(bool, cells)))
        # An ambiguous header raises below, and must be the one that is shown.
        if not self.layouts and (likeness > self._likeness or is_header(cells, self._profile)):
            self._likeness, self.likeliest = likeness, cells
        return read_layout(cells, self._profile, table)

    def _use(self, layout: TableLayout) -> None:
        self._close()
        self._look_at_rows()
        if layout not in self.layouts[self._first_of_table :]:
            if len(self.layouts) - self._first_of_table >= MOST_HEADERS:
                cause = Message("The file has more than 1,000 different headers.")
                raise layout.table.origin.stop(cause, code="too_long")
            self.layouts.append(layout)
        self._layout_number = self.layouts.index(layout, self._first_of_table)
        self._layout = self.layouts[self._layout_number]
        self._ref, self._moment, self._stated = [], [], 0

    def _add(self, layout: TableLayout, line: int, cells: list[str]) -> None:
        shape, places = SOUND, layout.places
        is_last = line == layout.table.unfinished_line
        if len(cells) != len(layout.header):
            shape = self._pad(layout, cells, is_last=is_last)
        self._characters += len(text := "\t".join(cells))
        # Few rows have any of these characters, and looking for one is far quicker than the pattern.
        if ("'" in text or "=" in text or "`" in text) and _MARKED_CELL.search(text) and not layout.is_export:
            _take_off_marks(layout, cells)
        ref = [cells[at] for at in places["round"]]
        if ref == self._ref and self._stated and cells[places["cards"][0]]:
            self._stated += 1
        elif not any(cells) or self._is_header(layout, cells) or is_ruling(cells):
            return
        elif shape == CUT_OFF and self._ref and "/".join(self._ref).startswith("/".join(ref).rstrip("/")):
            pass  # The cut may have taken part of the ref too.
        elif is_remark(layout, cells, in_round=ref == self._ref):
            if holds_unsplit_hand(layout, cells):  # Nobody could tell which round would lack it.
                cause = Message("This row holds a hand, but is not split into columns as the header is.")
                raise layout.table.origin.stop(cause, line=line)
            self._warnings.add("skipped", line)
            return
        else:
            self._join(layout, line, cells, ref)
        if shape > 0:
            self._widths[shape] += 1
        if len(self._rows) >= LONGEST_RUN:
            self._close()
            for position, cell in zip(places["round"], self._ref, strict=False):
                cells[position] = cell  # A run's top row names its round, even under merged cells.
        if is_last:
            self.unfinished.add((self._layout_number, line))
        self._rows.append((line, cells, shape))

    def _pad(self, layout: TableLayout, cells: list[str], *, is_last: bool) -> int:
        count = len(cells)
        cells += [""] * (layout.reach - count)
        if not layout.table.cells_can_slip:
            return SOUND
        if count < len(layout.header) and is_last and not self._widths[count]:
            return CUT_OFF if count <= layout.reach else SOUND
        return SOUND if layout.reach <= count < len(layout.header) else count

    def _is_header(self, layout: TableLayout, cells: list[str]) -> bool:
        """Whether it is a header again, perhaps in another order. A time's last digits rule that out."""
        if any(map(str.isdigit, cells[layout.times[0]][-4:])) and cells[0] != layout.header[0]:
            return False
        other = read_layout(cells, self._profile, layout.table)
        if other and other != layout:
            self._use(other)
        return other is not None

    def _join(self, layout: TableLayout, line: int, cells: list[str], ref: list[str]) -> None:
        """Lets the row go on with the open run, or start another."""
        positions = layout.times + layout.places.get("table", ())
        moment = [cells[position] for position in positions]
        named = EMPTY.isdisjoint(ref)
        if ref == self._ref and self._stated:
            return
        # Merged cells name a round once, at its top. Where it was named twice, a blank is a lost value.
        if not named and self._stated == 1 and _under(ref + moment, self._ref + self._moment):
            self._merged = True
            return
        if self._moment and ref[-1] not in EMPTY:
            if self._profile.merged_cells == "across":
                columns = layout.places["round"] + positions
                for position, above in zip(columns, self._ref + self._moment, strict=True):
                    cells[position] = cells[position] or above
                ref, moment = ([cells[at] for at in some] for some in (layout.places["round"], positions))
                named = EMPTY.isdisjoint(ref)
            elif "table" in layout.places and self._moment[-1]:
                self._repeats_table |= moment[-1] == self._moment[-1]
                if not moment[-1] and not self._blank_table:
                    self._blank_table = layout.where(line, "table")
        if named or self._stated or not self._rows or not _under(moment, self._moment):
            self._close()
            self._ref, self._moment, self._stated = ref, moment, int(named)

    def _close(self) -> None:
        rows, self._rows, layout = self._rows, [], self._layout
        if not rows or not layout:
            return
        self.rows_read += len(rows)
        self._unseen += rows
        self._spellings.see_times(self._moment[:1] if "played_at" in layout.places else ())
        if len(layout.times) == 2 and self._moment:
            self.has_long_clocks |= self._moment[1].isdigit() and len(self._moment[1]) in (5, 6)
        content, moment = (self._layout_number, rows), "\t".join(self._moment).strip()
        if self._stated:
            key = "/".join(map(unguard if layout.is_export else _as_key, self._ref))
            self._done.append(run_of(unicodedata.normalize("NFC", key), content, moment, len(rows)))
        else:
            self._done.append(run_of(None, content, moment, len(rows), is_a_hand=not _is_whole(layout, rows)))

    def _batch(self) -> list[Run]:
        self._look_at_rows()
        done, self._done, self._characters = self._done, [], 0
        return done

    def _look_at_rows(self) -> None:
        """Gathers what the closed runs show of how the file spells its amounts and ids."""
        rows, self._unseen, layout = self._unseen, [], self._layout
        if not rows or not layout:
            return
        columns = list(zip(*[row[1] for row in rows], strict=False))
        for position in layout.amounts:
            self._spellings.see_amounts(dict.fromkeys(columns[position]))
        for position in layout.names:
            if layout.marks.get(position) != "":
                for mark in {mark_of(cell) for cell in {*columns[position]} if cell not in EMPTY}:
                    layout.marks[position] = mark if layout.marks.get(position, mark) == mark else ""
        for line, cells, _shape in rows if layout.table.origin.sheet else ():
            for ours, positions in layout.places.items() if UNCALCULATED in cells else ():
                if any(cells[position] == UNCALCULATED for position in positions):
                    raise Stop(at(layout.where(line, ours), not_calculated()))


def _as_key(cell: str) -> str:
    """A ref without any mark, since it is not yet known which marks the whole column has."""
    return cell if cell.isalnum() else clean_id(unguard(cell), mark_of(unguard(cell)))


def _hands_among(titles: list[TableRow], layout: TableLayout) -> list[TableRow]:
    positions = layout.places["cards"]
    return [
        (line, cells)
        for line, cells in titles
        if looks_dealt(" ".join(cells[position] for position in positions if position < len(cells)))
    ]


def _take_off_marks(layout: TableLayout, cells: list[str]) -> None:
    """Names and ids keep theirs until the whole column is known, because a name may start with one."""
    for position, cell in enumerate(cells):
        if position not in layout.names or cell in (*MARKS, '=""'):
            cells[position] = without_mark(cell)


def _under(cells: list[str], above: list[str]) -> bool:
    return all(cell in ("", top) for cell, top in zip(cells, above, strict=True))


def _is_whole(layout: TableLayout, rows: list[HandRow]) -> bool:
    if len(rows) < 2 or "role" not in layout.places:
        return len(rows) >= 2
    return any(is_banker({"banker": clean_bit(row[1][layout.places["role"][0]])}) for row in rows)


def is_ruling(cells: list[str]) -> bool:
    """Whether it is what a database's client prints around a result: a line of dashes, or a count of rows."""
    return all(_RULING.fullmatch(cell[:200]) or cell == "-" for cell in cells if cell) and set(cells) != {"-"}


def is_remark(layout: TableLayout, cells: list[str], *, in_round: bool) -> bool:
    """Whether it is a total, a note or a row of units. `in_round`: it has the ref of the row above."""
    places = layout.places
    if cells[places["cards"][0]] not in EMPTY and cells[places["player"][0]] not in EMPTY:
        return False

    def has(column: str) -> bool:
        return any(
            cells[at] not in EMPTY and not _TOTAL.fullmatch(cells[at]) for at in places.get(column, ())
        )

    if has("cards") or has("role"):
        return False
    if any(_TOTAL.fullmatch(cell) for cell in cells):
        return True
    if has("player"):
        return places["player"] == (0,) and not any(cells[1:])  # It is a note in the first column.
    timed = any(char.isdigit() for at in places.get("played_at", ()) for char in cells[at])
    return not (has("round") and (in_round or timed))


def holds_unsplit_hand(layout: TableLayout, cells: list[str]) -> bool:
    """Whether one cell is a whole row: pasted into a sheet, or from a file with another separator."""
    time, cards = layout.times[0], layout.places["cards"][0]
    for parts in (cell.split(separator) for cell in cells for separator in SEPARATORS if separator in cell):
        fits = len(parts) >= layout.reach and all(re.search("[0-9]", parts[at]) for at in (time, cards))
        if fits or any(looks_dealt(part) for part in parts[: layout.reach]):
            return True
    return False


def looks_dealt(cards: str) -> bool:
    try:
        parse_hand(cards)
    except RulesError as error:
        return error.attr == "card_codes" and len(cards.replace(",", " ").split()) == 5
    return True
