"""The banker's hand against one player's."""

from enum import StrEnum
from typing import NamedTuple

from rules.engine.cards import Card
from rules.engine.classify import PLACES_COMPARED, Cards, Classification, classify, ranked
from rules.engine.errors import CardError
from rules.engine.messages import Message
from rules.engine.rule_set import CLASSIC, RuleSet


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
    # A tie went to the hand with a joker, to the hand without one, or to the hand with the big one.
    JOKER = "joker"
    NATURAL = "natural"
    BIG_JOKER = "big_joker"


class Duel(NamedTuple):
    """Who won and why. Where cards broke a tie, the two that decided it are named, as played."""

    banker: Classification
    player: Classification
    winner: Winner
    reason: Reason
    banker_card: Card | None = None
    player_card: Card | None = None


# The rest of a `Duel` between two types, by whether the banker's is the stronger.
_BY_TYPE = {True: (Winner.BANKER, Reason.TYPE, None, None), False: (Winner.PLAYER, Reason.TYPE, None, None)}


def compare(banker: Cards, player: Cards, rules: RuleSet = CLASSIC) -> Duel:
    first, second = classify(banker, rules), classify(player, rules)
    if in_both := set(first.hand) & set(second.hand):
        raise CardError("duplicate_card", Message("%(card)s is in both hands.", card=str(min(in_both))))
    return duel(first, second, rules)


def duel(banker: Classification, player: Classification, rules: RuleSet) -> Duel:
    """Compare two hands that are known to share no card."""
    hand_type = banker.type
    if hand_type != player.type:
        strengths = rules.strengths
        # Most duels end here, and the class's own constructor would double their time.
        return tuple.__new__(Duel, (banker, player) + _BY_TYPE[strengths[hand_type] > strengths[player.type]])
    rule = rules.ties[hand_type]
    if rule in ("banker", "push"):
        return Duel(banker, player, Winner(rule), Reason(rule))
    jokers = rules.jokers != "none" and max(*banker.hand, *player.hand).is_joker
    cards_count = not jokers or rule == "set_rank" or rules.joker_ties == "as_replaced"
    if cards_count and (by_cards := _tie_by_cards(banker, player, rules)):
        return by_cards
    ours, theirs = max(banker.hand), max(player.hand)
    if ours.is_joker and theirs.is_joker:
        reason, banker_wins = Reason.BIG_JOKER, ours > theirs
    elif rules.joker_ties == "joker_wins":
        reason, banker_wins = Reason.JOKER, ours.is_joker
    else:
        reason, banker_wins = Reason.NATURAL, theirs.is_joker
    return Duel(banker, player, Winner.BANKER if banker_wins else Winner.PLAYER, reason)


def _tie_by_cards(banker: Classification, player: Classification, rules: RuleSet) -> Duel | None:
    """None where the tie rule cannot tell the cards apart, which takes a joker that copies a card."""
    rule = rules.ties[banker.type]
    ours, theirs = (
        ranked(one.as_played(one.hand) if rules.jokers == "wild" else one.hand, one.type, rules)
        for one in (banker, player)
    )
    for place in PLACES_COMPARED[rule]:
        if ours[place][0] != theirs[place][0]:
            reason = Reason(rule)
            break
    else:
        if rule == "set_rank" or ours[0] == theirs[0]:
            return None
        reason, place = Reason.SUIT, 0
    winner = Winner.BANKER if ours[place] > theirs[place] else Winner.PLAYER
    return Duel(banker, player, winner, reason, ours[place][2], theirs[place][2])
