"""A stretch of the log's facts, with the entries that their rows give today. Any row may hold garbage."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from django.db.models import DateTimeField, F, IntegerField, Q, Value

from rounds.models import Deal, Fact, Round, RoundFact
from rounds.models.guards import fact_models
from rounds.proofs.entries import round_entry
from rounds.proofs.merkle import leaf_hash
from rounds.proofs.shuffle import opens
from rounds.queries.integrity import stored_entry
from rounds.queries.loading import load_rounds
from rounds.queries.plain_rows import UNREADABLE, Row, any_of, plain_rows
from rounds.records.round import RoundRecord

T = TypeVar("T")
_NO_ROUND = Value(None, IntegerField())


class Found(NamedTuple):
    kind: str
    pk: int
    log_index: Any
    round_id: Any
    # None where the rows give no entry at all.
    leaf: bytes | None
    record: RoundRecord | None = None


def places(model: type[Fact], among: Q) -> list[Row]:
    """Each row's id, its index, and the round it is about."""
    about = F("id") if model is Round else F("round_id") if issubclass(model, RoundFact) else _NO_ROUND
    return plain_rows(model._default_manager.filter(among).annotate(about=about), "id", "log_index", "about")


def facts_among(among: Q, origin: str) -> Iterator[Found]:
    for model in fact_models():
        rows = places(model, among)
        ids = [row[0] for row in rows]
        if model is Round:
            records = {record.id: record for record in _readable(load_rounds, ids)}
            for pk, index, _about in rows:
                record = records.get(pk)
                yield Found("round", pk, index, pk, _round_leaf(record, origin) if record else None, record)
        elif rows:
            leaves = dict(_readable(_leaf_reader(model, origin), ids))
            for pk, index, round_id in rows:
                yield Found(model.entry_kind, pk, index, round_id, leaves.get(pk))


def _readable(read: Callable[[Sequence[int]], list[T]], ids: Sequence[int]) -> list[T]:
    """What can be read of these rows. Halving finds the ones that cannot."""
    try:
        return read(ids)
    except UNREADABLE:
        half = len(ids) // 2
        return _readable(read, ids[:half]) + _readable(read, ids[half:]) if half else []


def _round_leaf(record: RoundRecord, origin: str) -> bytes | None:
    try:
        return leaf_hash(round_entry(record, origin))
    except UNREADABLE:
        return None


def _leaf_reader(model: type[Fact], origin: str) -> Callable[[Sequence[int]], list[tuple[int, bytes]]]:
    optional_times = [
        field.name for field in model._meta.concrete_fields if isinstance(field, DateTimeField) and field.null
    ]

    def read(ids: Sequence[int]) -> list[tuple[int, bytes]]:
        rows = model._default_manager.filter(pk__in=any_of(ids))
        for name in optional_times:
            # On SQLite, text that is no time reads as None, and would pass for a time that was not given.
            if None in rows.exclude(**{name: None}).values_list(name, flat=True):
                raise ValueError(name)
        return [
            (fact.pk, leaf_hash(stored_entry(fact, origin)))
            for fact in rows
            # A deal's entry covers its seed only through the commitment.
            if not isinstance(fact, Deal) or opens(fact.commitment, fact.server_seed)
        ]

    return read
