from django.urls import path

from rounds.pages.reports import fairness, players, room

urlpatterns = [
    path("players/", players.players, name="players"),
    path("reports/", room.room, name="reports"),
    path("reports/findings/", room.findings, name="report_findings"),
    path("reports/fairness/", fairness.fairness, name="report_fairness"),
]
