"""What the game is told to book, as entries are marked, rounds are judged again and imports overlap."""

import json
from importlib import import_module
from io import StringIO

import pytest
from django.apps import apps
from django.core.management import call_command

from rounds.audit.services import audit_source
from rounds.ledger.derived import tell_awards_apart
from rounds.ledger.holdings import overlaps
from rounds.ledger.replace import latest_round_id
from rounds.models import AppliedMark, Import, RoundState
from rounds.tests.cases.steps import an_import, case_of, case_path, correct, dispute, nets, status_path
from rounds.tests.cases.test_case_screen import decide
from rounds.tests.support import a_mispaid_round, a_round, a_shared_round, record


def to_book(api):
    listed = api.get("/api/v1/corrections/?applied=false").json()["results"]
    return [(row["id"], entry["player"], entry["amount"]) for row in listed for entry in row["entries"]]


def owed(api):
    return {row["player"]: row["total"] for row in api.get("/api/v1/reports/owed/").json()["results"]}


def mark(api, correction, body=None):
    return api.post(f"/api/v1/corrections/{correction.pk}/applied/", body or {})


def judge_again(auditor, round_id, rules="1 club"):
    form = {"rounds": round_id, "rules": rules}
    seen = auditor.post("/admin/rounds/round/rejudge/", form).context["seen"]
    auditor.post(
        "/admin/rounds/round/rejudge/",
        form | {"previewed": rules, "seen": seen, "reason": "No.", "confirm": ""},
    )
    assert latest_round_id(round_id) != round_id
    return latest_round_id(round_id)


@pytest.mark.parametrize("where", ["api", "page", "admin"])
def test_marking_one_player_leaves_the_other_owed(source, mispaid, ann, api, auditor, where):
    opened = dispute(mispaid)
    correction = correct(mispaid, ann, dispute_id=opened.pk)
    for _twice in range(2):
        if where == "api":
            assert (
                mark(api, correction, {"player": "bob"}).json().items()
                >= {"owed": True, "applied_seats": [2]}.items()
            )
        elif where == "page":
            auditor.post("/reports/owed/applied/?player=bob", {"up_to": correction.pk})
        else:
            decide(auditor, mispaid, f"applied-{correction.pk}", player="bob")
    assert (to_book(api), owed(api)) == ([(correction.pk, "alice", "-10.00")], {"alice": "-10.00"})
    assert "bob" not in api.get("/api/v1/corrections/?applied=false&format=csv").getvalue().decode()
    assert "Applied in the game" in auditor.get(status_path(opened)).text
    assert "Partly applied" in auditor.get(case_path(mispaid)).text

    assert mark(api, correction, {"player": "alice"}).json()["applied"]
    kinds = [change["kind"] for change in api.get("/api/v1/changes/").json()["results"]]
    assert (to_book(api), owed(api), kinds[-2:]) == ([], {}, ["applied_entry", "applied"])
    assert audit_source(source).problems == []


@pytest.mark.parametrize(
    "body", [{"player": "cy"}, {"player": ""}, {"player": None}, {"players": ["bob"]}, ["bob"]]
)
def test_a_mistaken_request_marks_nobody(mispaid, ann, api, body):
    assert mark(api, correct(mispaid, ann), body).status_code == 400
    assert len(to_book(api)) == 2


@pytest.mark.parametrize("applied", [False, True])
def test_an_award_survives_judging_again_once(source, ann, api, auditor, applied):
    award = correct(round_id := record(source).id, ann, "adjust", amounts={2: 500})
    if applied:
        mark(api, award)
    round_id = judge_again(auditor, judge_again(auditor, round_id), "1 classic")
    assert (case_of(round_id).record.status, nets(round_id)["bob"]) == ("corrected", -5)
    assert to_book(api) == ([] if applied else [(award.pk, "bob", "5.00")])
    assert owed(api) == ({} if applied else {"bob": "5.00"})
    assert audit_source(source).problems == []


def test_an_award_is_what_goes_beyond_the_error_and_resettling_keeps_it(mispaid, ann, auditor):
    assert "No rule calls for +5 of this for bob" in decide(auditor, mispaid, "adjust", seat_2="15").text
    correct(mispaid, ann, "adjust", amounts={1: 200, 2: 1500})
    correct(mispaid, ann)
    assert nets(mispaid) == {"alice": 12, "bob": -5}
    correct(mispaid, ann, "adjust", amounts={1: -200, 2: -500})
    assert [stake.awarded for stake in case_of(mispaid).record.stakes] == [0, 0]


def test_what_is_paid_but_not_marked_is_not_asked_for_again(source, mispaid, ann, api, auditor):
    correction = correct(mispaid, ann)
    asked = to_book(api)
    successor = judge_again(auditor, mispaid, "1 crazy")
    assert (to_book(api), case_of(successor).record.status) == (asked, "corrected")
    assert {row["round"] for row in api.get("/api/v1/reports/owed/rounds/").json()["results"]} == {successor}
    decide(auditor, successor, f"applied-{correction.pk}")
    assert (AppliedMark.objects.get().correction, to_book(api), owed(api)) == (correction, [], {})
    assert audit_source(source).problems == []


