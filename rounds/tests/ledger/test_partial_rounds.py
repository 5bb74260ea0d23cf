"""Partial rounds and tax through storage, the log, receipts and the audit."""

import base64
import json

import pytest
from django.db import connection
from django.db.models import Sum

from rounds.core.totals import CARD_SUMS, TYPE_SUMS
from rounds.ledger.load import load_rounds
from rounds.ledger.record import Known
from rounds.models import Hand, Player, Round, TableTotal
from rounds.models.guards import drop_guards, install_guards
from rounds.proofs.receipts import verify_receipt, what_is_not_proven
from rounds.receipts.queries import receipt_for
from rounds.tests.proofs.support import key_of, problem_codes
from rounds.tests.support import OPERATOR, a_partial_round, a_round, record, send
from rules import HandType
from rules.engine.cards import DECK

ROUNDS = {
    "whole": (a_round(), 1),
    "under a tolerance": (a_round(rules={"tolerance": 1}, alice={"paid": 9}), 1),
    "partial in name only": (a_round(partial=True, bid=1), 1),
    "with a tax": (a_round(alice={"paid": 9, "tax": 1}), 2),
    "partial": (a_partial_round(hands_dealt=4, bid=None), 2),
    "partial under a cap": (a_partial_round(rules={"cap": "pro_rata"}, bob={"bet": 10}), 2),
}


@pytest.mark.parametrize(("data", "version"), ROUNDS.values(), ids=ROUNDS)
def test_a_round_is_logged_in_the_oldest_version_that_describes_it(source, data, version):
    stored = record(source, data)
    assert load_rounds([stored.id]) == [stored]
    receipt = receipt_for(OPERATOR, stored.id)
    assert json.loads(base64.b64decode(receipt["entry"]))["v"] == version
    verified = verify_receipt(receipt, key_of(source))
    assert verified.record.status == stored.status
    assert ("only ranges" in str(next(what_is_not_proven(verified)))) == stored.has_unknown_due
    assert isinstance(send(source, data)[0], Known)
    assert problem_codes(source) == []


def test_a_hand_without_a_player_is_counted_as_dealt_and_for_nobody(source):
    record(source, a_partial_round())
    assert sorted(Player.objects.values_list("name", flat=True)) == ["alice", "bob"]
    totals = TableTotal.objects.get()
    assert sum(getattr(totals, name) for name in CARD_SUMS) == 15
    assert (totals.rounds, totals.partly_checked, totals.flagged, totals.duels, totals.house) == (
        1,
        1,
        0,
        2,
        0,
    )


def test_every_card_and_type_has_a_column_in_the_totals():
    assert len(CARD_SUMS) >= len(DECK)
    assert len(TYPE_SUMS) > max(HandType)


TAMPERINGS = {
    "a tax slipped into a version 1 round": (a_round(), Hand, {"tax": 0}),
    "a range slipped into a version 1 round": (a_round(), Hand, {"gross_low": 0}),
    "a version 1 round called partial": (a_round(), Round, {"partial": True}),
    "a player removed": (a_round(bob={"display_name": "B"}), Hand, {"player": None}),
    "another entry version": (a_round(), Round, {"entry_version": 2}),
    "an unknown entry version": (a_round(), Round, {"entry_version": 9}),
    "a narrower range": (a_partial_round(), Hand, {"gross_low": 0}),
    "a missing hand": (a_partial_round(), Round, {"hands_missing": 1}),
}


@pytest.mark.parametrize(("data", "model", "change"), TAMPERINGS.values(), ids=TAMPERINGS)
def test_the_audit_finds_a_change_to_the_new_columns(source, data, model, change):
    record(source, data)
    connection.check_constraints()
    drop_guards(connection)
    model.objects.update(**change)
    connection.check_constraints()
    install_guards(connection)
    assert set(problem_codes(source)) == {"changed"}


def test_rounding_and_a_tax_that_no_rule_explains_are_totalled_apart(source):
    record(source, a_round("rounded", rules={"tolerance": 1}, alice={"paid": 9}, bob={"paid": "-9.50"}))
    record(source, a_round("taxed", alice={"paid": 8, "tax": 2}))
    sums = TableTotal.objects.aggregate(
        *map(Sum, ("rounded_up", "rounded_down", "unexplained_tax", "flagged"))
    )
    assert list(sums.values()) == [50, 100, 200, 0]


def test_a_round_stored_without_tax_is_known_when_sent_again_with_it(source):
    record(source, a_round(alice={"paid": 9}))
    assert isinstance(send(source, a_round(alice={"paid": 9, "tax": 1}))[0], Known)
