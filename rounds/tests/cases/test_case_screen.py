import pytest
from django.db import connection

from rounds.models import AppliedMark, Correction, Dispute, Hand, StaffNote
from rounds.models.guards import drop_guards
from rounds.tests.cases.steps import basis, case_of, case_path, correct, dispute, nets, set_limit
from rounds.tests.support import a_mispaid_round, a_round, record


def offers(client, round_id):
    return {form.action.name: form for form in client.get(case_path(round_id)).context["decision_forms"]}


def decide(client, round_id, action, query="", **fields):
    data = {"action": action, "basis": basis(round_id), "reason": "Checked.", **fields}
    return client.post(case_path(round_id) + query, data)


def test_the_screen_shows_the_evidence_and_every_net_before_and_after(auditor, source, mispaid):
    dispute(record(source, a_round("R0")).id, message="An earlier complaint.")
    dispute(mispaid)
    response = auditor.get(case_path(mispaid))
    shown = (
        "I lost too much.",
        "An earlier complaint.",
        "4 of spades",
        "but the rules say −10",
        "Niu 1 beats No niu",
    )
    assert [words for words in shown if words not in response.text] == []
    assert response.context["opened"] == "resettle"
    preview = offers(auditor, mispaid)["top_up"].preview
    assert preview.nets == [("alice", 2000, 0, 2000), ("bob", -2000, 1000, -1000)]
    assert (preview.house_before, preview.house_after) == (0, -1000)


def test_suggested_reasons_use_only_the_names_that_the_table_showed(auditor, source):
    data = a_round(alice={"paid": 20, "display_name": "Ace"}, bob={"paid": -20, "display_name": "Bee"})
    dispute(round_id := record(source, data).id)
    reasons = {action: form.initial["reason"] for action, form in offers(auditor, round_id).items()}
    assert "Ace wins" in reasons["reject"]
    assert "paid Bee −20" in reasons["resettle"]
    assert not any(name in reason for name in ("alice", "bob") for reason in reasons.values())


def test_each_role_is_offered_its_own_steps(auditor, client_of, mispaid):
    operator, player = client_of("op", "Operators"), client_of("al", "Auditors", players=["alice"])
    assert list(offers(auditor, mispaid)) == ["resettle", "top_up", "adjust", "void", "accept"]
    assert list(offers(operator, mispaid)) == ["withdraw"]
    assert offers(player, mispaid) == {}
    assert [decide(each, mispaid, "void").status_code for each in (operator, player)] == [403, 403]


def test_deciding_goes_on_to_the_next_dispute_that_one_may_decide(client_of, source):
    opened = [
        dispute(record(source, data).id)
        for data in (a_round("A"), a_round("B", alice={"player": "cy"}), a_round("C"))
    ]
    auditor = client_of("cy", "Auditors", players=["cy"])
    onward = decide(auditor, opened[0].round_id, "reject", "?queue=disputes").url
    assert onward == f"{case_path(opened[2].round_id)}?queue=disputes&dispute={opened[2].pk}"
    assert decide(auditor, opened[2].round_id, "reject", "?queue=disputes").url == "/admin/rounds/dispute/"


def test_a_fault_in_someone_elses_hand_does_not_uphold_a_dispute_by_default(auditor, source):
    opened = dispute(round_id := record(source, a_round(alice={"paid": 5})).id)
    assert offers(auditor, round_id)["resettle"].fields["uphold"].initial is False
    again = decide(auditor, round_id, "resettle", "?queue=disputes").url
    assert again == f"{case_path(round_id)}?queue=disputes&dispute={opened.pk}"
    assert auditor.get(again).context["opened"] == "reject"


def test_flagged_rounds_follow_each_other_by_points_at_stake(auditor, source):
    small, large, middle = (
        record(source, a_round(f"R{paid}", bob={"paid": paid})).id for paid in (-11, -90, -40)
    )
    assert decide(auditor, middle, "accept", "?queue=flagged").url.startswith(case_path(small))
    assert decide(auditor, small, "resettle", "?queue=flagged").url.startswith(case_path(large))


