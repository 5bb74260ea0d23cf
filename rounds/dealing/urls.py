"""The routes for the dealer's page and for deals in the API."""

from django.urls import path

from rounds.dealing import api, pages

urlpatterns = [
    path("deal/", pages.start, name="dealer"),
    path("deal/<int:deal_id>/", pages.seat, name="deal"),
    path("api/v1/deals/", api.Deals.as_view(), name="api-deals"),
    path("api/v1/deals/<int:deal_id>/", api.OneDeal.as_view(), name="api-deal"),
    path("api/v1/deals/<int:deal_id>/play/", api.PlayDeal.as_view(), name="api-play"),
]
