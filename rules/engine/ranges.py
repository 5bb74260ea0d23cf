"""Amounts that are known only within bounds."""

from collections.abc import Iterable
from typing import NamedTuple


class Range(NamedTuple):
    """From `low` to `high` in hundredths, both included. None means that there is no bound on that side."""

    low: int | None
    high: int | None

    @property
    def exact(self) -> int | None:
        """The amount, if the range holds only one."""
        return self.low if self.low == self.high else None

    def nearest(self, amount: int) -> int:
        if self.low is not None and amount < self.low:
            return self.low
        if self.high is not None and amount > self.high:
            return self.high
        return amount

    def rules_out_sign_of(self, amount: int) -> bool:
        """Whether this is a gain where the range has none, or a loss where it has none. Zero is neither."""
        if amount > 0:
            return self.high is not None and self.high <= 0
        return amount < 0 and self.low is not None and self.low >= 0

    def reaching_zero(self) -> "Range":
        """What is left possible when the amount may have been cut by any part of itself."""
        return Range(self.low and min(self.low, 0), self.high and max(self.high, 0))


ANY_AMOUNT = Range(None, None)


def exactly(amount: int) -> Range:
    return Range(amount, amount)


def sum_of(*ranges: Range) -> Range:
    return Range(
        *(None if None in bounds else sum(bounds) for bounds in zip(exactly(0), *ranges, strict=True))
    )


def other_side_of(ranges: Iterable[Range]) -> Range:
    """The result of whoever pays these gains and collects these losses."""
    low, high = sum_of(*ranges)
    return Range(high and -high, low and -low)
