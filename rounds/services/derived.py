"""Keeps what is derived from rounds in step with them, inside the transaction that changes them."""

from collections.abc import Sequence

from django.db import connection

from rounds.models import RoundState
from rounds.queries.loading import load_rounds
from rounds.records.round import RoundRecord
from rounds.records.state import State, state_of
from rounds.services.bulk import insert_rows
from rounds.services.log import Log


def derive_new(log: Log, records: Sequence[RoundRecord]) -> None:
    adapt = connection.ops.adapt_datetimefield_value
    rows = [(*state_of(record)[:-1], adapt(record.played_at), record.log_index) for record in records]
    insert_rows(RoundState, (*State._fields, "last_index"), rows)


def derive_again(log: Log, before: Sequence[RoundRecord]) -> list[RoundRecord]:
    """After adding corrections or acceptances: takes the rounds as loaded before, returns them anew."""
    after = load_rounds([record.id for record in before])
    for state in map(state_of, after):
        RoundState.objects.filter(round=state.round_id).update(
            vacated=state.vacated, status=state.status, at_stake=state.at_stake
        )
    return after
