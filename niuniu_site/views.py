"""The site's own views, such as the health check and the API's documentation."""

from functools import cache
from typing import Any

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from rounds.actor import actor_for
from rounds.models import Source


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return redirect("history") if actor_for(request) else render(request, "home.html")


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Answer 200 if the database answers. Otherwise the middleware makes it a 503."""
    Source.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")


@cache
def _api_document() -> Any:
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


class GeneratedOnce(SchemaGenerator):
    """Caches the OpenAPI document, which anyone may ask for and which is slow to generate."""

    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        return _api_document()


class ApiSchema(SpectacularAPIView):
    authentication_classes = ()
    content_negotiation_class = DefaultContentNegotiation  # YAML or JSON, as asked
    generator_class = GeneratedOnce

    def _get_version_parameter(self, request: Any) -> None:
        """There is one version. The stock view copies `?version=` into a header."""


# Swagger UI styles itself inline. Its script is a file of its own, so scripts stay restricted.
api_docs = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema", authentication_classes=())
)
