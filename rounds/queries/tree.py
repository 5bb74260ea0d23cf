"""A source's Merkle tree, read in O(log n) rows."""

from collections.abc import Collection, Sequence

from django.conf import settings

from rounds.models import Checkpoint, LogEntry
from rounds.proofs import merkle
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.notes import TreeHead, VerifierKey, open_checkpoint
from rounds.proofs.signing_key import load_key
from rules.engine.messages import Message

ROWS_AT_ONCE = 10_000


def own_key(checkpoint: Checkpoint) -> VerifierKey:
    """The verifier key of the key file. The copy in the database is published, but never trusted."""
    key = VerifierKey.of(checkpoint.origin, load_key(settings.SIGNING_KEY_FILE))
    if str(key) != checkpoint.verifier_key:
        message = Message(
            "The signing key in the data folder is not the one that signed this log, so nothing can be "
            "recorded. Put the right one back or, if it is lost for good, run the replace_key command."
        )
        raise LogUnavailable(message)
    return key


def verified_edge(checkpoint: Checkpoint, key: VerifierKey) -> merkle.Edge:
    """The tree's right edge, if it is what this key signed and nothing lies beyond it."""
    size = checkpoint.size
    edge = merkle.Edge(size, stored_hashes(checkpoint.source_id, merkle.leaves_needed([(0, size)])))
    try:
        signed = open_checkpoint(checkpoint.note, key) == TreeHead(checkpoint.origin, size, edge.root)
    except ProofError:
        signed = False
    if not signed or LogEntry.objects.filter(source=checkpoint.source_id, log_index__gte=size).exists():
        message = Message(
            "The log does not match its signed checkpoint, so nothing can be recorded. Run the audit command."
        )
        raise LogUnavailable(message)
    return edge


def stored_hashes(source_id: int, leaves: Collection[int]) -> dict[int, bytes]:
    wanted = sorted(leaves)
    return {
        index: bytes(hashes)
        for start in range(0, len(wanted), ROWS_AT_ONCE)
        for index, hashes in LogEntry.objects.filter(
            source=source_id, log_index__in=wanted[start : start + ROWS_AT_ONCE]
        ).values_list("log_index", "hashes")
    }


def inclusion_proofs(source_id: int, indexes: Sequence[int], size: int) -> list[list[bytes]]:
    paths = [merkle.inclusion_spans(index, size) for index in indexes]
    spans = list({span for path in paths for span in path})
    stored = stored_hashes(source_id, merkle.leaves_needed(spans))
    roots = {span: merkle.span_root(span, stored) for span in spans}
    return [[roots[span] for span in path] for path in paths]
