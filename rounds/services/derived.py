"""Keeps what is derived from rounds in step with them, inside the transaction that changes them."""

from collections.abc import Sequence

from django.db import connection

from rounds.models import RoundState
from rounds.queries.loading import load_rounds
from rounds.queries.plain_rows import time_adapter
from rounds.records.round import RoundRecord
from rounds.records.state import State, state_of
from rounds.services.bulk import insert_rows
from rounds.services.log import Log
from rounds.services.totals import ROUNDS_AT_ONCE, add_to_totals, replace_in_totals


def derive_new(log: Log, records: Sequence[RoundRecord]) -> None:
    adapt = time_adapter()
    rows = [(*state_of(record)[:-1], adapt(record.played_at), record.log_index) for record in records]
    insert_rows(RoundState, (*State._fields, "last_index"), rows)
    add_to_totals(log, records)


def derive_again(log: Log, before: Sequence[RoundRecord]) -> list[RoundRecord]:
    """After adding corrections or acceptances: takes the rounds as loaded before, returns them anew.

    `before` is what leaves the totals, so it must have been loaded while holding this log.
    """
    after = []
    for start in range(0, len(before), ROUNDS_AT_ONCE):
        old = before[start : start + ROUNDS_AT_ONCE]
        new = load_rounds([record.id for record in old])
        _update_states(new)
        replace_in_totals(log, old, new)
        after += new
    return after


def _update_states(records: Sequence[RoundRecord]) -> None:
    # An update() for each round, or bulk_update(), is too slow when an import is withdrawn.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {RoundState._meta.db_table} SET vacated = %s, status = %s, at_stake = %s "
            "WHERE round_id = %s",
            [(each.vacated, each.status, each.at_stake, each.round_id) for each in map(state_of, records)],
        )
