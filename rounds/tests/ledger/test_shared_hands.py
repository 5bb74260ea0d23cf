"""Rounds of shared hands through judging, storage, totals, receipts and the audit."""

import gzip
import json
from base64 import b64decode

import pytest

from rounds.actor import Actor
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.reported import as_reported
from rounds.core.totals import CARD_SUMS
from rounds.core.visibility import seen_by
from rounds.ledger.load import load_rounds
from rounds.ledger.record import Known
from rounds.models import Discrepancy, Hand, Player, PlayerTotal, Round, TableTotal
from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import verify_receipt
from rounds.receipts.queries import receipt_for, receipt_of
from rounds.sources.queries import conventions_of
from rounds.tests.proofs.support import key_of, post, problem_codes, unguarded
from rounds.tests.support import OPERATOR, a_shared_round, record, send

ON_WINS = {"commission_percent": 10, "commission_on": "wins"}
ROUNDS = {
    "the house banks": (a_shared_round(), "ok"),
    "a player banks": (a_shared_round(banker={"player": "alice", "paid": 12}), "ok"),
    "nobody bets": (a_shared_round(bettors=[]), "ok"),
    "a bettor is underpaid": (a_shared_round(bob={"paid": -30}), "flagged"),
    "a box is mislabelled": (a_shared_round(banker={"claimed_type": "niu_9"}), "flagged"),
    "a net loser pays tax on a win": (
        a_shared_round(rules=ON_WINS, bettors=[a_shared_round(bob={"paid": -23, "tax": 3})["bettors"][0]]),
        "ok",
    ),
    "bets are unknown": (a_shared_round(partial=True, bob={"bets": None}), "partly_checked"),
    "a bettor has no name": (a_shared_round(partial=True, bob={"player": None}), "partly_checked"),
    "a loss on a winning box": (
        a_shared_round(partial=True, rules=ON_WINS, bob={"bets": [{"seat": 3}]}),
        "flagged",
    ),
    "jokers": (
        a_shared_round(rules={"jokers": "wild"}, banker={"cards": "AD 2S 3C 5D BJ"}, bettors=[]),
        "ok",
    ),
}


def player(name):
    return Actor.of_player(Player.objects.get(name=name))


@pytest.mark.parametrize(("data", "status"), ROUNDS.values(), ids=ROUNDS)
def test_it_is_stored_loaded_proven_retried_and_audited(source, data, status):
    stored = record(source, data)
    [loaded] = load_rounds([stored.id])
    assert (loaded, loaded.status) == (stored, status)
    everything = receipt_of(loaded, [stake.seat for stake in loaded.stakes])
    assert verify_receipt(everything, key_of(source)).record.status == status
    again = as_reported(loaded) | {"rules": data.get("rules")}
    assert [type(result) for result in send(source, data, again)] == [Known, Known]
    assert problem_codes(source) == []


def test_bettors_may_come_in_another_order_but_not_with_other_bets(source):
    data = a_shared_round()
    record(source, data)
    moved = a_shared_round(bob={"bets": [{"seat": 3, "bet": 50}, {"seat": 2, "bet": 10}]})
    known, refused = send(source, data | {"bettors": data["bettors"][::-1]}, moved)
    assert (type(known), refused.code) == (Known, "conflict")


def test_totals_count_each_hand_once_and_go_by_bettor(source):
    stored = record(source, a_shared_round(bob={"paid": -30}))
    assert [hand.stake for hand in stored.hands] == [0, 6300, 1700]
    table = TableTotal.objects.get()
    assert sum(getattr(table, name) for name in CARD_SUMS) == 15
    assert (table.bet, table.house, table.duels, table.heavy_duels, table.heavy_losses) == (
        8000,
        2200,
        2,
        1,
        1,
    )
    bob = PlayerTotal.objects.get(player__name="bob", monthly=False)
    assert (bob.rounds, bob.shared_rounds, bob.strength, bob.net, bob.due) == (1, 1, 0, -3000, -2000)
    assert list(Discrepancy.objects.values_list("player__name", "still_owed")) == [("bob", 1000)]