def test_an_adjustment_is_posted_only_as_it_was_previewed(auditor, mispaid):
    assert "is not an amount" in decide(auditor, mispaid, "adjust", seat_2="ten").text
    assert "at least one player" in decide(auditor, mispaid, "adjust").text
    assert 'name="previewed" value="2:250"' in decide(auditor, mispaid, "adjust", seat_2="2.5").text
    assert "Nothing was posted" in decide(auditor, mispaid, "adjust", seat_2="25", previewed="2:250").text
    assert not Correction.objects.exists()
    decide(auditor, mispaid, "adjust", seat_2="2.5", previewed="2:250")
    assert nets(mispaid)["bob"] == -17.5


@pytest.mark.parametrize("action", ["adjust", "resettle"])
def test_the_second_of_two_clicks_posts_nothing_and_says_why(auditor, mispaid, action):
    fields = {"basis": basis(mispaid), "seat_2": "1", "previewed": "2:100"}
    decide(auditor, mispaid, action, **fields)
    assert "Look at it again" in decide(auditor, mispaid, action, **fields).text
    assert Correction.objects.count() == 1


def test_a_correction_upholds_the_dispute_only_when_ticked(auditor, mispaid):
    opened = dispute(mispaid)
    decide(auditor, mispaid, "top_up")
    assert opened.stage == "open"
    decide(auditor, mispaid, "uphold", correction=Correction.objects.get().pk)
    decide(auditor, mispaid, "reopen")
    decide(auditor, mispaid, "resettle", uphold="on")
    assert [step.state for step in opened.steps] == ["upheld", "open", "upheld"]


def test_a_proposal_is_approved_or_declined_from_its_queue(auditor, source, ben):
    set_limit(0)
    first, second = (correct(record(source, a_mispaid_round(ref)).id, ben).round_id for ref in "AB")
    assert list(offers(auditor, first)) == ["approve", "decline"]
    assert decide(auditor, first, "approve", "?queue=approvals").url.startswith(case_path(second))
    decide(auditor, second, "decline")
    assert (nets(first)["bob"], nets(second)["bob"], case_of(second).waiting) == (-10, -20, None)
    assert "declined by ann" in auditor.get(case_path(second)).text


def test_an_operator_adds_a_note_a_dispute_and_an_applied_mark(client_of, mispaid, ann):
    correction, operator = correct(mispaid, ann), client_of("op", "Operators")
    decide(operator, mispaid, "note", text="Rang twice.")
    decide(operator, mispaid, "dispute", player="bob", message="By telephone.")
    decide(operator, mispaid, f"applied-{correction.pk}")
    assert [model.objects.get().by for model in (StaffNote, Dispute, AppliedMark)] == ["user:op"] * 3


def test_rows_that_differ_from_the_log_are_not_passed_off_as_evidence(auditor, mispaid):
    assert "Matches log entry 0" in auditor.get(case_path(mispaid)).text
    connection.check_constraints()
    drop_guards(connection)
    for change, status in (({"paid": -1000}, 200), ({"cards": "AD 2S 3C 5D KH"}, 200), ({"cards": "?"}, 503)):
        Hand.objects.filter(seat=2).update(**change)
        response = auditor.get(case_path(mispaid))
        assert (response.status_code, "differ from the signed log" in response.text) == (status, True)


def test_nonsense_is_refused(auditor, mispaid):
    assert decide(auditor, mispaid, "explode").status_code == 400
    assert "not open in this case" in decide(auditor, mispaid, "reject").text
    assert "NUL" in decide(auditor, mispaid, "void", reason="a\0").text
    assert [auditor.get(case_path(each)).status_code for each in ("x", 10**30, 10**9)] == [404] * 3
    assert not Correction.objects.exists()
