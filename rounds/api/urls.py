from django.urls import include, path

urlpatterns = [
    path("", include("rounds.api.disputes.urls")),
    path("", include("rounds.api.exports.urls")),
    path("", include("rounds.api.links.urls")),
    path("", include("rounds.api.proofs.urls")),
    path("", include("rounds.api.reports.urls")),
    path("", include("rounds.api.rounds.urls")),
]
