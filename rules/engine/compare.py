"""The banker's hand against one player's."""

from enum import StrEnum
from typing import NamedTuple

from rules.engine.cards import Card, Hand
from rules.engine.classify import Cards, Classification, classify
from rules.engine.errors import CardError
from rules.engine.hand_types import HandType
from rules.engine.messages import Message
from rules.engine.rule_set import CLASSIC, RuleSet

HIGH_ACE = 14


class Winner(StrEnum):
    BANKER = "banker"
    PLAYER = "player"
    PUSH = "push"


class Reason(StrEnum):
    TYPE = "type"
    HIGH_CARD = "high_card"
    ALL_RANKS = "all_ranks"
    SUIT = "suit"
    SET_RANK = "set_rank"
    BANKER = "banker"
    PUSH = "push"


class Duel(NamedTuple):
    """Who won and why. Where cards broke a tie, the two that decided it are named."""

    banker: Classification
    player: Classification
    winner: Winner
    reason: Reason
    banker_card: Card | None = None
    player_card: Card | None = None


def compare(banker: Cards, player: Cards, rules: RuleSet = CLASSIC) -> Duel:
    first, second = classify(banker, rules), classify(player, rules)
    if shared := set(first.hand) & set(second.hand):
        raise CardError("duplicate_card", Message("%(card)s is in both hands.", card=str(min(shared))))
    return duel(first, second, rules)


def duel(banker: Classification, player: Classification, rules: RuleSet) -> Duel:
    """Compare two hands that are known to share no card."""
    hand_type = banker.type
    if hand_type != player.type:
        stronger = rules.strengths[hand_type] > rules.strengths[player.type]
        return Duel(banker, player, Winner.BANKER if stronger else Winner.PLAYER, Reason.TYPE)
    rule = rules.ties[hand_type]
    if rule in ("banker", "push"):
        return Duel(banker, player, Winner(rule), Reason(rule))

    ours, theirs = _ranked(banker.hand, hand_type, rules), _ranked(player.hand, hand_type, rules)
    # Sorted, the middle card always belongs to the three or four of a kind.
    places = {"high_card": [0], "all_ranks": range(5), "set_rank": [2]}[rule]
    place = next((place for place in places if ours[place][0] != theirs[place][0]), None)
    reason, place = (Reason.SUIT, 0) if place is None else (Reason(rule), place)
    winner = Winner.BANKER if ours[place] > theirs[place] else Winner.PLAYER
    return Duel(banker, player, winner, reason, ours[place][2], theirs[place][2])


def _ranked(hand: Hand, hand_type: HandType, rules: RuleSet) -> list[tuple[int, int, Card]]:
    """(rank, suit, card) from the top down, as these rules value them in a hand of this type."""
    if hand_type in (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH):
        ace_is_high = max(hand).rank == 13
    elif rules.ace_high == "sets":
        ace_is_high = rules.ties[hand_type] == "set_rank"
    else:
        ace_is_high = rules.ace_high == "always"
    ace, suits = HIGH_ACE if ace_is_high else 1, rules.suit_strengths
    return sorted(
        [(card // 4 + 1 if card > 3 else ace, suits[card % 4], card) for card in hand], reverse=True
    )
