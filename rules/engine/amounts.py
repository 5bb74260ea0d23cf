"""Amounts are whole hundredths of a point everywhere inside, and two-place strings outside."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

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
