"""The routes for exports."""

from django.urls import path

from rounds.exports import api, pages

urlpatterns = [
    path("rounds/workbook/", pages.workbook, name="workbook"),
    path("api/v1/exports/rounds.<str:extension>", api.Export.as_view(), name="api-export"),
]
