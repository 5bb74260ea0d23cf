from django.utils.translation import gettext as _

from rules.engine.odds import Odds


def percent(share: float) -> str:
    """Three decimals, and more where those would show next to nothing."""
    if not share:
        return "0%"
    return f"{share:.5%}" if abs(share) < 0.0001 else f"{share:.3%}"


def duel_figures(odds: Odds) -> list[tuple[str, str]]:
    """Labelled figures for the banker against one player."""
    shares = [
        (_("Banker wins"), odds.banker_wins / odds.duels),
        (_("Player wins"), odds.player_wins / odds.duels),
        *([(_("Push"), odds.pushes / odds.duels)] if odds.pushes else []),
        (_("Banker's edge"), odds.banker_edge),
    ]
    return [(label, percent(share)) for label, share in shares]
