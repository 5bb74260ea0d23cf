"""Today's routes in their old groups, for a site that includes those. The API's had no prefix."""

from importlib import import_module

from django.urls import URLPattern, path

from rounds.urls import FEATURES

PREFIX = "api/v1/"


def _routes(*features: str, api: bool) -> list[URLPattern]:
    return [
        path(str(route.pattern).removeprefix(PREFIX), route.callback, route.default_args, route.name)
        for feature in features
        for route in import_module(f"rounds.{feature}.urls").urlpatterns
        if str(route.pattern).startswith(PREFIX) == api
    ]


API = _routes(*FEATURES, api=True)
DISPUTES_API = _routes("cases", api=True)
EXPORTS_API = _routes("exports", api=True)
LINKS_API = _routes("accounts", api=True)
PROOFS_API = _routes("receipts", "dealing", api=True)
REPORTS_API = _routes("reports", api=True)
ROUNDS_API = _routes("history", api=True)

PAGES = _routes(*FEATURES, api=False)
DISPUTES_PAGES = _routes("cases", api=False)
IMPORTS_PAGES = _routes("imports", api=False)
LINKS_PAGES = _routes("accounts", api=False)
PROOFS_PAGES = _routes("receipts", "dealing", api=False)
REPORTS_PAGES = _routes("reports", api=False)
