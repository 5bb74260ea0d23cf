"""The routes for exports."""

from django.urls import path

from rounds.exports import views

urlpatterns = [
    path("rounds/workbook/", views.workbook, name="workbook"),
    path("api/v1/exports/rounds.<str:extension>", views.Export.as_view(), name="api-export"),
]