@pytest.fixture
def corrected(source):
    """Bob and Dave were mispaid, and Alice banked."""
    data = a_shared_round(banker={"player": "alice"}, bob={"paid": -30})
    data["bettors"][2]["paid"] = "-14.57"
    stored = record(source, data)
    return post(source, stored.id, "resettle", "Bob and Dave paid too much.")


def test_a_bettor_sees_only_their_own_part(corrected):
    bob, carol = (seen_by(corrected, player(name).player_ids) for name in ("bob", "carol"))
    assert ([bettor.name for bettor in bob.bettors], bob.bettor_count) == (["bob"], 3)
    assert [(made.entries, made.reason) for made in bob.corrections] == [({4: 1000}, "")]
    assert (carol.corrections, carol.findings) == ([], [])
    assert not any(secret in repr(bob).lower() for secret in ("carol", "caz", "dave", "1457"))
    assert seen_by(corrected, {0}) is None


def opened(receipt):
    """All the text that a receipt holds in base64."""
    parts = [*receipt.get("bettors", []), *receipt.get("corrections", []), *receipt.get("postings", [])]
    return b64decode(receipt["entry"]).decode() + "".join(map(opened, parts))


def test_a_receipt_opens_only_its_holders_bets_and_corrections(source, corrected):
    receipt = receipt_for(player("bob"), corrected.id, "dave")
    [bob] = verify_receipt(receipt, key_of(source)).record.bettors
    assert (bob.player, bob.paid, bob.net) == ("bob", -3000, -2000)
    assert not any(secret in opened(receipt).lower() for secret in ("carol", "caz", "dave", "14.57", "1.57"))
    assert receipt_for(OPERATOR, corrected.id, "bob") == receipt
    assert "bob" not in opened(receipt_for(OPERATOR, corrected.id))


def test_bettors_and_postings_cannot_be_repeated_or_moved(source, corrected):
    receipt = receipt_for(player("bob"), corrected.id)
    [correction] = receipt["corrections"]
    elsewhere = receipt_for(OPERATOR, record(source, a_shared_round("B2")).id, "bob")
    for forgery in (
        {"bettors": receipt["bettors"] * 2},
        {"bettors": elsewhere["bettors"]},
        {"corrections": [correction | {"postings": correction["postings"] * 2}]},
    ):
        with pytest.raises(ProofError, match="not the ones"):
            verify_receipt(receipt | forgery, key_of(source))


BOB = {"player__name": "bob"}
TAMPERINGS = {
    "another bet": (Hand, BOB, {"bets": [[2, 5000, ""], [3, 2000, ""]]}),
    "bets that are no bets": (Hand, BOB, {"bets": {"seat": 2}}),
    "no bets": (Hand, BOB, {"bets": None}),
    "another payout": (Hand, BOB, {"paid": 0}),
    "a bettor made banker": (Hand, BOB, {"banker": True}),
    "a bettor given a type": (Hand, BOB, {"type": 3}),
    "a box given bets": (Hand, {"seat": 2}, {"bets": []}),
    "another total on a box": (Hand, {"seat": 2}, {"bet": 1}),
    "no longer shared": (Round, {}, {"shared": False}),
}


@pytest.mark.parametrize(("model", "which", "change"), TAMPERINGS.values(), ids=TAMPERINGS)
def test_the_audit_finds_a_change(source, model, which, change):
    record(source, a_shared_round())
    with unguarded():
        model.objects.filter(**which).update(**change)
    assert set(problem_codes(source)) == {"changed"}


def test_a_real_log_has_exactly_its_faulty_lines_flagged(source, server_logs):
    expected = json.loads((server_logs / "expected.json").read_text())["shared_hands.jsonl.gz"]
    conventions = conventions_of(source)
    with gzip.open(server_logs / "shared_hands.jsonl.gz", "rt") as lines:
        rounds = [json.loads(line) | {"rules": expected["rules"]} for line in lines]
    judged = [judge(read_round(data, conventions)) for data in rounds]
    assert [line for line, made in enumerate(judged, 1) if made.findings] == expected["faulty_lines"]
