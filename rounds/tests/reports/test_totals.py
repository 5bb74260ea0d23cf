from collections import Counter
from datetime import date

import pytest
from django.db import connection
from django.db.models import F

from rounds.audit import totals
from rounds.ledger.derived import rebuild_totals
from rounds.ledger.load import load_rounds
from rounds.ledger.log import open_log
from rounds.models import Discrepancy, PlayerTotal, Round, TableTotal
from rounds.sources.services import change_source
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, send

MARCH_2 = date(2026, 3, 2)


@pytest.fixture
def played(source):
    send(source, a_round("R1"), a_mispaid_round("R2", played_at="2026-03-02T18:00:00Z"))
    send(source, a_round("R3", played_at="2026-03-02T01:00:00Z", rules="casino"))
    return source


def differences(source):
    gaps, salt = Counter(), 2**59 + 1
    for pk in Round.objects.order_by("-pk").values_list("pk", flat=True):
        gaps.update(totals.counted_checksums(source, load_rounds([pk]), salt))
    for part in totals.stored_checksums(source, salt):
        gaps.subtract(part)
    return totals.differences(gaps)


def test_totals_kept_while_recording_are_what_the_rounds_add_up_to(played):
    assert differences(played) == []


@pytest.mark.parametrize(
    ("model", "change", "totals"),
    [
        (TableTotal, {"card_51": F("card_51") + 1}, "tables"),
        (TableTotal, {"table": "T2"}, "tables"),
        (PlayerTotal, {"net": -F("net")}, "players"),
        (Discrepancy, {"still_owed": 0}, "findings"),
        (Discrepancy, None, "findings"),
        (PlayerTotal, None, "players"),
    ],
)
def test_the_check_names_the_day_that_was_changed_and_a_rebuild_mends_it(played, model, change, totals):
    rows = model.objects.filter(day=MARCH_2)
    rows.update(**change) if change else rows.delete()
    assert differences(played) == [(totals, MARCH_2)]

    with open_log(played, "test") as log:
        rebuild_totals(log)
    assert differences(played) == []


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite keeps text in a number's column")
def test_garbage_in_the_totals_is_a_difference(played):
    with connection.cursor() as cursor:
        cursor.execute("UPDATE rounds_playertotal SET net = 'lots'")
    assert differences(played) == [("players", None), ("players by month", None)]


def test_a_new_zone_moves_the_days(played):
    source = change_source(source=played, actor=OPERATOR, timezone="Asia/Shanghai")
    assert sorted(day.day for day in TableTotal.objects.values_list("day", flat=True)) == [1, 2, 3]
    assert differences(source) == []
