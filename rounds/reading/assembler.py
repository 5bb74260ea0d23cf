"""Joins the parts of one round, whichever mapping made them, and has it read.

Only this knows of repeats, of parts that disagree, of seats that sat out, and of stakes that are multiples.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, Self

from rounds.core.conventions import Conventions, is_banker
from rounds.core.draft import Draft, Refused
from rounds.core.judge import conflict, judge
from rounds.core.read_round import read_round
from rounds.core.spreadsheets import csv_line
from rounds.reading.records import Record
from rounds.reading.stop import Origin, Stop, at
from rounds.reading.tables.columns import TableLayout
from rules import Hand, RulesError
from rules.engine.amounts import POINT
from rules.engine.errors import Flaw
from rules.engine.messages import Message, quote
from rules.engine.reading import MOST_HANDS_READ, is_list_of_objects, missing_field

# Servers stamp each player's row as they write it. Rows further apart than this are of two rounds.
LONGEST_ROUND = timedelta(minutes=10)
# More rows or records than this under one ref are refused unread. A round may have 5,000 bettors.
MOST_PARTS = 6000
_NO_CARDS = re.compile(r"[-–—/无無0,;|\s\[\]{}]*|(?i:none|nan|null)")

_SEATS = ("hands", "bettors")

Fields = dict[str, Any]


class PlacedPart(NamedTuple):
    """A part, with where it came from and what was wrong with it there."""

    # None for a record that is broken.
    data: Any
    origin: Origin
    # The line of each of its hands and then of each of its bettors, or else the one line of its record.
    lines: Sequence[int]
    # Its record's text, or its rows as CSV, which is kept as evidence.
    text: str
    flaws: list[Flaw]
    # Each ref and player that was cleaned, as ("ref" or "player", the old spelling, the new one).
    cleaned: list[tuple[str, str, str]]
    # Each kind of `ReadingWarnings` that applies to it.
    notes: list[str]
    # The header that its rows are under, if it is from a table that we know.
    table: TableLayout | None = None
    # A round in our own JSON stands alone: a doubt about it is none about the file.
    stands_alone: bool = False

    @classmethod
    def of(cls, data: object, record: Record, text: str, *, stands_alone: bool = False) -> Self:
        flaws = [Flaw.of(record.error, None)] if record.error else []
        return cls(data, record.origin, (record.line,), text, flaws, [], [], None, stands_alone)


@dataclass(eq=False)
class FileRound:
    """All that the files hold of one round. It can be read once, since that joins its parts in place."""

    parts: list[PlacedPart]
    # An earlier round that stands alone under the same ref.
    rival: "FileRound | None" = None
    # Whether other rounds lie between its parts.
    scattered: bool = False
    # The time to give it, in a log that has none.
    default_time: datetime | str | None = None
    # Reading it finds out these: the kinds of warning that apply to it, and its JSON form.
    notes: set[str] = field(default_factory=set)
    data: Any = None

    @property
    def origin(self) -> Origin:
        return self.parts[0].origin

    @property
    def line(self) -> int:
        return self.parts[0].lines[0]

    @property
    def evidence(self) -> str:
        texts, table = [part.text for part in self.parts], self.parts[0].table
        # Several parts may come from one record.
        return "\n".join([csv_line(table.header), *texts, ""] if table else dict.fromkeys(texts))

    def read(self, conventions: Conventions) -> Draft | Refused:
        """The result has the original rows or records as `raw`. A doubt about the whole file is a `Stop`."""
        assembly = _Assembly(self, conventions)
        self.data = assembly.data()
        result = Refused([], None) if self.data is None else read_round(self.data, conventions)
        if self.rival and isinstance(result, Draft):
            assembly.flaws += _conflict(result, self.rival.read(conventions))
        if assembly.flaws:
            flaws = assembly.flaws + (result.faults if isinstance(result, Refused) else [])
            result = Refused(flaws, None, result.ref, result.table, result.played_at)
        result.raw = self.evidence
        if isinstance(result, Refused):
            # One program wrote every round, so a doubt about this one is a doubt about them all. But in a
            # row that is cut or has slipped, a cell may only look doubtful.
            for flaw in result.faults:
                if flaw.option and not self.parts[-1].stands_alone and result.code != "malformed":
                    raise Stop(at(assembly.place_of(flaw)[1], flaw.cause), flaw.option, flaw.code)
            result.line, result.place = assembly.place_of(result.fault)
        elif assembly.lacks_order and result.rules.rule_set.cap != "none":
            cause = Message(
                "The rows of round %(ref)s are scattered, and under a cap the order of seats decides who is "
                "paid. A required column is missing: seat.",
                ref=quote(result.ref),
            )
            raise self.origin.stop(cause, "columns", "missing_field", line=self.line)
        return result


class _Assembly:
    """The work of joining one round's parts."""

    def __init__(self, found: FileRound, conventions: Conventions) -> None:
        self._found, self._conventions = found, conventions
        self._fields: Fields = {}
        self._hands: list[Fields] = []
        self._bettors: list[Fields] = []
        self._bettor_of: dict[str, Fields] = {}
        # The part and the line that each hand, bettor and flaw came from, by the object's id.
        self._places: dict[int, tuple[PlacedPart, int]] = {}
        self.flaws: list[Flaw] = []
        self.lacks_order = False

    def data(self) -> object:
        """The round in our JSON form. What is malformed is left for `read_round` to refuse."""
        found = self._found
        for part in found.parts:
            found.notes.update(part.notes)
            for flaw in part.flaws:
                self._refuse(flaw, part)
        parts = [part for part in found.parts if part.data is not None]
        if not parts or not all(is_well_formed(part.data) for part in parts):
            return next((part.data for part in parts if not is_well_formed(part.data)), None)
        if len(parts) > 1:
            self._merge(parts)
        else:
            self._fields = parts[0].data.copy()
            self._hands, self._bettors = (self._fields.get(name) or [] for name in _SEATS)
        fields = self._fields
        if found.default_time and not _has(fields, "played_at"):
            fields["played_at"] = found.default_time
        if self._bettors:
            return fields | {"hands": self._hands, "bettors": self._bettors}
        absent = list(filter(self._sat_out, self._hands))
        if 0 < len(absent) < len(self._hands) and not self.flaws:
            found.notes.add("sat out")
            self._hands = [hand for hand in self._hands if hand not in absent]
        if "base" in fields or (self._hands and "base" in self._hands[0]):
            self._multiply_bets()
        return fields | {"hands": self._hands}

    def place_of(self, flaw: Flaw) -> tuple[int, Message]:
        """A flaw's line, and its place in words."""
        parts, name = self._found.parts, "bets" if flaw.bet is not None else flaw.field or "hands"
        sound = [part for part in parts if is_well_formed(part.data)]
        for part in sound:
            seats = _seats_of(part)
            lines = part.lines if len(part.lines) == len(seats) else [part.lines[0]] * len(seats)
            self._places |= {id(seat): (part, line) for seat, line in zip(seats, lines, strict=True)}
        seats, position = (self._hands, flaw.hand) if flaw.bettor is None else (self._bettors, flaw.bettor)
        if position is not None:
            seat = next(iter(seats[position:]), None)
        else:
            seat = next(filter(is_banker, seats), None) if name == "bid" else None
        giver = next((part for part in sound if _has(part.data, name)), parts[0])
        part, line = self._places.get(id(flaw)) or self._places.get(id(seat)) or (giver, giver.lines[0])
        if not part.table:
            return line, _with_field(part.origin.line(line), flaw)
        return line, part.origin.line(line) if name in _SEATS else part.table.where(line, name)

    def _refuse(self, flaw: Flaw, part: PlacedPart) -> None:
        self.flaws.append(flaw)
        self._places[id(flaw)] = part, part.lines[0]

    def _merge(self, parts: list[PlacedPart]) -> None:
        if len(parts) > MOST_PARTS:
            cause = Message(
                "More than 6,000 rows or records have this ref. Only the first are kept as evidence."
            )
            self.flaws.append(Flaw("seat_count", cause, "hands"))
        parts, extra = self._without_copies(parts)
        earliest = self._earliest([part.data["played_at"] for part in parts if _has(part.data, "played_at")])
        self._fields["played_at"] = earliest
        for part in parts:
            if not _has(part.data, "ref"):
                self._refuse(missing_field("ref"), part)
            # The spool has joined them by their refs, which may be spelled differently.
            settled = [*_SEATS, *["ref"] * _has(self._fields, "ref")]
            settled += ["played_at"] * (earliest is not None)
            own = {name: value for name, value in part.data.items() if name not in settled}
            self._fill(self._fields, own, self._conventions.round_readers, part, None)
            self._add_hands(part.data.get("hands") or [], part, may_merge=part is not extra)
            self._add_bettors(part.data.get("bettors") or [], part)
            if part.data.get("bettors") is not None:
                self._fields["bettors"] = []
        if self._bettors and all(type(hand.get("seat")) is int for hand in self._hands):
            self._hands.sort(key=lambda hand: hand["seat"])
        self.lacks_order &= not any(_has(hand, "seat") for hand in self._hands)

    def _without_copies(self, parts: list[PlacedPart]) -> tuple[list[PlacedPart], PlacedPart | None]:
        """Overlapping exports hold parts twice. But one hand's row twice may stand in for another's, which
        was lost, so that copy stays, to be refused, and is also given apart.
        """
        # Two bets of one size are alike, and are told apart by their records.
        keys = [repr(part.data) + part.text * _has_piece(part) for part in parts]
        counts, firsts = Counter(keys), dict(reversed(list(zip(keys, parts, strict=True))))
        doubled = [key for key, count in counts.items() if count > 1]
        kept = [part for key, part in zip(keys, parts, strict=True) if _is_first(part, firsts[key])]
        if is_repeated := len(doubled) == len(counts):
            self._found.notes.add("repeated")
        is_in_one_run = is_repeated and kept == parts[: len(kept)]
        self.lacks_order = bool(parts[0].table) and self._found.scattered and not is_in_one_run
        if len(doubled) == 1 and _is_row(firsts[doubled[0]]):
            extra = parts[keys.index(doubled[0], keys.index(doubled[0]) + 1)]
            return [*kept, extra], extra
        return kept, None

    def _earliest(self, written: list[object]) -> object:
        """The earliest of one round's times. None if they are too far apart, or not all times."""
        with suppress(RulesError, ValueError):
            spellings = list({str(time): time for time in written}.values())
            times: list[Any] = [self._conventions.round_readers["played_at"].read(time) for time in spellings]
            if max(times) - min(times) <= LONGEST_ROUND:
                return spellings[times.index(min(times))]
        return None

    def _add_hands(self, hands: list[Fields], part: PlacedPart, *, may_merge: bool) -> None:
        """Two hands of one part are never merged: two in one seat are a flaw, and must stay one."""
        readers = self._conventions.hand_readers

        def is_same(one: Fields, other: Fields) -> bool:
            for name in ("seat", "player"):
                if _has(one, name) and _has(other, name):
                    return _agree(readers, name, one[name], other[name])
            if _has(one, "cards") and _has(other, "cards"):
                return _agree(readers, "cards", one["cards"], other["cards"])
            return one == other

        free = self._hands.copy() if may_merge and len(self._hands) <= MOST_HANDS_READ else []
        for hand in hands:
            same = [earlier for earlier in free if is_same(earlier, hand)]
            # Two rows that each hold a whole hand are two hands, unless they agree.
            if not same or (_is_row(part) and _is_whole(same[0]) and _differing(same[0], hand, readers)):
                self._hands.append(hand)
                continue
            # A hand with both a seat and a player joins the two that had only one of them each.
            self._hands = [other for other in self._hands if not any(other is one for one in same[1:])]
            free = [other for other in free if not any(other is one for one in same)]
            position = next(at for at, other in enumerate(self._hands) if other is same[0])
            for other in (hand, *same[1:]):
                self._fill(same[0], other, readers, part, position)

    def _add_bettors(self, bettors: list[Fields], part: PlacedPart) -> None:
        """By player. A bettor that is a `piece` holds only some of the bets, and pieces add up."""
        for bettor in bettors:
            same = self._bettor_of.get(str(bettor.get("player")))
            if same is None:
                self._bettors.append(bettor)
                continue
            if same.get("piece") and bettor.get("piece"):
                with suppress(RulesError, TypeError):  # What cannot be added up then disagrees.
                    same |= self._sums(same, bettor)
                    bettor = {name: value for name, value in bettor.items() if not _has(same, name)}
            self._fill(same, bettor, self._conventions.bettor_readers.bettor, part, None)
        for bettor in bettors:
            if _has(bettor, "player"):
                self._bettor_of.setdefault(str(bettor["player"]), bettor)

    def _sums(self, one: Fields, other: Fields) -> Fields:
        sums = {"bets": (one.get("bets") or []) + (other.get("bets") or [])}
        for name in ("paid", "tax"):
            if _has(one, name) and _has(other, name):
                sums[name] = _in_points(sum(map(self._conventions.read_amount, (one[name], other[name]))))
        return sums

    def _fill(
        self, merged: Fields, fields: Fields, readers: Mapping[str, Any], part: PlacedPart, hand: int | None
    ) -> None:
        for name in _differing(merged, fields, readers):
            if name == "table" and part.table and not any(each.flaws for each in self._found.parts):
                raise _restarting_refs(part, part.table, merged)
            cause = Message(
                "%(value)s differs from %(first)s in the same round.",
                value=quote(fields[name]),
                first=quote(merged[name]),
            )
            # Parts that each hold a table of hands are two accounts of the round.
            code = "conflict" if sum(map(_is_whole, part.data.get("hands") or ())) > 1 else "bad_value"
            self._refuse(Flaw(code, cause, name, hand=hand), part)
        merged |= {name: value for name, value in fields.items() if not _has(merged, name)}

    def _sat_out(self, hand: Fields) -> bool:
        """Whether a seat was dealt no cards, and neither banked, won nor lost."""
        if _NO_CARDS.fullmatch(str(hand.get("cards") or "")):
            with suppress(RulesError):
                return not is_banker(hand) and self._conventions.read_amount(hand.get("paid") or 0) == 0
        return False

    def _multiply_bets(self) -> None:
        """Makes each hand's `bet` its stake: the round's base, or its row's, times its multiple."""
        fields, hands, read_amount = self._fields, self._hands, self._conventions.read_amount
        bases = [hand["base"] for hand in hands if _has(hand, "base")]
        base = bases[0] if bases and bases.count(bases[0]) == len(bases) else None
        if "base" in fields:
            table = str(fields["table"]).strip() if _has(fields, "table") else ""
            base = fields["base"] if _has(fields, "base") else self._conventions.profile.base_at(table)
            if base is None:
                self._found.notes.add("no base")
                fields["partial"] = True
        has_multiples = any("bet" in hand for hand in hands)
        for position, hand in enumerate(hands):
            if base is None and "base" in fields:
                hand["bet"] = None
            elif not has_multiples and not is_banker(hand) and (bases or base is not None):
                hand["bet"] = 1
            own, name = hand["base"] if _has(hand, "base") else base, "base"
            try:
                if _has(hand, "bet") and own is None:
                    self.flaws.append(missing_field("base", position))
                elif _has(hand, "bet"):
                    if (stake := read_amount(own)) <= 0:
                        raise RulesError("bad_amount", Message("A base must be above zero."))
                    name = "bet"
                    hand["bet"] = _in_points(stake * read_amount(hand["bet"]), POINT**2)
            except RulesError as error:
                self.flaws.append(Flaw.of(error, name, position))


