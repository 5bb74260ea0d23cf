"""Times as programs' libraries write them, and in the text before a line's JSON."""

from decimal import Decimal

import pytest

from rounds.core.times import read_time, read_zone, time_in
from rules import RulesError

ZONE = read_zone("Asia/Shanghai")
DAY, CLOCK = {"year": 2026, "month": 3, "day": 13}, {"hour": 20, "minute": 5, "second": 10}


@pytest.mark.parametrize(
    "written",
    [
        [2026, 3, 13, 20, 5, 10],
        "[2026, 3, 13, 20, 5, 10, 0]",
        [[2026, 3, 13], [20, 5, 10]],
        DAY | CLOCK,
        {f"w{name.title()}": part for name, part in (DAY | CLOCK).items()},
        "13-3月 -26 08.05.10.000000000 下午",
        "2026-03-13 20:05:10 +0800 CST m=+12.5",
        Decimal("1.77340351E12"),
        {"date": DAY, "time": CLOCK | {"nano": 0}},
        {"year": 2026, "month": "MARCH", "monthValue": 3, "dayOfMonth": 13, "dayOfYear": 72, **CLOCK},
        {"seconds": "1773403510"},
        {"_seconds": 1773403510, "_nanoseconds": 0},
        {"epochSecond": 1773403510, "nano": 0},
        "/Date(1773403510000+0800)/",
        "\\/Date(1773403510000)\\/",
        639090291100000000,
        1773403510000000000,
    ],
    ids=str,
)
def test_a_spelling_gives_the_instant(written):
    assert read_time(written, ZONE).isoformat() == "2026-03-13T12:05:10+00:00"


def test_a_list_may_leave_out_zeros_at_its_end():
    assert read_time([2026, 3, 13, 20, 5], ZONE).isoformat() == "2026-03-13T12:05:00+00:00"


@pytest.mark.parametrize(
    "written",
    [
        [],
        [58, 45, 51, 34, 8],
        [2026, 3, 13, 1, 1, 1, 1, 1],
        [2026, None, 1],
        {},
        CLOCK,
        {"year": 2026, "month": 2, "dayOfMonth": 13, "hourOfDay": 20},
        DAY | CLOCK | {"offset": {"totalSeconds": 0}},
    ],
    ids=str,
)
def test_parts_that_are_no_sure_instant_are_refused(written):
    with pytest.raises(RulesError, match=r"not a time|before 2000"):
        read_time(written, ZONE)


@pytest.mark.parametrize(
    "prefix",
    [
        "[2026-03-13 20:05:10] [INFO] settle - ",
        "2026-03-13 20:05:10,000 INFO 1234 ",
        "INFO 2026/03/13 20:05:10 game.go:12: ",
        "2026-03-13T12:05:10.000Z stdout F ",
        '192.0.2.1 - - [13/Mar/2026:20:05:10 +0800] "POST /settle" ',
        "[Fri Mar 13 20:05:10 2026] ",
        "[1773403510] ",
    ],
)
def test_the_time_in_a_prefix_is_found(prefix):
    assert read_time(time_in(prefix), ZONE).isoformat() == "2026-03-13T12:05:10+00:00"


def test_a_prefix_without_a_whole_time_has_none():
    assert time_in("Mar 13 20:05:10 host game[1234]: ") == ""
