"""What went wrong? A finding stays counted once it is put right; `still_…` is what is left to do."""

from typing import Any

from django.db.models import Sum
from django.utils.translation import gettext_lazy as _

from rounds.queries.filters import FINDING_LABELS
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.room import DAY
from rounds.reports.selection import Selection

_FIGURES = [
    Column(key, FINDING_LABELS[key], kind, about, {"finding": key})
    for key, kind, about in [
        ("wrong_type", Kind.COUNT, "Hands that the game called another type."),
        ("wrong_payout", Kind.COUNT, "Hands that the game paid another amount."),
        ("underpaid", Kind.AMOUNT, "By how much the game's payouts fell short."),
        ("overpaid", Kind.AMOUNT, "By how much the game's payouts went over."),
        ("still_owed", Kind.AMOUNT, "The part of `underpaid` that no correction has put right."),
        ("still_overpaid", Kind.AMOUNT, "The part of `overpaid` that no correction has put right."),
    ]
]


def findings_by_player(selection: Selection) -> list[Row]:
    found, names = _sums(selection, "player_id"), selection.names()
    return [{"player": names[player], **sums} for player, sums in found]


def findings_by_day(selection: Selection) -> list[Row]:
    return [{"day": str(day), **sums} for day, sums in _sums(selection, "day")]


def _sums(selection: Selection, by: str) -> list[tuple[Any, Row]]:
    names = [column.key for column in _FIGURES]
    rows = selection.discrepancies().values_list(by).annotate(*(Sum(name) for name in names))
    # An adjustment to a sound round is a discrepancy too, but nothing went wrong in it.
    return [(key, dict(zip(names, sums, strict=True))) for key, *sums in rows if any(sums)]


FINDINGS = Report(
    "findings",
    [Column("player", _("Player"), Kind.TEXT), *_FIGURES],
    findings_by_player,
    ordering="-still_owed,-still_overpaid,-underpaid",
)
FINDINGS_BY_DAY = Report("findings/daily", [DAY, *_FIGURES], findings_by_day)
