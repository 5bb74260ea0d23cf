"""Who owes what. All amounts are hundredths of a point."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rules.engine.amounts import check_amount
from rules.engine.classify import Classification, classify
from rules.engine.commission import commission_for
from rules.engine.compare import Duel, Winner, duel
from rules.engine.hand_types import HandType
from rules.engine.ranges import Range, exactly
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.table import Seat, Seated, table_faults

__all__ = ["Outcome", "Seat", "SeatResult", "Settlement", "settle", "settle_checked"]


class Outcome(StrEnum):
    WIN = "win"
    LOSE = "lose"
    PUSH = "push"


class Doubt(StrEnum):
    """Why a result is unknown."""

    STAKE = "stake"
    BID = "bid"
    # A balance may have cut it, by an amount that the log does not show.
    CAP = "cap"
    # Some hands are missing.
    HANDS = "hands"
    # It is the centre's, and another hand's result is unknown.
    DUELS = "duels"


_OUTCOMES = {
    Winner.PLAYER: (Outcome.WIN, 1),
    Winner.BANKER: (Outcome.LOSE, -1),
    Winner.PUSH: (Outcome.PUSH, 0),
}


@dataclass(slots=True)
class SeatResult:
    """One hand's result, with each step of the amount: `full`, `capped`, `shared`, then `due`."""

    classification: Classification
    # None for the banker, and for the best hand seen where a missing one may be better.
    outcome: Outcome | None = None
    # This hand against the centre, which stands in the duel as `banker`. None for the centre itself.
    duel: Duel | None = None
    multiplier: int = 0
    # Signed: bet × bid × multiplier. In this and the next two, the centre has the other side of the rest.
    full: int = 0
    # After the hand's own balance cut it.
    capped: int = 0
    # After the centre's balance cut it.
    shared: int = 0
    commission: int = 0
    # The hand's balance, where that cut a payment.
    limit: int | None = None
    # The rest are for partial rounds. Where there are `bounds`, they stand in for `shared`, and `due` is 0.
    bounds: Range | None = None
    doubt: Doubt | None = None
    # Whether the hand's balance may have cut a payment, by an amount that the log does not show.
    limit_unknown: bool = False
    # For the centre, what makes up `capped`: all that the losers pay, and all that the winners are owed.
    takings: int = 0
    claims: int = 0

    @property
    def type(self) -> HandType:
        return self.classification.type

    @property
    def gross(self) -> Range:
        """The result before commission."""
        return self.bounds or exactly(self.shared)

    @property
    def due(self) -> int:
        return self.shared - self.commission


class Settlement(NamedTuple):
    hands: list[SeatResult]
    # The position of the hand that meets all the others: the banker, or the best hand.
    centre: int
    commission: int


def settle(seats: Sequence[Seated], rules: RuleSet = CLASSIC, bid: int = 1) -> Settlement:
    """Judge and settle a round. Without bets it is only judged, and every due is zero."""
    for fault in table_faults(seats, rules, bid):
        raise fault
    return settle_checked(seats, rules, bid)


def settle_checked(seats: Sequence[Seated], rules: RuleSet, bid: int) -> Settlement:
    """`settle` for a table in which `table_faults` found nothing."""
    hands, position = meet_centre(seats, rules, bid)
    centre = hands[position]
    if rules.cap != "none":
        for seat, hand in zip(seats, hands, strict=True):
            if hand is not centre:
                cap_by_own_balance(hand, seat.balance, rules)
        cap_by_centre(centre, [hand for hand in hands if hand is not centre], seats[position].balance, rules)
    check_amount(centre.shared)
    return Settlement(hands, position, take_commission(seats, hands, rules) if rules.bands else 0)


def meet_centre(seats: Sequence[Seated], rules: RuleSet, bid: int) -> tuple[list[SeatResult], int]:
    """Each hand's duel and its amount before any cap, and the position of the centre."""
    hands = [SeatResult(classify(seat.cards, rules)) for seat in seats]
    position = _find_centre(seats, hands, rules)
    centre = hands[position]
    for seat, hand in zip(seats, hands, strict=True):
        if hand is not centre:
            hand.duel = met = duel(centre.classification, hand.classification, rules)
            hand.outcome, sign = _OUTCOMES[met.winner]
            if sign:
                hand.multiplier = rules.multipliers[met.player.type if sign > 0 else met.banker.type]
                amount = check_amount(sign * (seat.bet or 0) * bid * hand.multiplier)
                hand.full = hand.capped = hand.shared = amount
                if amount > 0:
                    centre.claims += amount
                else:
                    centre.takings -= amount
    centre.full = centre.capped = centre.shared = centre.takings - centre.claims
    if not rules.has_banker:
        centre.outcome = Outcome.WIN
    return hands, position


def _find_centre(seats: Sequence[Seated], hands: list[SeatResult], rules: RuleSet) -> int:
    if rules.has_banker:
        return [seat.banker for seat in seats].index(True)
    best = 0
    for position in range(1, len(hands)):
        if duel(hands[best].classification, hands[position].classification, rules).winner == Winner.PLAYER:
            best = position
    return best


def cap_by_own_balance(hand: SeatResult, balance: int | None, rules: RuleSet) -> None:
    hand.limit = _limit(hand.full, balance, rules)
    if hand.limit is not None:
        hand.capped = hand.shared = hand.limit if hand.full > 0 else -hand.limit


def cap_by_centre(centre: SeatResult, others: list[SeatResult], balance: int | None, rules: RuleSet) -> None:
    winners = [hand for hand in others if hand.capped > 0]
    losers = [hand for hand in others if hand.capped < 0]
    claims, takings = _total(winners), _total(losers)
    centre.takings, centre.claims, centre.capped = takings, claims, takings - claims
    if rules.caps_takings and (limit := _limit(takings, balance, rules)) is not None:
        centre.limit = limit
        takings = _cut(losers, limit, rules)
    if (limit := _limit(takings - claims, balance, rules)) is not None:
        centre.limit = limit
        if claims > takings:
            claims = _cut(winners, limit + takings, rules)
        else:
            takings = _cut(losers, limit + claims, rules)
    centre.shared = takings - claims


def _total(side: list[SeatResult]) -> int:
    return sum(abs(hand.shared) for hand in side)


def _cut(side: list[SeatResult], total: int, rules: RuleSet) -> int:
    """Have the winners, or the losers, share this total. Returns what their shares come to."""
    shares = _share(total, [abs(hand.shared) for hand in side], rules)
    for hand, share in zip(side, shares, strict=True):
        hand.shared = share if hand.capped > 0 else -share
    return sum(shares)


def _limit(amount: int, balance: int | None, rules: RuleSet) -> int | None:
    """The balance, if it cuts this amount."""
    if balance is None or (amount > 0 and not rules.cap_wins):
        return None
    limit = max(balance, 0)
    return limit if abs(amount) > limit else None


def _share(total: int, claims: list[int], rules: RuleSet) -> list[int]:
    shares = [0] * len(claims)
    if rules.cap == "pro_rata":
        shares = [total * claim // (sum(claims) * rules.unit) * rules.unit for claim in claims]
        if rules.remainder == "kept":
            return shares
    left = total - sum(shares)
    for position, claim in enumerate(claims):
        extra = min(left, claim - shares[position])
        shares[position] += extra
        left -= extra
    return shares


def take_commission(seats: Sequence[Seated], hands: list[SeatResult], rules: RuleSet) -> int:
    for seat, hand in zip(seats, hands, strict=True):
        hand.commission = commission_for(hand.shared, seat.banker, rules)
    return check_amount(sum(hand.commission for hand in hands))
