"""What a check holds against a log: faults, with their causes and their sums, and questions for its owner.

A fault's cause is in the terms that the game's developer would look for in the code.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self

from rounds.core.draft import Refused
from rounds.core.record import HandRecord, RoundRecord, SeatRecord
from rounds.reading.stop import Origin
from rules import HandType, format_amount
from rules.engine.messages import Message
from rules.engine.payouts import WRONG_TAX, WRONG_WINNER


class Cause(StrEnum):
    """A round has the first of these that fits."""

    IMPOSSIBLE = "impossible"
    TYPE = "type"
    TIE = "tie"
    WINNER = "winner"
    CAP = "cap"
    MULTIPLIER = "multiplier"
    COMMISSION = "commission"
    AMOUNT = "amount"


class Trait(StrEnum):
    """Something more that may be true of all the rounds of one cause."""

    SHORT_BANKER = "short_banker"
    SEVERAL_WINNERS = "several_winners"
    BANKER_GAINED = "banker_gained"
    BANKER_LOST = "banker_lost"


def cause_of(record: RoundRecord) -> Cause:
    if any(hand.wrong_type for hand in record.hands):
        return Cause.TYPE
    centre = record.banker or max(record.hands, key=lambda hand: hand.outcome == "win")
    mispaid = [seat for seat in record.seats if seat.payout_findings]
    players = [seat for seat in mispaid if seat is not centre]
    is_capped = any(hand.limit is not None for hand in record.hands)
    if record.boxes:
        return _cause_for_bettors(record, centre, players)
    turned = [hand for hand in record.hands if hand in players and _is_turned(hand, is_capped)]
    if not record.banker:
        # Without a banker every loser has the wrong winner, so the hand that was paid says which it is.
        turned = [hand for hand in turned if (hand.paid or 0) > 0]
    if turned:
        return Cause.TIE if any(hand.type == centre.type for hand in turned) else Cause.WINNER
    if is_capped or any(_met_balance(hand) for hand in record.hands):
        return Cause.CAP
    if players and all(_is_multiple(seat, record.bid) for seat in players):
        return Cause.MULTIPLIER
    return Cause.COMMISSION if all(map(_is_commission, mispaid)) else Cause.AMOUNT


def traits_of(record: RoundRecord) -> set[Trait]:
    banker = record.banker
    if banker is None or record.boxes:
        return set()
    applies = {
        Trait.SHORT_BANKER: banker.limit is not None or _met_balance(banker),
        Trait.SEVERAL_WINNERS: sum(hand.outcome == "win" for hand in record.hands) > 1,
        Trait.BANKER_GAINED: banker.shortfall < 0,
        Trait.BANKER_LOST: banker.shortfall > 0,
    }
    return {trait for trait, holds in applies.items() if holds}


def _cause_for_bettors(record: RoundRecord, banker: HandRecord, bettors: list[SeatRecord]) -> Cause:
    """A bettor's result is a sum, so a cause is named only if it accounts for the whole gap."""
    wrong = [
        (bettor, payoff)
        for bettor, payoff in zip(record.bettors, record.explained().bettors or (), strict=True)
        if bettor in bettors
    ]
    for box in record.boxes:
        backers = [
            bettor
            for bettor in record.bettors
            if bettor.paid and any(bet.seat == box.seat for bet in bettor.bets)
        ]
        only = [bettor for bettor in backers if {bet.seat for bet in bettor.bets} == {box.seat}]
        is_turned = only and all((bettor.paid or 0) * (bettor.due or 0) <= 0 for bettor in only)
        if is_turned and all(bettor.payout_findings for bettor in backers):
            return Cause.TIE if box.type == banker.type else Cause.WINNER
    if any(WRONG_WINNER in bettor.payout_findings for bettor in bettors):
        return Cause.WINNER
    if wrong and all(
        bettor.payout_findings == (WRONG_TAX,) or bettor.paid == payoff.gross.exact
        for bettor, payoff in wrong
    ):
        return Cause.COMMISSION
    if wrong and all(len(bettor.bets) == 1 and _is_multiple(bettor, 1) for bettor, _payoff in wrong):
        return Cause.MULTIPLIER
    return Cause.AMOUNT


def _is_turned(hand: HandRecord, is_capped: bool) -> bool:
    """Whether it was paid as a winner though it lost, or the like. A cap can cut any payment to zero."""
    sign = {"win": 1, "lose": -1}.get(hand.outcome, 0)
    paid = hand.paid or 0
    if hand.outcome == "push":
        return paid != 0
    return paid * sign < 0 or (paid == 0 and sign != 0 and not is_capped)


def _met_balance(hand: HandRecord) -> bool:
    return hand.balance is not None and hand.paid is not None and -hand.paid >= hand.balance > 0


def _is_multiple(seat: SeatRecord, bid: int | None) -> bool:
    """Whether the payout is a whole multiple of the stake, with the commission that the due has."""
    stake, due, paid = (seat.bet or 0) * (bid or 0), seat.due, seat.paid
    if not (stake and due and paid):
        return False
    gross = -(-due // stake) * stake
    times = paid * gross / due / stake
    return (
        round(times) * stake != gross
        and round(times) != 0
        and abs(times - round(times)) * stake < (1 if gross == due else 200)
    )


def _is_commission(seat: SeatRecord) -> bool:
    """Whether it is a win from which no commission, or another share than the rules', was kept back."""
    if seat.payout_findings == (WRONG_TAX,):
        return True
    paid, due, stake = seat.paid or 0, seat.due or 0, seat.bet or 0
    if paid <= 0 or due <= 0 or not stake:
        return False
    gross = -(-due // stake) * stake
    kept = (gross - paid) * 200 / gross
    return paid == gross or (0 < kept <= 40 and kept.is_integer() and gross != due)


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
    """A round that no rule of its game explains."""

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


class Question(NamedTuple):
    """What a log cannot decide and its owner can."""

    # Such as `rules_changed` or `missing_rounds`.
    kind: str
    text: Message
    # The rounds that depend on the answer, and the hundredths of a point.
    rounds: int
    points: int
    # Tells it from others of its kind, so that an answer can name it.
    key: str = ""

    def document(self) -> dict[str, Any]:
        points = format_amount(self.points)
        return {"question": self.kind, "rounds": self.rounds, "points": points, "text": str(self.text)}
