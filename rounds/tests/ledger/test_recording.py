import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from rounds.core.draft import Refused
from rounds.ledger import record as storing
from rounds.ledger.integrity import check_rounds
from rounds.ledger.load import load_rounds
from rounds.ledger.record import Known, Recorded
from rounds.models import Checkpoint, Hand, LogEntry, Player, Refusal, Round
from rounds.proofs.checkpoints import read_checkpoint
from rounds.proofs.errors import LogUnavailable
from rounds.proofs.keys import create_key
from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, SAMPLES, a_mispaid_round, a_round, record, send
from rules.models import RuleVersion

HARD = [json.loads(line) for line in (SAMPLES / "hard.jsonl").read_text(encoding="utf-8").splitlines()]


def test_a_round_comes_back_as_it_was_stored_and_is_in_the_signed_log(source):
    stored = record(source, a_round(bob={"balance": 500, "display_name": "大象", "robot": True}))
    assert load_rounds([stored.id]) == [stored]
    assert [(hand.type.key, hand.outcome, hand.due) for hand in stored.hands] == [
        ("niu_1", "", 1000),
        ("no_niu", "lose", -1000),
    ]
    head = read_checkpoint(Checkpoint.objects.get().note)
    assert head.size == 1
    check_rounds([stored], source.pk, head)


@pytest.mark.parametrize("data", HARD, ids=lambda data: data["note"])
def test_faults_seen_in_other_engines(source, data):
    [result] = send(source, data)
    if isinstance(result, Refused):
        assert result.code == data["expected"]
    else:
        assert ({finding.code for finding in result.record.findings} or {"ok"}) == {data["expected"]}


def test_wrong_claims_are_findings_on_their_hands(source):
    stored = record(source, a_round(alice={"claimed_type": "牛八"}, bob={"paid": -20}))
    assert [(each.code, each.hand.player) for each in stored.findings] == [
        ("wrong_type", "alice"),
        ("wrong_payout", "bob"),
    ]
    assert (stored.status, stored.settlements[0].house, stored.at_stake) == ("flagged", 1000, 1000)


def test_no_claim_is_no_check(source):
    stored = record(source, a_round(alice={"paid": None}, bob={"paid": None}))
    assert (stored.status, stored.unchecked, [hand.net for hand in stored.hands]) == (
        "ok",
        True,
        [1000, -1000],
    )


def test_a_banker_without_a_payout_took_the_other_side(source):
    stored = record(source, a_round(alice={"paid": None}, bob={"paid": -25}))
    assert [hand.net for hand in stored.hands] == [2500, -2500]
    assert [finding.hand.player for finding in stored.findings] == ["bob"]


def test_a_retry_in_another_spelling_is_known(source):
    first = record(source, a_round(alice={"claimed_type": "niu_1"}))
    again = a_round(
        played_at="2026-03-01T12:15:00Z", alice={"cards": "红桃K方块1黑桃2梅花3方块5", "claimed_type": "牛一"}
    )
    again["hands"].reverse()
    assert send(source, again) == [Known(first)]
    assert LogEntry.objects.count() == 1


@pytest.mark.parametrize(
    ("other", "field"),
    [
        (a_mispaid_round(), "paid"),
        (a_round(table="T2"), "table"),
        (a_round(bid=2), "bid"),
        (a_round(rules="club"), "rules"),
        (a_round(bob={"player": "carol"}), "player"),
        (a_round(bob={"balance": 1}), "balance"),
        (a_round(played_at="2026-03-01T20:15:01+08:00"), "played_at"),
    ],
)
def test_other_content_under_the_same_ref_is_a_conflict(source, other, field):
    first, second = send(source, a_round(), other)
    assert isinstance(first, Recorded)
    assert (second.code, f"({field} differs)" in str(second.detail)) == ("conflict", True)
    assert Round.objects.count() == 1


def test_seats_count_only_under_a_cap(source):
    capped = a_round(rules={"cap": "seat_order"})
    record(source, capped)
    assert send(source, {**capped, "hands": capped["hands"][::-1]})[0].code == "conflict"


def test_a_refused_round_is_kept_once_and_nothing_else_of_it(source):
    cheat = a_round(rules={"ties": "push"}, bob={"cards": "AD 5S 8S 9C JH"})
    send(source, cheat, cheat)
    send(source, cheat)
    refusal = Refusal.objects.get()
    assert (refusal.ref, refusal.code, json.loads(refusal.raw)) == ("R1", "duplicate_card", cheat)
    assert refusal.detail.startswith("hand 2, cards: AD was dealt twice")
    assert list(LogEntry.objects.values_list("kind", flat=True)) == ["refusal"]
    assert not any(model.objects.exists() for model in (Round, Hand, Player, RuleVersion))


def test_sources_share_no_players_refs_or_log(source):
    club = add_source(name="club", actor=OPERATOR)
    here, there = record(source), record(club)
    assert (here.log_index, there.log_index, Player.objects.filter(name="alice").count()) == (0, 0, 2)


def test_a_failure_halfway_stores_nothing(source, monkeypatch):
    monkeypatch.setattr("rounds.ledger.record.Additions.store", lambda *args: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        record(source)
    assert (Round.objects.count(), LogEntry.objects.count(), Checkpoint.objects.get().size) == (0, 0, 0)


def test_a_missing_or_different_key_stops_writes(source, settings, tmp_path):
    settings.SIGNING_KEY_FILE = tmp_path / "signing.key"
    with pytest.raises(LogUnavailable, match="missing"):
        record(source)
    with pytest.raises(LogUnavailable, match="missing"):
        add_source(name="club", actor=OPERATOR)
    create_key(settings.SIGNING_KEY_FILE)
    with pytest.raises(LogUnavailable, match="not the one"):
        record(source)


def test_concurrent_retries_give_one_round(transactional_db, source):
    def retry(_number):
        try:
            return type(send(source, a_round())[0])
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(retry, range(8)))
    assert (results.count(Recorded), results.count(Known), Round.objects.count()) == (1, 7, 1)


def test_a_retry_is_known_while_our_clock_is_behind(source, monkeypatch):
    stored = record(source)
    monkeypatch.setattr("rounds.core.times.CLOCK_SLACK", timedelta(days=-100_000))
    retry, changed, new = send(source, a_round(), a_round(bob={"paid": -20}), a_round("R2"))
    assert (retry, changed.code, new.code) == (Known(stored), "bad_time", "bad_time")


def test_a_huge_round_is_refused_unread_and_kept_at_a_bounded_size(source):
    [refused] = send(source, a_round(hands=[{}] * 1_000_000))
    assert [fault.code for fault in refused.faults] == ["seat_count"]
    assert len(Refusal.objects.get().raw) == storing.LONGEST_KEPT + 1
