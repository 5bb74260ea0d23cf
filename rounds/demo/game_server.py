"""A pretend game server: it deals honestly, and now and then reports a round wrongly."""

from collections.abc import Sequence
from datetime import datetime
from random import Random
from typing import Any

from rules import Hand, RuleSet, Seat, format_amount, settle
from rules.engine.amounts import POINT

BETS = (10, 10, 20, 20, 50, 100)
BIDS = (1, 1, 1, 2, 3)
BALANCES = (200, 500, 1000, 5000)


def play_round(
    random: Random, *, ref: str, played_at: datetime, table: str, players: Sequence[str], rules: RuleSet
) -> dict[str, Any]:
    """A round in the shape that the API takes, with every claim right."""
    deck = random.sample(range(rules.deck_size), 5 * len(players))
    banker = random.randrange(len(players)) if rules.has_banker else None
    bid = random.choice(BIDS) if rules.has_banker else 1
    seats = [
        Seat(
            Hand(deck[position :: len(players)]),
            position == banker,
            None if position == banker else random.choice(BETS) * POINT,
            None if rules.cap == "none" else random.choice(BALANCES) * POINT,
        )
        for position in range(len(players))
    ]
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
    return {"ref": ref, "played_at": played_at.isoformat(), "table": table, "bid": bid, "hands": hands}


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
