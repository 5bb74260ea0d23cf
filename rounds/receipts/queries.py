"""Builds and checks receipts, and reads the log as a feed."""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.http import Http404

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.ledger.integrity import is_logged, proven_entries
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import LARGEST_ID, snapshot
from rounds.ledger.tree import extends, own_key, signed_head
from rounds.models import Checkpoint, KeyChange, LogEntry, Round, Source
from rounds.models.guards import fact_models
from rounds.proofs.checkpoints import VerifierKey, open_checkpoint, read_checkpoint
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.receipts import Receipt, Verified, proven_entry, verify_receipt
from rules import RulesError
from rules.engine.messages import Message, printable


def receipt_for(actor: Actor, round_id: int) -> Receipt:
    """A round's receipt, which is the same for everyone who may see the round."""
    records = load_rounds([round_id] if round_id <= LARGEST_ID else [])
    if not records or not actor.view_of(records[0]):
        raise Http404
    return receipt_of(records[0])


def receipt_of(record: RoundRecord) -> Receipt:
    """The receipt of a round as it was loaded. Raises `LogUnavailable` if its rows differ from the log.

    A player's view of the round will not do, because the entry's private hash covers what that leaves out.
    """
    source_id = record.source_id
    with snapshot():
        note = str(Checkpoint.objects.filter(source=source_id).values_list("note", flat=True).first())
        try:
            head = read_checkpoint(note)
        except ProofError:
            raise LogUnavailable(Message("The log's checkpoint is damaged. Run the audit command.")) from None
        entries = proven_entries([record], source_id, head)
    parts = {
        kind: [
            proven_entry(rebuilt.entry, rebuilt.log_index, proof)
            for rebuilt, proof in entries
            if rebuilt.kind == kind
        ]
        for kind in ("round", "correction", "deal")
    }
    receipt = parts["round"][0] | {"checkpoint": note, "corrections": parts["correction"]}
    return receipt | {"deal": parts["deal"][0]} if parts["deal"] else receipt


class Checked(NamedTuple):
    verified: Verified
    used_our_key: bool
    # Whether today's log still begins with the receipt's. None for a receipt from another site.
    still_in_log: bool | None


def check_receipt(receipt: Receipt, key: VerifierKey | None) -> Checked:
    """Verify a receipt for anyone. Without a key it uses this site's, if the receipt is from here."""
    note = receipt["checkpoint"]
    ours = Checkpoint.objects.filter(origin=printable(read_checkpoint(note).origin)).first()
    chosen = key or (_our_key_for(ours, note) if ours else None)
    if chosen is None:
        message = Message(
            "This receipt is not from a log on this site. Give the verifier key of its own site."
        )
        raise ProofError("bad_key", message, "key")
    verified = verify_receipt(receipt, chosen)
    return Checked(verified, key is None, extends(ours, verified.head) if ours else None)


def _our_key_for(checkpoint: Checkpoint, note: str) -> VerifierKey:
    """Of the keys that this log has had, the one that signed the note; or else the present one.

    An earlier key counts only if its replacement is in the signed log, not just in the database.
    """
    key = own_key(checkpoint)
    if head := signed_head(checkpoint, key):
        for change in KeyChange.objects.filter(source=checkpoint.source_id):
            with suppress(ProofError):
                earlier = VerifierKey.parse(change.old_key)
                open_checkpoint(note, earlier)
                if is_logged(change, head):
                    return earlier
    return key


class FeedItem(NamedTuple):
    log_index: int
    hash: str
    kind: str
    round_id: int | None
    ref: str | None
    # The fact's own id. It is None only if the row was removed, which the audit reports.
    fact_id: int | None
    at: datetime | None


def changes_after(source: Source, *, after: int | None, seen: str, limit: int) -> list[FeedItem]:
    """The log's entries after `after`. `seen` is the reader's hex hash of that entry, or empty."""
    log = LogEntry.objects.filter(source=source)
    if seen and after is None:
        raise RulesError("missing_field", Message("hash needs after, the index it belongs to."), "after")
    if seen and seen.lower() not in [entry.leaf.hex() for entry in log.filter(log_index=after or 0)]:
        message = Message(
            "Entry %(index)s is not the one you saw: the log was restored or rewritten since. "
            "Read it again from the start.",
            index=after,
        )
        raise RulesError("log_diverged", message)

    entries = list((log if after is None else log.filter(log_index__gt=after)).order_by("log_index")[:limit])
    kinds = {entry.kind for entry in entries}
    facts = {
        index: (pk, at)
        for model in fact_models()
        if model.entry_kind in kinds
        for index, pk, at in model._default_manager.filter(
            source=source, log_index__range=(entries[0].log_index, entries[-1].log_index)
        ).values_list("log_index", "pk", "at")
    }
    rounds = Round.objects.filter(pk__in={entry.round_id for entry in entries})
    refs: dict[int | None, str] = dict(rounds.values_list("pk", "ref"))
    return [
        FeedItem(
            entry.log_index,
            entry.leaf.hex(),
            entry.kind,
            entry.round_id,
            refs.get(entry.round_id),
            *facts.get(entry.log_index, (None, None)),
        )
        for entry in entries
    ]
