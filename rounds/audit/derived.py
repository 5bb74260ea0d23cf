"""Checks derived state and totals against what the facts give."""

import secrets
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfoNotFoundError

from django.db import connection
from django.db.models import CharField, F, Max, QuerySet
from django.db.models.functions import Cast

from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.core.totals import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, Mismatch, State, state_of
from rounds.ledger.damage import UNREADABLE, check_row
from rounds.ledger.derived import rounds_with_wrong_casework
from rounds.ledger.sql import DbRow, any_of, plain_rows, streamed_rows, time_adapter
from rounds.ledger.totals import new_tally
from rounds.models import Discrepancy, LogEntry, PlayerTotal, RoundState, Source, TableTotal
from rules.engine.messages import Message

STATE_COLUMNS = (*State._fields, "last_index")


def state_rows(records: Sequence[RoundRecord]) -> list[DbRow]:
    """What `RoundState` must hold for these rounds, ready for the database."""
    later = LogEntry.objects.exclude(kind="round").filter(round__in=any_of(record.id for record in records))
    newest = dict(later.values_list("round").annotate(Max("log_index")))
    adapt = time_adapter()
    return [
        (*state_of(record)[:-1], adapt(record.played_at), newest.get(record.id, record.log_index))
        for record in records
    ]


def check_states(report: AuditResult, records: Sequence[RoundRecord]) -> None:
    """Check what the lists and queues hold for these undamaged rounds."""
    stored = _stored_states(records)
    rows = list(zip(records, state_rows(records), strict=True))
    # Only a round with a later entry can be in a queue.
    misqueued = _misqueued([record for record, row in rows if row[-1] != record.log_index])
    for record, row in rows:
        if stored.get(record.id) != row or record.id in misqueued:
            message = Message(
                "What lists show of round %(round)s is not what its facts give.", round=record.id
            )
            report.add("state", message, round_id=record.id, index=record.log_index, ref=record.ref)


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


# By kind of total, and then by day.
Checksums = dict[str, Counter[date]]
# A key that starts with the day, and its sums.
_KeyedSums = tuple[tuple[Any, ...], Sequence[int]]


class Weights(NamedTuple):
    """Gives each key of a total a weight that cannot be foreseen."""

    salt: int

    @classmethod
    def drawn(cls) -> Self:
        return cls(secrets.randbits(60))

    def by_day(self, rows: Iterable[_KeyedSums], width: int) -> Counter[date]:
        """Each row has `width` sums. One that is not a whole number of 64 bits raises `ValueError`."""
        salt, pack, checksums = self.salt, struct.Struct(f">{width}q").pack, defaultdict[date, int](int)
        signs = int.from_bytes(pack(*[-(2**63)] * width))
        try:
            for key, sums in rows:
                # The sums become the signed digits of one long number, so that adding two rows adds theirs.
                number = (int.from_bytes(pack(*sums)) ^ signs) - signs
                # The weight leaves the day out, so that a month's checksum is the sum of its days'.
                checksums[key[0]] += hash((salt, key[1:])) * number
        except struct.error as error:
            raise ValueError("a total that is not a whole number") from error
        return Counter(checksums)


def checksums_of(source: Source, records: Iterable[RoundRecord], weights: Weights) -> Checksums | None:
    """None if the source's time zone is damaged, so that no round can be given its day."""
    try:
        check_row(source)
        tally = new_tally(source)
        tally.add(records)
        return {
            "tables": weights.by_day(tally.tables.items(), len(TABLE_SUMS)),
            "players": weights.by_day(tally.player_days.items(), len(PLAYER_SUMS)),
            "findings": weights.by_day(map(_as_key, tally.mismatches), 1),
        }
    except (*UNREADABLE, ZoneInfoNotFoundError):
        return None


class Difference(NamedTuple):
    # tables, players, players by month, or findings.
    totals: str
    # The day, or the first day of the month. None if the stored rows cannot be read at all.
    day: date | None


