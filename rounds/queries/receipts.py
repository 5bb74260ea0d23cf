from contextlib import suppress
from typing import NamedTuple

from rounds.models import Checkpoint, KeyChange
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.notes import VerifierKey, open_checkpoint, read_checkpoint
from rounds.proofs.receipts import Receipt, Verified, proven_entry, verify_receipt
from rounds.queries.integrity import is_logged, proven_entries
from rounds.queries.loading import load_rounds
from rounds.queries.rounds import get_round
from rounds.queries.scope import Scope
from rounds.queries.snapshot import snapshot
from rounds.queries.tree import extends, own_key, signed_head
from rules.engine.messages import Message, printable


def receipt_for(scope: Scope, round_id: int) -> Receipt:
    """The same for everyone who may see the round. Rows that differ from the log give an error instead."""
    with snapshot():
        source_id = get_round(scope, round_id).source_id
        note = str(Checkpoint.objects.filter(source=source_id).values_list("note", flat=True).first())
        try:
            head = read_checkpoint(note)
        except ProofError:
            raise LogUnavailable(Message("The log's checkpoint is damaged. Run the audit command.")) from None
        # Loaded again, whole: the entry's private hash covers what a player's view leaves out.
        entries = proven_entries(load_rounds([round_id]), source_id, head)
    parts = {
        kind: [
            proven_entry(each.entry, each.log_index, proof) for each, proof in entries if each.kind == kind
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
    """For anyone. Without a key it uses ours, if the receipt is from here."""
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
