"""Keeps statuses, totals and queues in step with the facts. The caller holds the source's log."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet

from rounds.core import totals
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind
from rounds.ledger.load import batches_of_ids, load_corrections, load_rounds
from rounds.ledger.log import Log
from rounds.ledger.rows import RoundDamaged, check_row
from rounds.ledger.sql import (
    Columns,
    DbRow,
    any_of,
    columns_of,
    insert_columns,
    insert_rows,
    run,
    time_adapter,
)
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
from rules.models import RuleVersion

# The ids of players by name, and of rule sets by name and version.
Ids = dict[str | tuple[str, int], int | None]
ROUNDS_AT_ONCE = 5000


class Additions:
    """What adds a tally to the stored totals. Making it needs no lock, and no ids."""

    def __init__(self, tally: totals.Tally) -> None:
        self._tally = tally
        days, months = tally.player_days, tally.player_months()
        players = sums_as_columns(totals.PLAYER_KEY, totals.PLAYER_SUMS, days, months)
        self._columns: dict[type[TableTotal | PlayerTotal], Columns] = {
            TableTotal: sums_as_columns(totals.TABLE_KEY, totals.TABLE_SUMS, tally.tables),
            PlayerTotal: players | {"monthly": [0] * len(days) + [1] * len(months)},
        }
        for columns in self._columns.values():
            # Otherwise every row's date would be spelt out by itself.
            columns["day"] = list(map(cache(date.isoformat), columns["day"]))

    def store(self, source: Source, ids: Ids) -> None:
        """Add to the rows that exist and make the rest. The ORM's upsert can only overwrite."""
        for model, columns in self._columns.items():
            table, key = model._meta.db_table, [field.attname for field in model._meta.pk_fields]
            sums = ", ".join(
                f"{name} = {table}.{name} + excluded.{name}" for name in columns if name not in key
            )
            or_add = f"ON CONFLICT ({', '.join(map(connection.ops.quote_name, key))}) DO UPDATE SET {sums}"
            sources: Columns = {"source_id": [source.pk] * len(columns["day"])}
            insert_columns(model, with_ids(columns, ids) | sources, or_add)
        adapt = time_adapter()
        rows = [(source.pk, row.day, adapt(row.played_at), *row[2:]) for row in self._tally.discrepancies()]
        insert_rows(Discrepancy, ("source_id", *totals.DiscrepancyRow._fields), rows)


def sums_as_columns(key: Sequence[str], sums: Sequence[str], *parts: Mapping[Any, Sequence[int]]) -> Columns:
    return columns_of(key, chain(*parts)) | columns_of(sums, chain(*(part.values() for part in parts)))


def with_ids(columns: Columns, ids: Ids) -> Columns:
    named = columns.keys() & {"player_id", "rules_id"}
    return columns | {name: list(map(ids.__getitem__, columns[name])) for name in named}


def ids_in(records: Sequence[RoundRecord]) -> Ids:
    """Those of the players and the rules of these stored rounds."""
    stored = RuleVersion.objects.filter(name__in={record.rules.name for record in records})
    rules: Ids = {(name, version): pk for name, version, pk in stored.values_list("name", "version", "pk")}
    return rules | {stake.player: stake.player_id for record in records for stake in record.stakes}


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
    ids = [record.id for record in before]
    after = load_rounds(ids)
    # An update() for each round, or bulk_update(), is too slow when an import is withdrawn.
    states = columns_of(totals.STATE, map(totals.state_of, after))
    rows = list(zip(states["vacated"], states["status"], states["at_stake"], states["round_id"], strict=True))
    table = RoundState._meta.db_table
    run(f"UPDATE {table} SET vacated = %s, status = %s, at_stake = %s WHERE round_id = %s", rows)

    tally = totals.Tally(source.zone, after)
    tally.subtract(totals.Tally(source.zone, before))
    Discrepancy.objects.filter(round__in=any_of(ids)).delete()
    Additions(tally).store(source, ids_in(before))
    rounds, void = totals.TABLE_SUMS.index("rounds"), totals.TABLE_SUMS.index("void")
    if emptied := {key[0] for key, sums in tally.tables.items() if sums[rounds] + sums[void] < 0}:
        empty = {"source": source, "rounds": 0, "void": 0}
        TableTotal.objects.filter(day__in=emptied, **empty).delete()
        days = emptied | {day.replace(day=1) for day in emptied}
        PlayerTotal.objects.filter(monthly__in=[False, True], day__in=days, **empty).delete()
    return after


def rebuild_totals(log: Log, also: Callable[[list[RoundRecord]], object] = lambda records: None) -> None:
    """Count the source's totals again from its facts, in flat memory. `also` is given each batch."""
    for model in (TableTotal, PlayerTotal, Discrepancy):
        model._default_manager.filter(source=log.source).delete()
    rounds = Round.objects.filter(source=log.source).order_by("log_index").values_list("log_index", "pk")
    stretch = list(rounds[:ROUNDS_AT_ONCE])
    while stretch:
        for ids in batches_of_ids([pk for _index, pk in stretch], ROUNDS_AT_ONCE):
            records = load_rounds(ids)
            Additions(totals.Tally(log.source.zone, records)).store(log.source, ids_in(records))
            also(records)
        stretch = list(rounds.filter(log_index__gt=stretch[-1][0])[:ROUNDS_AT_ONCE])
    Checkpoint.objects.filter(source=log.source).update(recounts=F("recounts") + 1)


def undecided_proposals(round_ids: Sequence[int]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(round__in=round_ids, correction=None, decline=None)


def _casework(ids: Sequence[int]) -> Iterator[tuple[Any, set[DbRow], set[DbRow]]]:
    """Each queue, the rows that the facts give it for these rounds, and the rows that it has.

    A row is its round, and then the model's columns in their order.
    """
    disputes = set()
    for one in Dispute.objects.filter(round__in=ids).prefetch_related("decisions"):
        for decision in one.decisions.all():
            check_row(decision)
        disputes.add((one.round_id, one.pk, one.source_id, one.stage.value, one.first_id or one.pk))
    owed = [made.id or 0 for made in chain(*load_corrections(any_of(ids)).values()) if made.owed]
    queues: dict[Any, Iterable[DbRow]] = {
        DisputeState: disputes,
        WaitingProposal: undecided_proposals(ids).values_list("round", "pk", "source"),
        OwedCorrection: Correction.objects.filter(pk__in=owed).values_list("round", "pk", "source"),
    }
    for model, expected in queues.items():
        its_round = f"{model._meta.pk.name}__round"
        stored = model.objects.filter(**{f"{its_round}__in": ids})
        columns = (field.attname for field in model._meta.concrete_fields)
        yield model, set(expected), set(stored.values_list(its_round, *columns))


def rounds_with_right_casework(ids: Sequence[int]) -> set[int]:
    """Those of these rounds whose rows in the queues agree with their facts."""
    return set(ids) - {row[0] for _model, expected, stored in _casework(ids) for row in expected ^ stored}


def derive_casework(records: Sequence[RoundRecord]) -> None:
    """Bring the queues in step with the facts about these rounds. Call it with the log open."""
    ids = [record.id for record in records]
    # Whether an earlier record's correction is owed depends on the round that has taken it over.
    ids += Handover.objects.filter(round__in=any_of(ids)).values_list("correction__round", flat=True)
    for model, expected, stored in _casework(ids):
        if gone := [row[1] for row in stored - expected]:
            model.objects.filter(pk__in=gone).delete()
        model.objects.bulk_create(model(*row[1:]) for row in expected - stored)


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
