"""Checks the stored totals against the rounds, in flat memory.

It keeps one number a day for each kind of total: the sum over rows of a weight for the row's key times its
figures. That is linear, so the parts of a row add up to the row, whichever process counted them. The weights
come from a salt that is drawn afresh for each audit, so no change can be chosen to cancel out.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import repeat
from typing import Any
from zoneinfo import ZoneInfoNotFoundError

from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.core.totals import PLAYER_KEY, PLAYER_SUMS, TABLE_KEY, TABLE_SUMS, DiscrepancyRow, Tally
from rounds.ledger.derived import ids_in, sums_as_columns, with_ids
from rounds.ledger.rows import UNREADABLE, check_row
from rounds.ledger.sql import Columns, as_stored, columns_of, streamed_rows
from rounds.models import Discrepancy, PlayerTotal, Source, TableTotal
from rules.engine.messages import Message

# By kind of total and day. The day is None for stored rows that cannot be read.
Checksums = Counter[tuple[str, date | None]]
# Stands for rounds that cannot be given their day, because the source's time zone is damaged.
_UNCOUNTABLE = ("", None)


def counted_checksums(source: Source, records: Sequence[RoundRecord], salt: int) -> Checksums:
    try:
        check_row(source)
        tally, ids = Tally(source.zone, records), ids_in(records)
        found = _of_findings(tally.discrepancies(), salt)
        tables = with_ids(sums_as_columns(TABLE_KEY, TABLE_SUMS, tally.tables), ids)
        for day, checksum in _by_day(tables, TABLE_KEY, TABLE_SUMS, salt).items():
            found["tables", day] = checksum
        players = with_ids(sums_as_columns(PLAYER_KEY, PLAYER_SUMS, tally.player_days), ids)
        for day, checksum in _by_day(players, PLAYER_KEY, PLAYER_SUMS, salt).items():
            found["players", day] = checksum
            found["players by month", day.replace(day=1)] += checksum
        return found
    except (*UNREADABLE, ZoneInfoNotFoundError):
        return Counter([_UNCOUNTABLE])


def stored_checksums(source: Source, salt: int) -> Iterator[Checksums]:
    """They come in parts, so that the audit can keep its helpers supplied in between."""
    for kind, key, sums, totals in (
        ("tables", TABLE_KEY, TABLE_SUMS, TableTotal.objects.all()),
        ("players", PLAYER_KEY, PLAYER_SUMS, PlayerTotal.objects.filter(monthly__in=[False])),
        ("players by month", PLAYER_KEY, PLAYER_SUMS, PlayerTotal.objects.filter(monthly__in=[True])),
    ):
        try:
            for rows in streamed_rows(totals.filter(source=source), as_stored("day"), *key[1:], *sums):
                by_day = _by_day(columns_of((*key, *sums), rows), key, sums, salt)
                yield Counter({(kind, date.fromisoformat(str(day))): by_day[day] for day in by_day})
        except UNREADABLE:
            yield Counter([(kind, None)])
    try:
        findings = Discrepancy.objects.filter(source=source).values_list(*DiscrepancyRow._fields)
        yield _of_findings(findings.iterator(), salt)
    except UNREADABLE:
        yield Counter([("findings", None)])


def differences(gaps: Checksums) -> list[tuple[str, date | None]]:
    """Each kind of total and day that differs. `gaps` are the counted checksums, less the stored ones."""
    # Where some rows of a kind cannot be read, none of its days can be compared.
    return sorted({(kind, None if gaps[kind, None] else day) for (kind, day), gap in gaps.items() if gap})


def report_gaps(report: AuditResult, gaps: Checksums) -> None:
    # Totals that differ from damaged facts say nothing new, and may well be the ones that are right.
    if report.facts_hold and gaps[_UNCOUNTABLE]:
        report.add("totals", Message("The totals cannot be counted. Check the source's time zone."))
    elif report.facts_hold:
        for kind, day in differences(gaps):
            where = {"totals": kind, "day": day or "?"}
            text = Message("The totals of %(totals)s for %(day)s are not what the rounds add up to.", **where)
            report.add("totals", text)


def _by_day(columns: Columns, key: Sequence[str], sums: Sequence[str], salt: int) -> dict[Any, int]:
    """A sum that is not a whole number of 64 bits raises `ValueError`."""
    pack, checksums = struct.Struct(f">{len(sums)}q").pack, defaultdict[Any, int](int)
    signs = int.from_bytes(pack(*[-(2**63)] * len(sums)))
    # The weight leaves the day out, so that a month's checksum is the sum of its days'.
    weights = map(hash, zip(repeat(salt), *(columns[name] for name in key[1:])))
    numbers = map(int.from_bytes, map(pack, *(columns[name] for name in sums)))
    try:
        for day, weight, number in zip(columns["day"], weights, numbers, strict=True):
            # The sums become the signed digits of one long number, so that adding two rows adds theirs.
            checksums[day] += weight * ((number ^ signs) - signs)
    except struct.error as error:
        raise ValueError("a total that is not a whole number") from error
    return checksums


def _of_findings(rows: Iterable[tuple[Any, ...]], salt: int) -> Checksums:
    found = Checksums()
    for day, *rest in rows:
        # The values are hashed as text, because hash(-1) equals hash(-2).
        found["findings", date.fromisoformat(str(day))] += hash((salt, repr(rest)))
    return found
