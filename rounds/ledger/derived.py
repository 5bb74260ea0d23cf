"""Keeps statuses, totals and queues in step with the facts. The caller holds the source's log."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, QuerySet

from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind
from rounds.core.totals import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, DiscrepancyRow, Tally, state_of
from rounds.ledger.damage import RoundDamaged, check_row
from rounds.ledger.load import batches_of_ids, load_corrections, load_rounds
from rounds.ledger.log import Log
from rounds.ledger.sql import Columns, Statement, any_of, insert_rows, run, time_adapter, upsert
from rounds.models import (
    Acceptance,
    Checkpoint,
    Correction,
    Discrepancy,
    Dispute,
    DisputeState,
    Handover,
    OwedCorrection,
    PlayerTotal,
    Proposal,
    Round,
    RoundState,
    Source,
    TableTotal,
    WaitingProposal,
)
from rounds.models.totals import Total
from rules.models import RuleVersion

QueueModel = type[DisputeState | OwedCorrection | WaitingProposal]
ROUNDS_AT_ONCE = 5000


def newest_indexes(records: Sequence[RoundRecord]) -> dict[int, int]:
    """By round id, the newest log entry about each of these rounds."""
    states = RoundState.objects.filter(round__in=any_of(record.id for record in records))
    return dict(states.values_list("round_id", "last_index"))


def derive_changes(log: Log, before: Sequence[RoundRecord]) -> None:
    """Update whatever the facts just added to the log can have changed about these rounds.

    Disputes, proposals and marks only move a round between queues, so they need no recount.
    """
    if log.kinds & {Correction.entry_kind, Acceptance.entry_kind}:
        derive_again(log.source, before)
    if log.kinds:
        derive_casework(before)


def derive_again(source: Source, before: Sequence[RoundRecord]) -> list[RoundRecord]:
    """Update the derived rows after a correction or an acceptance, and return the rounds as they now are.

    `before` is subtracted from the totals, so it must have been loaded while holding the source's log.
    """
    after = load_rounds([record.id for record in before])
    # An update() for each round, or bulk_update(), is too slow when an import is withdrawn.
    rows = [(state.vacated, state.status, state.at_stake, state.round_id) for state in map(state_of, after)]
    table = RoundState._meta.db_table
    run([(f"UPDATE {table} SET vacated = %s, status = %s, at_stake = %s WHERE round_id = %s", rows)])
    replace_in_totals(source, before, after)
    return after


class QueueRow(NamedTuple):
    model: QueueModel
    pk: int
    round_id: int
    source_id: int
    # For a dispute only.
    stage: str = ""
    place: int = 0


def undecided_proposals(round_ids: Sequence[int]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(round__in=round_ids, correction=None, decline=None)


def _expected_casework(ids: Sequence[int]) -> set[QueueRow]:
    """The rows that the queues should hold for these rounds, worked out from the facts alone."""
    rows = {
        QueueRow(WaitingProposal, *row)
        for row in undecided_proposals(ids).values_list("pk", "round", "source")
    }
    for one in Dispute.objects.filter(round__in=ids).prefetch_related("decisions"):
        for decision in one.decisions.all():
            check_row(decision)
        rows.add(
            QueueRow(DisputeState, one.pk, one.round_id, one.source_id, one.stage, one.first_id or one.pk)
        )
    if owed := [made.id or 0 for made in chain(*load_corrections(any_of(ids)).values()) if made.owed]:
        corrections = Correction.objects.filter(pk__in=any_of(owed)).values_list("pk", "round", "source")
        rows.update(QueueRow(OwedCorrection, *row) for row in corrections)
    return rows


def _stored_casework(ids: Sequence[int]) -> set[QueueRow]:
    def rows(model: QueueModel, to_round: str, *more: str) -> set[QueueRow]:
        found = model.objects.filter(**{f"{to_round}__in": ids}).values_list("pk", to_round, "source", *more)
        return {QueueRow(model, *row) for row in found}

    disputes = rows(DisputeState, "dispute__round", "stage", "place")
    return disputes | rows(WaitingProposal, "proposal__round") | rows(OwedCorrection, "correction__round")


def rounds_with_right_casework(ids: Sequence[int]) -> set[int]:
    """Those of these rounds whose rows in the queues agree with their facts."""
    return set(ids) - {row.round_id for row in _expected_casework(ids) ^ _stored_casework(ids)}


def derive_casework(records: Sequence[RoundRecord]) -> None:
    """Bring the queues in step with the facts about these rounds. Call it with the log open."""
    ids = [record.id for record in records]
    # Whether an earlier record's correction is owed depends on the round that has taken it over.
    ids += Handover.objects.filter(round__in=any_of(ids)).values_list("correction__round", flat=True)
    expected, stored = _expected_casework(ids), _stored_casework(ids)
    for row in stored - expected:
        row.model.objects.filter(pk=row.pk).delete()
    for row in expected - stored:
        more = {"stage": row.stage, "place": row.place} if row.stage else {}
        row.model.objects.create(pk=row.pk, source_id=row.source_id, **more)


def tell_awards_apart() -> None:
    """Derive each adjusted round again, for the upgrade from 1.1. That counted an award as wrongly paid."""
    adjusted = Correction.objects.filter(kind=SettlementKind.ADJUST.value).values_list("round", "source")
    sources = Source.objects.in_bulk()
    for round_id, source_id in sorted(set(adjusted)):
        # A damaged round must not stop the upgrade. The audit reports it.
        with suppress(RoundDamaged):
            as_counted = load_rounds([round_id])
            for stake in chain(*(record.stakes for record in as_counted)):
                stake.awarded = 0
            derive_again(sources[source_id], as_counted)


def add_to_totals(log: Log, records: Sequence[RoundRecord]) -> None:
    tally = new_tally(log.source)
    tally.add(records)
    store_tally(log.source, tally)


def replace_in_totals(source: Source, before: Sequence[RoundRecord], after: Sequence[RoundRecord]) -> None:
    """Recount a batch of rounds: subtract them as they were, and add them as they are now."""
    tally = new_tally(source)
    tally.add(before)
    tally.reverse()
    tally.add(after)
    Discrepancy.objects.filter(round__in=[record.id for record in before]).delete()
    store_tally(source, tally)
    rounds, void = TABLE_SUMS.index("rounds"), TABLE_SUMS.index("void")
    if emptied := {key[0] for key, sums in tally.tables.items() if sums[rounds] + sums[void] < 0}:
        empty = {"source": source, "rounds": 0, "void": 0}
        TableTotal.objects.filter(day__in=emptied, **empty).delete()
        days = emptied | {day.replace(day=1) for day in emptied}
        PlayerTotal.objects.filter(monthly__in=[False, True], day__in=days, **empty).delete()


def rebuild_totals(log: Log, also: Callable[[list[RoundRecord]], object] = lambda records: None) -> None:
    """Count the source's totals again from its facts, in flat memory. `also` is given each batch."""
    for model in (TableTotal, PlayerTotal, Discrepancy):
        model._default_manager.filter(source=log.source).delete()
    rounds = Round.objects.filter(source=log.source).order_by("log_index").values_list("log_index", "pk")
    stretch = list(rounds[:ROUNDS_AT_ONCE])
    while stretch:
        for ids in batches_of_ids([pk for _index, pk in stretch], ROUNDS_AT_ONCE):
            add_to_totals(log, records := load_rounds(ids))
            also(records)
        stretch = list(rounds.filter(log_index__gt=stretch[-1][0])[:ROUNDS_AT_ONCE])
    Checkpoint.objects.filter(source=log.source).update(recounts=F("recounts") + 1)


