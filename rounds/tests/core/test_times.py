from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from rounds.core.read_round import read_round
from rounds.core.times import read_time
from rounds.tests.imports.tables import reading
from rounds.tests.support import a_round
from rules import RulesError

SHANGHAI = ZoneInfo("Asia/Shanghai")
EVENING = datetime(2025, 3, 14, 12, 15, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        *("2025-03-14T20:15:00+08:00", "2025-03-14t12:15:00z", "2025-03-14 20:15", "2025-03-14 20:15:00.000"),
        *(
            "2025-03-14 17:45:00 +0530",
            "2025-03-14 07:15:00-05",
            "2025-03-14 12:15 UTC",
            "2025-03-14 20:15 GMT+8",
        ),
        *("2025/3/14 20:15:00", "2025.03.14 20.15.00", "20250314T201500", "20250314201500", 202503142015),
        *(
            "14/03/2025 20:15",
            "3/14/2025 8:15:00 PM",
            "3/14/25 8:15 pm",
            "14.03.2025, 20:15",
            "14-Mar-25 20:15",
        ),
        *("14 March 2025 20:15", "Mar 14th, 2025 at 8:15 p.m.", "Fri, 14 Mar 2025 12:15:00 GMT"),
        "Fri Mar 14 2025 20:15:00 GMT+0800 (China Standard Time)",
        *("2025年3月14日 20:15", "2025年03月14日20时15分00秒", "2025年3月14日 星期五 晚上8点15分"),
        *("2025/3/14 下午 08:15:00", "２０２５－０３－１４　２０：１５"),
        *(
            1741954500,
            "1741954500000",
            "1741954500.0",
            1741954500000000,
            Decimal("45730.84375"),
            "45730,84375",
        ),
    ],
)
def test_every_usual_spelling_gives_the_same_instant(written):
    assert read_time(written, SHANGHAI) == EVENING


@pytest.mark.parametrize(
    ("written", "local"),
    [
        ("2025年3月1日", "2025-03-01 00:00:00"),
        ("2025-03-01 12:05 AM", "2025-03-01 00:05:00"),
        ("2025-03-01 12:05 PM", "2025-03-01 12:05:00"),
        ("03/03/2025 9:05", "2025-03-03 09:05:00"),
        ("45717.791667", "2025-03-01 19:00:00"),
    ],
)
def test_the_edges_of_the_clock(written, local):
    assert f"{read_time(written, SHANGHAI).astimezone(SHANGHAI):%F %T}" == local


@pytest.mark.parametrize(
    "written",
    [
        *(
            "2025-03-01+08:00",
            "2025-02-30 10:00",
            "2025-03-01 25:00",
            "2025-03-01 13:00 AM",
            "2025-03-01 10:00 PST",
        ),
        *(
            "2025-03-01 0.25",
            "2025-03-01 10:00:00+08:99",
            "20:15",
            "3月1日",
            "1.74195E+12",
            "1999-12-31 23:59",
        ),
        *("2999-01-01", 0, -1, 10**40, True, [], "yesterday"),
    ],
)
def test_what_is_not_surely_a_time_is_refused(written):
    assert read_round(a_round(played_at=written), reading().conventions).code == "bad_time"


@pytest.mark.parametrize(
    ("written", "order", "day"),
    [("03/04/2025", "dmy", "04-03"), ("03/04/2025", "mdy", "03-04"), ("25/03/14", "ymd", "03-14")],
)
def test_two_readings_need_the_date_order(written, order, day):
    with pytest.raises(RulesError) as doubt:
        read_time(written, UTC)
    assert doubt.value.attr == "date_order"
    assert f"{read_time(written, UTC, order):%F}" == f"2025-{day}"


@pytest.mark.parametrize("written", ["2025-03-09 02:30", "2025-11-02 01:30"])
def test_daylight_saving_is_never_guessed(written):
    with pytest.raises(RulesError, match="Daylight saving"):
        read_time(written, ZoneInfo("America/New_York"))
