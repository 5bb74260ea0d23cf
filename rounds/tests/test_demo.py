import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from rounds.core.record import Status
from rounds.demo.build import ACCOUNTS, build_demo, reset_passwords
from rounds.models import Dispute, Refusal, Round, RoundState
from rounds.models.disputes import Stage


def test_the_demo_shows_everything(client, rf, db):
    build_demo()
    assert {dispute.stage for dispute in Dispute.objects.all()} == set(Stage)
    assert set(RoundState.objects.values_list("status", flat=True)) == set(Status)
    assert Refusal.objects.filter(code="duplicate_card").exists()
    assert {"wild_jokers", "hundred_players", "bull_bull"} < set(
        Round.objects.values_list("rules__name", flat=True)
    )
    assert Round.objects.exclude(deal=None).exists()

    old, password = reset_passwords(), reset_passwords()
    users = [authenticate(rf.get("/"), username=name, password=password) for name in ACCOUNTS]
    assert (all(users), old != password) == (True, True)

    for user in (users[1], users[0]):
        client.force_login(user)
        report = client.get("/api/v1/reports/fairness/").json()
        assert [test["test"] for test in report["tests"] if test["result"] == "suspicious"] == ["big_bets"]
        assert (len(report["signs"]), report["questions"]) == (1, [])
    newest = client.get("/api/v1/rounds/?limit=3").json()["results"]
    assert [[(hand["type"], hand["outcome"]) for hand in each["hands"]] for each in newest] == [
        [("niu_5", None), ("niu_niu", "win")],
        [("niu_1", None), ("no_niu", "lose")],
        [("bomb", None), ("five_small", "win")],
    ]


def test_the_demo_never_fills_the_users_own_database(db):
    with pytest.raises(CommandError, match="Start the demo with"):
        call_command("demo")
    assert not RoundState.objects.exists()
