"""Checks derived state and totals against what the facts give."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from operator import mul
from typing import Any, NamedTuple
from zoneinfo import ZoneInfoNotFoundError

from django.db import connection
from django.db.models import CharField, F, Max, QuerySet
from django.db.models.functions import Cast

from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.core.totals import (
    PLAYER_KEY,
    PLAYER_SUMS,
    TABLE_KEY,
    TABLE_SUMS,
    Mismatch,
    State,
    state_of,
)
from rounds.ledger.damage import UNREADABLE, check_row
from rounds.ledger.derived import rounds_with_wrong_casework
from rounds.ledger.sql import DbRow, any_of, plain_rows, time_adapter
from rounds.ledger.totals import new_tally
from rounds.models import Discrepancy, LogEntry, PlayerTotal, RoundState, Source, TableTotal
from rules.engine.messages import Message

STATE_COLUMNS = (*State._fields, "last_index")

# A key that starts with the day, and its sums.
_KeyedSums = tuple[tuple[Any, ...], Sequence[int]]


def state_rows(records: Sequence[RoundRecord]) -> list[DbRow]:
    """What `RoundState` must hold for these rounds, ready for the database."""
    later = LogEntry.objects.exclude(kind="round").filter(round__in=any_of(record.id for record in records))
    newest = dict(later.values_list("round").annotate(Max("log_index")))
    adapt = time_adapter()
    return [
        (*state_of(record)[:-1], adapt(record.played_at), newest.get(record.id, record.log_index))
        for record in records
    ]


class DerivedCheck:
    """Checks a source's derived rows. Pass every undamaged round to `add`, then call `finish`."""

    def __init__(self, report: AuditResult) -> None:
        self._report = report
        self._totals: TotalsCheck | None = TotalsCheck(report.source)

    def add(self, records: Sequence[RoundRecord]) -> None:
        stored = _stored_states(records)
        rows = list(zip(records, state_rows(records), strict=True))
        # Only a round with a later entry can be in a queue.
        misqueued = _misqueued([record for record, row in rows if row[-1] != record.log_index])
        for record, row in rows:
            if stored.get(record.id) != row or record.id in misqueued:
                message = Message(
                    "What lists show of round %(round)s is not what its facts give.", round=record.id
                )
                self._report.add("state", message, round_id=record.id, index=record.log_index, ref=record.ref)
        try:
            if self._totals:
                check_row(self._report.source)
                self._totals.add(records)
        except (*UNREADABLE, ZoneInfoNotFoundError):
            self._totals = None

    def finish(self) -> None:
        # Totals that differ from damaged facts say nothing new, and may well be the ones that are right.
        if not self._report.facts_hold:
            return
        if self._totals is None:
            self._report.add("totals", Message("The totals cannot be counted. Check the source's time zone."))
            return
        for totals, day in self._totals.differences():
            message = Message(
                "The totals of %(totals)s for %(day)s are not what the rounds add up to.",
                totals=totals,
                day=day or "?",
            )
            self._report.add("totals", message)


def _misqueued(records: Sequence[RoundRecord]) -> set[int]:
    try:
        return rounds_with_wrong_casework(records)
    except UNREADABLE:
        half = len(records) // 2
        return _misqueued(records[:half]) | _misqueued(records[half:]) if half else {records[0].id}


def _stored_states(records: Sequence[RoundRecord]) -> dict[int, DbRow]:
    # SQLite orders times as text, so there the spelling has to be right too.
    time = Cast("played_at", CharField()) if connection.vendor == "sqlite" else F("played_at")
    states = RoundState.objects.filter(round__in=any_of(record.id for record in records))
    try:
        rows = plain_rows(states.annotate(time=time), *State._fields[:-1], "time", "last_index")
    except UNREADABLE:
        half = len(records) // 2
        return _stored_states(records[:half]) | _stored_states(records[half:]) if half else {}
    return {row[0]: row for row in rows}


class Difference(NamedTuple):
    # tables, players, players by month, or findings.
    totals: str
    # The day, or the first day of the month. None if the stored rows cannot be read at all.
    day: date | None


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

    def _days_that_differ(
        self, rows: Iterable[_KeyedSums], counted: dict[date, int]
    ) -> Sequence[date | None]:
        found: dict[date, int] = defaultdict(int)
        try:
            self._sum(rows, found)
        except UNREADABLE:
            return [None]
        if not all(isinstance(day, date) for day in found):
            return [None]
        return sorted(day for day in {*found, *counted} if found[day] != counted.get(day, 0))

    def _sum(self, rows: Iterable[_KeyedSums], checksums: dict[date, int]) -> None:
        salt, weights = self._salt, self._weights
        for key, sums in rows:
            # The weight leaves the day out, so that a month's checksum is the sum of its days'.
            checksums[key[0]] += hash((salt, key[1:])) * sum(map(mul, weights, sums))


def _rows(totals: QuerySet[Any], key: Sequence[str], sums: Sequence[str]) -> Iterator[_KeyedSums]:
    for row in totals.values_list(*key, *sums).iterator():
        figures = row[len(key) :]
        # Multiplying text by a weight would repeat it until memory ran out.
        if not {int, float}.issuperset(map(type, figures)):
            raise ValueError("a total that is not a number")
        yield row[: len(key)], figures


def _as_key(discrepancy: tuple[Any, ...]) -> _KeyedSums:
    """Make a discrepancy's values into a key. They are hashed as text, because hash(-1) equals hash(-2)."""
    return (discrepancy[0], repr(discrepancy[1:])), (1,)
