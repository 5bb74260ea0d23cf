"""Every feature's routes: its pages, and its part of the API under `api/v1/`."""

from django.urls import include, path

FEATURES = ("history", "accounts", "receipts", "cases", "dealing", "imports", "exports", "reports")

urlpatterns = [path("", include(f"rounds.{feature}.urls")) for feature in FEATURES]
