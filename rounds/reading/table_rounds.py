"""Makes one round's rows into the object that the API takes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.read_round import read_round
from rounds.core.spreadsheets import unguard
from rounds.core.times import read_time
from rounds.core.values import read_text
from rounds.reading import assembly
from rounds.reading.cells import EMPTY, NO_BET, read_id
from rounds.reading.columns import ID_COLUMNS, TEXT_COLUMNS, Layout
from rounds.reading.grouping import CUT_OFF, NO_REF
from rounds.reading.plain_rows import PlainRows
from rounds.reading.records import FileRound
from rounds.reading.stop import Stop, at
from rules import RulesError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message, quote

# A row with its layout, because a round may lie on two sheets or in two files.
PlacedRow = tuple[Layout, int, list[str], int]

_COLUMN_OF = {"ref": "round", "banker": "role"}
_WHOLE_TIME = re.compile(r"[0-9]{4}[-/.年].*[0-9]:[0-9]|[-/.][0-9]{4} .*:|^[0-9]{10,13}$")
_SERIAL_AND_FRACTION = re.compile(r"[0-9]{5} 0\.[0-9]+")
_SERIAL = re.compile(r"[0-9]{5}(?![0-9])")
_CORRECTED = ("corrected", "void", "withdrawn")


class TableRound(FileRound):
    def __init__(
        self,
        rows: Sequence[PlacedRow],
        *,
        scattered: bool,
        usual_widths: frozenset[int],
        unfinished: bool,
        long_clocks: bool,
        shortcut: PlainRows | None = None,
    ) -> None:
        """`shortcut` is for rows that are neighbours, and have no flaw."""
        self._shortcut = shortcut
        self._all_rows = self._rows = rows
        layout, self.line, cells, _flaw = rows[0]
        self.origin, self.unfinished = layout.origin, unfinished
        if layout.status is not None:
            self.shows_corrections = any(cell in _CORRECTED for cell in cells[layout.status :][:1])
        self._scattered = scattered
        self._usual_widths = usual_widths
        self._long_clocks = long_clocks
        self._faults: list[Flaw] = []
        # The row that each of the round's own fields was taken from.
        self._taken_from: dict[str, int] = {}
        self._bettor_rows: Sequence[int] = ()

    def read(self, conventions: Conventions) -> Draft | Refused:
        self._faults, self._rows, self.cleaned = [], self._all_rows, []
        if self._shortcut and (draft := self._shortcut.read([row[2] for row in self._rows], conventions)):
            draft.raw = _as_csv(self._rows)
            return draft
        hands = [self._fields(position, row) for position, row in enumerate(self._rows)]
        hands = self._without_copies(hands)
        data: dict[str, Any] = {
            "ref": hands[0].get("round") or self._shared("round", hands, conventions),
            "played_at": self._time(hands, conventions),
            "table": self._shared("table", hands, conventions),
            "rules": self._shared("rules", hands, conventions),
            "bid": self._bid(hands),
            "partial": self._shared("partial", hands, conventions),
            "hands_dealt": self._shared("hands_dealt", hands, conventions),
        }
        evidence = self._rows
        if "role" in self._rows[0][0].places and any(assembly.has_role(hand, "box") for hand in hands):
            data["hands"], data["bettors"] = self._hands_and_bettors(hands)
        else:
            data["hands"] = hands = self._without_empty_seats(hands, conventions)
            if "base" in self._rows[0][0].places:
                self._multiply_stakes(hands, conventions)
        if len(self._all_rows) > assembly.MOST_PARTS:
            self._faults.append(assembly.too_many_parts())
        result = read_round(data, conventions)
        if self._faults:
            faults = self._faults + (result.faults if isinstance(result, Refused) else [])
            result = Refused(faults, data, result.ref, result.table, result.played_at)
        result.raw = _as_csv(evidence)
        if isinstance(result, Refused):
            return self._placed(result)
        if self._scattered and result.rules.rule_set.cap != "none" and "seat" not in hands[0]:
            cause = Message(
                "The rows of round %(ref)s are scattered, and under a cap the order of seats decides who is "
                "paid. A required column is missing: seat.",
                ref=quote(result.ref),
            )
            raise self.origin.stop(cause, "columns", "missing_field", line=self.line)
        return result

    def _placed(self, refused: Refused) -> Refused:
        """Adds the line and the column of its fault. A doubt that an option settles stops the whole file."""
        for fault in refused.faults:
            # In a row that is cut or has slipped, a cell may only look doubtful.
            if fault.option and refused.code != "malformed":
                raise Stop(at(self._place(fault)[1], fault.cause), fault.option, fault.code)
        refused.line, refused.place = self._place(refused.fault)
        return refused

    def _place(self, fault: Flaw) -> tuple[int, Message]:
        name = fault.field or "hands"
        row = self._taken_from.get(name, 0) if fault.hand is None else fault.hand
        if fault.bettor is not None:
            row, name = self._bettor_rows[fault.bettor], name if fault.bet is None else "bets"
        layout, line, _cells, _flaw = self._rows[row]
        return line, layout.where(line, None if name in ("hands", "bettors") else _COLUMN_OF.get(name, name))

    def _fields(self, position: int, row: PlacedRow) -> dict[str, Any]:
        layout, _line, cells, flaw = row
        fields = {name: cell for name, index in layout.single if (cell := cells[index]) not in EMPTY}
        written_bet = fields.get("bet")
        for name, clean in layout.cleaners:
            if name in fields:
                try:
                    fields[name] = clean(fields[name])
                except RulesError as error:
                    self._faults.append(Flaw.of(error, name, position))
        for name, positions in layout.joined:
            parts = [cells[index] for index in positions]
            if name == "played_at" and self._long_clocks and parts[-1].isdigit():
                parts[-1] = parts[-1].zfill(6)
            if joined := _join(name, parts):
                fields[name] = joined
                if name in TEXT_COLUMNS:
                    self._clean_joined(name, fields, position, row)
        for name, index in layout.ids:
            if name in fields and (fields[name] != cells[index] or layout.escaped):
                self._note_cleaned(name, cells[index], fields[name], layout)
        if written_bet in NO_BET and assembly.is_banker(fields):
            del fields["bet"]
        if layout.days_late and (serial := _SERIAL.match(fields.get("played_at", ""))):
            fields["played_at"] = f"{Decimal(serial[0]) + layout.days_late}{fields['played_at'][5:]}"
        if flaw:
            self._check_shape(position, row)
        return fields

    def _clean_joined(self, name: str, fields: dict[str, Any], position: int, row: PlacedRow) -> None:
        layout, _line, cells, _flaw = row
        try:
            parts = [read_id(cells[at], layout.marks.get(at, ""), name) for at in layout.places[name]]
            if name in ID_COLUMNS:
                self._note_cleaned(name, fields[name], "/".join(parts), layout)
            fields[name] = "/".join(parts)
        except RulesError as error:
            self._faults.append(Flaw.of(error, name, position))

    def _note_cleaned(self, name: str, cell: str, text: str, layout: Layout) -> None:
        as_written = unguard(cell).replace("\\", "\\\\") if layout.escaped else unguard(cell)
        if as_written != text:
            self.cleaned = [*self.cleaned, ("ref" if name == "round" else name, as_written, text)]

    def _check_shape(self, position: int, row: PlacedRow) -> None:
        layout, _line, cells, flaw = row
        if flaw == NO_REF:
            cause = Message("This is required, but missing or empty.")
            self._faults.append(Flaw("missing_field", cause, "round", hand=position))
        elif flaw == CUT_OFF:
            cause = Message("The file ends in the middle of this row.")
            self._faults.append(Flaw("malformed", cause, hand=position))
        elif flaw not in self._usual_widths or any(cells[len(layout.header) :]):
            cause = Message(
                "The row has %(count)s cells, and the header %(expected)s.",
                count=flaw,
                expected=len(layout.header),
            )
            self._faults.append(Flaw("malformed", cause, hand=position))

    def _without_copies(self, hands: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Overlapping exports hold a whole round twice. One row twice is a fault, and stays."""
        if self._faults or len(hands) < 4 or hands.count(hands[0]) == 1:
            return hands
        counts = Counter(frozenset(hand.items()) for hand in hands)
        if len(counts) == 1 or len(set(counts.values())) > 1:
            return hands
        firsts = [position for position, hand in enumerate(hands) if hands.index(hand) == position]
        self.repeated = True
        self._scattered &= firsts[-1] >= len(firsts)
        return self._keep(firsts, hands)

    def _without_empty_seats(
        self, hands: list[dict[str, Any]], conventions: Conventions
    ) -> list[dict[str, Any]]:
        seated = [position for position, hand in enumerate(hands) if not assembly.sat_out(hand, conventions)]
        if self._faults or len(seated) in (0, len(hands)):
            return hands
        self.empty_seats = len(hands) - len(seated)
        self._taken_from = {
            name: seated.index(row) for name, row in self._taken_from.items() if row in seated
        }
        return self._keep(seated, hands)

    def _hands_and_bettors(
        self, rows: list[dict[str, Any]]
    ) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """Splits the rows of a shared round. A bettor's `bets` are a JSON list, as the API takes them."""
        order = sorted(range(len(rows)), key=lambda position: assembly.has_role(rows[position], "bettor"))
        rows = self._keep(order, rows)
        hands = [row for row in rows if not assembly.has_role(row, "bettor")]
        self._bettor_rows = range(len(hands), len(rows))
        for hand in hands:
            if assembly.has_role(hand, "box"):
                del hand["banker"]
        for bettor, row in enumerate(rows[len(hands) :]):
            try:
                row["bets"] = read_json(row.get("bets", "null"))
            except RulesError as error:
                self._faults.append(Flaw.of(error, "bets")._replace(bettor=bettor))
        return hands, rows[len(hands) :]

    def _keep(self, positions: list[int], hands: list[dict[str, Any]]) -> list[dict[str, Any]]:
        self._rows = [self._rows[position] for position in positions]
        return [hands[position] for position in positions]

    def _time(self, hands: list[dict[str, Any]], conventions: Conventions) -> str | None:
        times = list(dict.fromkeys(hand["played_at"] for hand in hands if "played_at" in hand))
        if len(times) > 1 and (earliest := assembly.earliest_time(times, conventions)) is not None:
            return str(times[earliest])
        return self._shared("played_at", hands, conventions)

    def _shared(self, name: str, hands: list[dict[str, Any]], conventions: Conventions) -> str | None:
        """A field of the round, on which every row that gives it must agree."""
        first: str | None = None
        for position, hand in enumerate(hands):
            value = hand.get(name)
            if value is None or value == first:
                continue
            if first is None:
                first, self._taken_from[name] = value, position
            elif name != "round" and _meaning(name, value, conventions) != _meaning(name, first, conventions):
                self._disagree(name, position, first, value, hands[0].get("round", ""))
                break
        return first

    def _disagree(self, name: str, position: int, first: str, value: str, ref: str) -> None:
        if name == "table" and ref and not any(fault.code == "malformed" for fault in self._faults):
            layout, line, _cells, _flaw = self._rows[position]
            cause = Message(
                "Round %(ref)s is at table %(one)s and at table %(other)s. "
                "If numbers restart at each table, join the two columns: %(columns)s=round.",
                ref=quote(ref),
                one=quote(first),
                other=quote(value),
                columns=f"{layout.title('table')}+{layout.title('round')}",
            )
            raise layout.origin.stop(cause, "columns", "bad_value", line=line)
        self._faults.append(assembly.disagreement(value, first, name, position))

    def _bid(self, hands: list[dict[str, Any]]) -> str | None:
        """The banker's, since other rows may hold the bids that lost.

        Under merged cells it is on the top row.
        """
        bids = [position for position, hand in enumerate(hands) if "bid" in hand]
        position = next((position for position in bids if assembly.is_banker(hands[position])), None)
        if position is None and bids == [0] and "played_at" not in hands[-1]:
            position = 0
        if position is None:
            return None
        self._taken_from["bid"] = position
        return str(hands[position]["bid"])

    def _multiply_stakes(self, hands: list[dict[str, Any]], conventions: Conventions) -> None:
        if any("base" in hand for hand in hands):
            for hand, row in zip(hands, self._rows, strict=True):
                if "bet" not in row[0].places and not assembly.is_banker(hand):
                    hand["bet"] = "1"
        self._faults += assembly.multiply_stakes(hands, conventions)


