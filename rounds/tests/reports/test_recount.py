"""After random rounds, corrections and withdrawals, every report equals a plain recount of the facts."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random

import pytest

from rounds.actor import Actor
from rounds.audit.services import audit_source
from rounds.cases.services import decide, open_dispute
from rounds.checking.fairness import verdict
from rounds.models import Dispute, RoundState
from rounds.sources.services import add_source, change_source
from rounds.tests.reports.recount import day_of, recount, without_zeros
from rounds.tests.support import OPERATOR, send
from rules import RulesError
from rules.engine.cards import TEXTS

PLAYERS = ["alice", "bob", "陈伟", "dee", "=eve", "fay"]
# Midnights near the ends of months, and the two nights on which New York changes its clocks.
NIGHTS = [datetime(*day, 4, tzinfo=UTC) for day in [(2025, 11, 2), (2025, 12, 1), (2026, 2, 1), (2026, 3, 9)]]
DAYS = ["2025-11-01", "2025-11-02", "2025-11-03", "2025-12-01", "2026-01-31", "2026-02-01", "2026-03-09"]
REPORTS = ["players", "daily", "tables", "findings", "findings/daily", "hand-types", "cards"]


def random_round(random, ref):
    rules = random.choice(["classic", "casino", "crazy", "showdown"])
    names = random.sample(PLAYERS, random.randint(2, 5))
    cards = random.sample(TEXTS, 5 * len(names))
    hands = []
    for seat, name in enumerate(names):
        hand = {
            "player": name,
            "cards": cards[5 * seat : 5 * seat + 5],
            "bet": random.choice([5, "12.50", 40]),
        }
        hand["banker"] = seat == 1 and rules != "showdown"
        hand["robot"] = random.choice([None, False, True])
        if random.random() < 0.15:
            hand["paid"] = random.randint(-50, 50)
        if random.random() < 0.1:
            hand["claimed_type"] = random.choice(["no_niu", "niu_3"])
        hands.append(hand)
    played_at = random.choice(NIGHTS) + timedelta(minutes=30 * random.randint(-55, 55))
    table = random.choice(["T1", "T2", ""])
    return {"ref": ref, "played_at": played_at.isoformat(), "table": table, "rules": rules, "hands": hands}


def work_on_a_round(random, source, auditor):
    state = random.choice(RoundState.objects.filter(source=source).order_by("pk"))
    about = {"reason": "Checked.", "basis": state.last_index, "actor": auditor}
    step = random.choice(["resettle", "top_up", "adjust", "void", "withdraw", "accept", "dispute", "reject"])
    # Not every step fits every round.
    with suppress(RulesError):
        if step == "accept":
            decide("accept", round_id=state.pk, **about)
        elif step == "dispute":
            open_dispute(round_id=state.pk, player=random.choice(PLAYERS), message="Wrong.", actor=auditor)
        elif step == "reject" and (dispute := Dispute.objects.order_by("pk").last()):
            basis = RoundState.objects.get(round=dispute.round_id).last_index
            decide("reject", round_id=dispute.round_id, dispute_id=dispute.pk, **about | {"basis": basis})
        elif step != "reject":
            amounts = {random.randint(1, 2): random.randint(-3000, 3000)} if step == "adjust" else None
            decide(step, round_id=state.pk, amounts=amounts, **about)


def read(api, report, filters):
    rows = api.get(f"/api/v1/reports/{report}/", filters).json()["results"]
    return {row.pop(next(iter(row))): row for row in rows}


def compare(api, rounds, zone, filters):
    counted = recount(rounds, zone, **filters)
    for report in REPORTS:
        rows = read(api, report, filters)
        if report == "hand-types":
            expected = {key: row.pop("expected") for key, row in counted.get(report, {}).items()}
            assert {key: row["expected"] for key, row in rows.items()} == pytest.approx(expected, abs=1e-4)
        ratios = ("win_rate", "share", "chance", "expected")
        figures = {
            key: {name: Decimal(value) for name, value in row.items() if not name.endswith(ratios)}
            for key, row in rows.items()
        }
        assert without_zeros(figures) == without_zeros(counted.get(report, {})), (report, filters)
        if report in ("players", "daily", "tables"):
            assert rows.keys() == counted.get(report, {}).keys(), (report, filters)
    strengths = {
        key: (row["rounds"], row["strength"]) for key, row in read(api, "fairness/players", filters).items()
    }
    assert strengths == {
        name: (row["hands"], round(row.get("strength", 0) / row["hands"], 8))
        for name, row in counted.get("strength", {}).items()
    }


def compare_disputes(api, zone, filters):
    counted = Counter()
    for dispute in Dispute.objects.all():
        played = api.get(f"/api/v1/rounds/{dispute.round_id}/").json()
        counted[dispute.stage.value] += (
            filters.get("since", "") <= day_of(played, zone) < filters.get("until", "9")
            and filters.get("player") in (None, dispute.player.name)
            and filters.get("table") in (None, played["table"])
        )
    assert +Counter({key: row["disputes"] for key, row in read(api, "disputes", filters).items()}) == +counted


@pytest.mark.parametrize("seed", [0, 2, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in (1, 3))])
def test_every_report_equals_a_recount(seed, source, api, make_user, monkeypatch):
    monkeypatch.setattr(verdict, "LEAST_ROUNDS", 1)
    monkeypatch.setattr(verdict, "LEAST_HANDS", 1)
    random, auditor = Random(seed), Actor.of_user(make_user("ann", "Auditors"))
    send(add_source(name="other", actor=OPERATOR), *(random_round(random, f"X{n}") for n in range(5)))
    for batch in range(4):
        # Refs repeat, so some rounds are conflicts and some take the place of a withdrawn one.
        send(source, *(random_round(random, f"R{random.randrange(70)}") for _ in range(15)))
        if batch == seed % 3:
            source = change_source(source=source, timezone="America/New_York", actor=OPERATOR)
        for _ in range(15):
            work_on_a_round(random, source, auditor)

    rounds = api.get("/api/v1/rounds/").json()["results"]
    assert {"ok", "corrected", "void"} <= {each["status"] for each in rounds}
    since, until = sorted(random.sample(DAYS, 2))
    for days in ({}, random.choice([{"since": since}, {"until": until}]), {"since": since, "until": until}):
        player, table = {"player": random.choice(PLAYERS)}, {"table": random.choice(["T1", "T2"])}
        for filters in (days, days | player, days | table, days | player | table):
            compare(api, rounds, source.zone, filters)
        compare_disputes(api, source.zone, days | random.choice([{}, player, table]))

    assert audit_source(source).problems == []
