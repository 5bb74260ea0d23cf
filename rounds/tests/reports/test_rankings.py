"""A long report's remembered order gives the pages that adding everything up would."""

from datetime import timedelta
from random import Random

import pytest
from django.db import transaction

from benchmarks.fairness import START, history
from rounds.reports import rankings
from rounds.tests.cases.steps import correct
from rounds.tests.support import OPERATOR, a_round, record, send


@pytest.fixture(autouse=True)
def every_report_is_long(monkeypatch):
    monkeypatch.setattr(rankings, "LEAST_ROWS", 1)
    rankings._kept.clear()


def paged(api, report, **query):
    page = api.get(f"/api/v1/reports/{report}/", {"limit": 17, **query}).json()
    subjects = [next(iter(row.values())) for row in page["results"]]
    while page["next"]:
        page = api.get(page["next"]).json()
        subjects += [next(iter(row.values())) for row in page["results"]]
    return subjects


def added_up(api, report, **query):
    lines = api.get(f"/api/v1/reports/{report}/", {"format": "csv", **query}).text.splitlines()
    return [line.partition(",")[0] for line in lines[1:]]


@pytest.mark.parametrize(
    ("report", "query"),
    [
        ("players", {}),
        ("players", {"ordering": "banker_win_rate,-player", "since": "2026-03-20", "until": "2026-05-10"}),
        ("tables", {"ordering": "-bet"}),
    ],
)
def test_the_order_follows_new_and_withdrawn_rounds_without_being_made_again(source, api, report, query):
    random, ids, made = Random(1), [], set()
    for batch in range(3):
        rounds = [
            played
            | {"ref": f"{batch} {played['ref']}", "table": f"T{random.randrange(40)}"}
            | {"played_at": (START + timedelta(random.randrange(90))).isoformat()}
            for played in history(batch, 20)
        ]
        ids += [result.record.id for result in send(source, *rounds)]
        for _ in range(4):
            correct(ids.pop(random.randrange(len(ids))), OPERATOR, "withdraw")
        assert paged(api, report, **query) == added_up(api, report, **query)
        made |= set(rankings._kept.values())
    assert len(made) == 1


def test_the_order_of_a_log_that_was_restored_and_has_regrown_is_not_trusted(source, api):
    with transaction.atomic():
        record(source, a_round())
        assert paged(api, "players") == ["alice", "bob"]
        transaction.set_rollback(True)
    send(source, a_round(alice={"player": "cy"}), a_round("R2"))
    assert paged(api, "players") == ["alice", "cy", "bob"]
