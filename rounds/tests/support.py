"""Rounds to test with, and short ways to record them."""

import os
from pathlib import Path

from rounds.actor import Actor
from rounds.core.read_round import read_round
from rounds.ledger.record import record_rounds
from rounds.sources.queries import conventions_of

SAMPLES = Path(__file__).parent / "samples"
OPERATOR = Actor.of_command("test")
PASSWORD = "correct horse battery"


def outside_folder(name):
    """A folder of test data that is not ours to ship. NIUNIU_TEST_DATA names the one above it."""
    return Path(os.environ.get("NIUNIU_TEST_DATA", Path(__file__).parents[3] / "shared"), name)


def a_round(ref="R1", *, alice=None, bob=None, **fields):
    """Alice banks niu 1 and beats Bob's no niu for his bet of 10. `alice` and `bob` change their hands."""
    return {
        "ref": ref,
        "played_at": "2026-03-01T20:15:00+08:00",
        "table": "T1",
        "hands": [
            {"player": "alice", "banker": True, "cards": "AD 2S 3C 5D KH", "paid": 10, **(alice or {})},
            {"player": "bob", "cards": "4S 5S 8S 9C JH", "bet": 10, "paid": -10, **(bob or {})},
        ],
        **fields,
    }


def a_mispaid_round(ref="R1", **fields):
    """Bob was charged 20, not 10, and Alice got it."""
    return a_round(ref, alice={"paid": 20}, bob={"paid": -20}, **fields)


def a_partial_round(ref="R1", *, bob=None, **fields):
    """As `a_round`, but Bob's bet is not logged, and a third hand, which beats Alice's, has no player."""
    data = a_round(ref, alice={"paid": -20}, bob={"bet": None, **(bob or {})}, partial=True, bid=1)
    return data | {"hands": [*data["hands"], {"cards": "3H 8D 9D JS KS"}], **fields}


def a_shared_round(ref="B1", *, banker=None, bob=None, **fields):
    """The banker's niu 1 beats box 2 and loses to the niu niu of box 3. `banker` and `bob` change theirs."""
    return {
        "ref": ref,
        "played_at": "2026-03-01T20:15:00+08:00",
        "table": "T1",
        "hands": [
            {"banker": True, "cards": "AD 2S 3C 5D KH", **(banker or {})},
            {"cards": "4S 5S 8S 9C JH"},
            {"cards": "3H 8D 9D JS KS"},
        ],
        "bettors": [
            {
                "player": "bob",
                "bets": [{"seat": 2, "bet": 50}, {"seat": 3, "bet": 10}],
                "paid": -20,
                **(bob or {}),
            },
            {"player": "carol", "display_name": "Caz", "bets": [{"seat": 3, "bet": 7}], "paid": 21},
            {"player": "dave", "bets": [{"seat": 2, "bet": 13}], "paid": -13},
        ],
        **fields,
    }


def send(source, *rounds):
    """The result for each round."""
    conventions = conventions_of(source)
    return record_rounds(
        source=source, drafts=[read_round(data, conventions) for data in rounds], actor=OPERATOR
    )


def record(source, data=None):
    """The record of a round that must be accepted."""
    return send(source, data or a_round())[0].record


def sign_in(page, name):
    page.goto("/accounts/login/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    page.click("main button")