def placed(refused: Refused, origin: Origin, line: int) -> Refused:
    """A round that was read, and is refused later, has no place yet. Any other keeps its own."""
    if not refused.place:
        refused.line, refused.place = line, _with_field(origin.line(line), refused.fault)
    return refused


def is_well_formed(data: object) -> bool:
    """Whether it is an object, whose hands and bettors, if it has any, are lists of objects."""
    return isinstance(data, dict) and all(is_list_of_objects(data.get(seats) or []) for seats in _SEATS)


def _in_points(amount: int, point: int = POINT) -> int | Decimal:
    """A whole number is far quicker to read."""
    return Decimal(amount) / point if amount % point else amount // point


def _with_field(place: Message, flaw: Flaw) -> Message:
    return Message("%(place)s, %(field)s", place=place, field=flaw.place) if flaw.place else place


def _conflict(draft: Draft, earlier: Draft | Refused) -> list[Flaw]:
    held = earlier if isinstance(earlier, Refused) else judge(earlier)
    if isinstance(held, Refused) or not conflict(draft, held):
        return []
    cause = Message("%(ref)s is earlier in the file with other content.", ref=quote(draft.ref))
    return [Flaw("conflict", cause, "ref")]


def _restarting_refs(part: PlacedPart, table: TableLayout, earlier: Fields) -> Stop:
    cause = Message(
        "Round %(ref)s is at table %(one)s and at table %(other)s. "
        "If numbers restart at each table, join the two columns: %(columns)s=round.",
        ref=quote(earlier.get("ref")),
        one=quote(earlier["table"]),
        other=quote(part.data["table"]),
        columns=f"{table.title('table')}+{table.title('ref')}",
    )
    return part.origin.stop(cause, "columns", "bad_value", line=part.lines[0])


