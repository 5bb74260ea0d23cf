"""The routes for the history, the replay and the API's rounds."""

from django.urls import path

from rounds.history import api, pages

urlpatterns = [
    path("rounds/", pages.history, name="history"),
    path("rounds/<int:round_id>/", pages.replay, name="round"),
    path("api/v1/rounds/", api.Rounds.as_view(), name="api-rounds"),
    path("api/v1/rounds/batch/", api.Batch.as_view(), name="api-batch"),
    *api.OneRound.routes("", "api-round", "get_round_by_ref"),
    *api.OneReplay.routes("replay/", "api-replay", "replay_round_by_ref"),
    path("api/v1/refusals/", api.Refusals.as_view(), name="api-refusals"),
]
