"""Hands and bets, and whether they can have met in one round."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from rules.engine.cards import HAND_SIZE, Hand
from rules.engine.errors import Flaw
from rules.engine.messages import Message, listing, quote
from rules.engine.rule_set import RuleSet

HIGHEST_BID = 100
NO_BANKER = Flaw("bad_value", Message("Shared hands need a banker, and these rules have none."), "bettors")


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


class Bet(NamedTuple):
    """Points on one box. `seat` is the box's place among the hands, from 1."""

    seat: int
    # Hundredths. None where a partial round does not give the amount.
    bet: int | None
    # One of the rules' `bet_kinds`, or empty for an ordinary bet.
    kind: str = ""


def round_flaws(
    hands: Sequence[Seated],
    rules: RuleSet,
    bid: int,
    bettors: Sequence[Sequence[Bet]] | None = None,
    *,
    partial: bool = False,
    hands_missing: int = 0,
) -> Iterator[Flaw]:
    # With bettors, a hand's `bet` is at most our own sum of theirs.
    seats = hands if bettors is None else [Seat(hand.cards, hand.banker) for hand in hands]
    yield from table_flaws(seats, rules, bid, partial=partial, hands_missing=hands_missing)
    if bettors is not None:
        if not rules.has_banker:
            yield NO_BANKER
        bankers = [hand.banker for hand in hands]
        for bettor, bets in enumerate(bettors):
            for position, bet in enumerate(bets):
                for flaw in bet_flaws(bet, bankers, rules):
                    yield flaw._replace(bettor=bettor, bet=position)


def table_flaws(
    seats: Sequence[Seated], rules: RuleSet, bid: int, *, partial: bool = False, hands_missing: int = 0
) -> Iterator[Flaw]:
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
            yield Flaw("bad_amount", Message("A bet must be above zero."), "bet", hand=position)

    # With no banker marked, the one hand without a bet is the banker's: the missing mark is the flaw.
    unmarked_banker = rules.has_banker and not bankers and len(unstaked) == 1
    if 0 < len(unstaked) < len(seats) - bankers and not unmarked_banker and not partial:
        message = Message("This player has no bet, though others in the round have.")
        yield Flaw("missing_field", message, "bet", hand=unstaked[0])
    if type(bid) is not int or not 1 <= bid <= HIGHEST_BID:
        message = Message("The bid is a whole number from 1 to 100, not %(bid)s.", bid=quote(bid))
        yield Flaw("bad_value", message, "bid")
    elif bid != 1 and not rules.has_banker:
        yield Flaw("bad_value", Message("These rules have no banker, and so no bid."), "bid")
    if not 2 <= len(seats) + hands_missing <= rules.most_hands:
        yield seat_count_flaw(len(seats) + hands_missing, rules)
    if rules.has_banker and not bankers and hands_missing:
        message = Message("The banker's hand is missing, and no other can be judged without it.")
        yield Flaw("banker_count", message, "hands")
    elif rules.has_banker and bankers != 1:
        message = Message("A round has one banker, not %(count)s.", count=bankers)
        yield Flaw("banker_count", message, "hands")
    elif bankers and not rules.has_banker:
        yield Flaw("banker_count", Message("These rules have no banker, but one is marked."), "hands")
    if len(dealt) != HAND_SIZE * len(seats) and (twice := _dealt_twice(seats)):
        yield twice


def _dealt_twice(seats: Sequence[Seated]) -> Flaw | None:
    holders: dict[int, int] = {}
    for position, seat in enumerate(seats):
        for card in seat.cards:
            if holders.setdefault(card, position) != position:
                values = {"card": str(card), "cards": quote(seats[holders[card]].cards)}
                message = Message("%(card)s was dealt twice: it is also in %(cards)s.", **values)
                return Flaw("duplicate_card", message, "cards", hand=position)
    return None


def seat_count_flaw(count: int, rules: RuleSet) -> Flaw:
    message = Message("A round has 2 to %(most)s hands, not %(count)s.", most=rules.most_hands, count=count)
    return Flaw("seat_count", message, "hands")


def bet_flaws(bet: Bet, bankers: Sequence[bool], rules: RuleSet) -> Iterator[Flaw]:
    """`bankers` says of each hand in turn whether it is the banker's."""
    if bet.bet is not None and bet.bet <= 0:
        yield Flaw("bad_amount", Message("A bet must be above zero."), "bet")
    if not 1 <= bet.seat <= len(bankers):
        cause = Message(
            "A bet's seat is its box's place among the hands, from 1 to %(count)s, not %(seat)s.",
            count=len(bankers),
            seat=bet.seat,
        )
        yield Flaw("bad_value", cause, "seat")
    elif bankers[bet.seat - 1]:
        cause = Message("Seat %(seat)s is the banker's, and nobody can bet on it.", seat=bet.seat)
        yield Flaw("bad_value", cause, "seat")
    if bet.kind and bet.kind not in rules.bet_kinds:
        values = {"kind": quote(bet.kind), "kinds": listing(rules.bet_kinds)}
        if rules.bet_kinds:
            cause = Message("These rules have no kind of bet called %(kind)s. They have %(kinds)s.", **values)
        else:
            cause = Message("These rules have no bet_kinds, so a bet cannot be %(kind)s.", **values)
        yield Flaw("bad_value", cause, "kind")
