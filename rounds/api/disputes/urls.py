from django.urls import path

from rounds.api.disputes import views

urlpatterns = [
    path("disputes/", views.Disputes.as_view(), name="api-disputes"),
    path("disputes/<int:dispute_id>/", views.OneDispute.as_view(), name="api-dispute"),
    path("corrections/", views.Corrections.as_view(), name="api-corrections"),
    path("corrections/<int:correction_id>/applied/", views.Applied.as_view(), name="api-correction-applied"),
]