def test_a_debt_lapses_with_its_round_and_returns_with_its_ref(source, mispaid, ann, api):
    correct(mispaid, ann)
    asked, round_id = to_book(api), mispaid
    for _twice in range(2):
        correct(round_id, ann, "withdraw")
        assert to_book(api) == []
        assert not api.get(f"/api/v1/rounds/{mispaid}/").json()["settlements"][1]["owed"]
        round_id = record(source, a_mispaid_round()).id
        assert to_book(api) == asked
    assert audit_source(source).problems == []


@pytest.mark.parametrize(
    ("typed", "upholds"), [({"seat_1": "5"}, False), ({"seat_2": "-5"}, False), ({"seat_2": "5"}, True)]
)
def test_an_adjustment_upholds_by_default_only_if_it_gives_the_player_something(
    source, auditor, typed, upholds
):
    dispute(round_id := record(source, a_round(bob={"claimed_type": "niu_3"})).id)
    assert 'id="adjust_uphold"' not in auditor.get(case_path(round_id)).text
    previewed = decide(auditor, round_id, "adjust", uphold="on" * (not upholds), **typed).text
    assert 'id="adjust_uphold"' + (" checked>" if upholds else ">") in previewed


def test_one_bettor_is_resettled_alone(source, auditor, api):
    data = a_shared_round(bob={"paid": -25})
    data["bettors"][2]["paid"] = -3
    opened = dispute(round_id := record(source, data).id)
    assert "?bettor=dave#decide" in auditor.get(case_path(round_id)).text
    done = decide(auditor, round_id, "resettle_one", "?queue=flagged", reason="Five too many.", uphold="on")
    assert done.url.startswith(case_path(round_id))
    assert [entry[1:] for entry in to_book(api)] == [("bob", "5.00")]
    assert (opened.outcome.reason, RoundState.objects.get().status) == ("Five too many.", "flagged")
    assert owed(api) == {"bob": "5.00", "dave": "-10.00"}
    decide(auditor, round_id, "resettle")
    assert (RoundState.objects.get().status, audit_source(source).problems) == ("corrected", [])


def withdraw(imported):
    out = StringIO()
    call_command("withdraw_rounds", "--import", imported.pk, "--reason", "Wrong file.", "--json", stdout=out)
    return json.loads(out.getvalue())


def in_force():
    return sorted(RoundState.objects.filter(vacated=0).values_list("ref", flat=True))


def test_rounds_that_another_import_holds_stay_until_that_is_withdrawn_too(source, client_of):
    (first, _ids), (second, _ids) = an_import(source, 3), an_import(source, 3, start=1)
    call_command(
        "rejudge_rounds", "--import", first.pk, "--rules", "crazy", "--reason", "No.", stdout=StringIO()
    )
    operator = client_of("op", "Operators")
    page = operator.get(f"/admin/rounds/import/{first.pk}/change/").text
    assert "are in force: 3." in page
    assert "Rounds that stay, because another import holds them too: 2." in page
    assert overlaps([first, second]) == {first.pk: [second.pk], second.pk: [first.pk]}

    assert withdraw(first) == {"withdrawn": 1, "already_withdrawn": 0, "kept": 2, "left": []}
    assert in_force() == ["N1", "N2", "N3"]
    assert ">Withdrawn<" in operator.get("/admin/rounds/import/").text
    assert (withdraw(second)["withdrawn"], in_force()) == (3, [])


def test_withdrawing_an_import_that_recorded_nothing_lets_go_of_what_it_held(source):
    (first, _ids), (second, _ids) = an_import(source, 2), an_import(source, 2, name="copy.csv")
    assert (withdraw(second)["withdrawn"], in_force()) == (0, ["N0", "N1"])
    assert (withdraw(first)["withdrawn"], Import.objects.filter(withdrawn_at=None).count()) == (2, 0)


def test_the_owed_page_finds_a_nickname_and_owns_up_to_a_mistyped_name(source, auditor):
    record(source, a_round(bob={"display_name": "Bee", "paid": -20}))
    assert "What is bob owed?" in auditor.get("/reports/owed/?player=Bee", follow=True).text
    mistyped = auditor.get("/reports/owed/?player=bbo").text
    assert ("There is no player" in mistyped, "Nothing to pay" in mistyped) == (True, False)


def test_the_upgrade_restates_awards_and_notes_which_imports_were_withdrawn(source, ann):
    correct(record(source).id, ann, "adjust", amounts={2: 500})
    (gone, _ids), _kept = an_import(source, 1), an_import(source, 1, start=1)
    withdraw(gone)
    # This is how release 1.1 left them.
    RoundState.objects.filter(ref="R1").update(at_stake=500)
    Import.objects.update(withdrawn_at=None)
    assert audit_source(source).problems
    import_module("rounds.migrations.0007_jobs_schedules_and_repayment").note_withdrawn_imports(apps, None)
    tell_awards_apart()
    assert (audit_source(source).problems, Import.objects.exclude(withdrawn_at=None).get()) == ([], gone)
