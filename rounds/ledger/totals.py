"""Writing the totals that reports read. The caller holds the source's log."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from typing import Any

from django.db import connection
from django.db.models import F

from rounds.core.record import RoundRecord
from rounds.core.totals import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, DiscrepancyRow, Tally
from rounds.ledger.batches import batches_of_ids
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log
from rounds.ledger.sql import Columns, Statement, insert_rows, run, time_adapter, upsert
from rounds.models import Checkpoint, Discrepancy, PlayerTotal, Round, Source, TableTotal
from rounds.models.totals import Total
from rules.models import RuleVersion

ROUNDS_AT_ONCE = 5000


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
