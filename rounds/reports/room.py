"""The reports of play: who won, and how the room is doing."""

from collections.abc import Callable
from functools import partial
from operator import sub

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.core.totals import PLAYER_SUMS, ROOM_SUMS
from rounds.models import Discrepancy
from rounds.reports.report import COUNTED, DAY, PLAYER, ROUNDS, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import HOUSE_SUMS, player_sums, room_sums, sums_of

_AS_BANKER = COUNTED | {"role": "banker"}
_AS_PLAYER = COUNTED | {"role": "player"}
_WON = {"result": "won"}
_VOID = Column("void", _("Void"), Kind.COUNT, "", {"status": "void"})

# The players' figures that are not sums. Each is a function of two others.
_DERIVED: dict[str, tuple[Callable[[int, int], float | None], str, str]] = {
    "win_rate": (share, "wins", "rounds"),
    "banker_win_rate": (share, "banker_wins", "banker_rounds"),
    "player_rounds": (sub, "rounds", "banker_rounds"),
    "player_wins": (sub, "wins", "banker_wins"),
    "player_win_rate": (share, "player_wins", "player_rounds"),
    "player_net": (sub, "net", "banker_net"),
}


class PlayerRow(Row):
    """A figure is derived when it is read, because a page shows few of what may be 100,000 players."""

    def __missing__(self, key: str) -> float | None:
        derive, one, other = _DERIVED[key]
        return derive(self[one], self[other])


def player_rows(selection: Selection) -> list[Row]:
    names = [name for name in PLAYER_SUMS if name not in ("strength", "shared_rounds")]
    return list(map(PlayerRow, player_sums(selection, ["player"], names)))


PLAYERS = Report(
    "players",
    "Who won: each player's figures, in all and by role. A win is a round with a due above zero. Where the "
    "due is unknown the duel decides, and `due` counts the amount in its range that is nearest to the net.",
    [
        PLAYER,
        ROUNDS,
        Column("wins", pgettext_lazy("count", "Wins"), Kind.COUNT, "", _WON),
        Column("win_rate", _("Win rate"), Kind.SHARE, "", COUNTED, nullable=True),
        Column("bet", _("Points bet"), Kind.AMOUNT, "The player's own stakes.", _AS_PLAYER),
        Column("net", _("Net"), Kind.GAIN, "What was paid, with every correction.", COUNTED),
        Column("due", _("Due"), Kind.GAIN, "What the rules say.", COUNTED),
        _VOID,
        Column("banker_rounds", _("Rounds as banker"), Kind.COUNT, "", _AS_BANKER),
        Column("banker_wins", _("Wins as banker"), Kind.COUNT, "", _AS_BANKER | _WON),
        Column("banker_win_rate", _("Win rate as banker"), Kind.SHARE, "", _AS_BANKER, nullable=True),
        Column("banker_net", _("Net as banker"), Kind.GAIN, "", _AS_BANKER),
        Column("player_rounds", _("Rounds as player"), Kind.COUNT, "", _AS_PLAYER),
        Column("player_wins", _("Wins as player"), Kind.COUNT, "", _AS_PLAYER | _WON),
        Column("player_win_rate", _("Win rate as player"), Kind.SHARE, "", _AS_PLAYER, nullable=True),
        Column("player_net", _("Net as player"), Kind.GAIN, "", _AS_PLAYER),
    ],
    player_rows,
    ordering="-net",
    is_long=True,
)


def room_rows(selection: Selection, by: str, *, with_house: bool = True) -> list[Row]:
    """A row for each day or table. The house's figures are None for a player, or if they are not wanted."""
    if not (with_house and selection.actor.sees_all_players):
        rows = room_sums(selection, by, [name for name in ROOM_SUMS if name not in HOUSE_SUMS])
        return [row | {by: str(row[by])} | dict.fromkeys([*HOUSE_SUMS, "unexplained"]) for row in rows]
    # Table-mates' nets count too, as they do in the house's other figures.
    gaps = Discrepancy.objects.filter(selection.period(), selection.at_table(), source=selection.source)
    if selection.is_personal:
        gaps = Discrepancy.objects.filter(round__in=selection.own_hands().values("round"))
    excess = {row[by]: row["excess"] for row in sums_of(gaps, [by], ["excess"])}
    rows = room_sums(selection, by, ROOM_SUMS)
    return [row | {by: str(row[by]), "unexplained": -excess.get(row[by], 0)} for row in rows]


_of_house = partial(Column, nullable=True)
_FIGURES = [
    ROUNDS,
    Column("bet", _("Points bet"), Kind.AMOUNT, "With `player`, their own stakes.", COUNTED),
    Column("net", _("Net"), Kind.GAIN, "The sum of the known nets; with `player`, their own.", COUNTED),
    _of_house("commission", _("Commission"), Kind.AMOUNT, "", COUNTED),
    _of_house("house", _("House's take"), Kind.GAIN, "What the nets leave over.", COUNTED),
    _of_house("unexplained", _("Unexplained"), Kind.GAIN, "Dues less nets.", {"finding": "off_due"}),
    Column("flagged", _("Flagged"), Kind.COUNT, "Rounds that are still flagged.", {"status": "flagged"}),
    _VOID,
    Column("unchecked", _("Payout not reported"), Kind.COUNT, "Rounds in which the game reported no payout."),
    Column("partly_checked", _("Partly checked"), Kind.COUNT, "", {"status": "partly_checked"}),
    _of_house("unexplained_tax", _("Tax with no rule"), Kind.AMOUNT, "Under rules with no commission."),
    _of_house("rounded_up", _("Rounded up"), Kind.AMOUNT, "Payouts above their dues, within the tolerance."),
    _of_house("rounded_down", _("Rounded down"), Kind.AMOUNT, "And below them."),
]
_ABOUT = "With `player`, the rounds that they sat in. A player gets null for the house's figures."

DAILY = Report("daily", f"The room by day. {_ABOUT}", [DAY, *_FIGURES], partial(room_rows, by="day"))
TABLES = Report(
    "tables",
    f"The room by table. {_ABOUT}",
    [Column("table", _("Table"), Kind.TEXT, "Empty for rounds that name none."), *_FIGURES],
    partial(room_rows, by="table"),
    is_long=True,
)
