"""The values that each option could take instead, some of them read off the amounts that were paid."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from rounds.checking.diagnosis.fit import OptionChange
from rounds.checking.diagnosis.observations import Observation
from rules import HandType, Outcome, RuleSet
from rules.engine.commission import WHOLE, pays_commission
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
VALUES: dict[str, Sequence[object]] = {
    **CHOICES,
    # Whether there are jokers shows in the cards.
    "jokers": ("wild", "ten"),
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


def every_value(*options: str) -> Iterator[OptionChange]:
    for values in product(*(VALUES[option] for option in options)):
        yield dict(zip(options, values, strict=True))


def tie_rules(key: str) -> Iterator[OptionChange]:
    return ({"ties": {key: rule}} for rule in TIE_RULES)


def definitions(special: str) -> Iterator[OptionChange]:
    if special != "five_small":
        return every_value(*DEFINED_BY.get(special, ()))
    # The other four cards count at least four points, so a limit of the total less four excludes nothing.
    return (
        change
        for change in reversed(list(every_value(*DEFINED_BY[special])))
        if change["five_small_card"] == 10 or change["five_small_card"] < change["five_small_total"] - 4
    )


def joker_specials(allowed: Sequence[str]) -> Iterator[OptionChange]:
    """A wild joker helps to make none of the specials, or one more or one fewer than it does now."""
    yield {"joker_specials": []}
    for special in USUAL_ORDER:
        yield {"joker_specials": without(allowed, special) if special in allowed else [*allowed, special]}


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


def likely_multipliers(
    cases: Iterable[Observation], rules: RuleSet, winner: HandType, kind: str = ""
) -> list[int]:
    """What the payouts imply most often for duels that this type won. `kind` is a kind of bet."""
    votes: Counter[int] = Counter()
    for case in cases:
        if case.bettors is not None:
            votes.update(_multipliers_of_bettors(case, rules, winner, kind))
            continue
        if case.bid is None or (settlement := case.settled(rules)) is None:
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
                # A loss gets two votes, because no commission blurs its amount.
                votes[round(_before_commission(hand.paid, hand.tax, rules) / stake)] += 1 if won else 2
        # Where only the centre's result is reported, the multiplier is read off the sum of the stakes.
        hand, result = results[settlement.centre]
        only_report = sum(other.paid is not None for other in case.hands) == 1
        if stakes and only_report and hand.paid is not None and not result.bounds:
            charged = hand.tax is not None or pays_commission(hand.banker, rules)
            gross = _before_commission(hand.paid, hand.tax, rules) if charged else hand.paid
            votes[rules.multipliers[winner] + round((gross - result.shared) / stakes)] += 1
    low, high = MULTIPLIER_RANGE
    return [multiplier for multiplier, _votes in votes.most_common() if low <= multiplier <= high][:3]


def _multipliers_of_bettors(case: Observation, rules: RuleSet, winner: HandType, kind: str) -> Iterator[int]:
    """For each bettor, the multiplier that would account for their payout if all the others are right."""
    if (settlement := case.settled_bets(rules)) is None:
        return
    for bettor, payoff in zip(case.bettors or (), settlement.bettors, strict=True):
        stakes = 0
        for bet in bettor.bets:
            duel, won = (
                settlement.hands[bet.seat - 1].duel,
                settlement.hands[bet.seat - 1].outcome == Outcome.WIN,
            )
            if (
                duel
                and bet.kind == kind
                and duel.winner != "push"
                and (duel.player if won else duel.banker).type == winner
            ):
                stakes += (bet.bet or 0) * (1 if won else -1)
        if stakes and bettor.paid is not None and (gross := payoff.gross.exact) is not None:
            now = (rules.bet_kinds[kind] if kind else rules.multipliers)[winner]
            yield now + round((_before_commission(bettor.paid, bettor.tax, rules) - gross) / stakes)


def _before_commission(paid: int, tax: int | None, rules: RuleSet) -> float:
    if tax is not None:
        return paid + tax
    if paid > 0:
        for band in reversed(rules.bands):
            if (gross := (paid + band.fixed) * WHOLE / (WHOLE - band.rate)) > band.over:
                return gross
    return paid
