"""Tells whether a round that is sent again only adds what the stored one lacked.

A game's own key may do that much. It may never change what it said before, or talk a finding away.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from rounds.core.judge import seat_order_matters
from rounds.core.record import BettorRecord, HandRecord, RoundRecord, SeatRecord
from rules.engine.messages import Message
from rules.engine.payouts import WRONG_PAYOUT, WRONG_WINNER
from rules.engine.table import Bet

_Pair = tuple[SeatRecord, SeatRecord | None]
# Each with the field of our JSON form that says it.
_NEVER_CHANGED = {"played_at": "played_at", "table": "table", "shared": "bettors"}
_ADDED_TO_ANY_ROUND = frozenset({"paid", "claimed_type"})
_ADDED_TO_A_PARTIAL_ROUND = _ADDED_TO_ANY_ROUND | {"player", "bet"}


def completion_flaw(held: RoundRecord, sent: RoundRecord) -> Message | None:
    """Why `sent`, judged under the rules of `held`, may not take its place. None if it may."""
    pairs = _pairs(held, sent)
    if field := next(_changed_fields(held, sent, pairs), None):
        return changes(field)
    for old, new in pairs:
        if new and _finding_shrinks(old, new):
            return Message(
                "Completing a round may not remove or reduce a finding, as this would for seat %(seat)s. "
                "An operator can replace the round.",
                seat=old.seat,
            )
    return None


def changes(field: str) -> Message:
    return Message(
        "Completing a round may only add what was missing, but this changes %(field)s.", field=field
    )


def keep_names(held: RoundRecord, sent: RoundRecord) -> None:
    """Give the seats of `sent` the nicknames and robot marks that are stored. A retry ignores them too."""
    for old, new in _pairs(held, sent):
        if new and (old.player or old.display_name):
            new.display_name = old.display_name
        if new and (old.player or old.robot is not None):
            new.robot = old.robot


def _pairs(held: RoundRecord, sent: RoundRecord) -> list[_Pair]:
    """Each stored seat with the one that was sent for it. Hands go by their cards, and bettors by name."""
    hands = {frozenset(hand.cards): hand for hand in sent.hands}
    pairs: list[_Pair] = [(hand, hands.get(frozenset(hand.cards))) for hand in held.hands]
    named = {bettor.player: bettor for bettor in sent.bettors if bettor.player}
    taken = {bettor.player for bettor in held.bettors if bettor.player}
    # Bettors without a name can only be told by their order among those who are not already known.
    others = (bettor for bettor in sent.bettors if bettor.player not in taken)
    return pairs + [
        (bettor, named.get(bettor.player) if bettor.player else next(others, None)) for bettor in held.bettors
    ]


def _changed_fields(held: RoundRecord, sent: RoundRecord, pairs: Sequence[_Pair]) -> Iterator[str]:
    yield from (field for name, field in _NEVER_CHANGED.items() if getattr(held, name) != getattr(sent, name))
    if held.rules.rule_set != sent.rules.rule_set:
        yield "rules"
    if not held.partial and len(held.bettors) != len(sent.bettors):
        yield "bettors"
    if held.bid not in (None, sent.bid):
        yield "bid"
    if sent.partial and not held.partial:
        yield "partial"
    if (held.hands_missing or not held.partial) and held.hands_dealt != sent.hands_dealt:
        yield "hands_dealt"
    may_add = _ADDED_TO_A_PARTIAL_ROUND if held.partial else _ADDED_TO_ANY_ROUND
    for old, new in pairs:
        if new is None:
            yield "cards" if isinstance(old, HandRecord) else "bettors"
        else:
            yield from _changed_in_seat(old, new, may_add)
    seats = [new.seat for _old, new in pairs[: len(held.hands)] if new]
    in_order = [hand.seat for hand in held.hands] if held.boxes else sorted(seats)
    if seat_order_matters(held) and seats != in_order:
        yield "seat"


def _changed_in_seat(old: SeatRecord, new: SeatRecord, may_add: frozenset[str]) -> Iterator[str]:
    if old.paid is None and new.paid is not None:
        # A payout can be read only with the tax that was taken from it.
        may_add |= {"tax"}
    # The `bet` of a box or a bettor is only our own sum.
    bet = ("bet",) if old.role in ("player", "banker") else ()
    for field in ("player", "banker", "balance", "claimed_type", "paid", "tax", *bet):
        before, after = getattr(old, field), getattr(new, field)
        if before != after and not (before in (None, "") and field in may_add):
            yield field
    if isinstance(old, BettorRecord) and isinstance(new, BettorRecord) and not _fills_in(old.bets, new.bets):
        yield "bets"


def _fills_in(old: Sequence[Bet], new: Sequence[Bet]) -> bool:
    """Whether these are the same bets, but for amounts that were unknown, or none was known at all."""
    known, sent = Counter(bet for bet in old if bet.bet is not None), Counter(new)
    unknown = Counter((bet.seat, bet.kind) for bet in old if bet.bet is None)
    filled = Counter((bet.seat, bet.kind) for bet in (sent - known).elements())
    return not old or (known <= sent and filled == unknown)


def _finding_shrinks(old: SeatRecord, new: SeatRecord) -> bool:
    if not old.payout_findings:
        return False
    # Once the due is known, a payout with the wrong sign is simply a wrong payout.
    before, after = (
        {WRONG_PAYOUT if code == WRONG_WINNER else code for code in seat.payout_findings}
        for seat in (old, new)
    )
    return not before <= after or new.shortfall * old.shortfall < old.shortfall**2
