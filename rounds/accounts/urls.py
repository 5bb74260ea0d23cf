"""The routes that make and open history links."""

from django.urls import path

from rounds.accounts import api, pages

urlpatterns = [
    path("links/<str:token>/", pages.open_link, name="history_link"),
    path("api/v1/links/", api.Links.as_view(), name="api-links"),
]
