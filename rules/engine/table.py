"""Whether some hands can have met in one round."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from rules.engine.cards import HAND_SIZE, Hand
from rules.engine.errors import TableError
from rules.engine.messages import Message, quote
from rules.engine.rule_set import RuleSet

HIGHEST_BID = 100


class Seat(NamedTuple):
    """One hand and what rides on it. Amounts are hundredths; a banker's `bet` plays no part."""

    cards: Hand
    banker: bool = False
    bet: int | None = None
    balance: int | None = None


class Seated(Protocol):
    """Anything shaped like a `Seat`."""

    @property
    def cards(self) -> Hand: ...
    @property
    def banker(self) -> bool: ...
    @property
    def bet(self) -> int | None: ...
    @property
    def balance(self) -> int | None: ...


def table_errors(
    seats: Sequence[Seated], rules: RuleSet, bid: int, *, partial: bool = False, hands_missing: int = 0
) -> Iterator[TableError]:
    """In a `partial` round any bet may be unknown, and some hands but the banker's may be missing."""
    bankers, unstaked = 0, []
    dealt: set[int] = set()
    for position, seat in enumerate(seats):
        dealt.update(seat.cards)
        if seat.banker:
            bankers += 1
        elif seat.bet is None:
            unstaked.append(position)
        elif seat.bet <= 0:
            yield TableError("bad_amount", Message("A bet must be above zero."), "bet", position)

    # With no banker marked, the one hand without a bet is the banker's: the missing mark is the flaw.
    unmarked_banker = rules.has_banker and not bankers and len(unstaked) == 1
    if 0 < len(unstaked) < len(seats) - bankers and not unmarked_banker and not partial:
        message = Message("This player has no bet, though others in the round have.")
        yield TableError("missing_field", message, "bet", unstaked[0])
    if type(bid) is not int or not 1 <= bid <= HIGHEST_BID:
        message = Message("The bid is a whole number from 1 to 100, not %(bid)s.", bid=quote(bid))
        yield TableError("bad_value", message, "bid")
    elif bid != 1 and not rules.has_banker:
        yield TableError("bad_value", Message("These rules have no banker, and so no bid."), "bid")
    seated = len(seats) + hands_missing
    if not 2 <= seated <= rules.most_hands:
        message = Message(
            "A round has 2 to %(most)s hands, not %(count)s.", most=rules.most_hands, count=seated
        )
        yield TableError("seat_count", message, "hands")
    if rules.has_banker and not bankers and hands_missing:
        message = Message("The banker's hand is missing, and no other can be judged without it.")
        yield TableError("banker_count", message, "hands")
    elif rules.has_banker and bankers != 1:
        message = Message("A round has one banker, not %(count)s.", count=bankers)
        yield TableError("banker_count", message, "hands")
    elif bankers and not rules.has_banker:
        yield TableError("banker_count", Message("These rules have no banker, but one is marked."), "hands")
    if len(dealt) != HAND_SIZE * len(seats):
        yield from _dealt_twice(seats)


def _dealt_twice(seats: Sequence[Seated]) -> Iterator[TableError]:
    holders: dict[int, int] = {}
    for position, seat in enumerate(seats):
        for card in seat.cards:
            if holders.setdefault(card, position) != position:
                message = Message(
                    "%(card)s was dealt twice: it is also in %(cards)s.",
                    card=str(card),
                    cards=quote(seats[holders[card]].cards),
                )
                yield TableError("duplicate_card", message, "cards", position)
                return
