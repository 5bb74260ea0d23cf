"""Who won?"""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.records.tally import PLAYER_SUMS
from rounds.reports.report import Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import player_sums

_SUMS = [name for name in PLAYER_SUMS if name != "strength"]
_AS_BANKER = {"role": "banker"}
_AS_PLAYER = {"role": "player"}


def player_rows(selection: Selection) -> list[Row]:
    totals = player_sums(selection, ["player_id"], _SUMS)
    names, rows = selection.names(), []
    for (player,), sums in totals.items():
        rounds, wins = sums["rounds"] - sums["banker_rounds"], sums["wins"] - sums["banker_wins"]
        rows.append(
            {
                **sums,
                "player": names[player],
                "win_rate": share(sums["wins"], sums["rounds"]),
                "banker_win_rate": share(sums["banker_wins"], sums["banker_rounds"]),
                "player_rounds": rounds,
                "player_wins": wins,
                "player_win_rate": share(wins, rounds),
                "player_net": sums["net"] - sums["banker_net"],
            }
        )
    return rows


PLAYERS = Report(
    "players",
    [
        Column("player", _("Player"), Kind.TEXT),
        Column(
            "rounds", pgettext_lazy("count", "Rounds"), Kind.COUNT, "Void rounds count only in `void`.", {}
        ),
        Column("wins", pgettext_lazy("count", "Wins"), Kind.COUNT, "Rounds with a due above zero.", {}),
        Column("win_rate", _("Win rate"), Kind.SHARE, "", {}, nullable=True),
        Column("bet", _("Points bet"), Kind.AMOUNT, "The player's own stakes.", _AS_PLAYER),
        Column("net", _("Net"), Kind.GAIN, "What was paid, with every correction.", {}),
        Column("due", _("Due"), Kind.GAIN, "What the rules say.", {}),
        Column("void", _("Void"), Kind.COUNT, "", {"status": "void"}),
        Column("banker_rounds", _("Rounds as banker"), Kind.COUNT, "", _AS_BANKER),
        Column("banker_wins", _("Wins as banker"), Kind.COUNT, "", _AS_BANKER),
        Column("banker_win_rate", _("Win rate as banker"), Kind.SHARE, "", _AS_BANKER, nullable=True),
        Column("banker_net", _("Net as banker"), Kind.GAIN, "", _AS_BANKER),
        Column("player_rounds", _("Rounds as player"), Kind.COUNT, "", _AS_PLAYER),
        Column("player_wins", _("Wins as player"), Kind.COUNT, "", _AS_PLAYER),
        Column("player_win_rate", _("Win rate as player"), Kind.SHARE, "", _AS_PLAYER, nullable=True),
        Column("player_net", _("Net as player"), Kind.GAIN, "", _AS_PLAYER),
    ],
    player_rows,
    ordering="-net",
)
