"""Reads the bettors of a round of shared hands, and checks that they can have backed its boxes.

In such a round the banker's hand meets a few boxes, which are hands without a player, and any number of
bettors put points on those boxes.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rules.engine.amounts import parse_amount
from rules.engine.errors import Flaw
from rules.engine.messages import Message, quote
from rules.engine.reading import (
    DraftHand,
    FieldReader,
    FieldReaders,
    is_list_of_objects,
    missing_field,
    read_fields,
)
from rules.engine.rule_set import RuleSet
from rules.engine.table import NO_BANKER, Bet, bet_flaws
from rules.engine.values import read_text, read_whole, read_yes_no

MOST_BETTORS = 5_000
# In the whole round. Some servers log every chip as a bet of its own.
MOST_BETS = 100_000
# One mistake is often repeated for every bettor, and a few examples of it say as much as thousands.
MOST_FLAWS_OF_A_CODE = 10

_BOX_HAS_NO = ("player", "bet", "paid", "tax")


@dataclass(slots=True)
class DraftBettor:
    """What the game said of one bettor. Amounts are hundredths, and None where it said nothing."""

    player: str = ""
    display_name: str = ""
    robot: bool | None = None
    # Empty where a partial round does not give them.
    bets: tuple[Bet, ...] = ()
    balance: int | None = None
    paid: int | None = None
    tax: int | None = None


class BettorReaders(NamedTuple):
    bettor: FieldReaders
    bet: FieldReaders


def bettor_readers(read_amount: Callable[[Any], int] = parse_amount) -> BettorReaders:
    text, amount = FieldReader(read_text), FieldReader(read_amount)
    return BettorReaders(
        bettor={
            **dict.fromkeys(("player", "display_name"), text),
            **dict.fromkeys(("balance", "paid", "tax"), amount),
            "robot": FieldReader(read_yes_no),
        },
        bet={"seat": FieldReader(read_whole), "bet": amount, "kind": text},
    )


def is_shared(data: Mapping[str, object]) -> bool:
    """Whether a round has shared hands. An empty `bettors` beside seated players does not make it so."""
    bettors, hands = data.get("bettors"), data.get("hands")
    if bettors == [] and is_list_of_objects(hands):
        players = sum(hand.get("player") not in (None, "") for hand in hands)
        return players < 2 and all(hand.get("bet") in (None, "") for hand in hands)
    return bettors not in (None, "", [])


def read_bettors(
    data: object,
    readers: BettorReaders,
    flaws: list[Flaw],
    *,
    hands: Sequence[DraftHand],
    rules: RuleSet,
    bid: int = 1,
    partial: bool = False,
    named: bool = True,
) -> list[DraftBettor]:
    """Read `bettors`, in the order given. `hands` come from `read_hands`, still in the order given.

    In a `partial` round a bettor may lack `player` or `bets`, and a bet its amount. Unless the bettors must
    be `named`, they may lack `player` in a whole round too.
    """
    if not is_list_of_objects(data):
        cause = Message("This must be a list of objects, one for each bettor.")
        flaws.append(Flaw("malformed", cause, "bettors"))
        return []
    if too_many := _past_the_limits(data):
        flaws.append(Flaw("too_long", too_many, "bettors"))
        return []
    flaws += _table_flaws(hands, rules, bid)

    required = ("player",) if named and not partial else ()
    banker = next((hand.player for hand in hands if hand.banker), "")
    bettors, players, counts = [], set[str](), Counter[str]()
    for position, given in enumerate(data):
        found: list[Flaw] = []
        bettor = DraftBettor(**read_fields(given, readers.bettor, required, found))
        if given.get("bets") not in (None, "", []):
            bettor.bets = _read_bets(given["bets"], readers.bet, found, hands, rules, partial)
        elif not partial:
            found.append(missing_field("bets"))
        if bettor.player and bettor.player == banker:
            cause = Message("%(player)s is the banker, and so cannot bet.", player=quote(banker))
            found.append(Flaw("duplicate_player", cause, "player"))
        elif bettor.player and bettor.player in players:
            cause = Message(
                "%(player)s is listed twice. Give all their bets together.", player=quote(bettor.player)
            )
            found.append(Flaw("duplicate_player", cause, "player"))
        players.add(bettor.player)
        bettors.append(bettor)
        for flaw in found:
            counts[flaw.code] += 1
            if counts[flaw.code] <= MOST_FLAWS_OF_A_CODE:
                flaws.append(flaw._replace(bettor=position))
    return bettors


def _past_the_limits(data: list[dict[str, object]]) -> Message | None:
    if len(data) > MOST_BETTORS:
        counts = {"most": f"{MOST_BETTORS:,}", "count": f"{len(data):,}"}
        return Message("A round has up to %(most)s bettors, not %(count)s.", **counts)
    count = sum(len(bets) for bettor in data if isinstance(bets := bettor.get("bets"), list))
    counts = {"most": f"{MOST_BETS:,}", "count": f"{count:,}"}
    return Message("A round has up to %(most)s bets, not %(count)s.", **counts) if count > MOST_BETS else None


def _table_flaws(hands: Sequence[DraftHand], rules: RuleSet, bid: int) -> Iterator[Flaw]:
    if not rules.has_banker:
        yield NO_BANKER
    elif bid != 1:
        yield Flaw("bad_value", Message("A round of shared hands has no bid."), "bid")
    # Until one banker is marked, the banker's hand cannot be told from a box.
    has_boxes = sum(bool(hand.banker) for hand in hands) == 1
    for position, hand in enumerate(hands):
        if hand.seat not in (-1, position + 1):
            cause = Message(
                "With bettors, a hand's seat is its place in the list: %(place)s, not %(seat)s.",
                place=position + 1,
                seat=hand.seat,
            )
            yield Flaw("bad_value", cause, "seat", hand=position)
        for field in _BOX_HAS_NO if has_boxes and not hand.banker else ():
            if getattr(hand, field) not in (None, ""):
                cause = Message("With bettors, this belongs to a bettor and not to the box that they back.")
                yield Flaw("bad_value", cause, field, hand=position)


def _read_bets(
    data: object,
    readers: FieldReaders,
    flaws: list[Flaw],
    hands: Sequence[DraftHand],
    rules: RuleSet,
    partial: bool,
) -> tuple[Bet, ...]:
    if not is_list_of_objects(data):
        flaws.append(Flaw("malformed", Message("This must be a list of objects, one for each bet."), "bets"))
        return ()
    bankers, bets = [hand.banker for hand in hands], []
    for position, given in enumerate(data):
        found: list[Flaw] = []
        fields = read_fields(given, readers, ("seat",) if partial else ("seat", "bet"), found)
        bets.append(Bet(fields.get("seat", -1), fields.get("bet"), fields.get("kind") or ""))
        if hands and not found:
            found += bet_flaws(bets[-1], bankers, rules)
        for flaw in found:
            flaws.append(flaw._replace(bet=position))
    return tuple(bets)
