"""The bytes of every kind of entry. Logs in use depend on them: never edit the pins, add a version."""

import json
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st

from rounds import models
from rounds.core.conventions import Conventions
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.dealing.services import read_play
from rounds.ledger.entries import fact_entry
from rounds.models.guards import fact_models
from rounds.proofs.entries import decode_round, round_entry
from rounds.proofs.entries_v1 import canonical
from rounds.proofs.shuffle import commitment_to
from rounds.tests.proofs.support import a_play
from rounds.tests.support import a_partial_round, a_round, a_shared_round
from rules import RuleSet
from rules.engine.named import NamedRules
from rules.engine.presets import PRESETS

PINS = Path(__file__).with_name("entries_v1.jsonl")
LATER_PINS, NEWEST_PINS = PINS.with_name("entries_v2.jsonl"), PINS.with_name("entries_v3.jsonl")
ORIGIN, SALT, SEED = "niuniu/" + "0123456789abcdef" * 2, bytes(range(16)), "ab" * 32
STAMP = {"log_index": 41, "at": datetime(2026, 3, 2, 9, 30, 0, 120, UTC), "by": "user:ann"}
AWKWARD = '牛 "quoted" \\ / \n\t\x01\x7f \u2028 🂡'
CONVENTIONS = Conventions(NamedRules.of(RuleSet.preset("classic")), find_rules=None)
CHANGE = {"round_id": 7, "kind": "adjust", "entries": [[1, -1050], [2, 5]], "reason": AWKWARD, "basis": 40}


def entry_of_round(draft, **fields):
    return round_entry(replace(judge(draft), id=7, salt=SALT, **STAMP, **fields), ORIGIN)


def entries():
    capped = a_round(
        AWKWARD,
        bid=2,
        rules={
            "cap": "pro_rata",
            "commission_from": "winners",
            "commission_percent": "2.5",
            "multipliers": {"niu_1": 2},
            "unit": "0.01",
        },
        alice={"display_name": "小红", "robot": False, "claimed_type": "牛一", "paid": None},
        bob={"balance": "6.5", "robot": True, "paid": -7},
    )
    message = {"template": "%(place)s", "values": {"place": "hand 1"}}
    facts = [
        models.Correction(**CHANGE, proposal_id=2),
        models.Proposal(**CHANGE, author_id=5, dispute_id=None),
        models.Decline(round_id=7, proposal_id=2, reason="No."),
        models.AppliedMark(round_id=7, correction_id=4),
        models.Acceptance(round_id=7, reason="Fine."),
        models.Dispute(round_id=7, player=models.Player(pk=9, name="bob"), message=AWKWARD, salt=SALT),
        models.DisputeDecision(
            round_id=7, dispute_id=6, state="upheld", reason="Yes.", correction_id=4, salt=SALT
        ),
        models.Refusal(
            ref="R2",
            table="T1",
            played_at=STAMP["at"],
            code="bad_card",
            message=message,
            raw="{}",
            digest="d",
            salt=SALT,
        ),
        models.Deal(commitment=commitment_to(SEED), server_seed=SEED),
        models.KeyChange(old_key="old", new_key="new", reason="Lost."),
    ]
    for fact in facts:
        vars(fact).update(STAMP, id=3)
    return [
        entry_of_round(read_round(capped, CONVENTIONS), import_id=2),
        entry_of_round(read_play(a_play(), CONVENTIONS).dealt(3, commitment_to(SEED), SEED)),
        *(fact_entry(fact, ORIGIN) for fact in facts),
    ]


def later_entries():
    """Version 2, and the kinds that came after release 1.0."""
    facts = [
        models.Correction(**CHANGE, unfinished=True),
        models.Correction(**CHANGE, salt=SALT),
        models.Proposal(**CHANGE | {"kind": "replace"}, author_id=5, successor='{"ref": "R1"}'),
        models.Replacement(round_id=8, replaced_id=7),
        models.LimitChange(old_limit=None, new_limit=5000),
    ]
    for fact in facts:
        vars(fact).update(STAMP, id=3)
    rounds = [
        a_partial_round(alice={"tax": 0}, hands_dealt=4),
        a_shared_round(banker={"player": "alice"}, bob={"display_name": AWKWARD, "tax": 0}),
        a_shared_round(partial=True, bob={"bets": [{"seat": 3}]}),
    ]
    return [
        *(
            round_entry(replace(judged(data), id=7, salt=SALT, entry_version=2, **STAMP), ORIGIN)
            for data in rounds
        ),
        *(fact_entry(fact, ORIGIN) for fact in facts),
    ]


def newest_entries():
    """Version 3, and what else came after release 1.1."""
    facts = [
        models.AppliedEntry(round_id=7, correction_id=4, seat=2),
        models.Handover(round_id=8, correction_id=4),
        models.Dispute(round_id=8, player_id=9, message=AWKWARD, salt=SALT, first_id=2),
    ]
    for fact in facts:
        vars(fact).update(STAMP, id=3)
    draft = read_round(a_shared_round(banker={"player": "alice", "paid": 12}), CONVENTIONS)
    return [entry_of_round(draft), *(fact_entry(fact, ORIGIN) for fact in facts)]


def judged(data):
    return judge(read_round(data, CONVENTIONS))


def test_every_kind_of_entry_has_its_pinned_bytes():
    pinned = [line for pins in (PINS, LATER_PINS, NEWEST_PINS) for line in pins.read_bytes().splitlines()]
    assert [*entries(), *later_entries(), *newest_entries()] == pinned
    assert {json.loads(entry)["kind"] for entry in pinned} == {model.entry_kind for model in fact_models()}


def test_entries_are_rfc_8785():
    written = [*entries(), *later_entries(), *newest_entries()]
    assert [rfc8785.dumps(json.loads(entry)) for entry in written] == written


@pytest.mark.parametrize("preset", PRESETS)
def test_a_rounds_rules_are_rfc_8785_and_come_back_from_the_entry(preset):
    rules = NamedRules.of(RuleSet.preset(preset))
    entry = round_entry(replace(judge(read_round(a_round(), CONVENTIONS)), rules=rules), ORIGIN)
    assert (rfc8785.dumps(json.loads(entry)), decode_round(json.loads(entry)).rules) == (entry, rules)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(st.characters(codec="ascii")), inner),
        max_leaves=10,
    )
)
def test_the_encoder_agrees_with_rfc_8785_given_ascii_keys_and_no_floats(value):
    assert canonical(value) == rfc8785.dumps(value)