def _as_csv(rows: Sequence[PlacedRow]) -> str:
    """The rows under their header, as evidence."""
    table = [rows[0][0].header, *[row[2] for row in rows]]
    plain = "\n".join(map(",".join, table)) + "\n"
    # Most rows need no quoting, and the writer takes five times as long to find that out.
    if (
        plain.count(",") + plain.count("\n") == sum(map(len, table))
        and '"' not in plain
        and "\r" not in plain
    ):
        return plain
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(table)
    return text.getvalue()


def _join(name: str, parts: list[str]) -> str | None:
    if name == "cards":
        return " ".join(part for part in parts if part not in EMPTY)
    if name == "played_at" and _WHOLE_TIME.search(parts[-1]):
        return parts[-1]  # The time's column has the date too.
    if not EMPTY.isdisjoint(parts):
        return None
    if name == "played_at":
        text = " ".join([parts[0].removesuffix(" 00:00:00"), *parts[1:]])
        return text.replace(" 0.", ".") if _SERIAL_AND_FRACTION.fullmatch(text) else text
    return "/".join(parts)


def _meaning(name: str, value: str, conventions: Conventions) -> object:
    with suppress(RulesError):
        if name == "played_at":
            return read_time(value, conventions.zone, conventions.profile.date_order)
        return read_text(value)
    return value
