"""The routes for the reports, as pages and in the API."""

from django.urls import path

from rounds.reports.api import FairnessView, rows_view
from rounds.reports.deck import CARDS, HAND_TYPES
from rounds.reports.fairness import STRENGTHS
from rounds.reports.findings import DISPUTES, FINDINGS, FINDINGS_BY_DAY
from rounds.reports.owed import OWED, OWED_ROUNDS
from rounds.reports.pages import owed, views
from rounds.reports.room import DAILY, PLAYERS, TABLES

ROW_REPORTS = [PLAYERS, DAILY, TABLES, HAND_TYPES, CARDS, STRENGTHS]
ROW_REPORTS += [FINDINGS, FINDINGS_BY_DAY, OWED, OWED_ROUNDS, DISPUTES]

urlpatterns = [
    path("players/", views.players, name="players"),
    path("reports/", views.room, name="reports"),
    path("reports/findings/", views.findings, name="report_findings"),
    path("reports/owed/", owed.owed, name="report_owed"),
    path("reports/owed/applied/", owed.mark_applied, name="mark_player_applied"),
    path("reports/fairness/", views.fairness, name="report_fairness"),
    path("api/v1/reports/fairness/", FairnessView.as_view(), name="api-report-fairness"),
    *(
        path(f"api/v1/reports/{report.name}/", rows_view(report).as_view(), name=f"api-report-{report.name}")
        for report in ROW_REPORTS
    ),
]
