import pytest

from rounds.actor import Actor
from rounds.cases.services import mark_applied
from rounds.models import AppliedEntry, AppliedMark
from rounds.tests.cases.steps import correct
from rounds.tests.support import a_mispaid_round, a_round, record

MARK = "/reports/owed/applied/?player=bob"


@pytest.fixture
def ann(make_user):
    return Actor.of_user(make_user("ann", "Auditors"))


def owed(client, **filters):
    rows = client.get("/api/v1/reports/owed/", filters).json()["results"]
    return {row["player"]: (row["uncorrected"], row["unapplied"], row["total"]) for row in rows}


def test_an_amount_moves_from_uncorrected_to_unapplied_and_then_leaves(source, api, ann):
    first, _second = (record(source, a_mispaid_round(ref)).id for ref in "AB")
    assert owed(api) == {"bob": ("20.00", "0.00", "20.00"), "alice": ("-20.00", "0.00", "-20.00")}
    correction = correct(first, ann)
    assert owed(api, player="bob") == {"bob": ("10.00", "10.00", "20.00")}
    behind = api.get("/api/v1/reports/owed/rounds/?player=bob").json()["results"]
    assert [(row["ref"], row["uncorrected"], row["unapplied"]) for row in behind] == [
        ("A", "0.00", "10.00"),
        ("B", "10.00", "0.00"),
    ]
    mark_applied(correction_id=correction.pk, actor=ann)
    assert api.get("/api/v1/reports/owed/?format=csv").getvalue().decode("utf-8-sig").splitlines() == [
        "player,uncorrected,unapplied,total,uncorrected_rounds,unapplied_rounds",
        "bob,10.00,0.00,10.00,1,0",
        "alice,-10.00,0.00,-10.00,1,0",
    ]


def test_the_filters_narrow_both_amounts_and_a_player_sees_only_their_own(source, api, ann, client_of):
    correct(record(source, a_mispaid_round("A", table="T2", played_at="2026-04-01T12:00:00Z")).id, ann)
    record(source, a_mispaid_round("B"))
    assert owed(api, table="T2")["bob"] == owed(api, since="2026-04-01")["bob"] == ("0.00", "10.00", "10.00")
    assert owed(api, table="T1")["bob"] == owed(api, until="2026-04-01")["bob"] == ("10.00", "0.00", "10.00")
    bob = client_of("bo", players=["bob"])
    assert (list(owed(bob)), owed(bob, player="alice")) == (["bob"], {})
    page = bob.get("/reports/owed/").text
    assert "+20" in page
    assert "alice" not in page
    assert bob.get(MARK).status_code == 403


def test_marking_a_player_covers_only_what_was_shown(source, ann, client_of):
    shown = [correct(record(source, a_mispaid_round(ref)).id, ann).pk for ref in "AB"]
    correct(record(source, a_round("C", alice={"paid": 5}, bob={"player": "cy"})).id, ann)
    operator = client_of("op", "Operators")
    assert "/reports/owed/applied/" in operator.get("/reports/owed/?player=bob").text
    page = operator.get(MARK)
    assert page.context["amount"] == 2000
    assert not AppliedEntry.objects.exists()

    correct(record(source, a_mispaid_round("later")).id, ann)
    done = operator.post(MARK, {"up_to": page.context["up_to"]}, follow=True)
    assert "marked as applied: 2" in done.text
    assert sorted(AppliedEntry.objects.values_list("correction", "seat")) == [(pk, 2) for pk in shown]


def test_nobody_marks_their_own_rounds(source, ann, client_of):
    correction = correct(record(source, a_mispaid_round()).id, ann)
    alice = client_of("al", "Operators", players=["alice"])
    assert "you played in their rounds: 1" in alice.post(MARK, {"up_to": correction.pk}, follow=True).text
    assert alice.post(f"/api/v1/corrections/{correction.pk}/applied/").status_code == 403
    assert not AppliedMark.objects.exists()
