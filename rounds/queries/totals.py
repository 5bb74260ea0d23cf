"""Checking a source's stored totals against its rounds."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from operator import mul
from typing import Any, NamedTuple

from django.db.models import QuerySet

from rounds.models import Discrepancy, PlayerTotal, Source, TableTotal
from rounds.queries.loading import UNREADABLE
from rounds.records.round import RoundRecord
from rounds.records.tally import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, Mismatch, Tally
from rules.models import RuleVersion

# A key that starts with the day, and its sums.
_Row = tuple[tuple[Any, ...], Sequence[int]]


class Difference(NamedTuple):
    # tables, players, players by month, or findings.
    totals: str
    # A month goes by its first day. None where the stored rows cannot even be read.
    day: date | None


def new_tally(source: Source) -> Tally:
    @cache
    def rules_id(name: str, version: int) -> int:
        return RuleVersion.objects.values_list("pk", flat=True).get(name=name, version=version)

    return Tally(source.zone, rules_id)


class TotalsCheck:
    """`add` every round of the source once, in batches and in any order; then ask for the `differences`.

    It keeps one number a day for each kind of total: the sum over rows of a weight for the row's key times
    a weighted sum of its figures. That is linear, so the parts of a row add up to the row. The weights are
    drawn afresh each time, so no change to the totals can be chosen to cancel out.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._salt = secrets.randbits(60)
        self._weights = [secrets.randbits(60) for _ in TABLE_SUMS]
        self._counted: dict[str, dict[date, int]] = defaultdict(lambda: defaultdict(int))

    def add(self, records: Iterable[RoundRecord]) -> None:
        tally = new_tally(self._source)
        tally.add(records)
        self._sum(tally.tables.items(), self._counted["tables"])
        self._sum(tally.player_days.items(), self._counted["players"])
        self._sum(map(_as_key, tally.mismatches), self._counted["findings"])

    def differences(self) -> list[Difference]:
        """Where the stored totals are not what the rounds add up to. Call it in the rounds' snapshot."""
        months: dict[date, int] = defaultdict(int)
        for day, checksum in self._counted["players"].items():
            months[day.replace(day=1)] += checksum
        source = self._source
        players = PlayerTotal.objects.filter(source=source)
        findings = Discrepancy.objects.filter(source=source).values_list(*Mismatch._fields)
        stored = {
            "tables": _rows(TableTotal.objects.filter(source=source), TABLE_KEY, TABLE_SUMS),
            "players": _rows(players.filter(monthly=False), PLAYER_KEY, PLAYER_SUMS),
            "players by month": _rows(players.filter(monthly=True), PLAYER_KEY, PLAYER_SUMS),
            "findings": map(_as_key, findings.iterator()),
        }
        counted = self._counted | {"players by month": months}
        return [
            Difference(name, day)
            for name, rows in stored.items()
            for day in self._days_that_differ(rows, counted.get(name, {}))
        ]

    def _days_that_differ(self, rows: Iterable[_Row], counted: dict[date, int]) -> Sequence[date | None]:
        found: dict[date, int] = defaultdict(int)
        try:
            self._sum(rows, found)
            return sorted(day for day in {*found, *counted} if found[day] != counted.get(day, 0))
        except UNREADABLE:
            return [None]

    def _sum(self, rows: Iterable[_Row], checksums: dict[date, int]) -> None:
        salt, weights = self._salt, self._weights
        for key, sums in rows:
            # The weight leaves the day out, so that a month's checksum is the sum of its days'.
            checksums[key[0]] += hash((salt, key[1:])) * sum(map(mul, weights, sums))


def _rows(totals: QuerySet[Any], key: Sequence[str], sums: Sequence[str]) -> Iterator[_Row]:
    for row in totals.values_list(*key, *sums).iterator():
        figures = row[len(key) :]
        sum(figures)  # raises on text, which a weight would repeat until memory ran out
        yield row[: len(key)], figures


def _as_key(discrepancy: tuple[Any, ...]) -> _Row:
    """As text, because Python's hash takes -1 for -2."""
    return (discrepancy[0], repr(discrepancy[1:])), (1,)
