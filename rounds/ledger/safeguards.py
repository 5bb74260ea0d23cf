"""Changes the signing key or an approval limit. Trust in a log rests on both, so a change is logged."""

from contextlib import ExitStack, suppress

from django.conf import settings

from rounds.actor import Actor, require
from rounds.ledger.log import open_log, signed_head
from rounds.models import Checkpoint, KeyChange, LimitChange, Source
from rounds.proofs.checkpoints import VerifierKey
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.keys import load_key, replacing_key
from rules.engine.messages import Message
from rules.engine.values import read_reason


def replace_key(*, reason: str, actor: Actor, old_key: VerifierKey | None = None) -> list[KeyChange]:
    """Sign every log with a new key, and log that. `old_key`, of any source, vouches for the logs so far."""
    require(actor.is_operator)
    reason = read_reason(reason)
    path = settings.SIGNING_KEY_FILE
    # The transaction ends before the key file's block does, so a failed commit brings the old key back.
    with ExitStack() as key_file, ExitStack() as locks:
        logs = []
        for checkpoint in Checkpoint.objects.select_related("source").order_by("pk"):
            old = _vouched_key(checkpoint, old_key)
            logs.append((locks.enter_context(open_log(checkpoint.source, actor.by, signed_by=old)), old))
        # Every log is locked by now, so no writer is between checking the old key and signing with it.
        new = key_file.enter_context(replacing_key(path))
        return [
            log.add(KeyChange(old_key=str(old), new_key=str(VerifierKey.of(log.origin, new)), reason=reason))
            for log, old in logs
        ]


def _vouched_key(checkpoint: Checkpoint, given: VerifierKey | None) -> VerifierKey:
    """The key that signed this log: the given one, or the data folder's.

    The key in the database is never trusted, because whoever rewrote a log would have put their own there.
    """
    keys = [VerifierKey(checkpoint.origin, given.public)] if given else []
    with suppress(LogUnavailable):
        keys.append(VerifierKey.of(checkpoint.origin, load_key(settings.SIGNING_KEY_FILE)))
    for key in keys:
        if signed_head(checkpoint, key):
            return key
    if given:
        message = Message(
            "That key did not sign the log of %(source)s. "
            "Either it is the wrong key, or the log was rewritten.",
            source=checkpoint.source,
        )
    else:
        message = Message(
            "The data folder has no key that signed the log of %(source)s. Give the old verifier key with "
            "--old-key, from a copy kept outside the database. The database says that it is %(key)s",
            source=checkpoint.source,
            key=checkpoint.verifier_key,
        )
    raise ProofError("bad_key", message)


def set_approval_limit(*, source: Source, limit: int | None, actor: Actor) -> LimitChange | None:
    """Set the limit, in hundredths, or remove it with None. A change is logged, so that none goes unseen."""
    require(actor.is_staff)
    with open_log(source, actor.by) as log:
        old, source.approval_limit = log.source.approval_limit, limit
        if old == limit:
            return None
        source.save(update_fields=["approval_limit"])
        return log.add(LimitChange(old_limit=old, new_limit=limit))
