"""Walks along a stretch of a source's log, and compares each entry with its rows, which may be damaged."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from django.db.models import DateTimeField, F, IntegerField, Q, Value

from rounds.audit.derived import Checksums, Weights, check_states, checksums_of
from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.ledger.batches import batches_of_ids
from rounds.ledger.damage import UNREADABLE
from rounds.ledger.integrity import stored_entry
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import DbRow, any_of, blob, plain_rows
from rounds.models import Deal, Fact, LogEntry, Round, RoundFact, Source
from rounds.models.guards import fact_models
from rounds.proofs.entries import round_entry
from rounds.proofs.merkle import HASH_SIZE, leaf_hash
from rounds.proofs.rejudge import deal_fault, result_fault
from rounds.proofs.shuffle import opens
from rules.engine.messages import Message, quote

T = TypeVar("T")
_NO_ROUND = Value(None, IntegerField())

ENTRIES_AT_ONCE = 2000
# Called with the number of entries checked, and the number there are.
ReportProgress = Callable[[int, int], object]


class StoredFact(NamedTuple):
    kind: str
    pk: int
    log_index: Any
    round_id: Any
    # None where the rows give no entry at all.
    leaf: bytes | None
    record: RoundRecord | None = None


def places(model: type[Fact], among: Q) -> list[DbRow]:
    """Each row's id, its index, and the round it is about."""
    about = F("id") if model is Round else F("round_id") if issubclass(model, RoundFact) else _NO_ROUND
    return plain_rows(model._default_manager.filter(among).annotate(about=about), "id", "log_index", "about")


def facts_among(among: Q, origin: str, models: Sequence[type[Fact]] | None = None) -> Iterator[StoredFact]:
    for model in fact_models() if models is None else models:
        rows = places(model, among)
        ids = [row[0] for row in rows]
        if model is Round:
            records = {record.id: record for record in _readable(load_rounds, ids)}
            for pk, index, _about in rows:
                record = records.get(pk)
                yield StoredFact(
                    "round", pk, index, pk, _round_leaf(record, origin) if record else None, record
                )
        elif rows:
            leaves = dict(_readable(_leaf_reader(model, origin), ids))
            for pk, index, round_id in rows:
                yield StoredFact(model.entry_kind, pk, index, round_id, leaves.get(pk))


def _readable(read: Callable[[Sequence[int]], list[T]], ids: Sequence[int]) -> list[T]:
    """Read the rows that can be read. A batch that fails is halved until the damaged rows are left out."""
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
            # On SQLite, text that is not a time reads as None, and would pass for a time that was not given.
            if None in rows.exclude(**{name: None}).values_list(name, flat=True):
                raise ValueError(name)
        return [
            (fact.pk, leaf_hash(stored_entry(fact, origin)))
            for fact in rows
            # A deal's entry covers its seed only through the commitment.
            if not isinstance(fact, Deal) or opens(fact.commitment, fact.server_seed)
        ]

    return read


class Stretch(NamedTuple):
    """Some neighbouring entries of a log, with all that a process needs to check them by itself."""

    source: Source
    origin: str
    start: int
    end: int
    weights: Weights
    # The checkpoint as the audit's snapshot has it.
    note: object
    # The kinds of fact of which the source has any row, if that is known. Most sources lack most kinds.
    models: Sequence[type[Fact]] | None = None


class Walked(NamedTuple):
    report: AuditResult
    # For each entry, the arguments of `TreeCheck.append`.
    leaves: list[tuple[bytes, bytes | None, object]]
    # None if the rounds cannot be counted.
    checksums: Checksums | None


def walk(stretch: Stretch) -> list[Walked]:
    """Walks it in several parts where its rounds have more bettors than fit in memory at once."""
    rounds = Round.objects.filter(_place_of(stretch), shared=True).order_by("log_index")
    indexes = dict(plain_rows(rounds, "id", "log_index"))
    cuts = [int(indexes[ids[0]]) for ids in batches_of_ids(list(indexes), ENTRIES_AT_ONCE)][1:]
    parts = pairwise([stretch.start, *cuts, stretch.end])
    return [_Walk(stretch._replace(start=start, end=end)).run() for start, end in parts]


def _place_of(stretch: Stretch) -> Q:
    return Q(source=stretch.source, log_index__gte=stretch.start, log_index__lt=stretch.end)


