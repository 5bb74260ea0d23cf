"""Checks the log's hashes against each other, the signature, and any checkpoints that someone kept."""

from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings

from rounds.audit.result import AuditResult
from rounds.models import Checkpoint, KeyChange, LogEntry
from rounds.proofs.checkpoints import TreeHead, VerifierKey, open_checkpoint, read_checkpoint
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.keys import load_key
from rounds.proofs.merkle import HASH_SIZE, Edge
from rules.engine.messages import Message, printable


class TreeCheck:
    """Checks a source's Merkle tree. `append` every leaf up to `size` in order, then call `finish`."""

    def __init__(self, report: AuditResult, kept: Sequence[str]) -> None:
        self._report = report
        self._edge = Edge()
        self._last_bad = -1
        row = Checkpoint.objects.filter(source=report.source).first()
        self._key = self._key_for(row) if row else None
        self._signed = self._signed_head(row)
        # Without a signature to go by, the rows can still be compared with each other.
        self.origin = self._signed.origin if self._signed else printable(str(row.origin)) if row else ""
        stored = LogEntry.objects.filter(source=report.source)
        self.size = self._signed.size if self._signed else stored.count()
        self._kept = [head for note in kept if (head := self._kept_head(note))]
        self._roots = dict.fromkeys([head.size for head in self._kept], self._edge.root)

    def append(self, leaf: bytes, stored: bytes | None, round_id: object) -> None:
        """Add a leaf and compare its stored hashes. `stored` is None if the entry was reported already."""
        index = self._edge.size
        hashes = self._edge.append(leaf)
        if stored is None:
            self._last_bad = index
        elif hashes != stored:
            self._report_hashes(index, hashes, stored, round_id)
        if index + 1 in self._roots:
            self._roots[index + 1] = self._edge.root

    def finish(self) -> None:
        if self._signed and self._signed.root != self._edge.root:
            message = Message("The log's hashes do not lead to the root that the signature covers.")
            self._report.add("signature", message)
        self._report.kept_checkpoints = len(self._kept)
        for head in self._kept:
            if head.size > self.size:
                message = Message(
                    "The kept checkpoint covers %(kept)s entries, but the log has %(size)s: "
                    "everything from entry %(size)s on is gone.",
                    kept=head.size,
                    size=self.size,
                )
                self._report.add("checkpoint", message, index=self.size)
            elif head.root != self._roots[head.size]:
                message = Message(
                    "The first %(kept)s entries are not the ones that the kept checkpoint covers.",
                    kept=head.size,
                )
                self._report.add("checkpoint", message)

    def _report_hashes(self, index: int, hashes: bytes, stored: bytes, round_id: object) -> None:
        differing = (at for at, byte in enumerate(stored[: len(hashes)]) if byte != hashes[at])
        height = next(differing, 0) // HASH_SIZE
        first = index + 1 - (1 << height)
        # One changed leaf upsets every subtree above it, and is reported once.
        if self._last_bad < first:
            message = Message(
                "The hashes stored with entry %(index)s do not follow from entries %(first)s to %(index)s.",
                index=index,
                first=first,
            )
            self._report.add("tree", message, round_id=round_id, index=index)
            self._last_bad = index

    def _key_for(self, row: Checkpoint) -> VerifierKey | None:
        origin = printable(str(row.origin))
        with suppress(ProofError):
            origin = read_checkpoint(printable(str(row.note))).origin
        try:
            key = VerifierKey.of(origin, load_key(settings.SIGNING_KEY_FILE))
        except LogUnavailable as error:
            self._report.add("key", error.message)
            with suppress(ProofError):
                return VerifierKey.parse(str(row.verifier_key))
            return None
        if str(key) != row.verifier_key:
            message = Message("The published verifier key is not that of the signing key in the data folder.")
            self._report.add("key", message)
        return key

    def _signed_head(self, row: Checkpoint | None) -> TreeHead | None:
        if row is None or self._key is None:
            message = Message("The log has no checkpoint whose signature can be checked.")
            self._report.add("signature", message)
            return None
        try:
            head = open_checkpoint(str(row.note), self._key)
        except ProofError as error:
            self._report.add("signature", error.message)
            return None
        if (head.origin, head.size) != (row.origin, row.size):
            message = Message("The checkpoint's row gives another origin or size than its signature covers.")
            self._report.add("signature", message)
        return head

    def _kept_head(self, note: str) -> TreeHead | None:
        if read_checkpoint(note).origin != self.origin:
            message = Message(
                "The kept checkpoint is of another log: this one is %(origin)s.", origin=self.origin
            )
        else:
            # The walk checks these rows too, so a key that someone slipped in does not go unreported.
            earlier = KeyChange.objects.filter(source=self._report.source).values_list("old_key", flat=True)
            for key in (self._key, *earlier):
                with suppress(ProofError):
                    return open_checkpoint(note, VerifierKey.parse(str(key)))
            message = Message("The kept checkpoint was not signed by any key that this log has had.")
        self._report.add("checkpoint", message)
        return None
