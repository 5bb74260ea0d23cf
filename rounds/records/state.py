from datetime import datetime
from typing import NamedTuple

from rounds.records.round import RoundRecord, Status


class State(NamedTuple):
    """What a round's `RoundState` row must hold, apart from `last_index`."""

    round_id: int
    source_id: int
    ref: str
    vacated: int
    table: str
    status: str
    types: int
    at_stake: int
    played_at: datetime


def state_of(record: RoundRecord) -> State:
    status = record.status
    types = 0
    for hand in record.hands:
        types |= 1 << hand.type
    return State(
        record.id,
        record.source_id,
        record.ref,
        record.id if status is Status.WITHDRAWN else 0,
        record.table,
        status.value,
        types,
        0 if status is Status.OK else record.at_stake,
        record.played_at,
    )
