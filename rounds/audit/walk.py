"""Walks along a stretch of a source's log, and compares each entry with its rows, which may be damaged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from django.db.models import DateTimeField, F, IntegerField, Max, Q, Value

from rounds.audit.result import AuditResult
from rounds.audit.totals import counted_checksums
from rounds.core.record import RoundRecord
from rounds.core.totals import STATE, state_of
from rounds.ledger.derived import rounds_with_right_casework
from rounds.ledger.integrity import stored_entry
from rounds.ledger.load import load_rounds
from rounds.ledger.rows import readable
from rounds.ledger.sql import DbRow, any_of, as_stored, blob, plain_rows, time_adapter
from rounds.models import Deal, Fact, LogEntry, Round, RoundFact, RoundState, Source
from rounds.proofs.entries import round_entry
from rounds.proofs.merkle import HASH_SIZE, leaf_hash
from rounds.proofs.rejudge import deal_problem, result_problem
from rounds.proofs.shuffle import opens
from rules.engine.messages import Message, quote

_NO_ROUND = Value(None, IntegerField())


class StoredFact(NamedTuple):
    kind: str
    pk: int
    log_index: Any
    round_id: Any
    # None where the rows give no entry at all.
    leaf: bytes | None = None
    record: RoundRecord | None = None


def places(model: type[Fact], among: Q) -> list[DbRow]:
    """Each row's id, its index, and the round it is about."""
    about = F("id") if model is Round else F("round_id") if issubclass(model, RoundFact) else _NO_ROUND
    return plain_rows(model._default_manager.filter(among), "id", "log_index", about)


