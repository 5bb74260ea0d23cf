"""Rewrites, rollbacks and derived state."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.db import connection
from django.db.models import F, Q

from rounds import models
from rounds.audit.services import audit_source
from rounds.audit.tasks import audit_coverage
from rounds.ledger.integrity import rounds_with_stray_hands
from rounds.ledger.load import load_rounds
from rounds.models import Checkpoint, LogEntry, Round, RoundState
from rounds.models.guards import drop_guards
from rounds.proofs.checkpoints import TreeHead, VerifierKey, sign_checkpoint
from rounds.proofs.entries import round_entry
from rounds.proofs.errors import LogUnavailable
from rounds.proofs.merkle import Edge, leaf_hash
from rounds.sources.services import add_source
from rounds.tests.proofs.support import audit, auditor, codes, resettle, run, undone, unguarded
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, a_shared_round, record, send


@pytest.fixture
def five(source):
    return [each.record for each in send(source, *(a_round(f"R{n}") for n in range(5)))]


@pytest.fixture
def keep(tmp_path):
    def save(source):
        file = tmp_path / f"{len(list(tmp_path.iterdir()))}.checkpoint"
        file.write_text(Checkpoint.objects.get(source=source).note, encoding="utf-8")
        return file

    return save


def test_findings_and_refusals_are_not_problems(every_kind, monkeypatch):
    monkeypatch.setattr("rounds.audit.services.ENTRIES_AT_ONCE", 3)
    code, out = run("audit", "--json")
    assert (code, json.loads(out)["rounds"], json.loads(out)["problems"]) == (0, 7, [])


def rewrite(five):
    """Changes a round and makes every hash fit. Returns the head that someone would have to sign."""
    origin, edge = Checkpoint.objects.get().origin, Edge()
    with unguarded():
        Round.objects.filter(pk=five[1].id).update(by="someone else")
        for each in load_rounds([each.id for each in five]):
            hashes = edge.append(leaf_hash(round_entry(each, origin)))
            LogEntry.objects.filter(log_index=each.log_index).update(hashes=hashes)
    return TreeHead(origin, edge.size, edge.root)


@pytest.mark.parametrize("forged", [(), ("note",), ("note", "verifier_key")])
def test_a_rewrite_without_the_key_fails_the_signature_and_is_never_signed_over(source, five, forged):
    head, key = rewrite(five), Ed25519PrivateKey.generate()
    theirs = {"note": sign_checkpoint(head, key), "verifier_key": str(VerifierKey.of(head.origin, key))}
    Checkpoint.objects.update(**{name: theirs[name] for name in forged})
    note = Checkpoint.objects.get().note
    assert "signature" in codes(audit())
    with pytest.raises(LogUnavailable):
        record(source, a_round("next"))
    assert run("replace_key", "--reason", "The error said so.")[0] == 2
    assert (Checkpoint.objects.get().note, Round.objects.count()) == (note, 5)


def test_a_changed_round_with_a_leaf_to_match_is_located(five):
    rewritten = {}
    with undone():
        rewrite(five)
        rewritten["hashes"] = LogEntry.objects.get(log_index=1).hashes
    with unguarded():
        Round.objects.filter(pk=five[1].id).update(by="someone else")
        LogEntry.objects.filter(log_index=1).update(**rewritten)
    assert [each["detail"] for each in audit() if each["code"] == "tree"] == [
        "The hashes stored with entry 3 do not follow from entries 0 to 3."
    ]


def test_a_rollback_shows_only_against_a_kept_checkpoint(source, keep):
    empty = keep(source)
    record(source)
    earlier = keep(source)
    with undone():
        send(source, a_round("R2"), a_round("R3"))
        later = keep(source)
        assert audit("--checkpoint", empty, "--checkpoint", earlier, "--checkpoint", later) == []
    assert audit() == audit("--checkpoint", earlier) == []
    assert [(each["code"], each["index"]) for each in audit("--checkpoint", later)] == [("checkpoint", 1)]
    send(source, *(a_round(f"other {n}") for n in range(3)))
    assert codes(audit("--checkpoint", later)) == ["checkpoint"]


def test_a_kept_checkpoint_picks_its_source_and_must_be_genuine(source, keep):
    club = add_source(name="club", actor=OPERATOR)
    record(club)
    file = keep(club)
    assert json.loads(run("audit", "--json", "--checkpoint", file)[1])["sources"] == ["club"]
    assert codes(audit("--source", "default", "--checkpoint", file)) == ["checkpoint"]
    note = file.read_text(encoding="utf-8")
    file.write_text(note, encoding="utf-8-sig", newline="\r\n")
    assert audit("--checkpoint", file) == []
    file.write_text(note.replace("\n1\n", "\n0\n"), encoding="utf-8")
    assert codes(audit("--checkpoint", file)) == ["checkpoint"]
    file.write_bytes(b"\xff\0")
    assert run("audit", "--checkpoint", file)[0] == run("audit", "--source", "nowhere")[0] == 2


@pytest.mark.parametrize(
    "change",
    [{"size": 4}, {"size": 2**62}, {"size": -1}, {"note": ""}, {"origin": "x"}, {"verifier_key": ""}, None],
)
def test_a_damaged_checkpoint_is_reported_and_stops_writes(source, five, change):
    Checkpoint.objects.update(**change) if change else Checkpoint.objects.all().delete()
    assert codes(audit()) in (["signature"], ["key"])
    with pytest.raises(LogUnavailable):
        record(source, a_round("next"))


def test_missing_guards_are_a_problem(five):
    connection.check_constraints()
    drop_guards(connection)
    assert codes(audit()) == ["guards"]


def test_a_round_of_which_nothing_is_left_is_named_by_its_index(five):
    with unguarded(), connection.cursor() as cursor:
        for model, column in ((models.Hand, "round_id"), (RoundState, "round_id"), (Round, "id")):
            cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE {column} = {five[2].id}")
    [problem] = audit()
    assert (problem["code"], problem["ref"], problem["index"]) == ("missing", None, 2)
    assert problem["detail"].startswith("Entry 2 ")


DERIVED_DAMAGE = {
    "state": [
        lambda: RoundState.objects.update(status="void"),
        lambda: RoundState.objects.update(last_index=F("last_index") + 1),
        lambda: RoundState.objects.filter(ref="capped").update(ref="hidden"),
        lambda: RoundState.objects.filter(ref="capped").update(played_at="2020-01-01T00:00Z"),
        lambda: RoundState.objects.all().delete(),
        lambda: models.DisputeState.objects.update(stage="rejected"),
        lambda: models.DisputeState.objects.create(pk=1000, place=1, source=Round.objects.first().source),
        lambda: models.OwedCorrection.objects.all().delete(),
        lambda: models.WaitingProposal.objects.create(
            proposal=models.Proposal.objects.first(), source=Round.objects.first().source
        ),
    ],
    "totals": [
        lambda: models.PlayerTotal.objects.update(net=F("net") + 1),
        lambda: models.TableTotal.objects.all().delete(),
        lambda: models.Discrepancy.objects.update(still_owed=5),
    ],
}


def test_wrong_derived_state_is_reported_and_rebuilt(every_kind):
    models.Source.objects.update(approval_limit=None)
    resettle(record(every_kind, a_mispaid_round("owed")).id)
    for code, damages in DERIVED_DAMAGE.items():
        for damage in damages:
            with undone():
                damage()
                assert codes(audit()) == [code]
                assert run("rebuild")[0] == 0
                assert audit() == []


def test_nothing_is_rebuilt_from_damaged_facts_unasked(five):
    with unguarded():
        Round.objects.filter(pk=five[0].id).update(ref="changed")
    assert [(each["code"], each["ref"]) for each in audit()] == [("changed", "R0")]
    assert run("rebuild")[0] == 2
    assert RoundState.objects.get(pk=five[0].id).ref == "R0"
    assert run("rebuild", "--force")[0] == 0


def test_the_audit_reads_one_snapshot_and_keeps_no_writer_waiting(
    transactional_db, source, five, monkeypatch
):
    def write(done):
        try:
            resettle(record(source, a_mispaid_round(f"during {done}")).id)
        finally:
            connection.close()

    monkeypatch.setattr("rounds.audit.services.ENTRIES_AT_ONCE", 2)
    with ThreadPoolExecutor(1) as writer:
        report = audit_source(source, progress=lambda done, size: writer.submit(write, done).result())
    assert (report.rounds, report.problems, Round.objects.count()) == (5, [], 8)
    assert audit() == []


def test_the_admin_shows_a_failure_until_that_source_passes(five, client_of, admin_client):
    add_source(name="club", actor=OPERATOR)
    actor = auditor("ann")
    assert [coverage.run for coverage in audit_coverage(actor)] == [None, None]
    RoundState.objects.filter(ref="R3").update(status="void")
    assert len(audit("--all")) == 1
    assert audit("--source", "club") == []
    failed = audit_coverage(actor)[0].run
    assert (failed.source.name, failed.problem_count) == ("default", 1)
    page = client_of("op", "Operators").get(f"/admin/rounds/auditrun/{failed.pk}/change/").text
    assert f'<a href="/rounds/{five[3].id}/">R3</a>' in page
    assert "audit --all" in admin_client.get("/admin/rounds/auditrun/").text
    run("rebuild")
    run("audit")
    assert audit_coverage(actor)[0].run.problem_count == 0


@pytest.mark.parametrize("damage", ["another source's player", "no such player", "another time", "no round"])
def test_a_hand_that_does_not_belong_is_found(source, five, damage):
    other = add_source(name="other", actor=OPERATOR)
    [twin] = [hand.player_id for hand in record(other).hands if hand.player == "alice"]
    change = {
        "another source's player": {"player_id": twin},
        "no such player": {"player_id": 10**9},
        "another time": {"played_at": five[0].played_at.replace(year=2020)},
        "no round": {"round_id": 10**9},
    }[damage]
    assert rounds_with_stray_hands(Q()) == []
    with undone():
        connection.check_constraints()
        drop_guards(connection)
        models.Hand.objects.filter(round=five[0].id, seat=1).update(**change)
        assert rounds_with_stray_hands(Q()) == [change.get("round_id", five[0].id)]
        assert rounds_with_stray_hands(Q(round=five[1].id)) == []


def test_rounds_with_many_bettors_are_loaded_a_few_at_a_time(source, monkeypatch):
    send(source, a_round(), *(a_shared_round(f"B{number}") for number in range(5)))
    loaded = []
    monkeypatch.setattr("rounds.ledger.load.MOST_BETTORS_AT_ONCE", 12)
    for module in ("audit.walk", "ledger.derived"):
        monkeypatch.setattr(
            f"rounds.{module}.load_rounds", lambda ids: loaded.append(len(ids)) or load_rounds(ids)
        )
    run("rebuild")
    assert loaded[-3:] == [3, 2, 1]
    loaded.clear()
    report = audit_source(source)
    assert (loaded, report.rounds, report.problems) == ([3, 2, 1], 6, [])
