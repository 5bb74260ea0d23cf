"""The values that each option could take instead, some of them read off the amounts that were paid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product

from rounds.diagnosis.fit import LEAST_SUPPORT, OptionChange
from rounds.diagnosis.observations import Observation
from rules import HandType, Outcome, RuleSet
from rules.engine.amounts import POINT
from rules.engine.options import (
    CHOICES,
    HIGHEST_COMMISSION,
    MULTIPLIER_RANGE,
    RANGES,
    SUIT_ORDERS,
    TIE_RULES,
    UNITS,
)

# Where rooms usually rank the specials, lowest first.
USUAL_ORDER = ("straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush")
VALUES: dict[str, Sequence[object]] = {
    **CHOICES,
    **{option: range(low, high + 1) for option, (low, high) in RANGES.items()},
    **dict.fromkeys(("gold_tens", "ace_high_straight", "cap_wins"), (False, True)),
    "suit_order": SUIT_ORDERS,
    "unit": UNITS,
}
DEFINED_BY = {
    "silver": ("silver_tens",),
    "gold": ("gold_tens",),
    "five_small": ("five_small_total", "five_small_card"),
    "straight": ("ace_high_straight",),
    "straight_flush": ("ace_high_straight",),
}

# Rates are hundredths of a percent.
WHOLE = 100 * POINT
HIGHEST_RATE = HIGHEST_COMMISSION * POINT
ROUND_STEPS = (500, 100, 50, 25, 10, 5, 1)


def every_value(*options: str) -> Iterator[OptionChange]:
    for values in product(*(VALUES[option] for option in options)):
        yield dict(zip(options, values, strict=True))


def tie_rules(key: str) -> Iterator[OptionChange]:
    return ({"ties": {key: rule}} for rule in TIE_RULES)


def definitions(special: str) -> Iterator[OptionChange]:
    if special != "five_small":
        return every_value(*DEFINED_BY.get(special, ()))
    # Beside four aces, no card can pass the total less four: any limit from there up is no limit.
    return (
        change
        for change in reversed(list(every_value(*DEFINED_BY[special])))
        if change["five_small_card"] == 10 or change["five_small_card"] < change["five_small_total"] - 4
    )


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


def likely_multipliers(cases: Iterable[Observation], rules: RuleSet, winner: HandType) -> list[int]:
    """What the payouts imply most often for duels that this type won."""
    votes: Counter[int] = Counter()
    for case in cases:
        if (settlement := case.settled(rules)) is None:
            continue
        results = list(zip(case.hands, settlement.hands, strict=True))
        stakes = 0
        for hand, result in results:
            if not (result.duel and result.multiplier and hand.bet):
                continue
            won = result.outcome == Outcome.WIN
            if (result.duel.player if won else result.duel.banker).type != winner:
                continue
            stake = hand.bet * case.bid * (1 if won else -1)
            stakes -= stake
            if hand.paid is not None:
                # A loss counts double: no commission blurs it.
                votes[round(_before_commission(hand.paid, rules) / stake)] += 1 if won else 2
        # Where only the centre's result is reported, the others' stakes account for it together.
        hand, result = results[settlement.centre]
        if stakes and hand.paid is not None and sum(other.paid is not None for other in case.hands) == 1:
            pays_commission = not hand.banker or rules.commission_from == "winners"
            gross = _before_commission(hand.paid, rules) if pays_commission else hand.paid
            votes[rules.multipliers[winner] + round((gross - result.shared) / stakes)] += 1
    low, high = MULTIPLIER_RANGE
    return [multiplier for multiplier, _votes in votes.most_common() if low <= multiplier <= high][:3]


def shortfalls(cases: Iterable[Observation], rules: RuleSet) -> dict[bool, list[tuple[int, int]]]:
    """Each win and what was kept back from it, by whether the winner was the banker."""
    wins: dict[bool, list[tuple[int, int]]] = {False: [], True: []}
    for case in cases:
        if settlement := case.settled(rules):
            for hand, result in zip(case.hands, settlement.hands, strict=True):
                if hand.paid is not None and 0 < hand.paid <= result.shared:
                    wins[hand.banker].append((result.shared, result.shared - hand.paid))
    return wins


def likely_rates(wins: Iterable[tuple[int, int]], unit: int) -> Iterator[int]:
    """The rates that fit the most wins, roundest first. Rounding down leaves each win a range of rates."""
    edges = [0] * (HIGHEST_RATE + 2)
    for win, kept in wins:
        lowest, past = -(-kept * WHOLE // win), -(-(kept + unit) * WHOLE // win)
        if kept % unit == 0 and lowest <= HIGHEST_RATE:
            edges[lowest] += 1
            edges[min(past, HIGHEST_RATE + 1)] -= 1
    fitted = list(accumulate(edges))
    best = 0
    for step in ROUND_STEPS:
        # No commission is always tried, and bankers who pay none would drown the rate of those who do.
        rate = max(range(step, HIGHEST_RATE + 1, step), key=fitted.__getitem__)
        if fitted[rate] >= best + LEAST_SUPPORT:
            best = fitted[rate]
            yield rate


def _before_commission(paid: int, rules: RuleSet) -> float:
    return paid * WHOLE / (WHOLE - rules.commission_rate) if paid > 0 else paid
