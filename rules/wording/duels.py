from django.utils.translation import gettext as _

from rules import Duel, Reason, RuleSet, Winner
from rules.wording.hands import type_name


def explain_duel(duel: Duel, rules: RuleSet, banker: str | None = None, player: str | None = None) -> str:
    """Who wins, and what decided it. Under `best_hand`, `banker` names the hand that stands in for one."""
    sides = [
        (
            banker or (_("The banker") if rules.has_banker else _("The first hand")),
            duel.banker.type,
            duel.banker_card,
        ),
        (
            player or (_("The player") if rules.has_banker else _("The second hand")),
            duel.player.type,
            duel.player_card,
        ),
    ]
    if duel.winner == Winner.PLAYER:
        sides.reverse()
    (winner, winning_type, high), (_loser, losing_type, low) = sides
    return _sentence(duel.reason) % {
        "winner": winner,
        "type": type_name(winning_type),
        "other": type_name(losing_type),
        "high": "" if high is None else high.symbol,
        "low": "" if low is None else low.symbol,
    }


def _sentence(reason: Reason) -> str:
    match reason:
        case Reason.TYPE:
            return _("%(winner)s wins: %(type)s beats %(other)s.")
        case Reason.HIGH_CARD:
            return _("%(winner)s wins: both have %(type)s, and the top card %(high)s beats %(low)s.")
        case Reason.ALL_RANKS:
            return _(
                "%(winner)s wins: both have %(type)s, and %(high)s beats %(low)s "
                "where the ranks first differ, from the top down."
            )
        case Reason.SUIT:
            return _(
                "%(winner)s wins: both have %(type)s and top cards of one rank, "
                "and %(high)s beats %(low)s by suit."
            )
        case Reason.SET_RANK:
            return _(
                "%(winner)s wins: both have %(type)s, and the set of %(high)s outranks the set of %(low)s."
            )
        case Reason.BANKER:
            return _("%(winner)s wins: both have %(type)s, and that tie goes to the banker.")
        case Reason.PUSH:
            return _("Nobody wins: both have %(type)s, and that tie is a push.")
        case Reason.JOKER:
            return _("%(winner)s wins: both have %(type)s, and that tie goes to the hand with a joker.")
        case Reason.NATURAL:
            return _("%(winner)s wins: both have %(type)s, and that tie goes to the hand without a joker.")
        case Reason.BIG_JOKER:
            return _("%(winner)s wins: both have %(type)s and a joker, and the big joker beats the small.")
