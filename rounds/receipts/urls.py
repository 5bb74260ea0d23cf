"""The routes for receipts and for the log."""

from django.urls import path

from rounds.receipts import api, pages

urlpatterns = [
    path("verify/", pages.verify, name="verify"),
    path("rounds/<int:round_id>/receipt/", pages.download, name="receipt"),
    path("rounds/<int:round_id>/verify/", pages.verify_round, name="verify-round"),
    *api.OneReceipt.routes("receipt/", "api-receipt", "get_receipt_by_ref"),
    path("api/v1/changes/", api.Changes.as_view(), name="api-changes"),
    path("api/v1/log/<str:source>/checkpoint", api.LatestCheckpoint.as_view(), name="api-checkpoint"),
    path("api/v1/log/<str:source>/key", api.CurrentKey.as_view(), name="api-key"),
    path("api/v1/log/<str:source>/keys", api.AllKeys.as_view(), name="api-keys"),
    path("api/v1/log/<str:source>/consistency", api.Consistency.as_view(), name="api-consistency"),
]
