"""Results as JSON documents, which the API and the commands share.

Each `TypedDict` is the one declaration of its shape: `rules.api.schema.serializer_of` derives the OpenAPI
description from it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from enum import Enum, auto
from typing import Annotated, Any, NotRequired, TypedDict, cast

from django.utils.translation import gettext as _

from rules import Classification, Duel, Outcome, Reason, RuleSet, Settlement, Winner, format_amount
from rules.engine.hand_types import KEYS
from rules.engine.messages import join_sentences
from rules.engine.named import NamedRules
from rules.engine.odds import Odds
from rules.engine.reading import DraftBettor, DraftHand
from rules.engine.table import Bet
from rules.wording import box_name, explain_due, explain_duel, explain_hand, explain_payoff, type_name


class Spelling(Enum):
    """What a string in a document stands for."""

    AMOUNT = auto()
    TIME = auto()
    URL = auto()


Amount = Annotated[str, Spelling.AMOUNT]
Time = Annotated[str, Spelling.TIME]
Url = Annotated[str, Spelling.URL]


def values_of(choices: Iterable[Enum]) -> tuple[str, ...]:
    return tuple(choice.value for choice in choices)


class ClassificationDocument(TypedDict):
    type: Annotated[str, KEYS]
    code: Annotated[int, "A name, not a strength."]
    name: Annotated[str, "In the request's language."]
    chinese: str
    cards: str
    ten: Annotated[list[str], "The three that make a multiple of ten, or another base."]
    rest: list[str]
    jokers: NotRequired[Annotated[dict[str, str], "The card that each wild joker stands for."]]
    multiplier: int
    explanation: str


def hand_document(classification: Classification, rules: RuleSet) -> ClassificationDocument:
    hand, hand_type = classification
    document: ClassificationDocument = {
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
    if stand_ins := classification.stand_ins:
        document["jokers"] = {str(joker): str(card) for joker, card in stand_ins.items()}
    return document


class DuelDocument(TypedDict):
    winner: Annotated[str, values_of(Winner)]
    reason: Annotated[str, values_of(Reason)]
    explanation: str
    multiplier: Annotated[int, "The winner's; 0 for a push."]
    banker_card: Annotated[str | None, "Where two cards broke a tie, the banker's."]
    player_card: str | None
    banker: ClassificationDocument
    player: ClassificationDocument


def duel_document(duel: Duel, rules: RuleSet) -> DuelDocument:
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


class SettledHandDocument(TypedDict):
    player: str | None
    banker: bool
    cards: str
    type: Annotated[str, KEYS]
    outcome: Annotated[str | None, values_of(Outcome)]
    reason: Annotated[str | None, values_of(Reason)]
    due: Annotated[Amount, "The net result, after commission."]
    commission: Amount
    explanation: str


class SettledBetDocument(TypedDict):
    seat: int
    bet: Amount
    kind: str | None
    result: Annotated[Amount, "Before commission."]


class SettledBettorDocument(TypedDict):
    player: str | None
    bets: list[SettledBetDocument]
    due: Annotated[Amount, "The net result, after commission."]
    commission: Amount
    explanation: str


class SettledTableDocument(TypedDict):
    hands: list[SettledHandDocument]
    bettors: NotRequired[Annotated[list[SettledBettorDocument], "For shared hands, where a box's due is 0."]]
    commission: Annotated[Amount, "The dues and this sum to zero."]


def settlement_document(
    settlement: Settlement, hands: Sequence[DraftHand], bettors: Sequence[DraftBettor], rules: RuleSet
) -> SettledTableDocument:
    centre = hands[settlement.centre].player or (None if rules.has_banker else _("The best hand"))
    document: SettledTableDocument = {"hands": [], "commission": format_amount(settlement.commission)}
    for position, (hand, result) in enumerate(zip(hands, settlement.hands, strict=True)):
        is_box = settlement.bettors is not None and not hand.banker
        sentences = [explain_hand(result.classification, rules)]
        if result.duel:
            name = box_name(position + 1) if is_box else hand.player or None
            sentences.append(explain_duel(result.duel, rules, centre, name))
        if not is_box:
            sentences.append(explain_due(settlement, position, rules))
        document["hands"].append(
            {
                "player": hand.player or None,
                "banker": hand.banker,
                "cards": str(hand.cards),
                "type": result.type.key,
                "outcome": result.outcome.value if result.outcome else None,
                "reason": result.duel.reason.value if result.duel else None,
                "due": format_amount(result.due or 0),
                "commission": format_amount(result.commission),
                "explanation": join_sentences(sentences),
            }
        )
    if settlement.bettors is not None:
        document["bettors"] = [
            {
                "player": bettor.player or None,
                "bets": [_settled_bet(bet, settlement, rules) for bet in bettor.bets],
                "due": format_amount(payoff.due or 0),
                "commission": format_amount(payoff.commission),
                "explanation": explain_payoff(payoff, rules),
            }
            for bettor, payoff in zip(bettors, settlement.bettors, strict=True)
        ]
    return document


def _settled_bet(bet: Bet, settlement: Settlement, rules: RuleSet) -> SettledBetDocument:
    amount, pays = bet.bet or 0, settlement.hands[bet.seat - 1].pays(bet.kind, rules)
    placed, result = format_amount(amount), format_amount(amount * pays)
    return {"seat": bet.seat, "bet": placed, "kind": bet.kind or None, "result": result}


class OddsDocument(TypedDict):
    rules: str
    sha256: Annotated[str, "Of every hand's type code."]
    hands: int
    counts: Annotated[dict[str, int], "Hands by type, weakest first."]
    duels: Annotated[int, "Ordered pairs of hands that share no card."]
    banker_wins: int
    pushes: int
    player_wins: int
    banker_gains: Annotated[int, "The winner's multiplier, summed over the banker's wins."]
    player_gains: int


def odds_document(rules: NamedRules, odds: Odds) -> OddsDocument:
    # PostgreSQL keeps a stored object's keys in an order of its own.
    counts = {hand_type.key: odds.counts[hand_type.key] for hand_type in rules.rule_set.ladder}
    return cast(OddsDocument, {"rules": rules.name, **asdict(odds), "counts": counts})


class RuleSetDocument(TypedDict):
    name: str
    version: int
    preset: bool
    fingerprint: str
    options: Annotated[dict[str, Any], "The differences from classic, in normal form."]
    all_options: dict[str, Any]
    odds: Annotated[OddsDocument | None, "Null until the worker has counted them."]


def rule_set_document(rules: NamedRules, odds: Odds | None) -> RuleSetDocument:
    return {
        "name": rules.name,
        "version": rules.version,
        "preset": rules.is_preset,
        "fingerprint": rules.rule_set.fingerprint,
        "options": rules.rule_set.options,
        "all_options": rules.rule_set.all_options,
        "odds": odds_document(rules, odds) if odds else None,
    }
