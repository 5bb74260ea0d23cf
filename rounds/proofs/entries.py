"""Writes and reads a round's log entry in whichever version the round was logged."""

from rounds.core.record import RoundRecord, least_entry_version
from rounds.proofs import entries_v1, entries_v2
from rounds.proofs.entries_v1 import Fields

_WRITERS = {1: entries_v1.round_entry, 2: entries_v2.round_entry}
_READERS = {1: entries_v1.decode_round, 2: entries_v2.decode_round}


def round_entry(record: RoundRecord, origin: str) -> bytes:
    """Raises `ValueError` for a record that its version cannot describe, as a damaged row may be."""
    version = record.entry_version
    # Otherwise a tax could be slipped into the rows of a version 1 round without changing its hash.
    if version not in _WRITERS or version < least_entry_version(record.hands, record):
        raise ValueError("a round that its entry does not cover")
    if record.bettors_hidden:
        raise ValueError("a player's view of a round")
    return _WRITERS[version](record, origin)


def is_known_version(fields: Fields) -> bool:
    """Of the kinds that a receipt holds, only a deal has no version 2."""
    return fields["v"] == entries_v1.VERSION if fields["kind"] == "deal" else fields["v"] in _READERS


def decode_round(fields: Fields) -> RoundRecord:
    return _READERS[fields["v"]](fields)
