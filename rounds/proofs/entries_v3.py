"""Log entries, version 3: version 2 of a shared round, with everything that sums up the bettors sealed.

Among few bettors a total gives a stake away, so a receipt opens the totals only where it does not.
As with the other versions, what these functions write can never change.
"""

from rounds.core.record import RoundRecord
from rounds.core.reported import format_known
from rounds.proofs import entries_v2
from rounds.proofs.entries_v1 import Fields
from rounds.proofs.entries_v2 import SealedList
from rules import format_amount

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
    totals: dict[int, Fields] = {COMMISSION_SEAT: {"commission": format_amount(record.commission)}}
    for hand in record.hands:
        totals[hand.seat] = {name: format_known(getattr(hand, name)) for name in _AMOUNTS}
    return SealedList(record.salt, totals)
