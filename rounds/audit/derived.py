"""Derived state, against what the facts give."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import CharField, F, Max
from django.db.models.functions import Cast

from rounds.audit.report import Report
from rounds.models import LogEntry, RoundState
from rounds.queries.casework import rounds_with_wrong_casework
from rounds.queries.plain_rows import UNREADABLE, Row, any_of, plain_rows, time_adapter
from rounds.queries.totals import TotalsCheck
from rounds.records.round import RoundRecord
from rounds.records.state import State, state_of
from rules.engine.messages import Message

STATE_COLUMNS = (*State._fields, "last_index")


def state_rows(records: Sequence[RoundRecord]) -> list[Row]:
    """What `RoundState` must hold for these rounds, ready for the database."""
    later = LogEntry.objects.exclude(kind="round").filter(round__in=any_of(record.id for record in records))
    newest = dict(later.values_list("round").annotate(Max("log_index")))
    adapt = time_adapter()
    return [
        (*state_of(record)[:-1], adapt(record.played_at), newest.get(record.id, record.log_index))
        for record in records
    ]


class DerivedCheck:
    """Give `add` every sound round of the source; then `finish`."""

    def __init__(self, report: Report) -> None:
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
                self._totals.add(records)
        except UNREADABLE:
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


def _stored_states(records: Sequence[RoundRecord]) -> dict[int, Row]:
    # SQLite orders times as text, so there the spelling has to be right too.
    time = Cast("played_at", CharField()) if connection.vendor == "sqlite" else F("played_at")
    states = RoundState.objects.filter(round__in=any_of(record.id for record in records))
    try:
        rows = plain_rows(states.annotate(time=time), *State._fields[:-1], "time", "last_index")
    except UNREADABLE:
        half = len(records) // 2
        return _stored_states(records[:half]) | _stored_states(records[half:]) if half else {}
    return {row[0]: row for row in rows}
