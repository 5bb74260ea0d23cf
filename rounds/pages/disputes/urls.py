from django.urls import path

from rounds.pages.disputes import views

urlpatterns = [
    path("disputes/", views.disputes, name="disputes"),
    path("disputes/<int:dispute_id>/<str:token>/", views.status, name="dispute_status"),
    path("rounds/<int:round_id>/dispute/", views.dispute_round, name="dispute_round"),
]
