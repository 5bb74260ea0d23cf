from django.urls import path

from rounds.api.rounds import replay, views

urlpatterns = [
    path("rounds/", views.Rounds.as_view(), name="api-rounds"),
    path("rounds/batch/", views.Batch.as_view(), name="api-batch"),
    path("rounds/<int:round_id>/", views.Round.as_view(), name="api-round"),
    path("rounds/<int:round_id>/replay/", replay.Replay.as_view(), name="api-replay"),
]
