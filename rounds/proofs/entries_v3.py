"""Log entries, version 3: version 2 of a shared round, with everything that sums up the bettors sealed.

Among few bettors a total gives a stake away, so a receipt opens the totals only where it does not.
As with the other versions, what these functions write can never change.
"""

from collections.abc import Iterable
from dataclasses import replace

from rounds.core.record import RoundRecord
from rounds.core.reported import format_known
from rounds.proofs import entries_v2
from rounds.proofs.entries_v1 import Fields
from rounds.proofs.entries_v2 import SealedList
from rules import format_amount

VERSION = 3
# The commission's place in the sealed list. A shared round's hands are seated from 1.
COMMISSION_SEAT = 0
_AMOUNTS = ("bet", "paid", "tax", "due", "original", "gross_low", "gross_high", "due_low", "due_high")


def round_fields(record: RoundRecord) -> Fields:
    fields = entries_v2.round_fields(record)
    del fields["commission"]
    for hand in fields["hands"]:
        for name in _AMOUNTS:
            del hand[name]
    return fields | {"totals": sealed_totals(record).commitment}


def sealed_totals(record: RoundRecord) -> SealedList:
    hands = {
        hand.seat: {name: format_known(getattr(hand, name)) for name in _AMOUNTS} for hand in record.hands
    }
    return SealedList(
        record.salt, {COMMISSION_SEAT: {"commission": format_amount(record.commission)}} | hands
    )


def decode_round(fields: Fields, totals: Iterable[Fields] = ()) -> RoundRecord:
    """The round without its bettors, and with only those of its `totals` that are opened."""
    opened = {item["seat"]: item for item in totals}
    nothing = dict.fromkeys(_AMOUNTS) | {"original": "0"}
    hands = [hand | opened.get(hand["seat"], nothing) for hand in fields["hands"]]
    record = entries_v2.decode_round(
        fields | opened.get(COMMISSION_SEAT, {"commission": "0"}) | {"hands": hands}
    )
    shown = [hand if hand.seat in opened else hand.without_amounts() for hand in record.hands]
    return replace(record, hands=shown, entry_version=VERSION)
