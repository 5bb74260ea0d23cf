"""Commissions to try, read off what was kept back from wins."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rounds.checking.diagnosis.affected import options_of
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, OptionChange, stretches
from rules import RuleSet, format_amount, parse_amount
from rules.engine.amounts import POINT
from rules.engine.commission import WHOLE, percentage_of
from rules.engine.options import BAND_KEYS, CHOICES, HIGHEST_COMMISSION, UNITS

NO_COMMISSION = {"commission_percent": 0, "commission_bands": []}
# Nearly every house takes 5%, and we know of none that admits to more than 6%.
USUAL_PERCENT, HIGHEST_USUAL_PERCENT = 5, 6
# Rates are hundredths of a percent.
HIGHEST_RATE = HIGHEST_COMMISSION * POINT
ROUND_STEPS = (500, 100, 50, 25, 10, 5, 1)
# Bands are looked for at multiples of a quarter of a percent.
BAND_RATES = sorted(range(0, HIGHEST_RATE + 1, 25), key=lambda rate: (rate % 100, rate))
MOST_CHARGES = 6
# Some rate and fixed sum fit any two sizes of win, so a band has to fit more than that.
LEAST_SIZES = 4
# Bands must fit this share of the wins. Faults and other pay tables account for the rest.
SHARE_IN_BANDS = 0.8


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


def likely_percentages(cases: Iterable[Case], rules: RuleSet) -> Iterator[OptionChange]:
    for wins in reported_wins(cases, rules).values():
        for unit in _units(rules):
            for rate in _likely_rates(wins, parse_amount(unit)):
                yield from _from_anyone({"commission_percent": format_amount(rate), "unit": unit}, rules)


def likely_bands(cases: Iterable[Case], rules: RuleSet) -> Iterator[OptionChange]:
    wins = reported_wins(cases, rules)[False]
    known = [FREE, *(Charge(band.rate, band.fixed) for band in rules.bands)]
    for unit in _units(rules):
        if bands := _best_bands(wins, list(dict.fromkeys(known)), parse_amount(unit)):
            yield from _from_anyone({"commission_bands": bands, "unit": unit}, rules)


def moved_bands(rules: RuleSet, starts: Callable[[int], Iterable[int]]) -> Iterator[OptionChange]:
    """Each band with the other `starts` that its own suggests."""
    bands = options_of(rules)["commission_bands"]
    for position, band in enumerate(rules.commission_bands):
        for start in starts(band.over) if band.over else ():
            moved = {**bands[position], "over": format_amount(start)}
            yield {"commission_bands": [*bands[:position], moved, *bands[position + 1 :]]}


def _units(rules: RuleSet) -> list[str]:
    """The one in use comes first, as do the payers below, since a tie goes to the earlier change."""
    return sorted(UNITS, key=lambda unit: parse_amount(unit) != rules.unit)


def _from_anyone(commission: OptionChange, rules: RuleSet) -> list[OptionChange]:
    payers = dict.fromkeys([rules.commission_from, *CHOICES["commission_from"]])
    return [{**NO_COMMISSION, **commission, "commission_from": who} for who in payers]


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


def _likely_rates(wins: Iterable[Win], unit: int) -> Iterator[int]:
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
        if fitted[rate] >= (best + LEAST_SUPPORT if best else 1):
            best = fitted[rate]
            yield rate


def _best_bands(wins: Sequence[Win], known: list[Charge], unit: int) -> list[dict[str, str]]:
    """The bands that fit the most sizes of win. Empty where a plain percentage does as well."""
    # Of the amounts that were kept from one size of win, the commonest is believed.
    by_size = {win.gross: (win, count) for win, count in reversed(Counter(wins).most_common())}
    sizes = sorted(by_size.values())
    charges = _common_charges([win for win, _count in sizes], known, unit)
    misfits = ([0 if charge.fits(win, unit) else count for charge in charges] for win, count in sizes)
    # A new band costs more than two wins that do not fit, so that a stray payout makes none.
    bands = [
        (_roundest(sizes[start - 1][0].gross, sizes[start][0].gross) if start else 0, charges[choice])
        for start, choice in stretches(misfits, LEAST_SUPPORT + 0.5)
    ]
    starts, chosen = [over for over, _charge in bands], [charge for _over, charge in bands]
    fitting = sum(count for win, count in sizes if chosen[bisect_left(starts, win.gross) - 1].fits(win, unit))
    # Rooms with different percentages look like bands that come and go, and leave many wins unexplained.
    if len(set(chosen)) < len(chosen) or fitting < SHARE_IN_BANDS * len(wins):
        return []
    if len(bands) == 1 and not chosen[0].fixed:
        return []
    written = [map(format_amount, (over, *charge)) for over, charge in bands if over or charge != FREE]
    return [dict(zip(BAND_KEYS, band, strict=True)) for band in written]


def _common_charges(sizes: Sequence[Win], known: list[Charge], unit: int) -> list[Charge]:
    """The known charges, then the one that fits the most of the other sizes, and so on."""
    charges = list(known)
    while len(charges) <= MOST_CHARGES:
        sizes = [win for win in sizes if not any(charge.fits(win, unit) for charge in charges)]
        votes = Counter(
            (rate, fixed)
            for rate in BAND_RATES
            for gross, kept in sizes
            if (fixed := kept - percentage_of(gross, rate, unit)) >= 0
        )
        if max(votes.values(), default=0) < LEAST_SIZES:
            break
        charges.append(Charge(*max(votes, key=votes.__getitem__)))
    return charges


def _roundest(low: int, past: int) -> int:
    """The roundest amount from `low` up to, but not including, `past`."""
    step: int = 10 ** len(str(past))
    while (amount := -(-low // step) * step) >= past:
        step //= 10
    return amount
