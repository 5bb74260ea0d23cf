"""Disputes by outcome and by the time since they were opened, on the day that their round was played."""

from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.models import Dispute
from rounds.models.disputes import Stage
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.selection import Selection


def dispute_rows(selection: Selection) -> list[Row]:
    day, week, month = (timezone.now() - timedelta(days) for days in (1, 7, 30))
    counts = {
        "disputes": Count("pk"),
        "under_a_day": Count("pk", filter=Q(at__gt=day)),
        "under_a_week": Count("pk", filter=Q(at__gt=week, at__lte=day)),
        "under_30_days": Count("pk", filter=Q(at__gt=month, at__lte=week)),
        "older": Count("pk", filter=Q(at__lte=month)),
    }
    disputes = Dispute.objects.filter(
        selection.period("round__played_at"), selection.at_table("round__table")
    )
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