class _Walk:
    def __init__(self, stretch: Stretch) -> None:
        self._stretch = stretch
        self._report = AuditResult(stretch.source)
        self._leaves: list[tuple[bytes, bytes | None, object]] = []

    def run(self) -> Walked:
        source, origin, start, end, weights, _note, models = self._stretch
        place = _place_of(self._stretch)
        rows = plain_rows(LogEntry.objects.filter(place), "log_index", "kind", "round_id", "hashes")
        leaves = {row[0]: row for row in rows}
        facts: dict[Any, list[StoredFact]] = defaultdict(list)
        for fact in facts_among(place, origin, models):
            facts[fact.log_index].append(fact)
            self._report.rounds += fact.kind == "round"

        sound = []
        for index in range(start, end):
            logged = self._check_entry(index, leaves.pop(index, None), facts.pop(index, []))
            if logged and logged.record and self._rejudge(logged.record):
                sound.append(logged.record)
        check_states(self._report, sound)

        # Any row that is left has an index that is not a whole number.
        for index, _kind, round_id, _hashes in leaves.values():
            report_unsigned(self._report, index, round_id)
        for fact in (fact for stray in facts.values() for fact in stray):
            report_unlogged(self._report, fact.kind, fact.pk, fact.log_index, fact.round_id)
        return Walked(self._report, self._leaves, checksums_of(source, sound, weights))

    def _check_entry(self, index: int, row: DbRow | None, facts: list[StoredFact]) -> StoredFact | None:
        """The fact at this index, if it is the one that was logged."""
        report = self._report
        if row is None:
            message = Message("Entry %(index)s is missing from the log.", index=index)
            report.add("missing", message, round_id=facts[0].round_id if facts else None, index=index)
            self._leaves.append(((facts and facts[0].leaf) or bytes(HASH_SIZE), None, None))
            return None

        _index, kind, round_id, hashes = row
        hashes = blob(hashes)
        leaf = hashes[:HASH_SIZE]
        logged = None
        for fact in facts:
            if fact.leaf == leaf:
                logged = fact
        if logged is None or len(facts) > 1:
            self._report_facts(row, [fact for fact in facts if fact is not logged], logged)
        if logged and (logged.kind != kind or logged.round_id != round_id):
            message = Message("The log files entry %(index)s under the wrong kind or round.", index=index)
            report.add("tree", message, round_id=logged.round_id, index=index)
        self._leaves.append((leaf, hashes if logged else None, round_id))
        return logged

    def _report_facts(self, row: DbRow, others: list[StoredFact], logged: StoredFact | None) -> None:
        index, kind, round_id, _hashes = row
        changed = None if logged else next((fact for fact in others if fact.kind == kind), None)
        if changed:
            message = Message(
                "The rows of %(kind)s %(name)s are not what entry %(index)s of the log covers.",
                kind=kind,
                name=quote(changed.record.ref) if changed.record else changed.pk,
                index=index,
            )
            self._report.add("changed", message, round_id=round_id, index=index)
        elif not logged:
            message = Message(
                "Entry %(index)s of the log covers a row of the kind %(kind)s, which is gone.",
                index=index,
                kind=quote(kind),
            )
            self._report.add("missing", message, round_id=round_id, index=index)
        for fact in others:
            if fact is not changed:
                report_unlogged(self._report, fact.kind, fact.pk, index, fact.round_id)

    def _rejudge(self, record: RoundRecord) -> bool:
        code, fault = "result", result_fault(record)
        if fault is None and record.dealt:
            code, fault = "deal", deal_fault(record)
        if fault:
            self._report.add(code, fault, round_id=record.id, index=record.log_index, ref=record.ref)
        return fault is None


def report_unlogged(report: AuditResult, kind: str, pk: int, index: object, round_id: object) -> None:
    message = Message(
        "The signed log does not cover %(kind)s %(id)s, which claims to be entry %(index)s.",
        kind=kind,
        id=pk,
        index=index if isinstance(index, int) else quote(index),
    )
    report.add("unlogged", message, round_id=round_id, index=index)


def report_unsigned(report: AuditResult, index: object, round_id: object) -> None:
    message = Message(
        "The signature does not cover the log's entry %(index)s.",
        index=index if isinstance(index, int) else quote(index),
    )
    report.add("unlogged", message, round_id=round_id, index=index)
