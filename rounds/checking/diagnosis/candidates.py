"""The values that each option could take instead, some of them read off the amounts that were paid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from rounds.checking.diagnosis.affected import DEFINED_BY
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import OptionChange
from rules import HandType, Outcome, RuleSet, Settlement
from rules.engine.commission import WHOLE
from rules.engine.options import (
    CHOICES,
    MULTIPLIER_RANGE,
    RANGES,
    SUIT_ORDERS,
    TIE_RULES,
    UNITS,
)

# Where rooms usually rank the specials, lowest first.
USUAL_ORDER = ("straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush")
# The true multiplier is among the few that most payouts imply.
MOST_MULTIPLIERS = 2
VALUES: dict[str, Sequence[object]] = {
    **CHOICES,
    # Whether there are jokers shows in the cards.
    "jokers": ("wild", "ten"),
    **{option: range(low, high + 1) for option, (low, high) in RANGES.items()},
    **dict.fromkeys(("gold_tens", "ace_high_straight", "cap_wins"), (False, True)),
    "suit_order": SUIT_ORDERS,
    "unit": UNITS,
}


def every_value(*options: str) -> Iterator[OptionChange]:
    for values in product(*(VALUES[option] for option in options)):
        yield dict(zip(options, values, strict=True))


def tie_rules(key: str) -> Iterator[OptionChange]:
    return ({"ties": {key: rule}} for rule in TIE_RULES)


def definitions(special: str) -> Iterator[OptionChange]:
    """One option at a time, which the search then builds on."""
    for option in DEFINED_BY.get(special, ()):
        yield from every_value(option)


def joker_specials(allowed: Sequence[str]) -> Iterator[OptionChange]:
    """A wild joker helps to make none of the specials, or one more or one fewer than it does now."""
    yield {"joker_specials": []}
    yield from ({"joker_specials": toggled(allowed, special)} for special in USUAL_ORDER)


def toggled(specials: Sequence[str], special: str) -> list[str]:
    return without(specials, special) if special in specials else with_usual_place(specials, special)


def without(specials: Sequence[str], special: str) -> list[str]:
    return [other for other in specials if other != special]


def with_usual_place(specials: Sequence[str], special: str) -> list[str]:
    lower = USUAL_ORDER[: USUAL_ORDER.index(special)]
    place = max((place for place, other in enumerate(specials, start=1) if other in lower), default=0)
    return [*specials[:place], special, *specials[place:]]


def every_place(specials: Sequence[str], special: str) -> Iterator[list[str]]:
    """The list with this special in each place there is."""
    others = without(specials, special)
    return ([*others[:place], special, *others[place:]] for place in range(len(others) + 1))


def likely_multipliers(cases: Iterable[Case], rules: RuleSet, winner: HandType, kind: str = "") -> list[int]:
    """What the payouts imply most often for duels that this type won. `kind` is a kind of bet."""
    votes: Counter[int] = Counter()
    for case in cases:
        if (settlement := case.settled(rules)) and settlement.bid:
            votes.update(_implied_multipliers(case, settlement, case.layered(rules), winner, kind))
    low, high = MULTIPLIER_RANGE
    now = (rules.bet_kinds[kind] if kind else rules.multipliers)[winner]
    likely = [pays for pays, _votes in votes.most_common() if low <= pays <= high and pays != now]
    return likely[:MOST_MULTIPLIERS]


def _implied_multipliers(
    case: Case, settlement: Settlement, rules: RuleSet, winner: HandType, kind: str
) -> Iterator[int]:
    """For each stake, the multiplier that would account for its payout if all the other rules are right."""
    seats, payoffs = case.draft.seats, settlement.seats
    # The signed points that each stake has on duels that this type won.
    stakes = [
        sum(
            (points or 0) * (settlement.bid or 1) * _sign_if_won_by(winner, settlement, seat)
            for seat, points, its_kind in payoff.bets
            if its_kind == kind
        )
        for payoff in payoffs
    ]
    # The centre's result blurs many duels, so it is asked only where no other is reported.
    if sum(seat.paid is not None for seat in seats) == 1 and not settlement.banker.bounds:
        stakes[settlement.centre] = -sum(stakes)
    now = (rules.bet_kinds[kind] if kind else rules.multipliers)[winner]
    for seat, payoff, stake in zip(seats, payoffs, stakes, strict=True):
        if stake and seat.paid is not None:
            is_free = seat.tax is None and payoff.banker and rules.commission_from == "players"
            gross = seat.paid if is_free else _before_commission(seat.paid, seat.tax, rules)
            # A loss gets two votes, because no commission blurs its amount.
            yield from [now + round((gross - payoff.full) / stake)] * (1 if stake > 0 else 2)


def _sign_if_won_by(winner: HandType, settlement: Settlement, seat: int) -> int:
    hand = settlement.hands[seat - 1]
    if hand.outcome == Outcome.WIN:
        return hand.type == winner
    return -(hand.outcome == Outcome.LOSE and settlement.banker.type == winner)


def _before_commission(paid: int, tax: int | None, rules: RuleSet) -> float:
    if tax is not None:
        return paid + tax
    if paid > 0:
        for band in reversed(rules.bands):
            if (gross := (paid + band.fixed) * WHOLE / (WHOLE - band.rate)) > band.over:
                return gross
    return paid
