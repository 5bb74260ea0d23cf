"""Results as JSON, the same from the API and from the commands."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from rules import Classification, Duel, RuleSet, Seat, Settlement, Winner, format_amount
from rules.engine.messages import join_sentences
from rules.engine.named import NamedRules
from rules.engine.odds import Odds
from rules.wording import explain_amount, explain_duel, explain_hand, type_name


def hand_document(classification: Classification, rules: RuleSet) -> dict[str, Any]:
    hand, hand_type = classification
    return {
        "type": hand_type.key,
        "code": int(hand_type),
        "name": type_name(hand_type),
        "chinese": hand_type.chinese,
        "cards": str(hand),
        "ten": [str(card) for card in classification.ten],
        "rest": [str(card) for card in classification.rest],
        "multiplier": rules.multipliers[hand_type],
        "explanation": explain_hand(classification, rules),
    }


def duel_document(duel: Duel, rules: RuleSet) -> dict[str, Any]:
    winner = {Winner.BANKER: duel.banker, Winner.PLAYER: duel.player}.get(duel.winner)
    return {
        "winner": duel.winner.value,
        "reason": duel.reason.value,
        "explanation": explain_duel(duel, rules),
        "multiplier": rules.multipliers[winner.type] if winner else 0,
        "banker_card": None if duel.banker_card is None else str(duel.banker_card),
        "player_card": None if duel.player_card is None else str(duel.player_card),
        "banker": hand_document(duel.banker, rules),
        "player": hand_document(duel.player, rules),
    }


def settlement_document(
    settlement: Settlement, seats: Sequence[Seat], players: Sequence[str | None], bid: int, rules: RuleSet
) -> dict[str, Any]:
    centre = players[settlement.centre] or (None if rules.has_banker else _("The best hand"))
    hands = []
    for seat, player, result in zip(seats, players, settlement.hands, strict=True):
        sentences = [explain_hand(result.classification, rules)]
        if result.duel:
            sentences.append(explain_duel(result.duel, rules, centre, player))
        sentences.append(explain_amount(result, bet=seat.bet, bid=bid, rules=rules))
        hands.append(
            {
                "player": player,
                "banker": seat.banker,
                "cards": str(seat.cards),
                "type": result.type.key,
                "outcome": result.outcome.value if result.outcome else None,
                "reason": result.duel.reason.value if result.duel else None,
                "due": format_amount(result.due),
                "commission": format_amount(result.commission),
                "explanation": join_sentences(sentences),
            }
        )
    return {"hands": hands, "commission": format_amount(settlement.commission)}


def odds_document(rules: NamedRules, odds: Odds) -> dict[str, Any]:
    # PostgreSQL keeps a stored object's keys in an order of its own.
    counts = {hand_type.key: odds.counts[hand_type.key] for hand_type in rules.rule_set.ladder}
    return {"rules": rules.name, **asdict(odds), "counts": counts}


def rule_set_document(rules: NamedRules, odds: Odds | None) -> dict[str, Any]:
    return {
        "name": rules.name,
        "version": rules.version,
        "preset": rules.is_preset,
        "fingerprint": rules.rule_set.fingerprint,
        "options": rules.rule_set.options,
        "all_options": rules.rule_set.all_options,
        "odds": odds_document(rules, odds) if odds else None,
    }
