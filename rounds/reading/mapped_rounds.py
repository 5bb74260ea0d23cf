"""Merges the objects that a mapping gave for one ref into one round."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.read_round import read_round
from rounds.reading import assembly
from rounds.reading.cells import BITS, FLOAT, clean_amount, clean_bet, clean_id, read_cell
from rounds.reading.columns import AMOUNT_COLUMNS
from rounds.reading.json_records import value_of
from rounds.reading.json_rounds import hands_of, placed
from rounds.reading.records import FileRound, Record
from rounds.reading.stop import Stop, at
from rules import Hand, RulesError


class MappedPart(NamedTuple):
    # The record, with the text to keep as evidence.
    record: Record
    # One object that the mapping gave for it, as JSON.
    text: str


class MappedRound(FileRound):
    def __init__(self, parts: Sequence[MappedPart]) -> None:
        self._parts = parts
        self.origin, self.line = parts[0].record.origin, parts[0].record.line
        self._faults: list[Flaw] = []

    def read(self, conventions: Conventions) -> Draft | Refused:
        self._faults = [assembly.too_many_parts()] if len(self._parts) > assembly.MOST_PARTS else []
        try:
            data = self._merged([value_of(part.text) for part in self._parts], conventions)
        except Stop:
            raise
        except RulesError as error:
            data, self._faults = None, [Flaw.of(error, None)]
        result = read_round(data, conventions)
        if self._faults:
            faults = self._faults + (result.faults if isinstance(result, Refused) else [])
            result = Refused(faults, data, result.ref, result.table, result.played_at)
        result.raw = "\n".join(dict.fromkeys(part.record.text for part in self._parts))
        if isinstance(result, Draft):
            return result
        # One program made every round, so a doubt about this one is a doubt about them all.
        for fault in result.faults:
            if fault.option:
                raise Stop(at(self.origin.line(self.line), fault.cause), fault.option, fault.code)
        return placed(result, self.origin, self.line)

    def _merged(self, objects: list[Any], conventions: Conventions) -> object:
        for data in objects:
            hands = data.get("hands") or [] if isinstance(data, dict) else None
            if not isinstance(hands, list) or len(hands_of(data)) < len(hands):
                return data  # `read_round` says what is wrong with it.
            self._clean(data, None)
            for position, hand in enumerate(hands):
                self._clean(hand, position)
        times = [data["played_at"] for data in objects if data.get("played_at") not in (None, "")]
        earliest = assembly.earliest_time(times, conventions) if len(times) > 1 else None
        merged: dict[str, Any] = {} if earliest is None else {"played_at": times[earliest]}
        merged_hands: list[dict[str, Any]] = []
        for data in objects:
            own = {name: value for name, value in data.items() if name not in ("hands", "bettors")}
            if earliest is not None:
                own.pop("played_at", None)
            self._fill(merged, own, conventions.round_readers, None)
            self._add_hands(merged_hands, hands_of(data), conventions)
        if any(data.get("bettors") is not None for data in objects):
            return merged | {"hands": merged_hands, "bettors": self._merged_bettors(objects, conventions)}
        seated = [hand for hand in merged_hands if not assembly.sat_out(hand, conventions)]
        if seated and not self._faults:
            self.empty_seats, merged_hands = len(merged_hands) - len(seated), seated
        self._multiply_stakes(merged, merged_hands, conventions)
        return merged | {"hands": merged_hands}

    def _merged_bettors(self, objects: list[dict[str, Any]], conventions: Conventions) -> object:
        """By player. As with hands, two in one object are never merged."""
        merged: list[dict[str, Any]] = []
        earlier: dict[str, dict[str, Any]] = {}
        for data in objects:
            bettors = data.get("bettors") or []
            if not isinstance(bettors, list) or not all(isinstance(bettor, dict) for bettor in bettors):
                return bettors  # `read_round` says what is wrong with it.
            for bettor in bettors:
                self._clean(bettor, None)
                if (same := earlier.get(str(bettor.get("player")))) is None:
                    merged.append(bettor)
                else:
                    self._fill(same, bettor, conventions.bettor_readers.bettor, None)
            for bettor in bettors:
                if _has(bettor, "player"):
                    earlier.setdefault(str(bettor["player"]), bettor)
        return merged

    def _clean(self, fields: dict[str, Any], hand: int | None) -> None:
        """Cleans what came from a table's cells, as the columns of a table are cleaned."""
        for name, value in fields.items():
            if name in AMOUNT_COLUMNS and isinstance(value, str | Decimal):
                fields[name] = type(value)((clean_bet if name == "bet" else clean_amount)(str(value)))
            elif name in ("banker", "robot", "partial") and isinstance(value, str):
                fields[name] = BITS.get(value, value)
            elif name in ("ref", "table", "player") and isinstance(value, str):
                try:
                    fields[name] = clean_id(read_cell(value), "" if name == "ref" else FLOAT)
                except RulesError as error:
                    self._faults.append(Flaw.of(error, name, hand))

    def _add_hands(
        self, merged: list[dict[str, Any]], hands: list[dict[str, Any]], conventions: Conventions
    ) -> None:
        """Two hands of one object are never merged: two in one seat are a fault, and must stay one."""
        readers, earlier = conventions.hand_readers, len(merged)

        def is_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
            for name in ("seat", "player"):
                if _has(one, name) and _has(other, name):
                    return _meaning(readers, name, one[name]) == _meaning(readers, name, other[name])
            return one == other

        taken: set[int] = set()
        for hand in hands:
            same = [index for index in range(earlier) if index not in taken and is_same(merged[index], hand)]
            if not same:
                merged.append(hand)
                continue
            taken.update(same)
            # A hand with both a seat and a player joins the two that had only one of them each.
            for other in (hand, *(merged[index] for index in same[1:])):
                self._fill(merged[same[0]], other, readers, same[0])
            for position in same[1:]:
                merged[position] = {}
        if taken:
            merged[:] = filter(None, merged)

    def _fill(
        self, merged: dict[str, Any], fields: dict[str, Any], readers: Mapping[str, Any], hand: int | None
    ) -> None:
        for name, value in fields.items():
            if not _has(merged, name):
                merged[name] = value
            elif _has(fields, name) and value != merged[name]:
                is_read = name in readers or name in ("base", "rules", "bets")
                if is_read and _meaning(readers, name, value) != _meaning(readers, name, merged[name]):
                    self._faults.append(assembly.disagreement(value, merged[name], name, hand))

    def _multiply_stakes(
        self, data: dict[str, Any], hands: list[dict[str, Any]], conventions: Conventions
    ) -> None:
        if "base" not in data:
            return
        base = data["base"] if _has(data, "base") else self._base_from_profile(data, conventions)
        if base is None:
            self.lacks_base = data["partial"] = True
            for hand in hands:
                hand["bet"] = None
            return
        has_multiples = any("bet" in hand for hand in hands)
        for hand in hands:
            hand["base"] = base
            if not has_multiples and not assembly.is_banker(hand):
                hand["bet"] = 1
        self._faults += assembly.multiply_stakes(hands, conventions)

    def _base_from_profile(self, data: dict[str, Any], conventions: Conventions) -> Decimal | None:
        table = str(data.get("table") or "").strip() if data.get("table") != 0 else "0"
        self.used_base = True
        return conventions.profile.base_at(table)


def _has(fields: dict[str, Any], name: str) -> bool:
    return fields.get(name) not in (None, "", [])


def _meaning(readers: Mapping[str, Any], name: str, value: object) -> object:
    """So that 7 and "7", or the same cards in another order, agree."""
    with suppress(RulesError, KeyError):
        meaning = readers[name].read(value)
        return frozenset(meaning) if isinstance(meaning, Hand) else meaning
    return str(value)
