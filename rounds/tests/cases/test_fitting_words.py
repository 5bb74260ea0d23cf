"""An auditor is offered the steps that fit the case, in words that fit the facts."""

import re

import pytest

from rounds.cases import services
from rounds.models import Correction, Decline, Dispute
from rounds.tests.cases.steps import basis, case_of, case_path, correct, dispute, nets, set_limit, status_path
from rounds.tests.cases.test_admin_lists import act, refs
from rounds.tests.cases.test_case_screen import decide, offers
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round, record


def test_a_wrong_label_that_was_paid_rightly_is_upheld_with_no_change_of_net(auditor, source):
    opened = dispute(round_id := record(source, a_round(bob={"claimed_type": "niu_3"})).id)
    assert auditor.get(case_path(round_id)).context["opened"] == "uphold"
    reason = offers(auditor, round_id)["uphold"].initial["reason"]
    assert reason.endswith("but the rules say No niu. The payout was right, so no net changes.")
    decide(auditor, round_id, "uphold", reason=reason)
    assert (opened.stage, Correction.objects.count()) == ("upheld", 0)
    assert "An auditor upheld your dispute." in auditor.get(status_path(opened)).text


def test_a_resettled_round_cannot_be_accepted(auditor, mispaid, ann):
    correct(mispaid, ann)
    assert "accept" not in offers(auditor, mispaid)
    assert "no findings left to accept" in decide(auditor, mispaid, "accept").text


def test_an_overpaid_player_is_not_told_that_they_won_their_dispute(auditor, source):
    data = a_round(alice={"paid": 20, "claimed_type": "niu_8"}, bob={"paid": -20})
    opened = dispute(round_id := record(source, data).id, "alice")
    form = offers(auditor, round_id)["resettle"]
    assert form.fields["uphold"].initial is False
    assert "This takes 10 from alice" in form.action.warnings()[0]
    decide(auditor, round_id, "resettle", uphold="on")
    assert "The correction takes points back from you." in auditor.get(status_path(opened)).text


def test_rejecting_an_underpaid_player_comes_with_a_warning_and_owns_the_fault(auditor, mispaid):
    dispute(mispaid)
    form = offers(auditor, mispaid)["reject"]
    assert form.action.warnings() == ["bob is still underpaid by 10, and this step gives them nothing."]
    assert form.initial["reason"].endswith("The game paid bob −20, but the rules say −10.")


def test_an_adjustment_that_pays_only_part_stays_in_the_queue(auditor, mispaid, ann):
    correct(mispaid, ann, "adjust", amounts={2: 700})
    assert refs(auditor, "flaggedround") == ["R1"]
    correct(mispaid, ann, "adjust", amounts={2: 300})
    assert refs(auditor, "flaggedround") == []


def test_many_proposals_are_approved_at_once_and_a_declined_one_is_marked(auditor, source, ann, ben):
    set_limit(0)
    ids = [correct(record(source, a_mispaid_round(ref)).id, ben).round_id for ref in "ABC"]
    services.decide("decline", round_id=ids[0], reason="Paid by hand.", basis=basis(ids[0]), actor=ann)
    mark = "Declined before by ann: Paid by hand."
    assert mark in act(auditor, "flaggedround", "resettle", ids).text
    assert offers(auditor, ids[0])["resettle"].action.warnings() == [mark]
    correct(ids[0], ben)
    assert mark in auditor.get("/admin/rounds/proposal/").text
    assert mark in auditor.get(case_path(ids[0])).text

    declined, *approved = (case_of(round_id).waiting.pk for round_id in ids)
    for action, ticked in (("approve", approved), ("decline", [declined])):
        preview = act(auditor, "proposal", action, ticked)
        assert "cannot be undone" in preview.text
        act(auditor, "proposal", action, ticked, seen=preview.context["seen"], confirm="", reason="No.")
    assert ([nets(round_id)["bob"] for round_id in ids], Decline.objects.count()) == ([-20, -10, -10], 2)


def test_the_hint_under_a_reason_says_who_can_read_it(auditor, mispaid, ben):
    assert "players can read it" in str(offers(auditor, mispaid)["resettle"].fields["reason"].help_text)
    set_limit(0)
    correct(mispaid, ben)
    assert "players cannot" in str(offers(auditor, mispaid)["decline"].fields["reason"].help_text)


