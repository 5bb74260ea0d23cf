"""Whether some rounds' rows are still what the log was signed over."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F, Q

from rounds.models import Hand, LogEntry, RoundFact
from rounds.models.guards import fact_models
from rounds.proofs.entries import round_entry
from rounds.proofs.merkle import is_included, leaf_hash
from rounds.proofs.notes import TreeHead
from rounds.queries.entries import fact_entry
from rounds.queries.loading import UNREADABLE, RoundDamaged
from rounds.queries.tree import inclusion_proofs
from rounds.records.round import RoundRecord


class Rebuilt(NamedTuple):
    round_id: int
    kind: str
    log_index: int
    entry: bytes


def rebuild_entries(records: Sequence[RoundRecord], origin: str) -> list[Rebuilt]:
    """The entries of these rounds and of every later fact about them, in log order."""
    ids = [record.id for record in records]
    entries = []
    for record in records:
        try:
            entries.append(Rebuilt(record.id, "round", record.log_index, round_entry(record, origin)))
        except UNREADABLE as error:
            raise RoundDamaged(record.id) from error
    sources = {record.id: record.source_id for record in records}
    for model in fact_models():
        if issubclass(model, RoundFact):
            for fact in model._default_manager.filter(round__in=ids):
                try:
                    entries.append(
                        Rebuilt(fact.round_id, fact.entry_kind, fact.log_index, fact_entry(fact, origin))
                    )
                except UNREADABLE as error:
                    raise RoundDamaged(fact.round_id) from error
                if fact.source_id != sources[fact.round_id]:
                    raise RoundDamaged(fact.round_id)
    return sorted(entries, key=lambda each: each.log_index)


def check_rounds(records: Sequence[RoundRecord], source_id: int, head: TreeHead) -> None:
    """Raise `RoundDamaged` unless every entry about these rounds is in the tree with this head."""
    ids = [record.id for record in records]
    entries = rebuild_entries(records, head.origin)
    proofs = inclusion_proofs(source_id, [each.log_index for each in entries], head.size)
    for each, proof in zip(entries, proofs, strict=True):
        if not is_included(leaf_hash(each.entry), each.log_index, head.size, proof, head.root):
            raise RoundDamaged(each.round_id)

    # A fact that was removed leaves its leaf behind.
    logged = LogEntry.objects.exclude(kind="round").filter(round__in=ids).values_list("round_id", "log_index")
    damaged = {
        round_id for round_id, _index in set(logged) - {(each.round_id, each.log_index) for each in entries}
    }
    damaged |= {record.id for record in records if record.source_id != source_id}
    damaged |= set(rounds_with_stray_hands(Q(round__in=ids)))
    if damaged:
        raise RoundDamaged(min(damaged))


def rounds_with_stray_hands(among: Q) -> list[int]:
    """A hand repeats its round's time, and through its player its source. No entry covers the copies."""
    agrees = Q(played_at=F("round__played_at"), player__source=F("round__source"))
    return list(Hand.objects.filter(among).exclude(agrees).values_list("round_id", flat=True).distinct())
