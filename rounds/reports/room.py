"""How is the room doing?"""

from functools import partial

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.selection import Selection
from rounds.reports.sums import room_sums

HOUSE_FIGURES = ("commission", "house", "unexplained")


def room_rows(selection: Selection, by: str) -> list[Row]:
    hidden = {} if selection.scope.sees_all_players else dict.fromkeys(HOUSE_FIGURES)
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