def additions_of(source: Source, tally: Tally) -> list[Statement]:
    """What adds a tally's sums to the stored ones. Working that out needs no lock."""
    common = {"source_id": source.pk}
    statements = _additions(TableTotal, TABLE_KEY, TABLE_SUMS, tally.tables, **common)
    for monthly, players in ((False, tally.player_days), (True, tally.player_months())):
        statements += _additions(PlayerTotal, PLAYER_KEY, PLAYER_SUMS, players, **common, monthly=monthly)
    return statements


def store_tally(source: Source, tally: Tally) -> None:
    run(additions_of(source, tally))
    adapt = time_adapter()
    rows = [(source.pk, row.day, adapt(row.played_at), *row[2:]) for row in tally.discrepancies]
    insert_rows(Discrepancy, ("source_id", *DiscrepancyRow._fields), rows)


def _additions(
    model: type[Total], key: Sequence[str], sums: Sequence[str], rows: Mapping[Any, list[int]], **common: int
) -> list[Statement]:
    """Add to the rows that exist and make the rest. The ORM's upsert can only overwrite.

    `common` is the part of the key that all these rows have in common.
    """
    changed = {place: figures for place, figures in rows.items() if any(figures)}
    if not changed:
        return []
    # Most of a row's many sums are zero for all of a batch, and a value costs more to pass than to add.
    by_sum = zip(sums, zip(*changed.values(), strict=True), strict=True)
    figures = {name: column for name, column in by_sum if any(column)}
    constants = common | {name: 0 for name in sums if name not in figures}
    table, quote = model._meta.db_table, connection.ops.quote_name
    additions = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in map(quote, figures))
    or_add = f"ON CONFLICT ({', '.join(map(quote, (*common, *key)))}) DO UPDATE SET {additions}"
    columns: Columns = dict(zip(key, zip(*changed, strict=True), strict=True)) | figures
    # Otherwise every row's date would be spelt out by itself.
    columns["day"] = tuple(map(cache(date.isoformat), columns["day"]))
    return upsert(model, columns, constants, or_add)


def new_tally(source: Source) -> Tally:
    @cache
    def rules_id(name: str, version: int) -> int:
        return RuleVersion.objects.values_list("pk", flat=True).get(name=name, version=version)

    return Tally(source.zone, rules_id)
