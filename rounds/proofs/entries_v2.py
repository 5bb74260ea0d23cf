"""Log entries, version 2: version 1 with tax, with what a partial round leaves unknown, and with bettors.

As with version 1, what these functions write can never change.
"""

import hmac
from collections.abc import Mapping, Sequence

from rounds.core.record import BettorRecord, RoundRecord
from rounds.core.reported import format_known
from rounds.proofs import entries_v1
from rounds.proofs.checkpoints import to_base64
from rounds.proofs.entries_v1 import SALT_SIZE, Fields, canonical
from rounds.proofs.merkle import Edge, inclusion_spans, leaf_hash, span_root
from rules import format_amount

_AMOUNTS = ("tax", "gross_low", "gross_high", "due_low", "due_high")
_BETTOR_AMOUNTS = (*_AMOUNTS, "bet", "balance", "paid", "due")


def proven_entry(entry: bytes, index: int, proof: Sequence[bytes]) -> Fields:
    """An entry of the log or an item of a sealed list, as a receipt carries it."""
    return {"entry": to_base64(entry), "index": index, "proof": list(map(to_base64, proof))}


class SealedList:
    """Commits to a list so that one item can be shown without the others: a Merkle tree of salted items."""

    def __init__(self, salt: bytes, by_seat: Mapping[int, Fields]) -> None:
        """Each item gets a salt of its own, which tells nothing of `salt` or of the other items' salts."""
        self._indexes = {seat: index for index, seat in enumerate(by_seat)}
        salts = (hmac.digest(salt, b"%d" % seat, "sha256") for seat in by_seat)
        self._items = [
            canonical({**fields, "seat": seat, "salt": own[:SALT_SIZE].hex()})
            for (seat, fields), own in zip(by_seat.items(), salts, strict=True)
        ]
        self._edge = Edge()
        self._hashes = dict(enumerate(self._edge.append(leaf_hash(item)) for item in self._items))

    @property
    def commitment(self) -> Fields:
        return {"count": self._edge.size, "root": self._edge.root.hex()}

    def opening(self, seat: int) -> Fields:
        index = self._indexes[seat]
        proof = [span_root(span, self._hashes) for span in inclusion_spans(index, self._edge.size)]
        return proven_entry(self._items[index], index, proof)


def round_fields(record: RoundRecord) -> Fields:
    fields = entries_v1.round_fields(record)
    fields.update(partial=record.partial, hands_dealt=record.hands_dealt)
    fields["bettors"] = sealed_bettors(record).commitment if record.shared else None
    for written, hand in zip(fields["hands"], record.hands, strict=True):
        written["name"] = hand.name or None
        written["limit_unknown"] = hand.limit_unknown
        for name in _AMOUNTS:
            written[name] = format_known(getattr(hand, name))
    return fields


def sealed_bettors(record: RoundRecord) -> SealedList:
    return SealedList(record.salt, {bettor.seat: _bettor_fields(bettor) for bettor in record.bettors})


def sealed_postings(salt: bytes, entries: Mapping[int, int]) -> SealedList:
    """The entries of a correction to a shared round."""
    return SealedList(salt, {seat: {"amount": format_amount(amount)} for seat, amount in entries.items()})


def _bettor_fields(bettor: BettorRecord) -> Fields:
    return {
        "player": bettor.player,
        "display_name": bettor.display_name or None,
        "robot": bettor.robot,
        "bets": [
            {"seat": bet.seat, "bet": format_known(bet.bet), "kind": bet.kind or None} for bet in bettor.bets
        ],
        "original": format_amount(bettor.original),
        **{name: format_known(getattr(bettor, name)) for name in _BETTOR_AMOUNTS},
    }