class TotalsCheck:
    """`add` every round of the source once, in batches and in any order; then ask for the `differences`.

    It keeps one number a day for each kind of total: the sum over rows of a weight for the row's key times
    its figures. That is linear, so the parts of a row add up to the row, whichever process counted them. The
    weights are drawn afresh each time, so no change can be chosen to cancel out.
    """

    def __init__(self, source: Source) -> None:
        self.weights = Weights.drawn()
        self._source = source
        self._counted: Checksums = {"tables": Counter(), "players": Counter(), "findings": Counter()}
        self._countable = True
        # None for a kind whose rows cannot be read.
        self._stored: dict[str, Counter[date] | None] = {}

    def add(self, records: Iterable[RoundRecord]) -> None:
        self.add_checksums(checksums_of(self._source, records, self.weights))

    def add_checksums(self, checksums: Checksums | None) -> None:
        self._countable &= checksums is not None
        for name, by_day in (checksums or {}).items():
            self._counted[name].update(by_day)

    def read_stored(self) -> None:
        """Read the stored totals, in the same snapshot as the rounds. It may be done at any point."""
        source = self._source
        players = PlayerTotal.objects.filter(source=source)
        findings = Discrepancy.objects.filter(source=source).values_list(*Mismatch._fields)
        tables = _rows(TableTotal.objects.filter(source=source), TABLE_KEY, TABLE_SUMS)
        days, months = (
            _rows(players.filter(monthly__in=[monthly]), PLAYER_KEY, PLAYER_SUMS) for monthly in (False, True)
        )
        self._stored = {
            "tables": self._checksums(tables, len(TABLE_SUMS)),
            "players": self._checksums(days, len(PLAYER_SUMS)),
            "players by month": self._checksums(months, len(PLAYER_SUMS)),
            "findings": self._checksums(map(_as_key, findings.iterator()), 1),
        }

    def differences(self) -> list[Difference]:
        if not self._stored:
            self.read_stored()
        months: Counter[date] = Counter()
        for day, checksum in self._counted["players"].items():
            months[day.replace(day=1)] += checksum
        counted = self._counted | {"players by month": months}
        return [
            Difference(name, day)
            for name, stored in self._stored.items()
            for day in _days_that_differ(stored, counted[name])
        ]

    def report_to(self, report: AuditResult) -> None:
        # Totals that differ from damaged facts say nothing new, and may well be the ones that are right.
        if not report.facts_hold:
            return
        if not self._countable:
            report.add("totals", Message("The totals cannot be counted. Check the source's time zone."))
            return
        for totals, day in self.differences():
            message = Message(
                "The totals of %(totals)s for %(day)s are not what the rounds add up to.",
                totals=totals,
                day=day or "?",
            )
            report.add("totals", message)

    def _checksums(self, rows: Iterable[_KeyedSums], width: int) -> Counter[date] | None:
        try:
            found = self.weights.by_day(rows, width)
        except UNREADABLE:
            return None
        return found if all(isinstance(day, date) for day in found) else None


def _days_that_differ(stored: Counter[date] | None, counted: Counter[date]) -> Sequence[date | None]:
    return (
        [None]
        if stored is None
        else sorted(day for day in {*stored, *counted} if stored[day] != counted[day])
    )


def _rows(totals: QuerySet[Any], key: Sequence[str], sums: Sequence[str]) -> Iterator[_KeyedSums]:
    width = len(key)
    if connection.vendor == "sqlite":
        # The driver would parse the same day again for every row.
        totals, key = totals.annotate(day_text=Cast("day", CharField())), ("day_text", *key[1:])
    day_of = cache(lambda day: date.fromisoformat(str(day)))
    for rows in streamed_rows(totals, *key, *sums):
        days, *others = (map(itemgetter(position), rows) for position in range(width))
        keys = zip(map(day_of, days), *others, strict=True)
        yield from zip(keys, map(itemgetter(slice(width, None)), rows), strict=True)


def _as_key(discrepancy: tuple[Any, ...]) -> _KeyedSums:
    """Make a discrepancy's values into a key. They are hashed as text, because hash(-1) equals hash(-2)."""
    return (discrepancy[0], repr(discrepancy[1:])), (1,)
