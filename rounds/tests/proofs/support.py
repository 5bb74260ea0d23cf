"""A log with every kind of entry, and short ways to audit it and to tamper with it."""

import json
from contextlib import contextmanager
from io import StringIO

from django.contrib.auth.models import Group, User
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from rounds.actor import Actor
from rounds.audit.services import audit_source
from rounds.cases import services
from rounds.cases.case import get_case
from rounds.cases.services import mark_applied, open_dispute
from rounds.core.corrections import entries_for
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.settlements import SettlementKind
from rounds.dealing.services import commit_deal, play_deal
from rounds.ledger.carry import new_correction
from rounds.ledger.derived import derive_changes
from rounds.ledger.load import load_rounds
from rounds.ledger.log import open_log
from rounds.ledger.record import holders_of, record_rounds
from rounds.ledger.replace import replace_rounds
from rounds.ledger.safeguards import replace_key, set_approval_limit
from rounds.models import Checkpoint, Import
from rounds.models.guards import drop_guards, install_guards
from rounds.proofs.checkpoints import VerifierKey
from rounds.sources.queries import conventions_of
from rounds.tests.support import OPERATOR, a_mispaid_round, a_partial_round, a_round, a_shared_round, record


def a_play(ref="D1", *, alice=None, bob=None, **fields):
    return {
        "ref": ref,
        "played_at": "2026-03-01T20:15:00+08:00",
        "hands": [
            {"player": "alice", "banker": True, "client_seed": "好运", **(alice or {})},
            {"player": "bob", "bet": 10, "client_seed": "b", **(bob or {})},
        ],
        **fields,
    }


def deal(source, data=None):
    """The record of a round dealt here."""
    committed = commit_deal(source=source, actor=OPERATOR)
    return play_deal(deal_id=committed.id, data=data or a_play(), actor=OPERATOR).record


def auditor(name):
    user, _new = User.objects.get_or_create(username=name, is_staff=True)
    user.groups.add(Group.objects.get(name="Auditors"))
    return Actor.of_user(user)


def decide(action, round_id, by="ann", **fields):
    actor = auditor(by)
    return services.decide(
        action, round_id=round_id, basis=get_case(actor, round_id).basis, actor=actor, **fields
    )


def resettle(round_id, **fields):
    return decide("resettle", round_id, reason="Mispaid.", **fields)


def post(source, round_id, kind, reason="Mispaid.", amounts=None):
    """The round after a correction, which is posted without asking who may."""
    with open_log(source, OPERATOR.by) as log:
        [before] = load_rounds([round_id])
        entries = entries_for(before, SettlementKind(kind), amounts)
        log.add(new_correction(before, kind, entries, reason, before.log_index))
        derive_changes(log, [before])
    return load_rounds([round_id])[0]


def replace(source, data):
    """The record that takes the place of the round with this ref."""
    successor = judge(read_round(data, conventions_of(source)))
    with open_log(source, OPERATOR.by) as log:
        old = holders_of(source, [successor])[0][successor.ref]
        replace_rounds(log, [(old, successor)], "The log was cut short.")
    return successor


def write_every_kind(source):
    """It replaces the signing key, so use it with the `own_key_file` fixture."""
    imported = Import.objects.create(source=source, name="a.csv", digest="0", by="test")
    capped = a_round(
        "capped",
        rules={"cap": "pro_rata", "commission_percent": 5},
        alice={"display_name": "小红", "robot": False, "claimed_type": "牛一", "paid": None},
        bob={"balance": 6, "robot": True, "paid": -6},
    )
    refused = [a_round("twice", bob={"cards": "AD 5S 8S 9C JH"}), {"ref": "timeless"}]
    drafts = [read_round(each, conventions_of(source)) for each in (capped, *refused)]
    record_rounds(source=source, drafts=drafts, actor=OPERATOR, import_id=imported.pk)

    shared = record(source, a_shared_round("shared", bob={"paid": -30}))
    mark_applied(correction_id=post(source, shared.id, "resettle").corrections[0].id, actor=OPERATOR)
    award = post(source, shared.id, "adjust", amounts={4: 500, 5: 300}).corrections[-1]
    mark_applied(correction_id=award.id, actor=OPERATOR, player="bob")
    open_dispute(round_id=shared.id, player="carol", message="Where is it?", actor=OPERATOR)
    replace(source, a_shared_round("shared", banker={"player": "alice"}, bob={"paid": -30}))
    record(source, a_partial_round("partial", bob={"tax": 0}))

    set_approval_limit(source=source, limit=100, actor=OPERATOR)
    mispaid, accepted = (record(source, a_mispaid_round(ref)).id for ref in ("mispaid", "accepted"))
    dispute = open_dispute(round_id=mispaid, player="bob", message="I lost 10.", actor=OPERATOR)
    resettle(mispaid, dispute_id=dispute.pk)
    decide("decline", mispaid, "ben", reason="Look again.")
    resettle(mispaid, dispute_id=dispute.pk)
    correction = decide("approve", mispaid, "ben")
    mark_applied(correction_id=correction.pk, actor=OPERATOR)
    decide("accept", accepted, reason="A house bonus.")
    deal(source)
    commit_deal(source=source, actor=OPERATOR)
    replace_key(reason="Routine.", actor=OPERATOR)


def run(*args):
    """A command's exit code and standard output."""
    out = StringIO()
    try:
        call_command(*map(str, args), stdout=out, stderr=StringIO())
    except CommandError as error:
        return error.returncode, out.getvalue() or str(error)
    return 0, out.getvalue()


def audit(*args):
    """The problems, once the exit code has been seen to agree with them."""
    code, out = run("audit", "--json", *args)
    problems = json.loads(out)["problems"]
    assert code == (1 if problems else 0)
    return problems


def problem_codes(source):
    return [problem.code for problem in audit_source(source).problems]


def key_of(source):
    return VerifierKey.parse(Checkpoint.objects.get(source=source).verifier_key)


def codes(problems):
    return sorted({problem["code"] for problem in problems})


@contextmanager
def unguarded():
    """As a careful intruder would: the guards are back afterwards."""
    connection.check_constraints()
    drop_guards(connection)
    yield
    connection.check_constraints()
    install_guards(connection)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
