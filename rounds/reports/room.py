"""The reports of play: who won, and how the room is doing."""

from functools import partial

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.core.totals import PLAYER_SUMS
from rounds.reports.report import Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import player_sums, room_sums

_SUMS = [name for name in PLAYER_SUMS if name != "strength"]
_AS_BANKER = {"role": "banker"}
_AS_PLAYER = {"role": "player"}

HOUSE_FIGURES = ("commission", "house", "unexplained")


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


def room_rows(selection: Selection, by: str) -> list[Row]:
    hidden = {} if selection.actor.sees_all_players else dict.fromkeys(HOUSE_FIGURES)
    return [
        {by: str(key), **sums, "unexplained": sums["house"] - sums["commission"], **hidden}
        for key, sums in room_sums(selection, by).items()
    ]


_FIGURES = [
    Column("rounds", pgettext_lazy("count", "Rounds"), Kind.COUNT, "Void rounds count only in `void`.", {}),
    Column("bet", _("Points bet"), Kind.AMOUNT, "With `player`, their own stakes.", {}),
    Column("net", _("Net"), Kind.GAIN, "All the players' together; with `player`, their own.", {}),
    Column("commission", _("Commission"), Kind.AMOUNT, "Null for a player.", {}, nullable=True),
    Column("house", _("House"), Kind.GAIN, "What the nets leave over. Null for a player.", {}, nullable=True),
    Column(
        "unexplained",
        _("Unexplained"),
        Kind.GAIN,
        "`house` less `commission`. Null for a player.",
        {"finding": "off_due"},
        nullable=True,
    ),
    Column("flagged", _("Flagged"), Kind.COUNT, "Rounds that are still flagged.", {"status": "flagged"}),
    Column("void", _("Void"), Kind.COUNT, "", {"status": "void"}),
    Column("unchecked", _("Payout not reported"), Kind.COUNT, "Rounds in which the game reported no payout."),
]

DAY = Column("day", _("Day"), Kind.DAY, "In the source's zone.")

DAILY = Report("daily", [DAY, *_FIGURES], partial(room_rows, by="day"))

TABLES = Report(
    "tables",
    [Column("table", _("Table"), Kind.TEXT, "Empty for rounds that name none."), *_FIGURES],
    partial(room_rows, by="table"),
)
