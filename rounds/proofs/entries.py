"""Writes and reads a round's log entry in whichever version the round was logged."""

from collections.abc import Iterable

import orjson

from rounds.core.record import RoundRecord, least_entry_version
from rounds.proofs import entries_v1, entries_v2, entries_v3
from rounds.proofs.entries_v1 import Fields, canonical, entry

_WRITERS = {1: entries_v1.round_fields, 2: entries_v2.round_fields, 3: entries_v3.round_fields}


def round_entry(record: RoundRecord, origin: str) -> bytes:
    """Raises `ValueError` for a record that its version cannot describe, as a damaged row may be."""
    return stamped_entry(entry_fields(record), record, origin)


def entry_fields(record: RoundRecord) -> Fields:
    """The costly part of an entry. It needs the round's salt, but not yet its id or its place in the log."""
    version = record.entry_version
    # Otherwise a tax could be slipped into the rows of a version 1 round without changing its hash.
    if version not in _WRITERS or version < least_entry_version(record.hands, record):
        raise ValueError("a round that its entry does not cover")
    if record.bettors_hidden:
        raise ValueError("a player's view of a round")
    fields = _WRITERS[version](record)
    fields["hands"] = orjson.Fragment(canonical(fields["hands"]))
    return fields


def stamped_entry(fields: Fields, record: RoundRecord, origin: str) -> bytes:
    fields["round"], fields["import"] = record.id, record.import_id
    return entry(
        kind="round",
        origin=origin,
        index=record.log_index,
        at=record.at,
        by=record.by,
        fields=fields,
        version=record.entry_version,
    )


def decode_round(fields: Fields, totals: Iterable[Fields] = ()) -> RoundRecord:
    """The round without its bettors. `totals` are the opened items of a version 3 entry's sealed list."""
    if fields["v"] == entries_v3.VERSION:
        return entries_v3.decode_round(fields, totals)
    return (entries_v1.decode_round if fields["v"] == entries_v1.VERSION else entries_v2.decode_round)(fields)
