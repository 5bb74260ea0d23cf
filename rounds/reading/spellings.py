"""What a file's own values show about its date order and its decimal mark."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import filterfalse

from rounds.core.profile import Profile
from rounds.core.times import possible_orders, split_date
from rounds.reading.cells import clean_bet
from rounds.reading.stop import Stop
from rules import RulesError, parse_amount
from rules.engine.messages import Message, quote
from rules.engine.reading import LONGEST_REMEMBERED, MOST_REMEMBERED

_PLAIN_FRACTION = re.compile(r"[+-]?[0-9]+([.,])[0-9]{1,2}")
_THOUSANDS_OR_DECIMALS = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2}([.,])[0-9]{3}[^0-9.,]*")
_THREE_DECIMALS = re.compile(r",[0-9]{3}(?![0-9,.])")
_ISO_DAY = re.compile(r"[0-9]{4}-")
MOST_DAYS = 5000


@dataclass
class Spellings:
    # An example for each set of date orders that some date allows.
    orders: dict[frozenset[str], str] = field(default_factory=dict)
    # An example for each decimal mark that some amount proves, and for each that could be thousands too.
    marks: dict[str, str] = field(default_factory=dict)
    doubtful: dict[str, str] = field(default_factory=dict)
    # Whether amounts like 0,500 show that this file pads to three decimals.
    padded: bool = False
    # The start of each time, as written.
    days: set[str] = field(default_factory=set)
    # A file has the same amounts over and over, and a second look would show nothing new.
    _amounts_seen: set[str] = field(default_factory=set)

    def see_times(self, times: Iterable[str]) -> None:
        for text in times:
            if len(self.days) < MOST_DAYS:
                self.days.add(text[:10].partition(" ")[0])
            if orders := possible_orders(_plain(text)):
                self.orders.setdefault(orders, text)

    def see_amounts(self, amounts: Iterable[str]) -> None:
        if len(self._amounts_seen) > MOST_REMEMBERED:
            self._amounts_seen.clear()
        for written in filterfalse(self._amounts_seen.__contains__, amounts):
            self._amounts_seen.add(written[:LONGEST_REMEMBERED])
            text = _plain(written)
            if "," not in text and "." not in text:
                continue
            text = clean_bet(text)
            if plain := _PLAIN_FRACTION.fullmatch(text):
                self.marks.setdefault(plain[1], written)
            elif either := _THOUSANDS_OR_DECIMALS.fullmatch(text):
                self.doubtful.setdefault(either[1], written)
            elif len(marks := [mark for mark in ".," if _is_amount(text, mark)]) == 1:
                self.marks.setdefault(marks[0], written)
                self.padded |= marks == [","] and bool(_THREE_DECIMALS.search(text))

    def settle(self, profile: Profile, *, typed_numbers: bool) -> Profile:
        """The profile, with what the file decides. A workbook's real numbers say nothing of its text."""
        mark = self._decimal_mark(profile.decimal_mark)
        order = self._date_order(profile.date_order)
        if typed_numbers and order and self.orders:
            self._check_not_swapped(order)
        return replace(
            profile, date_order=order, decimal_mark=profile.decimal_mark if typed_numbers else mark
        )

    def _check_not_swapped(self, order: str) -> None:
        """Excel set to the other order swaps day and month where it can, and keeps the rest as text."""
        days = {text: day for text in self.days if (day := split_date(_plain(text))[0].get(order))}
        typed = [day for text, day in days.items() if _ISO_DAY.match(text)]
        written = [day for text, day in days.items() if not _ISO_DAY.match(text)]
        if not (typed and written and max(day.day for day in typed) <= 12 < min(day.day for day in written)):
            return
        swapped = [date(day.year, day.day, day.month) for day in typed]
        if _span(swapped + written) < _span(typed + written):
            message = Message(
                "Dates up to the 12th are date cells and later ones are text, so a spreadsheet has probably "
                "swapped their days and months. Import the file that this workbook was made from."
            )
            raise Stop(message, code="bad_time")

    def _date_order(self, given: str | None) -> str | None:
        if not self.orders:
            return given
        possible = frozenset.intersection(*self.orders)
        if given and possible and given not in possible:
            example = next(text for orders, text in self.orders.items() if given not in orders)
            message = Message(
                "The date order is set to %(order)s, but the file has %(value)s.",
                order=given,
                value=quote(example),
            )
            raise Stop(message, "date_order", "bad_time")
        if not given and not possible:
            one, other = sorted(self.orders, key=len)[:2]
            message = Message(
                "The file has dates in two orders: %(one)s and %(other)s.",
                one=quote(self.orders[one]),
                other=quote(self.orders[other]),
            )
            raise Stop(message, "date_order", "bad_time")
        return given or (min(possible) if len(possible) == 1 else None)

    def _decimal_mark(self, given: str | None) -> str | None:
        if given and self.doubtful and self.marks and given not in self.marks:
            message = Message(
                "The decimal mark is set to %(mark)s, but the file has %(value)s.",
                mark=quote(given),
                value=quote(next(iter(self.marks.values()))),
            )
            raise Stop(message, "decimal_mark", "bad_amount")
        if not given and "," in self.marks and "," in self.doubtful and not self.padded:
            message = Message(
                "%(one)s has a decimal comma, so %(other)s could be thousands or a fraction.",
                one=quote(self.marks[","]),
                other=quote(self.doubtful[","]),
            )
            raise Stop(message, "decimal_mark", "bad_amount")
        return given or (min(self.marks) if self.doubtful and len(self.marks) == 1 else None)


def _span(days: list[date]) -> timedelta:
    return max(days) - min(days)


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text[:100])


def _is_amount(text: str, mark: str) -> bool:
    try:
        parse_amount(text, mark)
    except RulesError:
        return False
    return True
