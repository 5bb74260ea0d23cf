"""The reports of play: who won, and how the room is doing."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import compress
from operator import sub

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.core.totals import PLAYER_SUMS, ROOM_SUMS
from rounds.ledger.sql import Columns
from rounds.reports.hands import HOUSE_SUMS
from rounds.reports.report import COUNTED, Column, Kind, Report, Row, share
from rounds.reports.selection import Selection
from rounds.reports.sums import excess_sums, player_columns, player_sums, room_sums, table_columns

_SUMS = [name for name in PLAYER_SUMS if name not in ("strength", "shared_rounds")]
_AS_BANKER = COUNTED | {"role": "banker"}
_AS_PLAYER = COUNTED | {"role": "player"}
_WON = {"result": "won"}

HOUSE_FIGURES = (*HOUSE_SUMS, "unexplained")

# The players' figures that are not sums. Each is a function of two sums, or of two figures above it.
_DERIVED: dict[str, tuple[Callable[[int, int], float | None], str, str]] = {
    "win_rate": (share, "wins", "rounds"),
    "banker_win_rate": (share, "banker_wins", "banker_rounds"),
    "player_rounds": (sub, "rounds", "banker_rounds"),
    "player_wins": (sub, "wins", "banker_wins"),
    "player_win_rate": (share, "player_wins", "player_rounds"),
    "player_net": (sub, "net", "banker_net"),
}


def player_rows(selection: Selection) -> list[Row]:
    totals = player_sums(selection, ["player_id"], _SUMS)
    names = selection.names_of(player for (player,) in totals)
    rows: list[Row] = [{**sums, "player": names[player]} for (player,), sums in totals.items()]
    for row in rows:
        for key, (derive, one, other) in _DERIVED.items():
            row[key] = derive(row[one], row[other])
    return rows


def _player_columns(selection: Selection, keys: Collection[str]) -> Columns:
    needed = set(keys)
    for key, (_derive, *parts) in reversed(_DERIVED.items()):
        if key in needed:
            needed.update(parts)
    columns = dict(player_columns(selection, needed.intersection(_SUMS)))
    for key, (derive, one, other) in _DERIVED.items():
        if key in needed:
            columns[key] = list(map(derive, columns[one], columns[other]))
    return columns


PLAYERS = Report(
    "players",
    [
        Column("player", _("Player"), Kind.TEXT),
        Column(
            "rounds",
            pgettext_lazy("count", "Rounds"),
            Kind.COUNT,
            "Void rounds count only in `void`.",
            COUNTED,
        ),
        Column(
            "wins",
            pgettext_lazy("count", "Wins"),
            Kind.COUNT,
            "Rounds with a due above zero, or whose duel was won where the due is unknown.",
            _WON,
        ),
        Column("win_rate", _("Win rate"), Kind.SHARE, "", COUNTED, nullable=True),
        Column("bet", _("Points bet"), Kind.AMOUNT, "The player's own stakes.", _AS_PLAYER),
        Column("net", _("Net"), Kind.GAIN, "What was paid, with every correction.", COUNTED),
        Column(
            "due",
            _("Due"),
            Kind.GAIN,
            "What the rules say. Where that is a range, the amount in it nearest to the net.",
            COUNTED,
        ),
        Column("void", _("Void"), Kind.COUNT, "", {"status": "void"}),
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
    columns_of=_player_columns,
)


def _in_role(role: str) -> Report:
    held = f"{role}_rounds"

    def rows(selection: Selection) -> list[Row]:
        return [row for row in player_rows(selection) if row[held]]

    def columns(selection: Selection, keys: Collection[str]) -> Columns:
        everyone = _player_columns(selection, [*keys, held])
        return {key: list(compress(everyone[key], everyone[held])) for key in keys}

    return replace(PLAYERS, variant=role, rows=rows, columns_of=columns)


# The players who have held each role, and under "" all of them.
PLAYERS_BY_ROLE = {"": PLAYERS, "banker": _in_role("banker"), "player": _in_role("player")}


def room_rows(selection: Selection, by: str, *, with_house: bool = True) -> list[Row]:
    """A row for each day or table. The house's figures are None for a player, or if they are not wanted."""
    with_house = with_house and selection.actor.sees_all_players
    totals = room_sums(selection, by, with_house=with_house)
    if not with_house:
        return [{by: str(key), **sums, **dict.fromkeys(HOUSE_FIGURES)} for key, sums in totals.items()]
    excess = excess_sums(selection, by)
    return [{by: str(key), **sums, "unexplained": -excess.get(key, 0)} for key, sums in totals.items()]


def _table_columns(selection: Selection, keys: Collection[str]) -> Columns:
    columns = dict(table_columns(selection, [key for key in keys if key in ROOM_SUMS]))
    if "unexplained" in keys:
        excess = excess_sums(selection, "table")
        columns["unexplained"] = [-excess.get(table, 0) for table in columns["table"]]
    return columns


_FIGURES = [
    Column(
        "rounds", pgettext_lazy("count", "Rounds"), Kind.COUNT, "Void rounds count only in `void`.", COUNTED
    ),
    Column("bet", _("Points bet"), Kind.AMOUNT, "With `player`, their own stakes.", COUNTED),
    Column("net", _("Net"), Kind.GAIN, "The sum of the known nets; with `player`, their own.", COUNTED),
    Column("commission", _("Commission"), Kind.AMOUNT, "Null for a player.", COUNTED, nullable=True),
    Column(
        "house",
        _("House's take"),
        Kind.GAIN,
        "What the nets leave over. Null for a player.",
        COUNTED,
        nullable=True,
    ),
    Column(
        "unexplained",
        _("Unexplained"),
        Kind.GAIN,
        "The part of `house` that comes of nets that differ from their dues. Null for a player.",
        {"finding": "off_due"},
        nullable=True,
    ),
    Column("flagged", _("Flagged"), Kind.COUNT, "Rounds that are still flagged.", {"status": "flagged"}),
    Column("void", _("Void"), Kind.COUNT, "", {"status": "void"}),
    Column("unchecked", _("Payout not reported"), Kind.COUNT, "Rounds in which the game reported no payout."),
    Column(
        "partly_checked",
        _("Partly checked"),
        Kind.COUNT,
        "Rounds with no finding, and a due that is unknown.",
        {"status": "partly_checked"},
    ),
    Column(
        "unexplained_tax",
        _("Tax with no rule"),
        Kind.AMOUNT,
        "Tax that the game took under rules with no commission. Null for a player.",
        nullable=True,
    ),
    Column(
        "rounded_up",
        _("Rounded up"),
        Kind.AMOUNT,
        "What payouts were above their dues, within the tolerance. Null for a player.",
        nullable=True,
    ),
    Column("rounded_down", _("Rounded down"), Kind.AMOUNT, "And what they were below.", nullable=True),
]

DAY = Column("day", _("Day"), Kind.DAY, "In the source's zone.")

DAILY = Report("daily", [DAY, *_FIGURES], partial(room_rows, by="day"))

TABLES = Report(
    "tables",
    [Column("table", _("Table"), Kind.TEXT, "Empty for rounds that name none."), *_FIGURES],
    partial(room_rows, by="table"),
    columns_of=_table_columns,
)