def test_no_player_is_preselected_for_a_dispute(auditor, mispaid):
    assert '<option value="" selected>Choose a player' in auditor.get(case_path(mispaid)).text
    decide(auditor, mispaid, "dispute", player="", message="By telephone.")
    assert not Dispute.objects.exists()


@pytest.mark.parametrize(
    "words", ["Bee", "bee", "t2", "2026/02/01 18:05", "2026/2/1", "niu 8", "牛八", "r-7"]
)
def test_a_callers_round_is_found_by_what_they_say(auditor, source, mispaid, words):
    bob = {"player": "u17", "display_name": "Bee", "cards": "KS QS JS 3H 5H"}
    record(source, a_round("R-7", bob=bob, table="T2", played_at="2026-02-01T18:00:00Z"))
    assert refs(auditor, "round", q=words) == ["R-7"]
    page = auditor.get("/admin/rounds/round/", {"q": words}).text
    assert "u17 (Bee)" in page
    assert "own zone: UTC" in page


def test_several_clues_narrow_the_search_together(auditor, source):
    eight, at = {"cards": "KS QS JS 3H 5H"}, "2026-12-24T21:05:00Z"
    record(source, a_round("sought", bob=eight, played_at=at))
    record(source, a_round("other hand", played_at=at))
    record(source, a_round("other day", bob=eight))
    record(source, a_round("other player", bob=eight | {"player": "Lee, Jo"}, played_at=at))
    for words in ("bob, 2026/12/24 21:00, niu 8", "牛八，2026/12/24，BOB，t1,"):
        assert refs(auditor, "round", q=words) == ["sought"]
    assert refs(auditor, "round", q="Lee, Jo") == ["other player"]
    assert refs(auditor, "round", q="bob, nobody") == refs(auditor, "round", q=",") == []


def test_reasons_that_are_for_staff_only_are_not_printed(auditor, mispaid, ann, ben):
    set_limit(0)
    correct(mispaid, ben, dispute_id=dispute(mispaid).pk)
    services.decide("decline", round_id=mispaid, reason="He cheats.", basis=basis(mispaid), actor=ann)
    correct(mispaid, ben)
    shown = re.findall(r"<p([^>]*)>[^<]*He cheats", auditor.get(case_path(mispaid)).text)
    assert ["unprinted" in attributes for attributes in shown] == [True] * 3


def test_the_admin_leads_to_who_is_owed_what(auditor):
    assert all(
        'href="/reports/owed/' in auditor.get(page).text for page in ("/admin/", "/admin/rounds/correction/")
    )


def test_a_search_finds_decided_disputes_and_applied_corrections(auditor, source, ann):
    dispute(round_id := record(source, a_round(bob={"display_name": "Bee", "paid": -11})).id)
    decide(auditor, round_id, "resettle", uphold="on")
    decide(auditor, round_id, f"applied-{Correction.objects.get().pk}")
    assert refs(auditor, "dispute") == refs(auditor, "dispute", q="bob", state="open") == []
    assert refs(auditor, "dispute", q="bob") == refs(auditor, "dispute", q="bee") == ["R1"]
    assert (refs(auditor, "correction"), refs(auditor, "correction", q="R1")) == ([], ["R1"])


def test_the_status_link_shows_a_void_that_came_after_the_answer(auditor, mispaid, ann, client):
    opened = dispute(mispaid)
    decide(auditor, mispaid, "reject")
    correct(mispaid, ann, "void")
    page = client.get(status_path(opened)).text
    assert "The round is void" in page
    assert 'Your net now</dt><dd><span class="amount level">0' in page


def test_a_partial_round_shows_its_ranges_and_moves_no_points_on_them(auditor, source):
    partly, flagged = (
        record(source, a_partial_round(f"R{paid}", bob={"paid": paid})).id for paid in (-10, 4)
    )
    opened = dispute(partly)
    page = auditor.get(case_path(partly)).text
    assert all(words in page for words in ("Partly checked", "0 or less", "Seat 3"))
    assert "agrees with the rules" not in page
    assert "0 or less" in auditor.get(status_path(opened)).text
    assert refs(auditor, "flaggedround") == ["R4"]
    assert refs(auditor, "round", status="partly_checked") == ["R-10"]
    assert list(offers(auditor, flagged)) == ["adjust", "void", "accept"]
    assert "an unknown due moves no points" in act(auditor, "flaggedround", "resettle", [flagged]).text
