"""The routes for the reports, as pages and in the API."""

from django.urls import path

from rounds.reports.api import FairnessView, rows_view
from rounds.reports.deck import CARDS, HAND_TYPES
from rounds.reports.fairness import STRENGTHS
from rounds.reports.findings import DISPUTES, FINDINGS, FINDINGS_BY_DAY
from rounds.reports.owed import OWED, OWED_ROUNDS
from rounds.reports.pages import owed, views
from rounds.reports.room import DAILY, PLAYERS, TABLES

ROW_REPORTS = {
    PLAYERS: "Who won: each player's figures, in all and by role.",
    DAILY: "The room by day. With `player`, the rounds that they sat in.",
    TABLES: "The room by table. With `player`, the rounds that they sat in.",
    HAND_TYPES: "Hand types, against the exact odds of the rules that each round was played under.",
    CARDS: "How often each card was dealt, against chance.",
    FINDINGS: "Who was underpaid and overpaid, and how much of it is still uncorrected.",
    FINDINGS_BY_DAY: "Findings by kind and day.",
    OWED: "Who is owed what: each player's amounts that are uncorrected, and corrected but unapplied.",
    OWED_ROUNDS: "The rounds behind `reports/owed/`, with a row for each round and player.",
    DISPUTES: "Disputes by state and by age. The days are those on which the rounds were played.",
    STRENGTHS: "Each tested player's hand strength against chance, the least likely first.",
}

urlpatterns = [
    path("players/", views.players, name="players"),
    path("reports/", views.room, name="reports"),
    path("reports/findings/", views.findings, name="report_findings"),
    path("reports/owed/", owed.owed, name="report_owed"),
    path("reports/owed/applied/", owed.mark_applied, name="mark_player_applied"),
    path("reports/fairness/", views.fairness, name="report_fairness"),
    path("api/v1/reports/fairness/", FairnessView.as_view(), name="api-report-fairness"),
    *(
        path(
            f"api/v1/reports/{report.name}/",
            rows_view(report, about).as_view(),
            name=f"api-report-{report.name}",
        )
        for report, about in ROW_REPORTS.items()
    ),
]
