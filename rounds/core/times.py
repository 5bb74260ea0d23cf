"""Parses the time of a round. A time that could be two instants is an error, never a guess."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from rules import RulesError
from rules.engine.errors import AmbiguousError
from rules.engine.messages import Message, quote
from rules.engine.values import is_scalar

EARLIEST = datetime(2000, 1, 1, tzinfo=UTC)
CLOCK_SLACK = timedelta(days=1)
EXCEL_EPOCH = date(1899, 12, 30)
LARGEST_OFFSET = timedelta(hours=14)
ONLINE_SINCE = 2015
LONGEST_TEXT = 80

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# `fromisoformat` alone is too forgiving: it reads 2026-03-01+08:00 as eight in the morning.
_ISO = re.compile(
    r"[0-9-]{10}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?"
    r"(Z|\+(0[0-9]|1[0-4]):[0-5][0-9]|-(0[0-9]|1[0-2]):00)?"
)
_NUMBER = re.compile(r"([0-9]+)(?:[.,]([0-9]+))?")
# .NET's milliseconds are in UTC, whatever offset follows them.
_DOT_NET = re.compile(r"\\?/date\(([0-9]+)(?:[+-][0-9]{4})?\)\\?/")
# Its ticks are tenths of a microsecond since the year 1, by the clock on the wall.
_TICKS = re.compile(r"6[34][0-9]{16}")
_PARTS_AS_TEXT = re.compile(r"\[ ?20[0-9]{2}(?:, ?[0-9]{1,9}){2,6} ?\]")
# The names that libraries give to the parts of a time, from the year down.
_PART_NAMES = (
    "year wyear",
    "monthvalue monthofyear month wmonth",
    "dayofmonth day wday",
    "hourofday hour hours whour",
    "minuteofhour minute minutes min wminute",
    "secondofminute second seconds sec wsecond",
    "nano nanos nanoseconds",
)
_IN_TEXT = re.compile(
    r"(?<![0-9])(?:[0-9]{1,4}[-/.年](?:[0-9]{1,2}|[A-Za-z]{3})[-/.月][0-9]{1,4}日?|20[0-9]{6}"
    r"|[A-Z][a-z]{2} [0-9]{1,2},? [0-9]{4})[ T_:,-]{1,3}[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]{1,9})?)?"
    r"(?: ?[AP]M\b)?(?:Z\b| ?[+-][0-9]{2}:?[0-9]{2}\b| UTC\b| GMT\b)?"
    r"|[A-Z][a-z]{2} +[0-9]{1,2} [0-9:]{8}(?: [A-Z]{3,4})? 20[0-9]{2}\b"
    r"|^\W?1[0-9]{9}(?:[0-9]{3}|\.[0-9]+)?\b"
)
_WEEKDAY = re.compile(
    r"\(?(\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b[.,]*|(星期|周|週)\w)\)?"
)
_CLOCK = re.compile(
    r"(?P<gap>[ ,t_:]*)(?:at )?(?P<before>上午|下午|早上|晚上|凌晨|中午)? ?(?!0\.)(?P<hour>[0-9]{1,2})"
    r"(?:[:.时時点點]?(?P<minute>[0-9]{2}|(?<=[:时時点點])[0-9])分?"
    r"(?:[:.]?(?P<second>[0-9]{2}|(?<=[:分])[0-9])(?:[.,](?P<fraction>[0-9]+))?秒?)?|[时時点點]|(?= ?[ap]))"
    r" ?(?P<after>[ap]\.?m\.?|上午|下午)?"
    r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<hours>[0-9]{1,2})(?::?(?P<minutes>[0-5][0-9]))?)?"
    r" ?(?P<name>[^\W\d][\w/ +=.-]*)?"
)
# Java and C put the year last: Mar 13 09:05:10 CST 2026.
_YEAR_LAST = re.compile(r"([a-z]{3} [0-9]{1,2}) ([0-9]{1,2}:[0-9:.]+(?: \S+)?) ([0-9]{4})")
_BRACKETS = str.maketrans("()[]", "    ")
# Names that mean one offset, wherever they are read. Any other must be the chosen zone's own, as CST is.
_HOURS_EAST = {
    **dict.fromkeys(("utc", "gmt", "coordinated universal time"), 0),
    **dict.fromkeys(("ict", "wib"), 7),
    **dict.fromkeys(("hkt", "sgt", "myt", "pht", "beijing", "beijing time", "china standard time"), 8),
    **dict.fromkeys(("北京", "北京时间", "北京時間", "中国标准时间", "台北標準時間", "香港時間"), 8),
    **dict.fromkeys(("jst", "kst"), 9),
}
_LOCAL = ("local", "local time", "本地时间", "当地时间")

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
    re.compile(rf"{_DAY}-(?P<m>[0-9]{{1,2}})月 ?-{_YEAR}"),
    re.compile(rf"(?P<m>[a-z]{{3,9}})[-/. ]*{_DAY}[-/., ]+{_YEAR}"),
]
_SHORT_YEAR = re.compile(r"([0-9]{2})[-/. ]?([a-z]{3,9})[-/. ]?([0-9]{2})(?![0-9:])")
_NUMBERS = re.compile(r"([0-9]{1,2})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{1,2})(?![0-9:])")


def is_ahead_of_clock(moment: datetime) -> bool:
    return moment > datetime.now(UTC) + CLOCK_SLACK


def read_time(value: object, zone: tzinfo | None, date_order: str | None = None) -> datetime:
    """The instant, in UTC. A time without an offset is in `zone`."""
    moment = value if isinstance(value, datetime) else parse_time(value, zone, date_order)
    if not EARLIEST.year - 1 <= moment.year < 9999:
        raise out_of_range(value)
    if moment.tzinfo is None:
        moment = _in_zone(moment, zone, value)
    moment = moment.astimezone(UTC)
    if moment < EARLIEST:
        raise out_of_range(value)
    return moment


def read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        message = Message(
            "%(name)s is not a time zone. Use a name like Asia/Shanghai or UTC.", name=quote(name)
        )
        raise RulesError("bad_value", message, "timezone") from None


def from_serial(days: Decimal, epoch: date = EXCEL_EPOCH) -> datetime:
    """A spreadsheet's date, to the millisecond if its digits reach that far and else to the second."""
    step = 1 if days != round(days, 8) else 1000
    return datetime.combine(epoch, time()) + timedelta(milliseconds=round(days * 86_400_000 / step) * step)


