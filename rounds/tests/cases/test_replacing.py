"""Judging rounds again, from the command and from the admin."""

import json

import pytest
from django.core.management import CommandError, call_command

from rounds.audit.services import audit_source
from rounds.cases import services
from rounds.cases.replacing import rejudge_rounds
from rounds.cases.services import add_note, decide_rounds, mark_applied
from rounds.core.schedule import Schedule
from rounds.ledger.replace import latest_round_id
from rounds.models import Proposal, Replacement, RoundState, Source
from rounds.tests.cases.steps import (
    an_import,
    basis,
    case_of,
    case_path,
    correct,
    dispute,
    set_limit,
    status_path,
)
from rounds.tests.cases.test_admin_lists import refs
from rounds.tests.support import OPERATOR, a_round, record
from rules import RuleSet
from rules.queries import find_rules
from rules.services import add_rules

REJUDGE = "/admin/rounds/round/rejudge/"


@pytest.fixture
def double(db):
    """Rules under which Bob does lose 20 in `a_mispaid_round`."""
    return add_rules(
        name="double", rule_set=RuleSet.from_options({"multipliers": {"niu_1": 2}}), by="test"
    ).named


def rejudge(round_id, rules, actor):
    return rejudge_rounds(
        bases={round_id: None}, rules=rules and Schedule(rules), reason="Other rules.", actor=actor
    )


def command(capsys, *arguments):
    call_command("rejudge_rounds", *arguments, "--reason", "Other rules.", "--json")
    return json.loads(capsys.readouterr().out)


def owed(api):
    return {row["player"]: row["total"] for row in api.get("/api/v1/reports/owed/").json()["results"]}


def test_the_command_previews_replaces_and_can_be_run_again(source, double, settings, capsys):
    settings.DECISIONS_AT_ONCE = 2
    imported, _ids = an_import(source, 3)
    whole = ("--import", str(imported.pk), "--rules", "double")
    preview = command(capsys, *whole, "--dry-run")
    assert (preview["flagged_before"], preview["flagged_after"], Replacement.objects.count()) == (0, 3, 0)
    assert command(capsys, *whole) == {"replaced": 3, "unchanged": 0, "left": []}
    assert command(capsys, *whole) == {"replaced": 0, "unchanged": 3, "left": []}
    assert command(capsys, "--ref", "N1", "--rules", "classic")["replaced"] == 1
    live = RoundState.objects.filter(vacated=0).order_by("ref").values_list("status", flat=True)
    assert list(live) == ["flagged", "ok", "flagged"]
    assert audit_source(source).problems == []


def test_an_operator_leaves_what_needs_an_auditor_or_does_not_fit_the_rules(source, mispaid, double, capsys):
    dispute(mispaid)
    with pytest.raises(CommandError) as stopped:
        command(capsys, "--ref", "R1", "--rules", "double")
    assert stopped.value.returncode == 1
    assert "an auditor must replace it" in capsys.readouterr().out
    jokers = record(source, a_round("J", bob={"cards": "4S 5S 8S 9C BJ"}, rules="wild_jokers"))
    assert "oker" in str(rejudge(jokers.id, double, OPERATOR).skipped[0].why)
    assert not Replacement.objects.exists()


def test_a_void_round_stays_void(mispaid, double, ann):
    correct(mispaid, ann, "void")
    assert "is void" in str(rejudge(mispaid, double, ann).skipped[0].why)


def test_what_was_paid_under_the_wrong_rules_is_taken_back_once(mispaid, double, ann, api):
    mark_applied(correction_id=correct(mispaid, ann).pk, actor=ann)
    assert rejudge(mispaid, double, ann).done == 1
    assert owed(api) == {"alice": "10.00", "bob": "-10.00"}
    rejudge(latest_round_id(mispaid), find_rules("classic"), ann)
    assert owed(api) == {}


@pytest.mark.parametrize("in_bulk", [False, True], ids=["on the case screen", "in bulk"])
def test_past_the_limit_a_second_auditor_approves_the_replacement(
    source, mispaid, double, ann, ben, client, in_bulk
):
    set_limit(5)
    assert rejudge(mispaid, double, ann).proposed == 1
    assert (Proposal.objects.get().kind, Replacement.objects.count()) == ("replace", 0)
    client.force_login(ben.user)
    for page in ("/admin/rounds/proposal/", f"/admin/rounds/round/{mispaid}/change/"):
        assert "→ double" in client.get(page).text
    if in_bulk:
        assert decide_rounds(bases={mispaid: None}, action="approve", reason="", actor=ann).done == 0
        decide_rounds(bases={mispaid: None}, action="approve", reason="", actor=ben)
    else:
        client.post(f"/admin/rounds/round/{mispaid}/change/", {"action": "approve", "basis": basis(mispaid)})
    successor = case_of(latest_round_id(mispaid)).record
    assert (successor.rules.name, successor.status, successor.replaces) == ("double", "ok", mispaid)
    assert audit_source(source).problems == []


