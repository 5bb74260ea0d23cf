from django.urls import path

from rounds.api.proofs import changes, deals, log, receipts

urlpatterns = [
    path("rounds/<int:round_id>/receipt/", receipts.Receipt.as_view(), name="api-receipt"),
    path("deals/", deals.Deals.as_view(), name="api-deals"),
    path("deals/<int:deal_id>/", deals.OneDeal.as_view(), name="api-deal"),
    path("deals/<int:deal_id>/play/", deals.PlayDeal.as_view(), name="api-play"),
    path("changes/", changes.Changes.as_view(), name="api-changes"),
    path("log/<str:source>/checkpoint", log.LatestCheckpoint.as_view(), name="api-checkpoint"),
    path("log/<str:source>/key", log.CurrentKey.as_view(), name="api-key"),
    path("log/<str:source>/keys", log.AllKeys.as_view(), name="api-keys"),
    path("log/<str:source>/consistency", log.Consistency.as_view(), name="api-consistency"),
]