def time_in(text: str) -> str:
    """The first time in a text such as the prefix of a log's line, as it is written. Empty if it has none."""
    found = _IN_TEXT.search(text)
    return found[0].lstrip("[(<") if found else ""


def parse_time(value: object, zone: tzinfo | None, date_order: str | None) -> datetime:
    """The time as it is written, which has no zone if the text gives none."""
    text = str(value).strip() if is_scalar(value) else ""
    if isinstance(value, Decimal) and "E+" in text and value.adjusted() < LONGEST_TEXT:
        text = f"{value:f}"  # Java writes a large double with all of its digits, and an exponent.
    try:
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        if isinstance(value, dict):
            return _from_named_parts(value)
        if isinstance(value, list):  # The day and the clock may each be a list.
            return _from_parts([part for some in value for part in (some if type(some) is list else [some])])
        if _PARTS_AS_TEXT.fullmatch(text):
            return _from_parts(text[1:-1].split(","))
        if len(text) <= LONGEST_TEXT:
            text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
            if moment := _from_number(text) or _from_words(text, zone, date_order, value):
                return moment
    except RulesError:
        raise
    except (ValueError, OverflowError):
        pass
    message = Message("%(value)s is not a time. Write it like 2026-03-01T20:15:00+08:00.", value=quote(value))
    raise RulesError("bad_time", message)


