"""Checks the stored totals against the rounds, in flat memory.

It keeps one number a day for each kind of total: the sum over rows of a weight for the row's key times its
figures. That is linear, so the parts of a row add up to the row, whichever process counted them. The weights
come from a salt that is drawn afresh for each audit, so no change can be chosen to cancel out.
"""

import secrets
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import Any
from zoneinfo import ZoneInfoNotFoundError

from django.db import connection
from django.db.models import CharField, F, QuerySet
from django.db.models.functions import Cast

from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.core.totals import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, DiscrepancyRow
from rounds.ledger.damage import UNREADABLE, check_row
from rounds.ledger.derived import new_tally
from rounds.ledger.sql import streamed_rows
from rounds.models import Discrepancy, PlayerTotal, Source, TableTotal
from rules.engine.messages import Message

# By kind of total, and then by day.
Checksums = dict[str, Counter[date]]
# A key that starts with the day, and its sums.
_KeyedSums = tuple[tuple[Any, ...], Sequence[int]]


def checksums_of(source: Source, records: Iterable[RoundRecord], salt: int) -> Checksums | None:
    """None if the source's time zone is damaged, so that no round can be given its day."""
    try:
        check_row(source)
        tally = new_tally(source)
        tally.add(records)
        return {
            "tables": _by_day(tally.tables.items(), len(TABLE_SUMS), salt),
            "players": _by_day(tally.player_days.items(), len(PLAYER_SUMS), salt),
            "findings": _by_day(map(_as_key, tally.discrepancies), 1, salt),
        }
    except (*UNREADABLE, ZoneInfoNotFoundError):
        return None


class TotalsCheck:
    """`read_stored`, and `add` the checksums of every round once, all in one snapshot and in any order."""

    def __init__(self, source: Source) -> None:
        self.salt, self._source = secrets.randbits(60), source
        self._counted: Checksums = defaultdict(Counter)
        self._countable = True
        # None for a kind whose rows cannot be read.
        self._stored: dict[str, Counter[date] | None] = {}

    def add(self, checksums: Checksums | None) -> None:
        self._countable &= checksums is not None
        for name, by_day in (checksums or {}).items():
            self._counted[name].update(by_day)
        for day, checksum in checksums["players"].items() if checksums else ():
            self._counted["players by month"][day.replace(day=1)] += checksum

    def read_stored(self) -> None:
        of_source = {"source": self._source}
        days, months = (PlayerTotal.objects.filter(monthly__in=[one], **of_source) for one in (False, True))
        findings = Discrepancy.objects.filter(**of_source).values_list(*DiscrepancyRow._fields).iterator()
        for name, rows, width in (
            ("tables", _rows(TableTotal.objects.filter(**of_source), TABLE_KEY, TABLE_SUMS), len(TABLE_SUMS)),
            ("players", _rows(days, PLAYER_KEY, PLAYER_SUMS), len(PLAYER_SUMS)),
            ("players by month", _rows(months, PLAYER_KEY, PLAYER_SUMS), len(PLAYER_SUMS)),
            ("findings", map(_as_key, findings), 1),
        ):
            try:
                found = _by_day(rows, width, self.salt)
                self._stored[name] = found if all(isinstance(day, date) for day in found) else None
            except UNREADABLE:
                self._stored[name] = None

    def differences(self) -> Iterator[tuple[str, date | None]]:
        """Each kind of total and day that differs. The day is None if the stored rows cannot be read."""
        for name, stored in self._stored.items():
            counted = self._counted[name]
            if stored is None:
                yield name, None
            else:
                yield from ((name, day) for day in sorted({*stored, *counted}) if stored[day] != counted[day])

    def report_to(self, report: AuditResult) -> None:
        # Totals that differ from damaged facts say nothing new, and may well be the ones that are right.
        if report.facts_hold and not self._countable:
            report.add("totals", Message("The totals cannot be counted. Check the source's time zone."))
        elif report.facts_hold:
            for totals, day in self.differences():
                where = {"totals": totals, "day": day or "?"}
                message = Message(
                    "The totals of %(totals)s for %(day)s are not what the rounds add up to.", **where
                )
                report.add("totals", message)


def _by_day(rows: Iterable[_KeyedSums], width: int, salt: int) -> Counter[date]:
    """Each row has `width` sums. One that is not a whole number of 64 bits raises `ValueError`."""
    pack, checksums = struct.Struct(f">{width}q").pack, defaultdict[date, int](int)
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


def _rows(totals: QuerySet[Any], key: Sequence[str], sums: Sequence[str]) -> Iterator[_KeyedSums]:
    # As text, because SQLite's driver would parse the same day again for every row.
    day = Cast("day", CharField()) if connection.vendor == "sqlite" else F("day")
    totals, width = totals.annotate(day_text=day), len(key)
    day_of = cache(lambda day: date.fromisoformat(str(day)))
    for rows in streamed_rows(totals, "day_text", *key[1:], *sums):
        yield from [((day_of(row[0]), *row[1:width]), row[width:]) for row in rows]


def _as_key(discrepancy: tuple[Any, ...]) -> _KeyedSums:
    """Make a discrepancy's values into a key. They are hashed as text, because hash(-1) equals hash(-2)."""
    return (discrepancy[0], repr(discrepancy[1:])), (1,)
