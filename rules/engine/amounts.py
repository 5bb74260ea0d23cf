"""Amounts are whole hundredths of a point everywhere inside, and two-place strings outside.

One that is known only within bounds is a `Range`.
"""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from rules.engine.errors import AmbiguousError, RulesError
from rules.engine.messages import Message, quote

POINT = 100
LARGEST_AMOUNT = 10_000_000_000 * POINT
LONGEST_TEXT = 60

_CURRENCY = r"(?:(?:[A-Z]{0,2}[¥$€£]|RMB|CNY|元) ?)?"
_SPELLING = re.compile(
    rf"(?P<before>[+-]?) ?{_CURRENCY}(?P<inner>[+-]?)(?P<digits>[0-9.,' ]*[0-9]\.?) ?{_CURRENCY}(?P<after>-?)"
)
_BRACKETED = re.compile(rf"{_CURRENCY} *\((.*)\)")
_EXPONENT = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?[eE][+-]?[0-9]{1,2}")
_PLAIN_SIGNS = str.maketrans("−–’", "--'")
_NUMBER = {
    mark: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{group}' ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*)"
        rf"(?:[{mark}](?P<fraction>[0-9]*))?"
    )
    for mark, group in (".,", ",.")
}


def parse_amount(value: object, decimal_mark: str | None = None) -> int:
    """Hundredths from a number of points, or from text such as `+20`, `1 480`, `9,5`, `(20)` or `¥20`.

    Without a `decimal_mark` the text must speak for itself: `1,480` is thousands and `1.480` is ambiguous.
    """
    if isinstance(value, str):
        return _from_text(value, decimal_mark)
    if type(value) is int:
        return check_amount(value * POINT)
    if isinstance(value, float | Decimal):
        return _from_decimal(Decimal(str(value)), value)
    raise _not_a_number(value)


@lru_cache(maxsize=8192)
def format_amount(hundredths: int) -> str:
    points, cents = divmod(abs(hundredths), POINT)
    return f"{'-' if hundredths < 0 else ''}{points}.{cents:02}"


def check_amount(hundredths: int) -> int:
    if not -LARGEST_AMOUNT <= hundredths <= LARGEST_AMOUNT:
        raise _too_large()
    return hundredths


@lru_cache(maxsize=8192)
def _from_text(written: str, decimal_mark: str | None) -> int:
    # NFKC would turn 10² into 102.
    if len(written) > LONGEST_TEXT or any(unicodedata.category(char) == "No" for char in written):
        raise _not_a_number(written)
    text = unicodedata.normalize("NFKC", written).translate(_PLAIN_SIGNS).strip()
    if _EXPONENT.fullmatch(text):
        return _from_decimal(Decimal(text), written)
    bracketed = _BRACKETED.fullmatch(text)
    spelling = _SPELLING.fullmatch(bracketed[1].strip() if bracketed else text)
    if spelling is None:
        raise _not_a_number(written)
    sign = "-" * bool(bracketed) + spelling["before"] + spelling["inner"] + spelling["after"]
    readings = [
        Decimal(f"{re.sub('[^0-9]', '', number['whole']) or 0}.{number['fraction'] or 0}")
        for mark in decimal_mark or ".,"
        if (number := _NUMBER[mark].fullmatch(spelling["digits"].strip()))
    ]
    if len(sign) > 1 or not readings:
        raise _not_a_number(written)
    if len(set(readings)) > 1 and "." in spelling["digits"] and text.rstrip(")").endswith("0"):
        one, other = (f"{reading:.2f}" for reading in readings)
        message = Message(
            "%(value)s could be %(one)s or %(other)s.", value=quote(written), one=one, other=other
        )
        raise AmbiguousError("bad_amount", message, "decimal_mark")
    hundredths = _from_decimal(readings[0], written)
    return -hundredths if sign == "-" else hundredths


def _from_decimal(number: Decimal, written: object) -> int:
    if not number.is_finite():
        raise _not_a_number(written)
    if number.copy_abs() > LARGEST_AMOUNT // POINT:
        raise _too_large()
    if number != round(number, 2):
        raise RulesError("bad_amount", Message("%(value)s has more than two decimals.", value=quote(written)))
    return int(number * POINT)


def _too_large() -> RulesError:
    return RulesError("bad_amount", Message("An amount is past the limit of 10,000,000,000 points."))


def _not_a_number(value: object) -> RulesError:
    return RulesError("bad_amount", Message("%(value)s is not an amount.", value=quote(value)))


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
