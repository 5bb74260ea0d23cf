"""The routes for the history, the replay and the API's rounds."""

from django.urls import path

from rounds.history import api, pages, refusals

urlpatterns = [
    path("rounds/", pages.history, name="history"),
    path("rounds/<int:round_id>/", pages.replay, name="round"),
    path("api/v1/rounds/", api.Rounds.as_view(), name="api-rounds"),
    path("api/v1/rounds/batch/", api.Batch.as_view(), name="api-batch"),
    path("api/v1/rounds/<int:round_id>/", api.OneRound.as_view(), name="api-round"),
    path("api/v1/rounds/<int:round_id>/replay/", api.OneReplay.as_view(), name="api-replay"),
    path("api/v1/rounds/by-ref/", api.by_ref(api.OneRound, "get_round_by_ref"), name="api-round-by-ref"),
    path(
        "api/v1/rounds/by-ref/replay/",
        api.by_ref(api.OneReplay, "replay_round_by_ref"),
        name="api-replay-by-ref",
    ),
    path("api/v1/refusals/", refusals.Refusals.as_view(), name="api-refusals"),
]
