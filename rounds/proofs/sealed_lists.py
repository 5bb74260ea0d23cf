"""Commits to a list so that one item can be shown without the others: a Merkle tree of salted items."""

import hmac
from collections.abc import Mapping, Sequence

from rounds.proofs.checkpoints import to_base64
from rounds.proofs.entries_v1 import SALT_SIZE, Fields, canonical
from rounds.proofs.merkle import Edge, inclusion_spans, leaf_hash, span_root


def proven_entry(entry: bytes, index: int, proof: Sequence[bytes]) -> Fields:
    """An entry of the log or an item of a sealed list, as a receipt carries it."""
    return {"entry": to_base64(entry), "index": index, "proof": list(map(to_base64, proof))}


class SealedList:
    def __init__(self, salt: bytes, by_seat: Mapping[int, Fields]) -> None:
        """Each item gets a salt of its own, which tells nothing of `salt` or of the other items' salts."""
        self._indexes = {seat: index for index, seat in enumerate(by_seat)}
        self._items = [
            canonical({**fields, "seat": seat, "salt": _salt_for(salt, seat)})
            for seat, fields in by_seat.items()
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


def _salt_for(salt: bytes, seat: int) -> str:
    return hmac.digest(salt, b"%d" % seat, "sha256")[:SALT_SIZE].hex()
