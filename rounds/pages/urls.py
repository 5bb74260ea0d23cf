from django.urls import include, path

from rounds.pages import history, replay

urlpatterns = [
    path("rounds/", history.history, name="history"),
    path("rounds/<int:round_id>/", replay.replay, name="round"),
    path("", include("rounds.pages.disputes.urls")),
    path("", include("rounds.pages.imports.urls")),
    path("", include("rounds.pages.links.urls")),
    path("", include("rounds.pages.proofs.urls")),
    path("", include("rounds.pages.reports.urls")),
]
