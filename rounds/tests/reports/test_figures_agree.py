"""Every linked figure equals what its rounds add up to in their export, and what the report's CSV says."""

import csv
import io
import re
from contextlib import suppress
from decimal import Decimal
from functools import cache
from html import unescape
from itertools import groupby
from operator import itemgetter

import pytest
from django.core.management import CommandError, call_command

from rounds.actor import Actor
from rounds.reports.deck import HAND_TYPES
from rounds.reports.findings import FINDINGS, FINDINGS_BY_DAY
from rounds.reports.pages.listing import csv_url, figure
from rounds.reports.report import Kind
from rounds.reports.room import DAILY, PLAYERS, TABLES
from rounds.reports.selection import Selection
from rounds.tests.cases.steps import correct
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round, a_shared_round, send


@pytest.fixture
def played(source, make_user):
    """Each kind of round: right, mispaid, corrected, void and withdrawn."""
    ann, taxed = Actor.of_user(make_user("ben", "Auditors", "Operators")), {"commission_percent": 5}
    others_fault = a_shared_round("B3")
    others_fault["bettors"][1]["paid"] = 1
    lacks_a_bet = a_shared_round("B4", partial=True, banker={"player": "alice"})
    lacks_a_bet["bettors"][2]["bets"] = [{"seat": 2}]
    rounds = [
        a_round("R1", alice={"paid": "9.50", "claimed_type": "niu_9"}, rules=taxed),
        a_round("R2", alice={"player": "bob"}, bob={"player": "carol"}, table="T2"),
        a_partial_round("P1"),
        a_partial_round("P2", bob={"paid": 4}, played_at="2026-03-02T12:00:00Z"),
        a_round(
            "P3", alice={"paid": 19, "tax": 1}, bob={"bet": None, "paid": -20}, partial=True, rules=taxed
        ),
        a_shared_round("B1"),
        a_shared_round("B2", banker={"player": "alice", "paid": 12}, bob={"paid": -25}, table="T2"),
        others_fault,
        lacks_a_bet,
    ]
    send(source, *rounds)
    for kind in ("resettle", "void", "withdraw"):
        for result in send(
            source, a_mispaid_round(f"R {kind}"), a_shared_round(f"B {kind}", bob={"paid": -5})
        ):
            correct(result.record.id, ann, kind)


def table_of(response):
    body = response.getvalue()
    assert response.status_code == 200, body
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))


def gap(seat, column):
    """How far a seat's `paid` or `net` is above its due, or above the range that the log leaves for that."""
    if not seat[column] or seat["role"] == "box":
        return 0
    low, high = (seat["due"] or seat["due_low"] or "-inf"), (seat["due"] or seat["due_high"] or "inf")
    return Decimal(seat[column]) - sorted(map(Decimal, (low, seat[column], high)))[1]


def house_of(seats):
    """Where a round lacks results, the house is known to have kept only the commission."""
    house_banks = any(seat["role"] == "banker" and not seat["player"] for seat in seats)
    lacks_results = seats[0]["partial"] and any(not seat["net"] for seat in seats) and not house_banks
    return total("commission", seats) if lacks_results else -total("net", seats)


def total(column, seats):
    return sum(Decimal(seat[column] or 0) for seat in seats)


def recounted(key, row, seats, player):
    """A figure from the exported seats of its rounds."""
    own = [seat for seat in seats if player in ("", seat["player"])]
    standing = [seat for seat in own if seat["status"] != "void"]
    rounds = [list(of_round) for _id, of_round in groupby(seats, itemgetter("round_id"))]
    figure = re.sub("^(banker|player)_", "", key)
    if figure in ("rounds", "wins", "void", "flagged", "partly_checked"):
        return len(rounds)
    if figure.startswith("wrong_"):
        return sum(figure in seat["findings"].split() for seat in own)
    wins = sum(
        seat["outcome"] == "win" if seat["outcome"] else Decimal(seat["due"] or seat["paid"] or 0) > 0
        for seat in own
    )
    return {
        "seen": sum(seat["type"] == row.get("type") for seat in own),
        "win_rate": round(wins / len(own), 8),
        "bet": total("bet", [seat for seat in own if seat["role"] != "banker"]),
        "net": total("net", own),
        "due": total("net", own) - sum(gap(seat, "net") for seat in own),
        "commission": total("commission", seats),
        "house": sum(map(house_of, rounds)),
        "unexplained": -sum(gap(seat, "net") for seat in seats),
        "underpaid": sum(max(-gap(seat, "paid"), 0) for seat in own),
        "overpaid": sum(max(gap(seat, "paid"), 0) for seat in own),
        "still_owed": sum(max(-gap(seat, "net"), 0) for seat in standing),
        "still_overpaid": sum(max(gap(seat, "net"), 0) for seat in standing),
    }[figure]


@pytest.mark.parametrize("asker", ["auditor", "auditor, of bob", "auditor, at T1", "bob"])
def test_a_figure_agrees_with_the_rounds_behind_it_and_with_its_csv(played, source, client_of, asker):
    client = client_of("bo", players=["bob"]) if asker == "bob" else client_of("ann", "Auditors")
    actor = Actor.of_user(client.get("/players/").context["user"])
    selection = Selection(actor, source, player="bob" * ("bob" in asker), table="T1" * ("T1" in asker))
    exported = cache(lambda query: table_of(client.get(f"/api/v1/exports/rounds.csv?{query}")))
    disagreements, checked = [], 0
    for report in (PLAYERS, DAILY, TABLES, FINDINGS, FINDINGS_BY_DAY, HAND_TYPES):
        rows = report.page(report.rows(selection)).rows
        for row, written in zip(rows, table_of(client.get(csv_url(selection, report.name))), strict=True):
            for column in report.columns[1:]:
                if not (link := re.search(r'href="[^?]*\?([^"]*)"', str(figure(selection, column, row)))):
                    continue
                seats = exported(unescape(link[1]))
                counted = recounted(column.key, row, seats, row.get("player", selection.player))
                shown = Decimal(row[column.key]) / (100 if column.kind in (Kind.AMOUNT, Kind.GAIN) else 1)
                assert float(written[column.key]) == float(shown)
                checked += 1
                if float(counted) != float(shown):
                    disagreements.append(
                        (report.name, row[report.columns[0].key], column.key, shown, counted)
                    )
    assert not disagreements, "\n".join(map(str, disagreements))
    assert checked > 20


@pytest.mark.thorough
def test_a_real_log_that_lacks_results_has_the_figures_of_its_export(source, api, server_logs, tmp_path):
    log, profile, rules = (
        server_logs / "h5server.jsonl.gz",
        tmp_path / "profile.toml",
        tmp_path / "rules.toml",
    )
    # The verdict is incomplete, which is an exit code of its own.
    with suppress(CommandError):
        call_command("check_log", log, "--save-profile", profile, "--save-rules", rules)
    call_command("import_rounds", log, "--profile", profile, "--rules", rules, "--timezone", "Asia/Shanghai")
    seats, days = (
        table_of(api.get(f"/api/v1/{route}")) for route in ("exports/rounds.csv", "reports/daily/?format=csv")
    )
    assert any(not seat["net"] for seat in seats)
    for column in ("net", "commission"):
        assert total(column, days) == total(column, seats) != 0
