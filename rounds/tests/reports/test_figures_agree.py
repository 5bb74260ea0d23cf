"""Every linked figure equals what its rounds add up to in their export, and what the report's CSV says."""

import csv
import io
import re
from decimal import Decimal
from functools import cache
from html import unescape

import pytest

from rounds.actor import Actor
from rounds.reports.deck import HAND_TYPES
from rounds.reports.findings import FINDINGS, FINDINGS_BY_DAY
from rounds.reports.pages.figures import figure
from rounds.reports.pages.listing import csv_url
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
    body = b"".join(response.streaming_content) if response.streaming else response.content
    assert response.status_code == 200, body
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))


def recounted(key, row, seats, player):
    """A figure from the exported seats of its rounds, or None if only their being there can be checked."""
    own = [seat for seat in seats if player in ("", seat["player"])]
    figure = re.sub("^(banker|player)_", "", key)

    def total(column, among):
        return sum(Decimal(seat[column] or 0) for seat in among)

    if figure in ("rounds", "wins", "void", "flagged", "partly_checked"):
        return len({seat["round_id"] for seat in seats})
    if figure.startswith("wrong_"):
        return sum(figure in seat["findings"].split() for seat in own)
    return {
        "seen": sum(seat["type"] == row.get("type") for seat in own),
        "bet": total("bet", [seat for seat in own if seat["role"] != "banker"]),
        "net": total("net", own),
        "commission": total("commission", seats),
    }.get(figure)


@pytest.mark.parametrize("asker", ["auditor", "auditor, of bob", "auditor, at T1", "bob"])
def test_a_figure_agrees_with_the_rounds_behind_it_and_with_its_csv(played, source, client_of, asker):
    client = client_of("bo", players=["bob"]) if asker == "bob" else client_of("ann", "Auditors")
    actor = Actor.of_user(client.get("/players/").context["user"])
    selection = Selection(actor, source, player="bob" * ("bob" in asker), table="T1" * ("T1" in asker))
    exported = cache(lambda query: table_of(client.get(f"/api/v1/exports/rounds.csv?{query}")))
    disagreements, checked = [], 0
    for report in (PLAYERS, DAILY, TABLES, FINDINGS, FINDINGS_BY_DAY, HAND_TYPES):
        rows = report.page(report.rows(selection)).rows
        for row, written in zip(rows, table_of(client.get(csv_url(selection, report))), strict=True):
            for column in report.columns[1:]:
                if not (link := re.search(r'href="[^?]*\?([^"]*)"', str(figure(selection, column, row)))):
                    continue
                seats = exported(unescape(link[1]))
                counted = recounted(column.key, row, seats, row.get("player", selection.player))
                shown = Decimal(row[column.key]) / (100 if column.kind in (Kind.AMOUNT, Kind.GAIN) else 1)
                assert float(written[column.key]) == float(shown)
                checked += counted is not None
                if not seats or counted not in (None, shown):
                    disagreements.append(
                        (report.name, row[report.columns[0].key], column.key, shown, counted)
                    )
    assert not disagreements, "\n".join(map(str, disagreements))
    assert checked > 20
