"""What a hand is, and who won a duel, in words that say why."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from rules import Card, Classification, Duel, HandType, Reason, RuleSet, Winner
from rules.engine.cards import BIG_JOKER
from rules.engine.claims import ANY_NIU
from rules.engine.hand_types import BY_KEY, KEYS
from rules.engine.labels import TYPE_LABELS, value_label
from rules.engine.messages import join_sentences

_SENTENCES = {
    Reason.TYPE: gettext_lazy("%(winner)s wins: %(type)s beats %(other)s."),
    Reason.HIGH_CARD: gettext_lazy(
        "%(winner)s wins: both have %(type)s, and the top card %(high)s beats %(low)s."
    ),
    Reason.ALL_RANKS: gettext_lazy(
        "%(winner)s wins: both have %(type)s, and %(high)s beats %(low)s "
        "where the ranks first differ, from the top down."
    ),
    Reason.SUIT: gettext_lazy(
        "%(winner)s wins: both have %(type)s and top cards of one rank, and %(high)s beats %(low)s by suit."
    ),
    Reason.SET_RANK: gettext_lazy(
        "%(winner)s wins: both have %(type)s, and the set of %(high)s outranks the set of %(low)s."
    ),
    Reason.BANKER: gettext_lazy("%(winner)s wins: both have %(type)s, and that tie goes to the banker."),
    Reason.PUSH: gettext_lazy("Nobody wins: both have %(type)s, and that tie is a push."),
    Reason.JOKER: gettext_lazy(
        "%(winner)s wins: both have %(type)s, and that tie goes to the hand with a joker."
    ),
    Reason.NATURAL: gettext_lazy(
        "%(winner)s wins: both have %(type)s, and that tie goes to the hand without a joker."
    ),
    Reason.BIG_JOKER: gettext_lazy(
        "%(winner)s wins: both have %(type)s and a joker, and the big joker beats the small."
    ),
}


def type_name(hand_type: int | str) -> str:
    """The name of a type, given as its code or its key."""
    key = KEYS[hand_type] if isinstance(hand_type, int) and 0 <= hand_type < len(KEYS) else str(hand_type)
    return str(TYPE_LABELS[key]) if key in TYPE_LABELS else _("Unknown type")


def claim_name(claim: str) -> str:
    """What the game said a hand was. Text that names no type stays as it was typed."""
    if claim == ANY_NIU:
        return _("Any niu")
    return type_name(claim) if claim in BY_KEY else claim


def explain_hand(classification: Classification, rules: RuleSet) -> str:
    return join_sentences([*_jokers(classification), _type(classification, rules)])


def joker_name(joker: Card) -> str:
    return _("big joker") if joker == BIG_JOKER else _("small joker")


def _jokers(classification: Classification) -> Iterator[str]:
    stand_ins = classification.stand_ins
    for joker in sorted((card for card in classification.hand if card.is_joker), reverse=True):
        values = {"joker": joker_name(joker), "card": stand_ins.get(joker, joker).symbol}
        if stand_ins:
            yield _("The %(joker)s stands for %(card)s.") % values
        else:
            yield _("The %(joker)s counts as ten points, and as a face.") % values


def _type(classification: Classification, rules: RuleSet) -> str:
    hand, hand_type = classification
    if hand_type == HandType.FIVE_SMALL:
        totals = {"total": _total(classification.as_played(hand)), "limit": rules.five_small_total}
        return _("The five cards total only %(total)s points, within the limit of %(limit)s.") % totals
    three, two = classification.as_played(classification.ten), classification.as_played(classification.rest)
    if not three:
        return define_type(hand_type, rules)
    if classification.base == "triple":
        sentence = _("%(three)s count as three of a rank, and %(two)s make %(rest)s, which gives %(type)s.")
    elif classification.base == "run":
        sentence = _(
            "%(three)s count as three ranks in a row, and %(two)s make %(rest)s, which gives %(type)s."
        )
    elif hand_type == HandType.NIU_NIU:
        sentence = _("%(three)s make %(ten)s, and %(two)s make %(rest)s: both are multiples of ten.")
    elif _total(two) < 10:
        sentence = _("%(three)s make %(ten)s, and %(two)s leave %(rest)s.")
    else:
        sentence = _("%(three)s make %(ten)s, and %(two)s leave %(rest)s, which counts as %(number)s.")
    return sentence % {
        "three": _listed(three, " + " if classification.base == "ten" else " "),
        "ten": _total(three),
        "two": _listed(two, " + "),
        "rest": _total(two),
        "number": int(hand_type),
        "type": type_name(hand_type),
    }


def define_type(hand_type: HandType, rules: RuleSet) -> str:
    """What a hand needs to be of this type, under these rules."""
    also = [_("It counts only if the hand also has a niu.")] if hand_type in rules.specials_need_niu else []
    return join_sentences([_definition(hand_type, rules), *also]) % {
        "bases": value_label("extra_bases", list(rules.extra_bases)),
        "total": rules.five_small_total,
        "card": rules.five_small_card,
        "number": int(hand_type),
    }


def _definition(hand_type: HandType, rules: RuleSet) -> str:
    match hand_type:
        case HandType.NO_NIU if rules.extra_bases:
            return _("No three cards total a multiple of ten or make another base (%(bases)s).")
        case HandType.SILVER if rules.silver_tens == "any":
            return _("One or more tens, and the rest jacks, queens or kings.")
        case HandType.GOLD if rules.gold_tens:
            return _("All five cards are tens, jacks, queens or kings.")
        case HandType.FIVE_SMALL if rules.five_small_card < rules.five_small_total - 4:
            return _("The cards total %(total)s points at most, and none is above %(card)s.")
        case HandType.STRAIGHT if rules.ace_high_straight and rules.deck == "full":
            return _("Five ranks in a row; the ace may start or end the run.")
    return {
        HandType.NO_NIU: _("No three cards total a multiple of ten."),
        HandType.NIU_NIU: _("Three cards total a multiple of ten, and so do the other two."),
        HandType.SILVER: _("Exactly one ten, and four jacks, queens or kings."),
        HandType.GOLD: _("All five cards are jacks, queens or kings."),
        HandType.BOMB: _("Four cards of one rank."),
        HandType.FIVE_SMALL: _("The cards total %(total)s points at most."),
        HandType.STRAIGHT: _("Five ranks in a row; the ace may only start the run."),
        HandType.FLUSH: _("Five cards of one suit."),
        HandType.FULL_HOUSE: _("Three cards of one rank and two of another."),
        HandType.STRAIGHT_FLUSH: _("Five ranks in a row, all of one suit."),
    }.get(hand_type) or _("Three cards total a multiple of ten, and the other two end in %(number)s.")


def _total(cards: Iterable[Card]) -> int:
    return sum(card.points for card in cards)


def _listed(cards: Iterable[Card], between: str) -> str:
    return between.join(joker_name(card) if card.is_joker else card.symbol for card in cards)


def explain_duel(duel: Duel, rules: RuleSet, banker: str | None = None, player: str | None = None) -> str:
    """Who wins, and what decided it. Under `best_hand`, `banker` names the hand that stands in for one."""
    banker = banker or (_("The banker") if rules.has_banker else _("The first hand"))
    player = player or (_("The player") if rules.has_banker else _("The second hand"))
    sides = [(banker, duel.banker.type, duel.banker_card), (player, duel.player.type, duel.player_card)]
    if duel.winner == Winner.PLAYER:
        sides.reverse()
    (winner, winning_type, high), (_loser, losing_type, low) = sides
    return _SENTENCES[duel.reason] % {
        "winner": winner,
        "type": type_name(winning_type),
        "other": type_name(losing_type),
        "high": "" if high is None else high.symbol,
        "low": "" if low is None else low.symbol,
    }
