"""A source's Merkle tree, read in O(log n) rows."""

from collections.abc import Collection, Sequence

from django.conf import settings

from rounds.ledger.sql import any_of, blob
from rounds.models import Checkpoint, LogEntry
from rounds.proofs import merkle
from rounds.proofs.checkpoints import TreeHead, VerifierKey, open_checkpoint
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.keys import load_key
from rules import RulesError
from rules.engine.messages import Message


def own_key(checkpoint: Checkpoint) -> VerifierKey:
    """The verifier key of the key file. The copy in the database is published, but never trusted."""
    key = VerifierKey.of(str(checkpoint.origin), load_key(settings.SIGNING_KEY_FILE))
    if not key.name.isprintable() or str(key) != checkpoint.verifier_key:
        message = Message(
            "The signing key in the data folder is not the one that signed this log, so nothing can be "
            "recorded. Put the right one back or, if it is lost for good, run the replace_key command."
        )
        raise LogUnavailable(message)
    return key


def verified_edge(checkpoint: Checkpoint, key: VerifierKey) -> merkle.Edge:
    """The tree's right edge, if it is what this key signed and nothing lies beyond it."""
    if head := signed_head(checkpoint, key):
        edge = _edge_at(checkpoint.source_id, head.size)
        beyond = LogEntry.objects.filter(source=checkpoint.source_id, log_index__gte=head.size)
        if edge.root == head.root and not beyond.exists():
            return edge
    message = Message(
        "The log does not match its signed checkpoint, so nothing can be recorded. Run the audit command."
    )
    raise LogUnavailable(message)


def signed_head(checkpoint: Checkpoint, key: VerifierKey) -> TreeHead | None:
    """What the row's note says, if this key signed it and the row's other columns agree."""
    try:
        head = open_checkpoint(str(checkpoint.note), key)
    except ProofError:
        return None
    return head if (head.origin, head.size) == (checkpoint.origin, checkpoint.size) else None


def extends(checkpoint: Checkpoint, earlier: TreeHead) -> bool:
    """Whether the stored tree begins with the one that was signed earlier."""
    return (
        earlier.size <= checkpoint.size and _edge_at(checkpoint.source_id, earlier.size).root == earlier.root
    )


def _edge_at(source_id: int, size: int) -> merkle.Edge:
    return merkle.Edge(size, stored_hashes(source_id, merkle.leaves_needed([(0, size)])))


def stored_hashes(source_id: int, leaves: Collection[int]) -> dict[int, bytes]:
    rows = LogEntry.objects.filter(source=source_id, log_index__in=any_of(leaves))
    return {index: blob(hashes) for index, hashes in rows.values_list("log_index", "hashes")}


def inclusion_proofs(source_id: int, indexes: Sequence[int], size: int) -> list[list[bytes]]:
    return _proofs(source_id, [merkle.inclusion_spans(index, size) for index in indexes])


def consistency_proof(checkpoint: Checkpoint, old: int, new: int) -> list[bytes]:
    if new > checkpoint.size:
        message = Message("new is past the size of the log, which is %(size)s.", size=checkpoint.size)
        raise RulesError("bad_value", message, "new")
    if old > new:
        raise RulesError("bad_value", Message("old must be %(size)s at most.", size=new), "old")
    return _proofs(checkpoint.source_id, [merkle.consistency_spans(old, new) if old else []])[0]


def _proofs(source_id: int, paths: list[list[merkle.Span]]) -> list[list[bytes]]:
    spans = list({span for path in paths for span in path})
    stored = stored_hashes(source_id, merkle.leaves_needed(spans))
    roots = {span: merkle.span_root(span, stored) for span in spans}
    return [[roots[span] for span in path] for path in paths]
