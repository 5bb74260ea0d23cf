"""Cuts a round down to what one of its players may see."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementRecord
from rules.engine.commission import band_for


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
    bettors, hidden = [bettor for bettor in record.bettors if bettor.seat in own], hidden_hands(record, own)
    for position, hand in enumerate(hands):
        if hand.seat in hidden:
            hands[position] = hand.without_amounts()
        elif hand.seat not in own:
            # A change to the banker's net would give away the correction of another bettor.
            hands[position] = replace(hand, net=hand.original, awarded=0)
    seen = replace(
        record,
        hands=hands,
        bettors=bettors,
        bettors_hidden=record.bettor_count - len(bettors),
        corrections=[_own_part(made, own, record) for made in record.corrections if concerns(made, own)],
        acceptances=[replace(acceptance, reason="") for acceptance in record.acceptances],
        salt=b"",
    )
    if hidden and seen.commission:
        seen.commission = sum(payoff.commission for payoff in seen.explained().bettors or ())
    return seen


def hidden_hands(record: RoundRecord, own: Collection[int]) -> set[int]:
    """The seats of the hands whose amounts are kept from the holder of the seats `own`, or from anyone.

    The boxes' totals, the banker's result and the commission are sums over the bettors, and the reader can
    take away their own part. All are hidden together, because each of them follows in part from the others.
    """
    rules, groups = record.rules.rule_set, Counter[object]()
    payoffs = record.explained().bettors if record.commission else None
    for position, bettor in enumerate(record.bettors):
        if bettor.seat in own:
            continue
        # Those who are alike in one of these ways can be told apart from the rest in some sum.
        groups.update({(bet.seat, bet.kind) for bet in bettor.bets if bet.bet is not None})
        groups["mispaid"] += bettor.has_finding
        groups["unknown bets"] += bettor.due is None
        if payoffs:
            payoff = payoffs[position]
            groups[band_for(payoff.amount if payoff.basis == "net" else payoff.won, rules)] += 1
    # An unknown reader may be one of a group of two.
    telling = {1} if own else {1, 2}
    # Held against those of the record that this one replaced, the totals would show a bet that changed.
    is_second_look = record.replaces is not None and any(bettor.seat not in own for bettor in record.bettors)
    if telling.isdisjoint(groups.values()) and not is_second_look:
        return set()
    return {hand.seat for hand in record.hands if hand.seat not in own}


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
        marked_seats=correction.marked_seats & own,
    )
