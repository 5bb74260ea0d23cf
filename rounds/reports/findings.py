"""The reports of what went wrong. A finding stays counted once it is put right; `still_…` is what is left."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.history.filters import FINDING_LABELS
from rounds.models import Dispute
from rounds.models.disputes import Stage
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.room import DAY
from rounds.reports.selection import Selection

PLAYER = Column("player", _("Player"), Kind.TEXT, "Empty for hands whose player the log does not name.")

_FIGURES = [
    Column(key, FINDING_LABELS[key], kind, about, {"finding": key})
    for key, kind, about in [
        ("wrong_type", Kind.COUNT, "Hands that the game called another type."),
        ("wrong_payout", Kind.COUNT, "Hands that the game paid another amount."),
        ("underpaid", Kind.AMOUNT, "By how much the game's payouts fell short."),
        ("overpaid", Kind.AMOUNT, "By how much the game's payouts went over."),
        ("still_owed", Kind.AMOUNT, "The part of `underpaid` that no correction has put right."),
        ("still_overpaid", Kind.AMOUNT, "The part of `overpaid` that no correction has put right."),
        ("wrong_winner", Kind.COUNT, "Hands with an unknown due that were paid the wrong way round."),
        ("wrong_tax", Kind.COUNT, "Hands from which the game took another tax than the rules allow."),
    ]
]


def findings_by_player(selection: Selection) -> list[Row]:
    found = _sums(selection, "player_id")
    names = selection.names_of(player for player, _row in found)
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
    [PLAYER, *_FIGURES],
    findings_by_player,
    ordering="-still_owed,-still_overpaid,-underpaid",
)

FINDINGS_BY_DAY = Report("findings/daily", [DAY, *_FIGURES], findings_by_day)


def dispute_rows(selection: Selection) -> list[Row]:
    day, week, month = (timezone.now() - timedelta(days) for days in (1, 7, 30))
    counts = {
        "disputes": Count("pk"),
        "under_a_day": Count("pk", filter=Q(opened__gt=day)),
        "under_a_week": Count("pk", filter=Q(opened__gt=week, opened__lte=day)),
        "under_30_days": Count("pk", filter=Q(opened__gt=month, opened__lte=week)),
        "older": Count("pk", filter=Q(opened__lte=month)),
    }
    disputes = Dispute.objects.filter(
        selection.period("round__played_at"), selection.at_table("round__table")
    )
    # A dispute that followed its round to a replacement is as old as the first.
    disputes = disputes.alias(opened=Coalesce("first__at", "at"))
    rows = selection.visible(disputes).values("state__stage").annotate(**counts)
    found = {row.pop("state__stage"): row for row in rows}
    return [
        {"state": stage, "step": step, **found.get(stage, dict.fromkeys(counts, 0))}
        for step, stage in enumerate(Stage.values)
    ]


DISPUTES = Report(
    "disputes",
    [
        Column("state", _("State"), Kind.TEXT, ", ".join(f"`{stage}`" for stage in Stage.values)),
        Column("disputes", _("Disputes"), Kind.COUNT, "", {}),
        Column("under_a_day", _("Under a day old"), Kind.COUNT),
        Column("under_a_week", _("1–7 days"), Kind.COUNT, "But a day old or more."),
        Column("under_30_days", _("7–30 days"), Kind.COUNT, "But a week old or more."),
        Column("older", _("Older"), Kind.COUNT),
    ],
    dispute_rows,
    tiebreak="step",
)