def _read_facts(model: type[Fact], origin: str, ids: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    """Each fact's id and leaf, and a round's record too."""
    if model is Round:
        yield from ((one.id, leaf_hash(round_entry(one, origin)), one) for one in load_rounds(ids))
        return
    rows = model._default_manager.filter(pk__in=any_of(ids))
    for field in model._meta.concrete_fields:
        # On SQLite, text that is not a time reads as None, and would pass for a time that was not given.
        is_optional_time = isinstance(field, DateTimeField) and field.null
        if is_optional_time and None in rows.exclude(**{field.name: None}).values_list(field.name, flat=True):
            raise ValueError(field.name)
    for fact in rows:
        # A deal's entry covers its seed only through the commitment.
        if not isinstance(fact, Deal) or opens(fact.commitment, fact.server_seed):
            yield fact.pk, leaf_hash(stored_entry(fact, origin))


class Stretch(NamedTuple):
    """Some neighbouring entries of a log, with all that a process needs to check them by itself."""

    source: Source
    origin: str
    start: int
    end: int
    # What the checksums of its totals are drawn from.
    salt: int
    # The checkpoint as the audit's snapshot has it.
    note: object
    # The kinds of fact of which the source has any row. Most sources lack most kinds.
    models: Sequence[type[Fact]]


class Walk:
    """What one stretch holds. A helper sends this back to the audit's own process."""

    def __init__(self, stretch: Stretch) -> None:
        source, origin, start, self.end, salt, _note, models = stretch
        self.report = AuditResult(source)
        # For each entry, the arguments of `TreeCheck.append`.
        self.leaves: list[tuple[bytes, bytes | None, object]] = []
        place = Q(source=source, log_index__gte=start, log_index__lt=self.end)
        rows = plain_rows(LogEntry.objects.filter(place), "log_index", "kind", "round_id", "hashes")
        entries = {row[0]: row for row in rows}
        facts: dict[Any, list[StoredFact]] = defaultdict(list)
        for model in models:
            rows = places(model, place)
            read = readable(partial(_read_facts, model, origin), [row[0] for row in rows]) if rows else []
            by_id = {found[0]: found[1:] for found in read}
            for row in rows:
                facts[row[1]].append(StoredFact(model.entry_kind, *row, *by_id.get(row[0], ())))
            self.report.rounds += len(rows) if model is Round else 0

        sound = []
        for index in range(start, self.end):
            logged = self._check_entry(index, entries.pop(index, None), facts.pop(index, []))
            if logged and logged.record and self._rejudge(logged.record):
                sound.append(logged.record)
        self._check_states(sound)
        self.checksums = counted_checksums(source, sound, salt)

        # Any row that is left has an index that is not a whole number.
        for index, _kind, round_id, _hashes in entries.values():
            report_unsigned(self.report, index, round_id)
        for fact in (fact for stray in facts.values() for fact in stray):
            report_unlogged(self.report, fact.kind, fact.pk, fact.log_index, fact.round_id)

    def _check_entry(self, index: int, row: DbRow | None, facts: list[StoredFact]) -> StoredFact | None:
        """The fact at this index, if it is the one that was logged."""
        report = self.report
        if row is None:
            message = Message("Entry %(index)s is missing from the log.", index=index)
            report.add("missing", message, round_id=facts[0].round_id if facts else None, index=index)
            self.leaves.append(((facts and facts[0].leaf) or bytes(HASH_SIZE), None, None))
            return None

        _index, kind, round_id, hashes = row
        hashes = blob(hashes)
        leaf = hashes[:HASH_SIZE]
        logged = next((fact for fact in facts if fact.leaf == leaf), None)
        if logged is None or len(facts) > 1:
            self._report_facts(row, [fact for fact in facts if fact is not logged], logged)
        if logged and (logged.kind != kind or logged.round_id != round_id):
            message = Message("The log files entry %(index)s under the wrong kind or round.", index=index)
            report.add("tree", message, round_id=logged.round_id, index=index)
        self.leaves.append((leaf, hashes if logged else None, round_id))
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
            self.report.add("changed", message, round_id=round_id, index=index)
        elif not logged:
            message = Message(
                "Entry %(index)s of the log covers a row of the kind %(kind)s, which is gone.",
                index=index,
                kind=quote(kind),
            )
            self.report.add("missing", message, round_id=round_id, index=index)
        for fact in others:
            if fact is not changed:
                report_unlogged(self.report, fact.kind, fact.pk, index, fact.round_id)

    def _rejudge(self, record: RoundRecord) -> bool:
        code, problem = "result", result_problem(record)
        if problem is None and record.dealt:
            code, problem = "deal", deal_problem(record)
        if problem:
            self.report.add(code, problem, round_id=record.id, index=record.log_index, ref=record.ref)
        return problem is None

    def _check_states(self, records: Sequence[RoundRecord]) -> None:
        """Check what the lists and queues hold for these undamaged rounds."""

        def read(ids: Sequence[int]) -> list[DbRow]:
            states = RoundState.objects.filter(round__in=any_of(ids))
            return plain_rows(states, *STATE, as_stored("played_at"), "last_index")

        stored = {row[0]: row for row in readable(read, [record.id for record in records])}
        rows = list(zip(records, state_rows(records), strict=True))
        # Only a round with a later entry can be in a queue.
        decided = [record.id for record, row in rows if row[-1] != record.log_index]
        misqueued = set(decided).difference(readable(rounds_with_right_casework, decided) if decided else ())
        for record, row in rows:
            if stored.get(pk := record.id) != row or pk in misqueued:
                message = Message("What lists show of round %(round)s is not what its facts give.", round=pk)
                self.report.add("state", message, round_id=pk, index=record.log_index, ref=record.ref)


def report_unlogged(report: AuditResult, kind: str, pk: int, index: object, round_id: object) -> None:
    claim = {"kind": kind, "id": pk, "index": index if isinstance(index, int) else quote(index)}
    message = Message(
        "The signed log does not cover %(kind)s %(id)s, which claims to be entry %(index)s.", **claim
    )
    report.add("unlogged", message, round_id=round_id, index=index)


def report_unsigned(report: AuditResult, index: object, round_id: object) -> None:
    shown = index if isinstance(index, int) else quote(index)
    message = Message("The signature does not cover the log's entry %(index)s.", index=shown)
    report.add("unlogged", message, round_id=round_id, index=index)


def state_rows(records: Sequence[RoundRecord]) -> list[DbRow]:
    """What `RoundState` must hold for these rounds, ready for the database."""
    later = LogEntry.objects.exclude(kind="round").filter(round__in=any_of(record.id for record in records))
    newest = dict(later.values_list("round").annotate(Max("log_index")))
    adapt = time_adapter()
    return [(*state_of(one), adapt(one.played_at), newest.get(one.id, one.log_index)) for one in records]
