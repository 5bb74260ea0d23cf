"""Finds the header of each table, under whatever titles stand above it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rounds.imports.reading.columns import (
    EXPORT_HEADER,
    MOST_TITLE_ROWS,
    Layout,
    count_known,
    is_header,
    locate,
    missing_columns,
    read_layout,
)
from rounds.imports.reading.notes import Notes
from rounds.imports.reading.remarks import looks_dealt
from rounds.imports.reading.stop import Stop
from rules.engine.messages import Message, listing, quote


@dataclass
class Heading:
    columns: Mapping[str, str]
    # The headers in `columns` that were named for this very file, and so must be in it.
    insisted: frozenset[str]
    layouts: list[Layout] = field(default_factory=list)
    # The row most like a header so far, for someone to choose the columns from.
    likeliest: list[str] = field(default_factory=list)
    _fit: tuple[int, int] = (0, 0)
    _titles: list[tuple[int, list[str]]] = field(default_factory=list)

    def start_sheet(self) -> None:
        self._titles = []

    @property
    def gave_up(self) -> bool:
        return len(self._titles) >= MOST_TITLE_ROWS

    def search(self, line: int, cells: list[str], sheet: str) -> Layout | None:
        if self.gave_up or not any(cells):
            return None
        known = count_known(cells, self.columns)
        fit = (known if known > 1 else 0, sum(map(bool, cells)))
        # An ambiguous header raises below, and must be the one that is shown.
        if not self.layouts and (fit > self._fit or is_header(cells, self.columns)):
            self._fit, self.likeliest = fit, cells
        layout = self.read(cells, sheet)
        if layout is None:
            self._titles.append((line, cells))
        return layout

    def read(self, cells: list[str], sheet: str) -> Layout | None:
        """The layout, if this row is a header."""
        layout = read_layout(cells, self.columns, sheet) if count_known(cells, self.columns) > 1 else None
        if layout and layout not in self.layouts:
            if len(self.layouts) >= 1000:
                raise Stop(Message("The file has more than 1,000 different headers."), code="too_long")
            self.layouts.append(layout)
        return layout

    def hands_above(self, layout: Layout) -> list[tuple[int, list[str]]]:
        """Rows taken for titles that hold hands: sorting a sheet can move its header down."""
        positions = layout.places["cards"]
        return [
            (line, cells)
            for line, cells in self._titles
            if looks_dealt(" ".join(cells[each] for each in positions if each < len(cells)))
        ]

    def finish(self, notes: Notes) -> None:
        if not self.layouts:
            raise missing_columns(self.likeliest, self.columns) if self.likeliest else no_rounds()
        for theirs in self.columns:
            if not any(each.header == EXPORT_HEADER or locate(theirs, each.header) for each in self.layouts):
                if theirs in self.insisted:
                    message = Message(
                        "The file has no header %(name)s. The headers are %(headers)s.",
                        name=quote(theirs),
                        headers=listing([quote(name) for name in self.layouts[0].header if name][:40]),
                    )
                    raise Stop(message, "columns")
                notes.add("unused", quote(theirs))


def no_rounds() -> Stop:
    return Stop(Message("The file holds no rounds."))
