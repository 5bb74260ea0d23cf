from django.urls import path

from rounds.api.proofs import changes, log

urlpatterns = [
    path("changes/", changes.Changes.as_view(), name="api-changes"),
    path("log/<str:source>/checkpoint", log.LatestCheckpoint.as_view(), name="api-checkpoint"),
    path("log/<str:source>/key", log.CurrentKey.as_view(), name="api-key"),
    path("log/<str:source>/keys", log.AllKeys.as_view(), name="api-keys"),
    path("log/<str:source>/consistency", log.Consistency.as_view(), name="api-consistency"),
]
