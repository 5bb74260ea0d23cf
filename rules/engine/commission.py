"""What the house takes from a win. All amounts are hundredths of a point."""

from collections.abc import Iterator

from rules.engine.amounts import LARGEST_AMOUNT, POINT, Range
from rules.engine.rule_set import Band, RuleSet

# 100%, in the hundredths of a percent that rates are held in.
WHOLE = 100 * POINT


def pays_commission(banker: bool, rules: RuleSet) -> bool:
    return bool(rules.bands) and (not banker or rules.commission_from == "winners")


def basis_of(rules: RuleSet, *, banker: bool = False, house: bool = False) -> str:
    """What commission is taken on, for a stake in shared hands: a value of `commission_on`, or `none`.

    Only on `net` does it follow from the result alone, as it always does at a seated table.
    """
    if not rules.bands or (rules.commission_on == "net" and not house):
        return "net"
    return rules.commission_on if pays_commission(banker, rules) and not house else "none"


def band_for(win: int, rules: RuleSet) -> Band | None:
    for band in reversed(rules.bands):
        if win > band.over:
            return band
    return None


def percentage_of(win: int, rate: int, unit: int) -> int:
    return win * rate // (WHOLE * unit) * unit


def commission_for(result: int, banker: bool, rules: RuleSet) -> int:
    """The commission on a hand's result, which is nothing unless the result is a win."""
    if result <= 0 or not pays_commission(banker, rules) or (band := band_for(result, rules)) is None:
        return 0
    return min(percentage_of(result, band.rate, rules.unit) + band.fixed, result)


def after_commission(gross: Range, banker: bool, rules: RuleSet) -> Range:
    """The least and the most that can be left of a result in this range."""
    if not pays_commission(banker, rules):
        return gross
    low = -LARGEST_AMOUNT if gross.low is None else gross.low
    high = LARGEST_AMOUNT if gross.high is None else gross.high
    left = [result - commission_for(result, banker, rules) for result in _turning_points(low, high, rules)]
    return Range(None if gross.low is None else min(left), None if gross.high is None else max(left))


def _turning_points(low: int, high: int, rules: RuleSet) -> Iterator[int]:
    """The results from `low` to `high` that may leave the least or the most.

    The two ends are not enough, because a larger win can leave less: the commission jumps where a band
    starts, and wherever the percentage reaches another unit.
    """
    yield from (low, high)
    step = WHOLE * rules.unit
    band_ends = [*(band.over for band in rules.bands[1:]), high]
    for band, band_end in zip(rules.bands, band_ends, strict=True):
        start, end = max(low, band.over + 1), min(high, band_end)
        points = [band.over, start, end]
        if band.rate:
            first_jump = -(-(start * band.rate // step + 1) * step // band.rate)
            last_jump = -(-(end * band.rate // step) * step // band.rate)
            points += [first_jump, last_jump - 1]
        yield from (point for point in points if low <= point <= high)
