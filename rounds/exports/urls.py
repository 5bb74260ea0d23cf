"""The route for exports."""

from django.urls import path

from rounds.exports import api

urlpatterns = [
    path("api/v1/exports/rounds.<str:extension>", api.Export.as_view(), name="api-export"),
]
