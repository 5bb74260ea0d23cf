"""Checks what lists and queues hold of some rounds against what their facts give."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import CharField, F, Max
from django.db.models.functions import Cast

from rounds.audit.result import AuditResult
from rounds.core.record import RoundRecord
from rounds.core.totals import State, state_of
from rounds.ledger.damage import readable
from rounds.ledger.derived import rounds_with_right_casework
from rounds.ledger.sql import DbRow, any_of, plain_rows, time_adapter
from rounds.models import LogEntry, RoundState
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
    stored = {row[0]: row for row in readable(_stored_states, [record.id for record in records])}
    rows = list(zip(records, state_rows(records), strict=True))
    # Only a round with a later entry can be in a queue.
    decided = [record.id for record, row in rows if row[-1] != record.log_index]
    misqueued = set(decided).difference(readable(rounds_with_right_casework, decided))
    for record, row in rows:
        if stored.get(record.id) != row or record.id in misqueued:
            message = Message(
                "What lists show of round %(round)s is not what its facts give.", round=record.id
            )
            report.add("state", message, round_id=record.id, index=record.log_index, ref=record.ref)


def _stored_states(ids: Sequence[int]) -> list[DbRow]:
    # SQLite orders times as text, so there the spelling has to be right too.
    time = Cast("played_at", CharField()) if connection.vendor == "sqlite" else F("played_at")
    states = RoundState.objects.filter(round__in=any_of(ids)).annotate(time=time)
    return plain_rows(states, *State._fields[:-1], "time", "last_index")