def _from_parts(parts: Sequence[object]) -> datetime:
    """The year, month and day, and as much of the clock as is not zero, down to nanoseconds."""
    year, month, day, *clock = (_MONTHS.get(str(part).lower()) or int(str(part)) for part in parts)
    hour, minute, second, nanoseconds = clock + [0] * (4 - len(clock))
    return datetime.combine(date(year, month, day), time(hour, minute, second, nanoseconds // 1000))


def _from_named_parts(value: dict[str, object]) -> datetime:
    """A day and a clock, which may be objects of their own, or else seconds since 1970."""
    inner = [part for name in ("date", "time") if isinstance(part := value.get(name), dict)]
    named = {name.lower().replace("_", ""): part for each in (value, *inner) for name, part in each.items()}
    parts = [next((named[name] for name in names.split() if name in named), 0) for names in _PART_NAMES]
    # A Java calendar counts months from 0, and a zone beside the parts would move the instant.
    if ("hourofday" in named and "month" in named) or named.keys() & {"offset", "zone", "timezone"}:
        raise ValueError(value)
    if parts[0]:
        return _from_parts(parts)
    seconds = int(str(named.get("epochsecond", named.get("seconds"))))
    return _UNIX_EPOCH + timedelta(seconds=seconds, microseconds=int(str(parts[-1])) // 1000)


def _from_number(text: str) -> datetime | None:
    """Within the years that we accept, the count of digits tells the units apart."""
    if _TICKS.fullmatch(text):
        return datetime.combine(date.min, time()) + timedelta(microseconds=int(text) // 10)
    if dot_net := _DOT_NET.fullmatch(text):
        text = dot_net[1]
    number = _NUMBER.fullmatch(text)
    if number is None:
        return None
    digits, amount = len(number[1]), Decimal(text.replace(",", "."))
    if digits == 5:
        return from_serial(amount)
    if digits in (8, 12, 14) and text.startswith("20"):  # 20260301201500
        return None
    nanoseconds = 10**9 if digits <= 10 else 10**6 if digits <= 13 else 1000 if digits <= 16 else 1
    return _UNIX_EPOCH + timedelta(microseconds=int(amount * nanoseconds) // 1000)


def _from_words(text: str, zone: tzinfo | None, date_order: str | None, written: object) -> datetime | None:
    text = " ".join(_WEEKDAY.sub(" ", text).translate(_BRACKETS).split())
    if year_last := _YEAR_LAST.fullmatch(text):
        text = year_last.expand(r"\1 \3 \2")
    days, rest = split_date(text)
    parts = _CLOCK.fullmatch(rest or "00:00")
    clock = parts and _clock(parts)
    if not parts or clock is None or not days or (date_order and date_order not in days):
        return None
    readings = [days[date_order]] if date_order else sorted(set(days.values()))
    if len(readings) > 1 and _SHORT_YEAR.match(text):
        # The day nearly always comes first. Only a year too early for online play is in doubt.
        day_first, latest = days["dmy"], datetime.now(UTC).date()
        if not (day_first.year < ONLINE_SINCE and day_first < days["ymd"] <= latest):
            readings = [day_first]
    if len(readings) > 1:
        message = Message(
            "%(value)s could be %(one)s or %(other)s.",
            value=quote(written),
            one=readings[0],
            other=readings[1],
        )
        raise AmbiguousError("bad_time", message, "date_order")
    moment = datetime.combine(readings[0], clock)
    # A name after an offset only repeats it.
    if moment.tzinfo or not parts["name"] or parts["name"] in _LOCAL:
        return moment
    return _in_named_zone(moment, parts["name"], zone, written)


def _in_named_zone(local: datetime, name: str, zone: tzinfo | None, written: object) -> datetime | None:
    for fold in (0, 1) if zone else ():
        if str((moment := local.replace(tzinfo=zone, fold=fold)).tzname()).lower() == name:
            return moment
    if name in _HOURS_EAST:
        return local.replace(tzinfo=timezone(timedelta(hours=_HOURS_EAST[name])))
    if "/" in name and name in _zone_names():
        return _in_zone(local, ZoneInfo(_zone_names()[name]), written)
    if not re.fullmatch("[a-z]{2,4}t", name):
        return None
    message = Message(
        "Several zones may be called %(name)s, and the chosen one is not so called at %(value)s.",
        name=name.upper(),
        value=quote(written),
    )
    raise AmbiguousError("bad_time", message, "timezone")


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _clock(parts: re.Match[str]) -> time | None:
    hour, half = int(parts["hour"]), parts["before"] or parts["after"]
    if half in ("上午", "早上", "凌晨") or (half and half[0] == "a"):
        if hour > 12:
            return None
        hour %= 12
    elif half == "晚上" and not hour % 12 > 4:  # People differ on which day is meant after midnight.
        return None
    elif half and hour < (3 if half == "中午" else 12):
        hour += 12
    zone = UTC if parts["utc"] else None
    if parts["sign"]:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        if offset > LARGEST_OFFSET or _is_period(parts, offset):
            return None
        zone = timezone(-offset if parts["sign"] == "-" else offset)
    microsecond = int((parts["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(parts["minute"] or 0), int(parts["second"] or 0), microsecond, zone)


def _is_period(parts: re.Match[str], offset: timedelta) -> bool:
    """Whether what looks like an offset may be the round's end, as in 09:05-09:06."""
    joined = parts.string[parts.start("sign") - 1].isdigit()
    if parts["sign"] != "-" or not parts["minutes"] or not joined or "t" in parts["gap"]:
        return False
    length = offset - timedelta(hours=int(parts["hour"]), minutes=int(parts["minute"] or 0))
    is_usual_offset = bool(parts["second"]) and parts["minutes"] in ("00", "30")
    return timedelta() <= length <= timedelta(hours=1) and not is_usual_offset


def _in_zone(local: datetime, zone: tzinfo | None, written: object) -> datetime:
    if zone is None:
        message = Message("%(value)s has no offset, and no time zone has been chosen.", value=quote(written))
        raise AmbiguousError("bad_time", message, "timezone")
    moment = local.replace(tzinfo=zone, fold=0)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        message = Message(
            "Daylight saving skips or repeats %(value)s in %(zone)s. Give its offset.",
            value=quote(written),
            zone=zone,
        )
        raise RulesError("bad_time", message)
    return moment


def out_of_range(value: object) -> RulesError:
    return RulesError(
        "bad_time", Message("%(value)s is before 2000 or more than a day ahead.", value=quote(value))
    )


def split_date(text: str) -> tuple[dict[str, date], str]:
    """The day under each date order that gives one, and the rest of the text, which is in lower case."""
    if numbers := _NUMBERS.match(text):
        return _by_order(numbers[1], numbers[3], numbers[4]), text[numbers.end() :]
    if (short := _SHORT_YEAR.match(text)) and (days := _by_month_name(*short.groups())):
        return days, text[short.end() :]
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


@lru_cache(maxsize=1024)
def _by_month_name(first: str, month: str, last: str) -> dict[str, date]:
    """26-Mar-01 has its day first unless the order is ymd. Without an order, `_from_words` chooses."""
    day_first, year_first = _day(last, month, first), _day(first, month, last)
    days = {"dmy": day_first, "mdy": day_first, "ymd": year_first}
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) > 1:
        with suppress(ValueError):
            return date(int(year) + 2000 * (len(year) == 2), _MONTHS.get(month) or int(month), int(day))
    return None
