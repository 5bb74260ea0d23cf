"""A pretend game server: it can rig a round, and report one wrongly."""

from collections.abc import Sequence
from random import Random
from typing import Any

from rules import Hand, RuleSet, Seat, classify, format_amount, settle, settle_shared
from rules.engine.amounts import POINT
from rules.engine.table import Bet

BETS = (10, 10, 20, 20, 50, 100)
BIDS = (1, 1, 1, 2, 3)
BALANCES = (200, 500, 1000, 5000)


def play_round(
    random: Random, *, players: Sequence[str], rules: RuleSet, rigged: bool = False, **where: Any
) -> dict[str, Any]:
    """A round in the shape that the API takes, with every claim right.

    `where` is its `ref`, `played_at` and `table`. If it is `rigged`, the biggest bet gets the worst hand.
    """
    deck = random.sample(range(rules.deck_size), 5 * len(players))
    dealt = [Hand(deck[position :: len(players)]) for position in range(len(players))]
    banker = random.randrange(len(players)) if rules.has_banker else None
    bid = random.choice(BIDS) if rules.has_banker else 1
    seats = [
        Seat(
            dealt[position],
            position == banker,
            None if position == banker else random.choice(BETS) * POINT,
            None if rules.cap == "none" else random.choice(BALANCES) * POINT,
        )
        for position in range(len(players))
    ]
    if rigged:
        biggest = max(range(len(seats)), key=lambda place: seats[place].bet or 0)
        worst = min(dealt, key=lambda hand: rules.strengths[classify(hand, rules).type])
        dealt.insert(biggest, dealt.pop(dealt.index(worst)))
        seats = [seat._replace(cards=cards) for seat, cards in zip(seats, dealt, strict=True)]
    hands = [
        {
            "player": player,
            "banker": seat.banker,
            "cards": str(seat.cards),
            "bet": seat.bet and format_amount(seat.bet),
            "balance": seat.balance and format_amount(seat.balance),
            "claimed_type": result.type.key,
            "paid": format_amount(result.due),
        }
        for player, seat, result in zip(players, seats, settle(seats, rules, bid).hands, strict=True)
    ]
    return {**where, "played_at": where["played_at"].isoformat(), "bid": bid, "hands": hands}


def play_shared_round(
    random: Random, *, bettors: Sequence[str], rules: RuleSet, boxes: int, banker: str = "", **where: Any
) -> dict[str, Any]:
    """As `play_round`, with shared hands. Without a `banker`, the house banks."""
    deck = random.sample(range(rules.deck_size), 5 * (boxes + 1))
    seats = [Seat(Hand(deck[position :: boxes + 1]), position == 0) for position in range(boxes + 1)]
    kinds = list(rules.bet_kinds) or [""]
    bets = [
        [
            Bet(seat, random.choice(BETS) * POINT, random.choice(kinds))
            for seat in sorted(random.sample(range(2, boxes + 2), random.choice((1, 1, 2, 3))))
        ]
        for _bettor in bettors
    ]
    settlement = settle_shared(seats, bets, rules, house=not banker)
    hands: list[dict[str, Any]] = [
        {"banker": seat.banker, "cards": str(seat.cards), "claimed_type": result.type.key}
        for seat, result in zip(seats, settlement.hands, strict=True)
    ]
    if banker:
        hands[0] |= {"player": banker, "paid": format_amount(settlement.banker.due or 0)}
    reported = [
        {
            "player": player,
            "bets": [{"seat": bet.seat, "bet": format_amount(bet.bet or 0), "kind": bet.kind} for bet in own],
            "paid": format_amount(payoff.due or 0),
        }
        for player, own, payoff in zip(bettors, bets, settlement.bettors or (), strict=True)
    ]
    return {**where, "played_at": where["played_at"].isoformat(), "hands": hands, "bettors": reported}


def spoil(random: Random, data: dict[str, Any]) -> None:
    """One of the faults that real servers have: a wrong type shown, a payout lost, or paid the wrong way."""
    hand = random.choice([seated for seated in data["hands"] if not seated["banker"]])
    match random.randrange(3):
        case 0:
            hand["claimed_type"] = "niu_8" if hand["claimed_type"] == "no_niu" else "no_niu"
        case 1:
            hand["paid"] = "0.00"
        case _:
            hand["paid"] = hand["paid"][1:] if hand["paid"].startswith("-") else "-" + hand["paid"]
