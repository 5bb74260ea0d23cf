"""A bettor is shown no total from which the amount of one other bettor follows."""

import re
from dataclasses import replace

import pytest

from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.visibility import hidden_hands
from rounds.ledger.record import record_rounds
from rounds.proofs.errors import ProofError
from rounds.proofs.receipts import verify_receipt
from rounds.receipts.queries import receipt_for
from rounds.sources.queries import conventions_of
from rounds.tests.core.test_partial_rounds import judged
from rounds.tests.history.test_shared_rounds import API, text_of
from rounds.tests.proofs.support import key_of, problem_codes
from rounds.tests.support import OPERATOR, a_shared_round, record
from rules import RuleSet

BOB = {"player": "bob", "bets": [{"seat": 3, "bet": 10}]}
RULES = {"commission_percent": 10, "unit": "0.01", "bet_kinds": {"super": {"niu_niu": 10}}}
# Box 2 loses, and box 3 wins three times the bet.
ON_BOTH = [{"seat": 2, "bet": 1}, {"seat": 3, "bet": 5}]


def others(*bettors):
    return [BOB, *({"player": f"p{number}", **bettor} for number, bettor in enumerate(bettors))]


@pytest.mark.parametrize("banker", [{}, {"player": "alice", "paid": "-261.93"}], ids=["house", "player"])
def test_one_of_two_bettors_gets_no_total(client_of, source, banker):
    # The box's total, the banker's result, and the commission.
    totals = r"\b87\.31|\b261\.93|\b26\.19"
    bettors = others({"bets": [{"seat": 3, "bet": "77.31"}]})
    round_id = record(source, a_shared_round(rules=RULES, banker=banker, bettors=bettors)).id
    bob, staff = client_of("b", players=["bob"]), client_of("aud", "Auditors")
    for url in (
        *(f"/rounds/{round_id}/{part}" for part in ("", "receipt/", "verify/")),
        *(f"{API}{round_id}/{part}" for part in ("", "replay/", "receipt/")),
        *(f"/api/v1/exports/rounds.{extension}" for extension in ("csv", "jsonl", "xlsx")),
        "/rounds/",
        API,
    ):
        response = bob.get(url)
        assert (response.status_code, re.findall(totals, text_of(response))) == (200, []), url
    assert len(set(re.findall(totals, text_of(staff.get(f"{API}{round_id}/"))))) == 3
    seen = bob.get(f"{API}{round_id}/").json()
    assert (seen["commission"], seen["bettors"][0]["due"], seen["status"]) == ("3.00", "27.00", "ok")


ALIKE = {"bets": ON_BOTH}
CROWDS = {
    "nobody else": ([], False),
    "two alike": ([ALIKE, ALIKE], False),
    "one alone on a box": ([ALIKE, {"bets": ON_BOTH[1:]}], True),
    "one alone with a kind of bet": (
        [ALIKE, {"bets": [*ON_BOTH, {"seat": 3, "bet": 1, "kind": "super"}]}],
        True,
    ),
    "one alone pays no commission": ([ALIKE, ALIKE, {"bets": [{"seat": 2, "bet": 99}, ON_BOTH[1]]}], True),
    "one alone is mispaid": ([ALIKE, ALIKE | {"paid": 1}], True),
    "two are mispaid": ([ALIKE | {"paid": 2}, ALIKE | {"paid": 1}], False),
}


@pytest.mark.parametrize(("bettors", "hidden"), CROWDS.values(), ids=CROWDS)
def test_totals_are_hidden_where_someone_stands_out(bettors, hidden):
    made = judged(a_shared_round(bettors=others(*bettors)), RuleSet.from_options(RULES))
    assert hidden_hands(made, {4}) == ({1, 2, 3} if hidden else set())


def test_one_alone_with_unknown_bets_stands_out():
    assert hidden_hands(judged(a_shared_round(partial=True, bettors=others(ALIKE, ALIKE, {}))), {4})


def test_a_successor_has_no_totals_to_hold_against_the_first_record():
    made = judged(a_shared_round(bettors=others(ALIKE, ALIKE)))
    assert (hidden_hands(made, {4}), hidden_hands(replace(made, replaces=1), {4})) == (set(), {1, 2, 3})


def test_a_receipt_opens_the_totals_that_its_holder_may_see(source):
    stored = record(source, a_shared_round(banker={"player": "alice"}, bettors=others(ALIKE, ALIKE)))

    def shown(player):
        proven = verify_receipt(receipt_for(OPERATOR, stored.id, player), key_of(source)).record
        return [proven.hands[0].due, *(box.bet for box in proven.boxes)]

    assert shown("bob") == shown("alice") == [-5800, 200, 2000]
    # The other of the two on box 2 could be handed a receipt that is nobody's.
    assert shown("p0") == shown("") == [None, None, None]
    receipt, another = (
        receipt_for(OPERATOR, made.id, "bob")
        for made in (stored, record(source, a_shared_round("B2", bettors=[BOB])))
    )
    with pytest.raises(ProofError, match="not the ones"):
        verify_receipt(receipt | {"totals": another["totals"]}, key_of(source))


def test_an_older_receipt_that_would_leak_comes_only_from_staff(client_of, api, source):
    drafts = [
        replace(
            judge(read_round(a_shared_round(ref, bettors=bettors), conventions_of(source))), entry_version=2
        )
        for ref, bettors in {"few": others(ALIKE), "many": others(ALIKE, ALIKE)}.items()
    ]
    few, many = (made.record.id for made in record_rounds(source=source, drafts=drafts, actor=OPERATOR))
    bob, staff = client_of("b", players=["bob"]), client_of("aud", "Auditors")
    for part in ("", "receipt/", "verify/"):
        assert "staff for it" in bob.get(f"/rounds/{few}/{part}", follow=True).text
    statuses = [
        asker.get(f"{API}{round_id}/receipt/?player=bob").status_code
        for asker, round_id in ((bob, few), (api, few), (staff, few), (bob, many))
    ]
    assert statuses == [403, 403, 200, 200]
    receipt = staff.get(f"/rounds/{few}/receipt/?player=bob").json()
    assert [bettor.player for bettor in verify_receipt(receipt, key_of(source)).record.bettors] == ["bob"]
    assert problem_codes(source) == []
