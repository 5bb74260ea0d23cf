"""A source's log: appending to it, and reading its Merkle tree. Every fact is written inside `open_log`."""

import secrets
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from rounds.ledger.entries import fact_entry
from rounds.ledger.sql import any_of, blob, insert_rows, run
from rounds.ledger.turns import write_transaction
from rounds.models import Checkpoint, Fact, LogEntry, RoundFact, RoundState, Source
from rounds.proofs import merkle
from rounds.proofs.checkpoints import TreeHead, VerifierKey, open_checkpoint, sign_checkpoint
from rounds.proofs.errors import LogUnavailable, ProofError
from rounds.proofs.keys import create_key, load_key
from rounds.proofs.merkle import EMPTY_ROOT, Edge, leaf_hash
from rules import RulesError
from rules.engine.messages import Message

F = TypeVar("F", bound=Fact)


class Log:
    """A source's log, locked for one transaction."""

    def __init__(self, checkpoint: Checkpoint, edge: Edge, by: str) -> None:
        # Read the source again, as its zone or limit may have changed while we waited for the lock.
        self.source = Source.objects.get(pk=checkpoint.source_id)
        self.origin = checkpoint.origin
        self.by = by
        self.at = timezone.now()
        # The kinds of entry that this transaction has appended.
        self.kinds: set[str] = set()
        self._edge = edge

    @property
    def size(self) -> int:
        return self._edge.size

    @property
    def head(self) -> TreeHead:
        return TreeHead(self.origin, self._edge.size, self._edge.root)

    def add(self, fact: F) -> F:
        return self.add_all([fact])[0]

    def add_all(self, facts: Sequence[F]) -> Sequence[F]:
        """Stamp, store and log unsaved facts of one kind."""
        if not facts:
            return facts
        for index, fact in enumerate(facts, start=self.size):
            fact.source, fact.log_index, fact.at, fact.by = self.source, index, self.at, self.by
        type(facts[0])._default_manager.bulk_create(facts)
        entries = [(getattr(fact, "round_id", None), fact_entry(fact, self.origin)) for fact in facts]
        self.append(facts[0].entry_kind, entries)
        newest = [(fact.log_index, fact.round_id) for fact in facts if isinstance(fact, RoundFact)]
        run(f"UPDATE {RoundState._meta.db_table} SET last_index = %s WHERE round_id = %s", newest)
        return facts

    def append(self, kind: str, entries: Iterable[tuple[int | None, bytes]]) -> None:
        """Log entries whose indexes run on from `size`. Each comes with the id of its round, if any."""
        rows = [
            (self.source.pk, index, kind, round_id, self._edge.append(leaf_hash(entry)))
            for index, (round_id, entry) in enumerate(entries, start=self.size)
        ]
        insert_rows(LogEntry, ("source_id", "log_index", "kind", "round_id", "hashes"), rows)
        self.kinds.add(kind)


@contextmanager
def open_log(
    source: Source, by: str, signed_by: VerifierKey | None = None, *, rebuilding: bool = False
) -> Iterator[Log]:
    """A transaction that holds the source's lock, and signs what it appended just before it commits.

    `signed_by` is for replacing a lost key: it accepts that key's signature on the checkpoint so far.
    """
    with write_transaction(source.pk, rebuilding=rebuilding):
        checkpoint = Checkpoint.objects.select_for_update().filter(source=source).first()
        if checkpoint is None:
            raise LogUnavailable(
                Message("This source's checkpoint is gone, so nothing can be recorded. Restore a backup.")
            )
        log = Log(checkpoint, verified_edge(checkpoint, signed_by or own_key(checkpoint)), by)
        yield log
        if log.size > checkpoint.size:
            _sign(checkpoint, log.head)


def start_log(source: Source) -> None:
    """Sign the empty log of a new source. Only the first source may create the signing key."""
    other = Checkpoint.objects.first()
    if other is None:
        create_key(settings.SIGNING_KEY_FILE)
    else:
        own_key(other)
    origin = f"niuniu/{secrets.token_hex(16)}"
    _sign(Checkpoint(source=source, origin=origin), TreeHead(origin, 0, EMPTY_ROOT))


def _sign(checkpoint: Checkpoint, head: TreeHead) -> None:
    key = load_key(settings.SIGNING_KEY_FILE)
    checkpoint.size, checkpoint.note = head.size, sign_checkpoint(head, key)
    checkpoint.verifier_key = str(VerifierKey.of(head.origin, key))
    checkpoint.save()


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
    _origin, size, root = earlier
    return size <= checkpoint.size and _edge_at(checkpoint.source_id, size).root == root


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
    return _proofs(checkpoint.source_id, [merkle.consistency_spans(old, new)])[0]


def _proofs(source_id: int, paths: list[list[merkle.Span]]) -> list[list[bytes]]:
    spans = list({span for path in paths for span in path})
    stored = stored_hashes(source_id, merkle.leaves_needed(spans))
    roots = {span: merkle.span_root(span, stored) for span in spans}
    return [[roots[span] for span in path] for path in paths]
