"""The day at the start of a written time. `03/04/2026` is two days until someone says which."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

DATE_ORDERS = ("dmy", "mdy", "ymd")

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3])
}
_YEAR = r"(?P<y>[0-9]{4}|[0-9]{2}(?![0-9:]))"
_DAY = r"(?P<d>[0-9]{1,2})(?:st|nd|rd|th)?"
_SELF_EVIDENT = [
    re.compile(r"(?P<y>[0-9]{4})(?P<gap>[-/.]) ?(?P<m>[0-9]{1,2}|[a-z]{3,9})(?P=gap) ?(?P<d>[0-9]{1,2})"),
    re.compile(rf"{_YEAR} ?年 ?(?P<m>[0-9]{{1,2}}) ?月 ?(?P<d>[0-9]{{1,2}}) ?[日号號]?"),
    re.compile(r"(?P<y>20[0-9]{2})(?P<m>[0-9]{2})(?P<d>[0-9]{2})"),
    re.compile(rf"{_DAY}[-/. ]*(?P<m>[a-z]{{3,9}})[-/., ]*{_YEAR}"),
    re.compile(rf"(?P<m>[a-z]{{3,9}})[-/. ]*{_DAY}[-/., ]+{_YEAR}"),
]
_NUMBERS = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{1,2})(?![0-9:])")


def split_date(text: str) -> tuple[dict[str, date], str]:
    """The day under each date order that gives one, and the rest of the text, which is in lower case."""
    if numbers := _NUMBERS.match(text):
        return _by_order(numbers[1], numbers[3], numbers[4]), text[numbers.end() :]
    for spelling in _SELF_EVIDENT:
        if (parts := spelling.match(text)) and (day := _day(parts["y"], parts["m"], parts["d"])):
            return dict.fromkeys(DATE_ORDERS, day), text[parts.end() :]
    return {}, text


def possible_orders(text: str) -> frozenset[str]:
    """The orders under which this time is a real day. Empty if it says nothing about the order."""
    numbers = _NUMBERS.match(text)
    if numbers is None:
        return frozenset()
    days, this_year = _by_order(numbers[1], numbers[3], numbers[4]), datetime.now(UTC).year
    # A date that will be refused, like 12/31/1969 for a missing one, must not decide for the rest.
    return frozenset(days if any(2000 <= day.year <= this_year + 1 for day in days.values()) else ())


@lru_cache(maxsize=1024)
def _by_order(first: str, second: str, third: str) -> dict[str, date]:
    days = {"dmy": _day(third, second, first), "mdy": _day(third, first, second)}
    if len(third) <= 2:
        days["ymd"] = _day(first, second, third)
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) > 1:
        with suppress(ValueError):
            return date(int(year) + 2000 * (len(year) == 2), _MONTHS.get(month) or int(month), int(day))
    return None