def _seats_of(part: PlacedPart) -> list[Fields]:
    return [*(part.data.get("hands") or ()), *(part.data.get("bettors") or ())]


def _has(fields: Fields, name: str) -> bool:
    return fields.get(name) not in (None, "", [])


def _has_piece(part: PlacedPart) -> bool:
    return any(bettor.get("piece") for bettor in part.data.get("bettors") or ())


def _is_first(part: PlacedPart, first: PlacedPart) -> bool:
    """A record may hold two bets of one size."""
    return part is first or (_has_piece(part) and (part.origin, part.lines) == (first.origin, first.lines))


def _is_whole(hand: Fields) -> bool:
    return _has(hand, "player") and _has(hand, "cards")


def _is_row(part: PlacedPart) -> bool:
    """Whether it holds one player's hand, and nothing of the others."""
    return len(seats := _seats_of(part)) == 1 and _is_whole(seats[0])


def _differing(one: Fields, other: Fields, readers: Mapping[str, Any]) -> list[str]:
    """The fields that play a part in the round, and that these two give differently."""
    return [
        name
        for name, value in other.items()
        if value != one.get(name)
        and (name in readers or name in ("base", "rules", "bets"))
        and _has(one, name)
        and _has(other, name)
        and not _agree(readers, name, value, one[name])
    ]


def _agree(readers: Mapping[str, Any], name: str, one: object, other: object) -> bool:
    """So that 7 and "7", or the same cards in another order, agree."""

    def meaning(value: object) -> object:
        with suppress(RulesError, KeyError):
            read = readers[name][value] if isinstance(value, str) else readers[name].read(value)
            return frozenset(read) if isinstance(read, Hand) else read
        return str(value)

    return one == other or meaning(one) == meaning(other)
