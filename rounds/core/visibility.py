"""Cuts a round down to what one of its players may see."""

from collections.abc import Collection
from dataclasses import replace

from rounds.core.record import RoundRecord, SettlementRecord


def seen_by(record: RoundRecord, player_ids: Collection[int]) -> RoundRecord | None:
    """The round as these players may see it, or None if none of them had a stake in it.

    Table-mates appear as the table showed them. Other bettors do not appear at all.
    """
    own = {stake.seat for stake in record.stakes if stake.player_id in player_ids}
    if not own:
        return None
    hands = [
        hand
        if hand.seat in own
        else replace(hand, player=hand.name, player_id=hand.player_id and 0, robot=None, balance=hand.limit)
        for hand in record.hands
    ]
    if not record.stakes_are_private:
        return replace(record, hands=hands, salt=b"")
    bettors = [bettor for bettor in record.bettors if bettor.seat in own]
    return replace(
        record,
        # A change to the banker's net would give away the correction of another bettor.
        hands=[hand if hand.seat in own else replace(hand, net=hand.original, awarded=0) for hand in hands],
        bettors=bettors,
        bettors_hidden=record.bettor_count - len(bettors),
        corrections=[_own_part(made, own, record) for made in record.corrections if concerns(made, own)],
        acceptances=[replace(acceptance, reason="") for acceptance in record.acceptances],
        salt=b"",
    )


def concerns(correction: SettlementRecord, seats: Collection[int]) -> bool:
    """Whether the holders of these seats are shown a correction of a shared round."""
    return correction.kind.ends_round or any(seat in correction.entries for seat in seats)


def _own_part(correction: SettlementRecord, own: set[int], record: RoundRecord) -> SettlementRecord:
    # The reason for correcting some bettors is likely to name them. That for ending a round is about all.
    others = correction.entries.keys() - own - {hand.seat for hand in record.hands}
    return replace(
        correction,
        entries={seat: amount for seat, amount in correction.entries.items() if seat in own},
        reason="" if others and not correction.kind.ends_round else correction.reason,
        salt=None,
    )
