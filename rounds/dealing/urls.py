"""The routes for a host's table and for deals in the API."""

from django.urls import path

from rounds.dealing import api, pages

urlpatterns = [
    path("table/", pages.new_table, name="table"),
    path("table/<int:table_id>/", pages.one_table, name="one-table"),
    path("api/v1/deals/", api.Deals.as_view(), name="api-deals"),
    path("api/v1/deals/<int:deal_id>/", api.OneDeal.as_view(), name="api-deal"),
    path("api/v1/deals/<int:deal_id>/play/", api.PlayDeal.as_view(), name="api-play"),
]
