"""Builds and checks receipts, and reads the log as a feed."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, tzinfo
from typing import Any, NamedTuple

from django.db.models import F
from django.http import Http404

from rounds.actor import Actor, Forbidden
from rounds.core.record import RoundRecord
from rounds.core.visibility import concerns, hidden_hands
from rounds.history.queries import stake_named
from rounds.ledger.integrity import check_rounds, is_logged
from rounds.ledger.load import load_rounds
from rounds.ledger.log import extends, own_key, signed_head
from rounds.ledger.sql import LARGEST_ID, snapshot
from rounds.models import Checkpoint, KeyChange, LogEntry, Source
from rounds.models.guards import fact_models
from rounds.proofs import entries_v3
from rounds.proofs.checkpoints import VerifierKey, open_checkpoint, read_checkpoint
from rounds.proofs.entries_v2 import proven_entry, sealed_bettors, sealed_postings
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.receipts import Receipt, Verified, verify_receipt
from rules import RulesError
from rules.engine.messages import Message, printable

OLD_RECEIPT = Message(
    "This round was logged in an older form, so its receipt would show another bettor's stake. "
    "Ask the room's staff for it."
)


def receipt_for(actor: Actor, round_id: int, player: str = "") -> Receipt:
    """A round's receipt. That of a seated round is the same for everyone who may see the round.

    That of a shared round shows the asker's own bets. Staff and keys get those of `player`, or nobody's, so
    that a receipt which they pass on cannot show one bettor another's.
    """
    records = load_rounds([round_id] if round_id <= LARGEST_ID else [])
    if not records or not actor.view_of(records[0]):
        raise Http404
    record, own = records[0], actor.player_ids
    if player and actor.sees_all_players:
        seats = [stake_named(record, player).seat]
    else:
        seats = [stake.seat for stake in record.stakes if stake.player_id in own]
    if seats and not actor.is_staff and record.has_open_totals and hidden_hands(record, seats):
        raise Forbidden(OLD_RECEIPT)
    return receipt_of(record, seats)


def receipt_of(record: RoundRecord, seats: Sequence[int] = ()) -> Receipt:
    """The receipt of a round as it was loaded. Raises `LogUnavailable` if its rows differ from the log.

    A player's view of the round will not do, because the entry's private hash covers what that leaves out.
    `seats` are those whose bets and corrections the receipt of a shared round opens.
    """
    source_id = record.source_id
    with snapshot():
        note = str(Checkpoint.objects.filter(source=source_id).values_list("note", flat=True).first())
        try:
            head = read_checkpoint(note)
        except ProofError:
            raise LogUnavailable(Message("The log's checkpoint is damaged. Run the audit command.")) from None
        entries = check_rounds([record], source_id, head)
    parts: dict[str, list[Receipt]] = defaultdict(list)
    for kind, index, entry, proof in entries:
        parts[kind].append(proven_entry(entry, index, proof))
    receipt = parts["round"][0] | {"checkpoint": note, "corrections": parts["correction"]}
    if record.stakes_are_private:
        receipt |= _opened_for(seats, record, parts["correction"])
    return receipt | {"deal": parts["deal"][0]} if parts["deal"] else receipt


def _opened_for(seats: Sequence[int], record: RoundRecord, corrections: list[Receipt]) -> Receipt:
    by_index, shown = {part["index"]: part for part in corrections}, []
    for correction in record.corrections:
        if correction.salt and concerns(correction, seats):
            postings = sealed_postings(correction.salt, correction.entries)
            opened = [postings.opening(seat) for seat in seats if seat in correction.entries]
            shown.append(by_index[correction.log_index] | {"postings": opened})
    bettors = sealed_bettors(record)
    parts = {"bettors": [bettors.opening(seat) for seat in seats if seat > len(record.hands)]}
    if not record.has_open_totals:
        totals, hidden = entries_v3.sealed_totals(record), hidden_hands(record, seats)
        hands = [hand.seat for hand in record.hands if hand.seat not in hidden]
        parts["totals"] = list(map(totals.opening, hands if hidden else [entries_v3.COMMISSION_SEAT, *hands]))
    return parts | {"corrections": shown}


class Checked(NamedTuple):
    verified: Verified
    used_our_key: bool
    # Whether today's log still begins with the receipt's. None for a receipt from another site.
    still_in_log: bool | None
    # The source's zone, in which its replays show times. For a receipt from another site it is UTC.
    zone: tzinfo = UTC


def check_receipt(receipt: Receipt, key: VerifierKey | None) -> Checked:
    """Verify a receipt for anyone. Without a key it uses this site's, if the receipt is from here."""
    note = receipt["checkpoint"]
    ours = Checkpoint.objects.filter(origin=printable(read_checkpoint(note).origin)).first()
    chosen = key or (_our_key_for(ours, note) if ours else None)
    if chosen is None:
        message = Message(
            "This receipt is not from a log on this site, or it has been changed. "
            "If it is from another site, give that site's verifier key."
        )
        raise ProofError("bad_key", message, "key")
    verified = verify_receipt(receipt, chosen)
    if ours is None:
        return Checked(verified, False, None)
    return Checked(verified, key is None, extends(ours, verified.head), ours.source.zone)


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


def changes_after(source: Source, after: int | None, seen: str, limit: int) -> list[Any]:
    """The log's entries after `after`. `seen` is the reader's hex hash of that entry, or empty.

    Each has its `hash`, its round's `ref`, and its fact's `fact_id` and `at`. Those two are None only if the
    fact's row was removed, which the audit reports.
    """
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

    later = log if after is None else log.filter(log_index__gt=after)
    entries: list[Any] = list(later.annotate(ref=F("round__ref")).order_by("log_index")[:limit])
    kinds, facts = {entry.kind for entry in entries}, dict[int, tuple[Any, Any]]()
    for model in fact_models():
        if model.entry_kind in kinds:
            span = entries[0].log_index, entries[-1].log_index
            rows = model._default_manager.filter(source=source, log_index__range=span)
            facts |= {index: (pk, at) for index, pk, at in rows.values_list("log_index", "pk", "at")}
    for entry in entries:
        entry.hash = entry.leaf.hex()
        entry.fact_id, entry.at = facts.get(entry.log_index, (None, None))
    return entries
