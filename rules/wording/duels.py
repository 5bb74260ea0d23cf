"""Who won a duel and why, in words."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from rules import Duel, Reason, RuleSet, Winner
from rules.wording.hands import type_name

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
