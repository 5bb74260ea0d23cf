"""Commissions and tolerances to try, read off what was kept back from wins."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, OptionChange
from rules import RuleSet, format_amount, parse_amount
from rules.engine.amounts import POINT
from rules.engine.commission import WHOLE, percentage_of
from rules.engine.options import CHOICES, HIGHEST_COMMISSION, UNITS

NO_COMMISSION = {"commission_percent": 0, "commission_bands": []}
# Rates are hundredths of a percent.
HIGHEST_RATE = HIGHEST_COMMISSION * POINT
ROUND_STEPS = (500, 100, 50, 25, 10, 5, 1)
# Bands are looked for at multiples of a quarter of a percent.
BAND_RATES = sorted(range(0, HIGHEST_RATE + 1, 25), key=lambda rate: (rate % 100, rate))
MOST_CHARGES = 6
# Some rate and fixed sum fit any two sizes of win, so a band has to fit more than that.
LEAST_SIZES = 4


class Win(NamedTuple):
    gross: int
    # What the game kept back from it.
    kept: int


class Charge(NamedTuple):
    rate: int
    fixed: int

    def fits(self, win: Win, unit: int) -> bool:
        return min(percentage_of(win.gross, self.rate, unit) + self.fixed, win.gross) == win.kept


FREE = Charge(0, 0)


def likely_commissions(cases: Iterable[Case], rules: RuleSet, *, with_bands: bool) -> Iterator[OptionChange]:
    """Plain percentages come first, so that bands are adopted only where they explain more."""
    wins = reported_wins(cases, rules)
    options: list[OptionChange] = []
    for some_wins in wins.values():
        options += [
            {"commission_percent": format_amount(rate), "unit": unit}
            for unit in UNITS
            for rate in likely_rates(some_wins, parse_amount(unit))
        ]
    for unit in UNITS if with_bands else ():
        if bands := likely_bands(wins[False], parse_amount(unit)):
            options.append({"commission_bands": bands, "unit": unit})
    for option in options:
        for payers in CHOICES["commission_from"]:
            yield {**NO_COMMISSION, **option, "commission_from": payers}


def reported_wins(cases: Iterable[Case], rules: RuleSet) -> dict[bool, list[Win]]:
    """The wins whose commission shows, keyed by whether the winner was the banker."""
    wins: dict[bool, list[Win]] = {False: [], True: []}
    for case in cases:
        if (settlement := case.settled(rules)) is None:
            continue
        for seat, payoff in zip(case.draft.seats, settlement.seats, strict=True):
            # With several bets, it would matter what the commission is taken on.
            if seat.paid is not None and seat.paid > 0 and len(payoff.bets) <= 1:
                gross = payoff.amount if seat.tax is None else seat.paid + seat.tax
                if seat.paid <= gross:
                    wins[payoff.banker].append(Win(gross, gross - seat.paid))
    return wins


def likely_rates(wins: Iterable[Win], unit: int) -> Iterator[int]:
    """The rates that fit the most wins, roundest first. Rounding down leaves each win a range of rates."""
    edges = [0] * (HIGHEST_RATE + 2)
    for gross, kept in wins:
        lowest, past = -(-kept * WHOLE // gross), -(-(kept + unit) * WHOLE // gross)
        if kept % unit == 0 and lowest <= HIGHEST_RATE:
            edges[lowest] += 1
            edges[min(past, HIGHEST_RATE + 1)] -= 1
    fitted = list(accumulate(edges))
    best = 0
    for step in ROUND_STEPS:
        # Zero is left out: it is always tried, and bankers who pay nothing would outvote the true rate.
        rate = max(range(step, HIGHEST_RATE + 1, step), key=fitted.__getitem__)
        if fitted[rate] >= best + LEAST_SUPPORT:
            best = fitted[rate]
            yield rate


def likely_bands(wins: Iterable[Win], unit: int) -> list[dict[str, str]]:
    """The bands that fit the most sizes of win. Empty where a plain percentage does as well."""
    kept: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for win in wins:
        kept[win.gross][win.kept] += 1
    sizes = [Win(gross, kept[gross].most_common(1)[0][0]) for gross in sorted(kept)]
    times_seen = {win: kept[win.gross][win.kept] for win in sizes}
    stretches = _stretches(times_seen, _common_charges(sizes, unit), unit)
    bands = [
        (_roundest(sizes[start - 1].gross, sizes[start].gross) if start else 0, *charge)
        for start, charge in stretches
        if start or charge != FREE
    ]
    if len(stretches) == 1 and not stretches[0][1].fixed:
        return []
    return [dict(zip(("over", "percent", "fixed"), map(format_amount, band), strict=True)) for band in bands]


def _common_charges(sizes: Sequence[Win], unit: int) -> list[Charge]:
    """The charge that fits the most sizes, then the one that fits the most of the rest, and so on."""
    charges = [FREE]
    left = [win for win in sizes if win.kept]
    while len(left) >= LEAST_SIZES and len(charges) <= MOST_CHARGES:
        votes = Counter(
            (rate, fixed)
            for rate in BAND_RATES
            for gross, kept in left
            if (fixed := kept - percentage_of(gross, rate, unit)) >= 0
        )
        ((best, count),) = votes.most_common(1)
        if count < LEAST_SIZES:
            break
        charges.append(Charge(*best))
        left = [win for win in left if not charges[-1].fits(win, unit)]
    return charges


def _stretches(
    times_seen: Mapping[Win, int], charges: Sequence[Charge], unit: int
) -> list[tuple[int, Charge]]:
    """Split the ascending sizes among the charges: the position where each stretch starts, and its charge.

    Each win that does not fit costs one. A new stretch costs more, so that a stray payout makes no band.
    """
    cost_of_a_stretch = LEAST_SUPPORT + 0.5
    # For each charge, the cheapest split so far that ends in it.
    splits = {charge: (0.0, [(0, charge)]) for charge in charges}
    for position, win in enumerate(times_seen):
        least, cheapest = min(splits.values())
        for charge, (cost, stretches) in splits.items():
            if least + cost_of_a_stretch < cost:
                cost, stretches = least + cost_of_a_stretch, [*cheapest, (position, charge)]
            splits[charge] = cost + (0 if charge.fits(win, unit) else times_seen[win]), stretches
    return min(splits.values())[1]


def _roundest(low: int, past: int) -> int:
    """The roundest amount from `low` up to, but not including, `past`."""
    step: int = 10 ** len(str(past))
    while (amount := -(-low // step) * step) >= past:
        step //= 10
    return amount