def test_a_status_link_follows_its_round(mispaid, double, ann, client):
    undecided, decided = dispute(mispaid), dispute(mispaid, "alice")
    services.decide(
        "reject",
        round_id=mispaid,
        dispute_id=decided.pk,
        reason="You were overpaid.",
        basis=basis(mispaid),
        actor=ann,
    )
    rejudge(mispaid, double, ann)
    followed = client.get(status_path(undecided))
    assert followed.context["found"].record.id == latest_round_id(mispaid)
    assert "has yet to decide" in followed.text
    assert all(
        words in client.get(status_path(decided)).text for words in ("has been replaced", "Your net now")
    )


def test_a_dispute_takes_its_notes_its_time_and_its_place_to_the_successor(
    source, mispaid, double, ann, auditor, api
):
    first, second = dispute(mispaid), dispute(record(source, a_round("R2")).id)
    add_note(round_id=mispaid, text="He rang twice.", actor=ann)
    sent = api.get(f"/api/v1/disputes/{first.pk}/").json()
    for rules in (double, find_rules("crazy")):
        rejudge(latest_round_id(mispaid), rules, ann)
    moved = api.get("/api/v1/disputes/?state=open&ref=R1").json()["results"][0]
    assert (moved["at"], moved["by"], moved["id"] > second.pk) == (sent["at"], sent["by"], True)
    assert refs(auditor, "dispute") == ["R1", "R2"]
    page = auditor.get(case_path(moved["round"])).text
    assert "He rang twice." in page
    assert "disputed no other round" not in page
    assert audit_source(source).problems == []


def test_without_rules_each_round_gets_those_of_the_sources_schedule(source, capsys, auditor):
    by_mode = {"when": {"mode": [2]}, "multipliers": {"niu_1": 3}}
    Source.objects.update(schedule={"override": [by_mode]})
    source.refresh_from_db()
    rounds = {
        "usual": {},
        "room": {"table": "T2"},
        "mode": {"mode": 2},
        "later": {"played_at": "2026-04-01T00:00:00Z"},
    }
    ids = [record(source, a_round(ref, **fields)).id for ref, fields in rounds.items()]
    by_room = {"when": {"table": ["T2"]}, "multipliers": {"niu_1": 2}}
    by_date = {"when": {"since": "2026-03-15T00:00:00+00:00"}, "multipliers": {"niu_1": 4}}
    Source.objects.update(schedule={"override": [by_mode, by_room, by_date]})

    page = auditor.get(REJUDGE, {"rounds": " ".join(map(str, ids))})
    own = page.context["rules_form"].fields["rules"].choices[0][0]
    assert "To replace: 2." in auditor.post(REJUDGE, {"rounds": " ".join(map(str, ids)), "rules": own}).text
    assert command(capsys, "--ref", *rounds) == {"replaced": 2, "unchanged": 2, "left": []}
    assert [case_of(latest_round_id(pk)).record.hands[0].due for pk in ids] == [1000, 2000, 3000, 4000]

    # A change to every room's rules does not make the round of the other mode a usual one.
    Source.objects.update(
        schedule={"override": [by_mode, {"when": {"table": ["T1"]}, "commission_percent": 10}]}
    )
    assert command(capsys, "--ref", "usual", "mode") == {"replaced": 1, "unchanged": 1, "left": []}
    assert "Select a valid choice" in auditor.post(REJUDGE, {"rounds": ids[0], "rules": own}).text


def test_the_admin_replaces_only_under_the_rules_and_the_basis_that_were_previewed(auditor, mispaid, double):
    ticked = auditor.post("/admin/rounds/flaggedround/", {"action": "rejudge", "_selected_action": mispaid})
    assert f'name="rounds" value="{mispaid}"' in ticked.text
    chosen = {"rounds": mispaid, "rules": "1 double"}
    preview = auditor.post(REJUDGE, chosen)
    assert "Flagged now: 1. Flagged afterwards: 0." in preview.text
    confirmed = chosen | {
        "previewed": "1 double",
        "seen": preview.context["seen"],
        "reason": "Yes.",
        "confirm": "",
    }
    assert "Nothing was replaced" in auditor.post(REJUDGE, confirmed | {"rules": "1 crazy"}).text
    dispute(mispaid)
    assert "Look at it again" in auditor.post(REJUDGE, confirmed, follow=True).text
    assert not Replacement.objects.exists()
    done = auditor.post(REJUDGE, confirmed | {"seen": f"{mispaid}:{basis(mispaid)}"}, follow=True)
    assert "This record replaces an earlier one" in done.text
    assert [auditor.get(REJUDGE + query).status_code for query in ("", "?imported=99", "?rounds=x")] == [
        404
    ] * 3
