"""Programs that record, query, audit and work cases as they did in release 1.0."""

import pytest

from rounds.models import Dispute, Hand, RoundState, TableTotal
from rounds.models.guards import drop_guards
from rounds.tests.cases.steps import basis, case_of, correct, dispute, nets, set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def mispaid(source):
    return record(source, a_mispaid_round()).id


@pytest.fixture
def ann(make_user):
    from rounds.queries.scope import Scope

    return Scope.of_user(make_user("ann", "Auditors"))


def test_judged_rounds_are_pairs_that_can_be_sorted_out_and_recorded(source, mispaid):
    from rounds.drafts.read import read_round
    from rounds.queries.retries import JudgedEarlier, Recorded, judge_all, sort_out
    from rounds.queries.sources import conventions_of
    from rounds.services.recording import record_rounds

    drafts = [read_round(a_round(ref), conventions_of(source)) for ref in ("R1", "R2")]
    judged = judge_all(drafts)
    assert [draft for draft, _record in judged] == drafts
    conflict, new = sort_out(source, judged)
    assert (conflict.code, new) == ("conflict", Recorded(judged[1].record))
    earlier = JudgedEarlier(new.record, lambda: drafts[1])
    record_rounds(source=source, drafts=[earlier], actor=OPERATOR)
    assert RoundState.objects.get(status="ok").ref == "R2"


def test_rounds_are_searched_and_filtered(source, mispaid):
    from rounds.pages.history import HistoryForm
    from rounds.queries.filters import RoundFilter
    from rounds.queries.search import search_rounds

    found = [len(search_rounds(OPERATOR, word, RoundFilter(), None, 5)) for word in ("bob", "T1", "T2")]
    assert found == [1, 1, 0]
    form = HistoryForm({"player": "bob"}, [source])
    assert form.is_valid()
    assert (form.cleaned_data["player"], form.cleaned_data["match"]) == ("bob", "exact")


def test_a_checked_receipt_unpacks_into_three(mispaid):
    from rounds.queries.receipts import check_receipt, receipt_for

    _verified, used_our_key, still_in_log = check_receipt(receipt_for(OPERATOR, mispaid), None)
    assert (used_our_key, still_in_log) == (True, True)


def test_the_parts_of_an_audit_find_damage(source, mispaid):
    from django.db import connection

    from rounds.audit.derived import DerivedCheck
    from rounds.audit.report import Report
    from rounds.audit.walk import Walk

    def walked():
        report = Report(source)
        walk = Walk(report, kept=[])
        walk.check_entries(lambda done, size: None)
        walk.check_totals()
        return report.rounds, [problem.code for problem in report.problems]

    assert walked() == (1, [])
    TableTotal.objects.update(rounds=9)
    assert walked() == (1, ["totals"])
    RoundState.objects.update(status="ok")
    check = DerivedCheck(report := Report(source))
    check.add([case_of(mispaid).record])
    check.finish()
    assert [problem.code for problem in report.problems] == ["state", "totals"]
    connection.check_constraints()
    drop_guards(connection)
    Hand.objects.update(paid=0)
    assert walked() == (1, ["changed"])


def test_a_dispute_is_upheld_through_an_offer(mispaid, ann):
    from rounds.admin.cases.forms import DecisionForm
    from rounds.admin.cases.offers import likeliest, make_offer, offers_for, take
    from rounds.admin.cases.wording import suggested_reason

    opened, case = dispute(mispaid), case_of(mispaid)
    assert likeliest(offers_for(case, opened, ann, None), case, opened) == "resettle"
    assert "bob" in suggested_reason("reject", case.record, opened)
    reason = suggested_reason("resettle", case.record, opened)
    assert reason.endswith("Every net is set to what the rules say.")
    data = {"basis": case.basis, "reason": reason, "uphold": "on"}
    form = DecisionForm("adjust", case, opened, data | {"seat_2": "2.50"}, "Why")
    assert (form.is_valid(), form.amounts(), form.initial["reason"]) == (True, {1: 0, 2: 250}, "Why")
    offer = make_offer("resettle", case, opened, ann, data)
    assert [(net.hand.player, net.change) for net in offer.preview.nets] == [("alice", -1000), ("bob", 1000)]
    assert (offer.form.is_valid(), offer.settles_dispute, offer.needs_approval) == (True, True, False)
    assert take(offer, case, opened, ann) == "The correction of round R1 is posted."
    assert (nets(mispaid)["bob"], Dispute.objects.get().stage) == (-10, "upheld")


def test_a_cases_declines_are_listed(mispaid, ann, make_user):
    from rounds.queries.cases import declines_of
    from rounds.queries.scope import Scope
    from rounds.services.corrections import decline_proposal

    set_limit(1)
    correct(mispaid, ann)
    other = Scope.of_user(make_user("bo", "Auditors"))
    decline_proposal(round_id=mispaid, reason="No.", basis=basis(mispaid), actor=other)
    assert [decline.reason for decline in declines_of(case_of(mispaid))] == ["No."]


def test_a_round_is_entered_by_hand(source):
    from rounds.admin.hand_entry_form import HandEntryForm

    data = {"ref": "R1", "rules": "classic", "played_at": "2026-03-01T20:15Z", "timezone": "UTC", "banker": 1}
    data |= {
        "player1": "al",
        "cards1": "AD 2S 3C 5D KH",
        "player3": "bo",
        "cards3": "4S 5S 8S 9C JH",
        "bet3": 5,
    }
    form = HandEntryForm(data, default_rules="classic")
    assert form.is_valid()
    assert [(hand.seat, hand.due) for hand in record(source, form.as_round()).hands] == [(1, 500), (3, -500)]


def test_a_deal_is_seated_played_and_listed(source):
    from rounds.pages.proofs.seating import SeatingForm, seating_of
    from rounds.queries.deals import dealt_rounds, open_deals
    from rounds.services.deals import commit_deal, play_deal

    deal = commit_deal(source=source, actor=OPERATOR)
    assert [each.id for each in open_deals(OPERATOR, source)] == [deal.id]
    data = {"ref": "D1", "rules": "classic", "banker": 1, "player_1": "al", "player_2": "bo", "bet_2": "5"}
    form = SeatingForm(data, seats=2)
    assert form.is_valid()
    play_deal(deal_id=deal.id, data=form.play(), actor=OPERATOR)
    [dealt] = dealt_rounds(OPERATOR, source)
    assert (seating_of(dealt)["bet_2"], open_deals(OPERATOR, source)) == ("5", [])
