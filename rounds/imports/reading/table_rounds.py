"""One round's rows, made into the object that the API takes."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Fault, Refused
from rounds.core.read_round import read_round
from rounds.core.times import read_time
from rounds.core.values import read_role, read_text
from rounds.imports.reading.cells import EMPTY, read_cell
from rounds.imports.reading.columns import Layout
from rounds.imports.reading.grouping import CUT_OFF, NO_REF
from rounds.imports.reading.stop import Stop, at
from rules import RulesError
from rules.engine.amounts import POINT
from rules.engine.messages import Message, quote

# A row with its layout: a round may lie on two sheets.
PlacedRow = tuple[Layout, int, list[str], int]

_TEXTS = ("round", "table", "rules", "player", "display_name", "claimed_type")
_COLUMN_OF = {"ref": "round", "banker": "role"}
_TIMES = re.compile(r"^[x×*]\s*|\s*[x×倍]$", re.I)
_WHOLE_TIME = re.compile(r"[0-9]{4}[-/.年].*[0-9]:[0-9]|[-/.][0-9]{4} .*:|^[0-9]{10,13}$")
_SERIAL_AND_FRACTION = re.compile(r"[0-9]{5} 0\.[0-9]+")
_CORRECTED = ("corrected", "void", "withdrawn")
_NO_BET = ("-", "–", "—", "--", "/", "NaN", "nan")


class TableRound:
    def __init__(
        self,
        rows: Sequence[PlacedRow],
        *,
        scattered: bool,
        usual_widths: frozenset[int],
        unfinished: bool,
        long_clocks: bool,
    ) -> None:
        self.all_rows = rows
        self.rows = rows
        self.line = rows[0][1]
        # It holds the file's last line, and no line break follows that.
        self.unfinished = unfinished
        self._scattered = scattered
        self._usual_widths = usual_widths
        self._long_clocks = long_clocks
        self._faults: list[Fault] = []
        # The row that each of the round's own fields was taken from.
        self._taken_from: dict[str, int] = {}

    @property
    def repeated(self) -> bool:
        return len(self.rows) < len(self.all_rows)

    @property
    def shows_corrections(self) -> bool:
        layout, _line, cells, _flaw = self.rows[0]
        return layout.status is not None and any(each in _CORRECTED for each in cells[layout.status :][:1])

    @property
    def reports_payout(self) -> bool:
        return any(
            cells[each] not in EMPTY
            for layout, _line, cells, _flaw in self.rows
            for each in layout.places.get("paid", ())
        )

    @property
    def text(self) -> str:
        """The rows under their header, as evidence."""
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [self.rows[0][0].header, *(row[2] for row in self.rows)]
        )
        return text.getvalue()

    def read(self, conventions: Conventions) -> Draft | Refused:
        self._faults, self.rows = [], self.all_rows
        hands = self._without_copies([self._fields(position, row) for position, row in enumerate(self.rows)])
        data = {
            "ref": hands[0].get("round") or self._shared("round", hands, conventions),
            "played_at": self._shared("played_at", hands, conventions),
            "table": self._shared("table", hands, conventions),
            "rules": self._shared("rules", hands, conventions),
            "bid": self._bid(hands),
            "hands": hands,
        }
        if "base" in self.rows[0][0].places:
            self._multiply_stakes(hands, conventions)
        result = read_round(data, conventions)
        if self._faults:
            faults = self._faults + (result.faults if isinstance(result, Refused) else [])
            result = Refused(faults, data, result.ref, result.table, result.played_at)
        if isinstance(result, Refused):
            return self.placed(result)
        if self._scattered and result.rules.rule_set.cap != "none" and "seat" not in hands[0]:
            cause = Message(
                "The rows of round %(ref)s are scattered, and under a cap the order of seats decides who is "
                "paid. A required column is missing: seat.",
                ref=quote(result.ref),
            )
            raise Stop(at(self.rows[0][0].where(self.line), cause), "columns", "missing_field")
        return result

    def placed(self, refused: Refused) -> Refused:
        """With the line and the column of its fault. A doubt that an option settles stops the whole file."""
        for fault in refused.faults:
            # In a row that is cut or has slipped, a cell may only look doubtful.
            if fault.option and refused.code != "malformed":
                raise Stop(at(self._place(fault)[1], fault.cause), fault.option, fault.code)
        refused.line, refused.place = self._place(refused.fault)
        refused.raw = self.text
        return refused

    def _place(self, fault: Fault) -> tuple[int, Message]:
        name = fault.field or "hands"
        position = self._taken_from.get(name, 0) if fault.hand is None else fault.hand
        layout, line, _cells, _flaw = self.rows[position]
        return line, layout.where(line, None if name == "hands" else _COLUMN_OF.get(name, name))

    def _fields(self, position: int, row: PlacedRow) -> dict[str, Any]:
        layout, _line, cells, flaw = row
        fields = {name: cell for name, index in layout.single if (cell := cells[index]) not in EMPTY}
        for name, positions in layout.joined:
            parts = [cells[each] for each in positions]
            if name == "played_at" and self._long_clocks and parts[-1].isdigit():
                parts[-1] = parts[-1].zfill(6)
            if joined := _join(name, parts):
                fields[name] = joined
        for name in _TEXTS:
            if name in fields:
                try:
                    fields[name] = read_cell(fields[name])
                except RulesError as error:
                    self._faults.append(Fault.of(error, name, position))
        if fields.get("bet") in _NO_BET and _is_banker(fields):
            del fields["bet"]
        if flaw:
            self._check_shape(position, row)
        return fields

    def _check_shape(self, position: int, row: PlacedRow) -> None:
        layout, _line, cells, flaw = row
        if flaw == NO_REF:
            cause = Message("This is required, but missing or empty.")
            self._faults.append(Fault("missing_field", cause, "round", hand=position))
        elif flaw == CUT_OFF:
            cause = Message("The file ends in the middle of this row.")
            self._faults.append(Fault("malformed", cause, hand=position))
        elif flaw not in self._usual_widths or any(cells[len(layout.header) :]):
            cause = Message(
                "The row has %(count)s cells, and the header %(expected)s.",
                count=flaw,
                expected=len(layout.header),
            )
            self._faults.append(Fault("malformed", cause, hand=position))

    def _without_copies(self, hands: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Overlapping exports hold a whole round twice. One row twice is a fault, and stays."""
        if self._faults or len(hands) < 4 or hands.count(hands[0]) == 1:
            return hands
        counts = Counter(frozenset(hand.items()) for hand in hands)
        if len(counts) == 1 or len(set(counts.values())) > 1:
            return hands
        firsts = [position for position, hand in enumerate(hands) if hands.index(hand) == position]
        self.rows = [self.rows[position] for position in firsts]
        self._scattered &= firsts[-1] >= len(firsts)
        return [hands[position] for position in firsts]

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
        if name == "table" and ref and not self._faults_of_shape():
            layout, line, _cells, _flaw = self.rows[position]
            cause = Message(
                "Round %(ref)s is at table %(one)s and at table %(other)s. "
                "If numbers restart at each table, join the two columns: %(columns)s=round.",
                ref=quote(ref),
                one=quote(first),
                other=quote(value),
                columns=f"{layout.title('table')}+{layout.title('round')}",
            )
            raise Stop(at(layout.where(line), cause), "columns", "bad_value")
        cause = Message(
            "%(value)s differs from %(first)s in the same round.", value=quote(value), first=quote(first)
        )
        self._faults.append(Fault("bad_value", cause, name, hand=position))

    def _faults_of_shape(self) -> bool:
        return any(fault.code == "malformed" for fault in self._faults)

    def _bid(self, hands: list[dict[str, Any]]) -> str | None:
        """The banker's: other rows may hold the bids that lost. Under merged cells it is on the top row."""
        bids = [position for position, hand in enumerate(hands) if "bid" in hand]
        position = next((each for each in bids if _is_banker(hands[each])), None)
        if position is None and bids == [0] and "played_at" not in hands[-1]:
            position = 0
        if position is None:
            return None
        self._taken_from["bid"] = position
        return str(hands[position]["bid"])

    def _multiply_stakes(self, hands: list[dict[str, Any]], conventions: Conventions) -> None:
        bases = {hand["base"] for hand in hands if "base" in hand}
        for position, hand in enumerate(hands):
            if "bet" not in self.rows[position][0].places and bases and not _is_banker(hand):
                hand["bet"] = "1"
            if "bet" not in hand:
                continue
            column = "base"
            try:
                if "base" not in hand and len(bases) != 1:
                    raise RulesError("missing_field", Message("This is required, but missing or empty."))
                base = conventions.read_amount(hand.get("base") or min(bases))
                if base <= 0:
                    raise RulesError("bad_amount", Message("A base must be above zero."))
                column = "bet"
                hand["bet"] = Decimal(base * conventions.read_amount(_TIMES.sub("", hand["bet"]))) / POINT**2
            except RulesError as error:
                self._faults.append(Fault.of(error, column, position))


def _join(name: str, parts: list[str]) -> str | None:
    if name == "cards":
        return " ".join(part for part in parts if part not in EMPTY)
    if name == "played_at" and _WHOLE_TIME.search(parts[-1]):
        return parts[-1]  # the time column has the date too
    if not EMPTY.isdisjoint(parts):
        return None
    if name == "played_at":
        text = " ".join([parts[0].removesuffix(" 00:00:00"), *parts[1:]])
        return text.replace(" 0.", ".") if _SERIAL_AND_FRACTION.fullmatch(text) else text
    return "/".join(parts)


def _is_banker(hand: dict[str, Any]) -> bool:
    try:
        return read_role(hand.get("banker", ""))
    except RulesError:
        return False


def _meaning(name: str, value: str, conventions: Conventions) -> object:
    with suppress(RulesError):
        if name == "played_at":
            return read_time(value, conventions.zone, conventions.profile.date_order)
        return read_text(value)
    return value
