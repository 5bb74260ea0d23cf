"""The reports on logs that leave things out, round their payouts or take a tax."""

from random import Random

from benchmarks.fairness import history
from rounds.actor import Actor
from rounds.tests.cases.steps import correct
from rounds.tests.support import a_partial_round, a_round, record, send


def rows(api, report, **filters):
    return api.get(f"/api/v1/reports/{report}/", filters).json()["results"]


def test_a_partly_checked_round_is_neither_flagged_nor_owed(source, api, client_of):
    send(source, a_partial_round())
    for filters in ({}, {"player": "bob"}):
        [day] = rows(api, "daily", **filters)
        assert (day["rounds"], day["partly_checked"], day["flagged"], day["unexplained"]) == (1, 1, 0, "0.00")
    assert rows(api, "findings") == rows(api, "owed") == []
    assert {row["player"]: row["due"] for row in rows(api, "players")} == {"alice": "-20.00", "bob": "-10.00"}
    assert sum(row["seen"] for row in rows(api, "hand-types")) == 3
    for client in (client_of("ann", "Auditors"), client_of("bo", players=["bob"])):
        for page in ("/reports/", "/reports/findings/", "/players/?player=bob"):
            assert "1 round is partly checked" in client.get(page).text


def test_rounding_and_tax_that_no_rule_explains_are_totalled_apart(source, api, client_of):
    rounded = a_round("R1", alice={"paid": "9.98"}, bob={"paid": "-9.99"}, rules={"tolerance": "0.02"})
    send(source, rounded, a_round("R2", alice={"paid": 9, "tax": 1}), a_round("R3", alice={"paid": 7}))
    wanted = {"house": "4.01", "rounded_up": "0.01", "rounded_down": "0.02", "unexplained_tax": "1.00"}
    for filters in ({}, {"player": "bob"}):
        assert rows(api, "daily", **filters)[0].items() >= (wanted | {"unexplained": "3.00"}).items()
    page = client_of("ann", "Auditors").get("/reports/")
    shown = [str(label) for label, _figure in page.context["headlines"]]
    assert {"House's take", "Tax with no rule", "Rounded up", "Rounded down"} <= set(shown)
    assert rows(client_of("bo", players=["bob"]), "daily")[0]["unexplained_tax"] is None


def test_a_wrong_winner_a_wrong_tax_and_a_hand_with_no_player_are_reported(source, api, client_of):
    unnamed = a_round("R3", bob={"player": None, "paid": -15}, partial=True, bid=1)
    send(source, a_partial_round(bob={"paid": 4}), a_round("R2", alice={"paid": 11, "tax": -1}), unnamed)
    found = {row["player"]: row for row in rows(api, "findings")}
    assert (found["bob"]["wrong_winner"], found["bob"]["overpaid"]) == (1, "4.00")
    assert (found["alice"]["wrong_tax"], found[""]["underpaid"]) == (1, "5.00")
    page = client_of("ann", "Auditors").get("/reports/findings/").text
    assert all(words in page for words in ("Wrong winner", "Wrong tax", "Unnamed players"))


def test_reading_the_hands_gives_what_the_totals_hold(source, api, make_user):
    """A table among others, and one player, are read from the hands. Everything else is from the totals."""
    random, ann = Random(1), Actor.of_user(make_user("ann", "Auditors"))
    for played in history(1, 60):
        for seat, hand in enumerate(played["hands"]):
            hand |= {"player": f"p{seat}", "paid": random.choice([10, -10, "-9.99", 20, None])}
            hand |= random.choice([{}, {}, {"bet": None}, {"tax": 1}, {"player": None} if seat else {}])
        rules = random.choice([{}, {"tolerance": "0.02"}, {"commission_percent": 5}])
        stored = record(source, played | {"partial": True, "bid": 1, "table": "T1", "rules": rules})
        if random.random() < 0.3:
            correct(stored.id, ann, random.choice(["adjust", "adjust", "void"]), amounts={1: -300})
    players, [day] = rows(api, "players"), rows(api, "daily")
    assert all(day[key] for key in ("flagged", "void"))

    [of_p0] = rows(api, "daily", player="p0")
    assert {**of_p0, "bet": day["bet"], "net": day["net"]} == day
    assert of_p0["net"] == next(row["net"] for row in players if row["player"] == "p0")
    record(source, a_round("elsewhere", table="T2"))
    assert rows(api, "players", table="T1") == players
