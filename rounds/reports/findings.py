"""The reports of what went wrong. A finding stays counted once it is put right; `still_…` is what is left."""

from datetime import timedelta
from functools import partial

from django.db.models import Count, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.history.filters import FINDING_LABELS
from rounds.models import Dispute
from rounds.models.disputes import Stage
from rounds.reports.report import DAY, PLAYER, Column, Kind, Report, Row
from rounds.reports.selection import Selection
from rounds.reports.sums import sums_of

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


def finding_rows(selection: Selection, by: str) -> list[Row]:
    names = [column.key for column in _FIGURES]
    rows = sums_of(selection.discrepancies(), [by], names)
    # An adjustment to a sound round is a discrepancy too, but nothing went wrong in it.
    return [row | {by: str(row[by] or "")} for row in rows if any(row[name] for name in names)]


FINDINGS = Report(
    "findings",
    "Who was underpaid and overpaid, and how much of it is still uncorrected.",
    [PLAYER, *_FIGURES],
    partial(finding_rows, by="player"),
    ordering="-still_owed,-still_overpaid,-underpaid",
)
FINDINGS_BY_DAY = Report(
    "findings/daily", "Findings by day.", [DAY, *_FIGURES], partial(finding_rows, by="day")
)


def dispute_rows(selection: Selection) -> list[Row]:
    day, week, month = (timezone.now() - timedelta(days) for days in (1, 7, 30))
    counts = {
        "disputes": Count("pk"),
        "under_a_day": Count("pk", filter=Q(opened__gt=day)),
        "under_a_week": Count("pk", filter=Q(opened__gt=week, opened__lte=day)),
        "under_30_days": Count("pk", filter=Q(opened__gt=month, opened__lte=week)),
        "older": Count("pk", filter=Q(opened__lte=month)),
    }
    chosen = selection.period("round__played_at") & selection.at_table("round__table")
    # A dispute that followed its round to a replacement is as old as the first.
    disputes = selection.visible(Dispute.objects.filter(chosen)).alias(opened=Coalesce("first__at", "at"))
    found = {row["state__stage"]: row for row in disputes.values("state__stage").annotate(**counts)}
    return [
        {"state": stage, "step": step, **found.get(stage, dict.fromkeys(counts, 0))}
        for step, stage in enumerate(Stage.values)
    ]


DISPUTES = Report(
    "disputes",
    "Disputes by state and by age. The days are those on which the rounds were played.",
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
