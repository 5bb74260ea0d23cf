"""A long report's cached pages are those that adding everything up would give."""

from datetime import timedelta
from random import Random

import pytest
from django.db import transaction
from django.db.models import F

from benchmarks.fairness import history
from benchmarks.games import START
from rounds.actor import Actor
from rounds.ledger.derived import rebuild_totals
from rounds.ledger.log import open_log
from rounds.models import PlayerTotal
from rounds.tests.cases.steps import correct
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send


def paged(api, report, **query):
    page = api.get(f"/api/v1/reports/{report}/", {"limit": 17, **query}).json()
    subjects = [next(iter(row.values())) for row in page["results"]]
    while page["next"]:
        page = api.get(page["next"]).json()
        subjects += [next(iter(row.values())) for row in page["results"]]
    return subjects


def added_up(api, report, **query):
    lines = api.get(f"/api/v1/reports/{report}/", {"format": "csv", **query}).getvalue().decode().splitlines()
    return [line.partition(",")[0] for line in lines[1:]]


@pytest.mark.parametrize(
    ("report", "query"),
    [
        ("players", {}),
        ("players", {"ordering": "banker_win_rate,-player", "since": "2026-03-20", "until": "2026-05-10"}),
        ("tables", {"ordering": "-bet"}),
    ],
)
def test_the_order_follows_new_and_withdrawn_rounds(source, api, report, query):
    random, ids = Random(1), []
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


def test_the_order_of_a_log_that_was_restored_and_has_regrown_is_not_trusted(source, api):
    with transaction.atomic():
        record(source, a_round())
        assert paged(api, "players") == ["alice", "bob"]
        transaction.set_rollback(True)
    send(source, a_round(alice={"player": "cy"}), a_round("R2"))
    assert paged(api, "players") == ["alice", "cy", "bob"]


def test_a_tables_sums_follow_new_corrected_and_ended_rounds(source, api, make_user):
    ann = Actor.of_user(make_user("ann", "Auditors", "Operators"))
    record(source, a_round("elsewhere", table="T2", alice={"player": "cy"}, bob={"player": "di"}))

    def rounds_and_net():
        rows = api.get("/api/v1/reports/players/?table=T1").json()["results"]
        return {row["player"]: (row["rounds"], row["net"]) for row in rows}

    first = record(source, a_mispaid_round()).id
    assert rounds_and_net() == rounds_and_net() == {"alice": (1, "20.00"), "bob": (1, "-20.00")}
    second = record(source, a_round("R2", bob={"player": "eve"})).id
    correct(first, ann)
    assert rounds_and_net() == {"alice": (2, "20.00"), "bob": (1, "-10.00"), "eve": (1, "-10.00")}
    correct(second, ann, "withdraw")
    assert rounds_and_net() == {"alice": (1, "10.00"), "bob": (1, "-10.00")}
    correct(first, ann, "void")
    assert rounds_and_net() == {"alice": (0, "0.00"), "bob": (0, "0.00")}


def test_a_round_that_is_made_void_and_later_withdrawn_is_taken_out_once(source, api, make_user):
    ann = Actor.of_user(make_user("ann", "Auditors", "Operators"))
    first, *_others = send(source, a_round(), a_round("R2"), a_round("R3", table="T2"))

    def rounds():
        return [row["rounds"] for row in api.get("/api/v1/reports/players/?table=T1").json()["results"]]

    assert rounds() == [2, 2]
    for kind in ("void", "withdraw"):
        correct(first.record.id, ann, kind)
        assert rounds() == [1, 1]


def test_what_was_cached_is_not_used_after_a_rebuild(source, api):
    record(source)
    PlayerTotal.objects.update(net=-F("net"))
    assert paged(api, "players", limit=1) == ["bob", "alice"]
    with open_log(source, "test") as log:
        rebuild_totals(log)
    assert paged(api, "players", limit=1) == ["alice", "bob"]
