"""A shortcut for the usual round of a table, which makes hands straight from its cells.

It decides nothing by itself. Its cells go through the same cleaners and readers as any other, and the round
through `read_round`. At anything unusual or faulty it gives up, and `TableRound` reads the rows and explains.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import lru_cache
from itertools import repeat
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, DraftHand
from rounds.core.read_round import read_round
from rounds.reading.cells import EMPTY, NO_BET
from rounds.reading.columns import ID_COLUMNS, Layout
from rules import RulesError
from rules.engine.reading import MOST_REMEMBERED, FieldReader, ReadHands

_OF_THE_ROUND = ("round", "played_at", "table", "rules", "partial", "hands_dealt")


class _Unusual(Exception):
    pass


class PlainRows:
    """Reads rounds whose rows are under one layout, and have no flaw."""

    def __init__(self, layout: Layout) -> None:
        self._places, self._cleaners = dict(layout.single), dict(layout.cleaners)
        self._applies = not (layout.joined or layout.escaped or layout.days_late or "base" in layout.places)
        self._of_the_round = [
            ("ref" if name == "round" else name, self._places[name], self._cleaner(name))
            for name in _OF_THE_ROUND
            if name in self._places
        ]
        self._conventions: Conventions | None = None
        # For each argument of `DraftHand`, its cell and that cell's reader, or else None and its default.
        self._of_a_hand: list[tuple[int | None, Any]] = []

    def read(self, rows: Sequence[Sequence[str]], conventions: Conventions) -> Draft | None:
        if not self._applies:
            return None
        if conventions is not self._conventions:
            self._conventions, self._of_a_hand = conventions, self._hand_readers(conventions)
        try:
            result = read_round(self._data(rows), conventions)
        except (_Unusual, RulesError):
            return None
        return result if isinstance(result, Draft) else None

    def _data(self, rows: Sequence[Sequence[str]]) -> dict[str, object]:
        columns, data = list(zip(*rows, strict=False)), {}
        for name, position, clean in self._of_the_round:
            cells = columns[position]
            if cells.count(cells[0]) < len(cells):
                raise _Unusual
            data[name] = clean(cells[0])
        arguments = [repeat(read) if at is None else map(read, columns[at]) for at, read in self._of_a_hand]
        hands = ReadHands(map(DraftHand, *arguments))
        if "bid" in self._places:
            for hand, bid in zip(hands, columns[self._places["bid"]], strict=True):
                if hand.banker and bid not in EMPTY:
                    data["bid"] = bid
        return {**data, "hands": hands}

    def _hand_readers(self, conventions: Conventions) -> list[tuple[int | None, Any]]:
        return [
            (
                self._places[field.name],
                self._reader(field.name, conventions.hand_readers[field.name], field.default),
            )
            if field.name in self._places
            else (None, field.default)
            for field in fields(DraftHand)
        ]

    def _reader(self, name: str, reader: FieldReader, default: object) -> Callable[[str], object]:
        clean = self._cleaner(name)

        def read(cell: str) -> object:
            text = clean(cell)
            value = reader.read(text) if text.strip() else None
            if (value is None and name == "player") or (name == "bet" and cell in NO_BET):
                raise _Unusual
            return default if value is None else value

        # Cards hardly ever repeat, and they need no cleaning. Blank ones are a fault to their reader too.
        return reader.read if name == "cards" else lru_cache(MOST_REMEMBERED)(read)

    def _cleaner(self, name: str) -> Callable[[str], str]:
        take_off_marks = self._cleaners.get(name, str)

        def clean(cell: str) -> str:
            if cell in EMPTY:
                return ""
            text = take_off_marks(cell)
            # An id that cleaning changes has to be compared with those on record.
            if name in ID_COLUMNS and text != cell:
                raise _Unusual
            return text

        return clean
