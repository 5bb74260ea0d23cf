"""The routes for disputes and corrections."""

from django.urls import path

from rounds.cases import api, pages

urlpatterns = [
    path("disputes/", pages.disputes, name="disputes"),
    path("disputes/<int:dispute_id>/<str:token>/", pages.status, name="dispute_status"),
    path("rounds/<int:round_id>/dispute/", pages.dispute_round, name="dispute_round"),
    path("api/v1/disputes/", api.Disputes.as_view(), name="api-disputes"),
    path("api/v1/disputes/<int:dispute_id>/", api.OneDispute.as_view(), name="api-dispute"),
    path("api/v1/corrections/", api.Corrections.as_view(), name="api-corrections"),
    path("api/v1/corrections/<int:correction_id>/applied/", api.Applied.as_view(), name="api-applied"),
]
