"""Version 2 of a round's log entry: version 1, with tax and with what a partial round leaves unknown.

As with version 1, what these functions write for a round can never change.
"""

from dataclasses import replace

from rounds.core.record import HandRecord, RoundRecord
from rounds.proofs import entries_v1
from rounds.proofs.entries_v1 import Fields, entry
from rules import format_amount, parse_amount

VERSION = 2
_AMOUNTS = ("tax", "gross_low", "gross_high")


def round_entry(record: RoundRecord, origin: str) -> bytes:
    fields = entries_v1.round_fields(record)
    fields.update(partial=record.partial, hands_dealt=record.hands_dealt)
    for written, hand in zip(fields["hands"], record.hands, strict=True):
        written["name"] = hand.name or None
        written["limit_unknown"] = hand.limit_unknown
        for name in _AMOUNTS:
            amount = getattr(hand, name)
            written[name] = None if amount is None else format_amount(amount)
    return entry(
        kind="round",
        origin=origin,
        index=record.log_index,
        at=record.at,
        by=record.by,
        fields=fields,
        version=VERSION,
    )


def decode_round(fields: Fields) -> RoundRecord:
    record = entries_v1.decode_round(fields)
    return replace(
        record,
        hands=[_hand(hand, written) for hand, written in zip(record.hands, fields["hands"], strict=True)],
        partial=fields["partial"],
        hands_missing=fields["hands_dealt"] - len(record.hands),
        entry_version=VERSION,
    )


def _hand(hand: HandRecord, written: Fields) -> HandRecord:
    for name in _AMOUNTS:
        setattr(hand, name, None if written[name] is None else parse_amount(written[name]))
    hand.player, hand.limit_unknown = written["name"] or "", written["limit_unknown"]
    hand.balance = hand.public_balance
    return hand
