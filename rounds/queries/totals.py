"""Checking a source's stored totals against its rounds."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from rounds.models import Discrepancy, PlayerTotal, Source, TableTotal
from rounds.queries.loading import UNREADABLE
from rounds.records.round import RoundRecord
from rounds.records.tally import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, Mismatch, Tally
from rules.models import RuleVersion

_STORED = (
    ("tables", TableTotal, TABLE_KEY, TABLE_SUMS),
    ("players", PlayerTotal, PLAYER_KEY, PLAYER_SUMS),
    ("findings", Discrepancy, Mismatch._fields, ()),
)


class Difference(NamedTuple):
    # tables, players or findings.
    totals: str
    # A player's month goes by its first day. None where the stored rows cannot even be read.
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
        self._counted: dict[Difference, int] = defaultdict(int)

    def add(self, records: Iterable[RoundRecord]) -> None:
        tally = new_tally(self._source)
        tally.add(records)
        counted = tally.tables.items(), tally.players.items(), [(row, ()) for row in tally.mismatches]
        for (name, _model, key, _sums), rows in zip(_STORED, counted, strict=True):
            for day, checksum in self._checksums(rows, key.index("day")).items():
                self._counted[Difference(name, day)] += checksum

    def differences(self) -> list[Difference]:
        """Where the stored totals are not what the rounds add up to. Call it in the rounds' snapshot."""
        left = defaultdict(int, self._counted)
        for name, model, key, sums in _STORED:
            stored = model._default_manager.filter(source=self._source).values_list(*key, *sums)
            rows = ((row[: len(key)], row[len(key) :]) for row in stored.iterator())
            try:
                for day, checksum in self._checksums(rows, key.index("day")).items():
                    left[Difference(name, day)] -= checksum
            except UNREADABLE:
                left = defaultdict(int, {place: rest for place, rest in left.items() if place.totals != name})
                left[Difference(name, None)] = 1
        return sorted((place for place, rest in left.items() if rest), key=lambda at: (at[0], str(at[1])))

    def _checksums(self, rows: Iterable[tuple[Any, Sequence[int]]], day_at: int) -> dict[date, int]:
        salt, weights = self._salt, self._weights
        checksums: dict[date, int] = defaultdict(int)
        for key, sums in rows:
            # Not `*`, which would repeat any text that someone put in a column.
            figures = sum(map(int.__mul__, weights, sums)) if sums else 1
            # Python's hash takes -1 for -2 and wraps at 2**61, so a row that is all key goes by its text.
            checksums[key[day_at]] += hash((salt, key if sums else repr(tuple(key)))) * figures
        return checksums
