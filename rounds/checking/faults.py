"""A round that no rule of its game explains, and the sums of many such rounds by cause and by player."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple, Self

from rounds.checking.causes import Cause, Trait, cause_of, traits_of
from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.reading.stop import Origin
from rules import HandType


class Place(NamedTuple):
    """Where a round's first record starts."""

    origin: Origin
    line: int


class Payment(NamedTuple):
    """A seat that was misjudged or mispaid. Amounts are hundredths."""

    # Empty where the log does not name them.
    player: str
    robot: bool | None
    banker: bool
    paid: int | None
    # Where the log allows a range, the end of it that is nearest to what was paid.
    due: int | None
    # Above zero if they got too little.
    shortfall: int


class Fault(NamedTuple):
    ref: str
    place: Place
    cause: Cause
    table: str
    played_at: datetime | None
    # The rest is empty for a deal that cannot have happened.
    payments: tuple[Payment, ...] = ()
    traits: frozenset[Trait] = frozenset()
    types: frozenset[HandType] = frozenset()
    fields: Mapping[str, str] = {}

    @classmethod
    def of(cls, record: RoundRecord, place: Place, fields: Mapping[str, str]) -> Self:
        shortfalls = {stake.seat: stake.shortfall for stake in record.stakes}
        payments = tuple(
            Payment(seat.player, seat.robot, seat.banker, seat.paid, seat.due, 0)
            if seat.seat not in shortfalls or seat.result_unknown
            else Payment(seat.player, seat.robot, seat.banker, seat.paid, seat.net + gap, gap)
            for seat in record.seats
            if (gap := shortfalls.get(seat.seat, 0)) or seat.has_finding
        )
        about = record.ref, place, cause_of(record), record.table, record.played_at
        types = frozenset(hand.type for hand in record.hands)
        return cls(*about, payments, frozenset(traits_of(record)), types, fields)

    @property
    def underpaid(self) -> int:
        return sum(max(payment.shortfall, 0) for payment in self.payments)

    @property
    def overpaid(self) -> int:
        return sum(max(-payment.shortfall, 0) for payment in self.payments)


class CauseTotal(NamedTuple):
    cause: Cause
    rounds: list[Fault]
    example: RoundRecord | Refused

    @property
    def underpaid(self) -> int:
        return sum(fault.underpaid for fault in self.rounds)

    @property
    def overpaid(self) -> int:
        return sum(fault.overpaid for fault in self.rounds)

    @property
    def players(self) -> int:
        return sum(bool(total.name) for total in by_player(self.rounds))

    @property
    def traits(self) -> set[Trait]:
        """Those that all of its rounds have."""
        return set(Trait).intersection(*(fault.traits for fault in self.rounds))


class PlayerTotal(NamedTuple):
    name: str
    rounds: int
    underpaid: int
    overpaid: int

    @property
    def owed(self) -> int:
        return self.underpaid - self.overpaid


def by_player(faults: Iterable[Fault]) -> list[PlayerTotal]:
    """Everyone who was mispaid. Those who lost most come first."""
    rounds, under, over = Counter[str](), Counter[str](), Counter[str]()
    for fault in faults:
        for payment in fault.payments:
            if payment.shortfall:
                rounds[payment.player] += 1
                (under if payment.shortfall > 0 else over)[payment.player] += abs(payment.shortfall)
    totals = [PlayerTotal(player, count, under[player], over[player]) for player, count in rounds.items()]
    return sorted(totals, key=lambda total: (-total.owed, total.name))
