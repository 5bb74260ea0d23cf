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
from drf_spectacular.settings import spectacular_settings
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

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
def _api_document(renderer: type[BaseRenderer]) -> Any:
    """Anyone may ask for the OpenAPI document, and it is slow both to generate and to write out."""
    with translation.override("en"):
        document = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
        return renderer().render(document, renderer_context={})


class ApiSchema(SpectacularAPIView):
    authentication_classes = ()
    content_negotiation_class = DefaultContentNegotiation  # YAML or JSON, as asked

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer = request.accepted_renderer
        name = {"Content-Disposition": f'inline; filename="{spectacular_settings.TITLE}.{renderer.format}"'}
        document = _api_document(type(renderer))  # type: ignore[arg-type]
        return HttpResponse(document, f"{renderer.media_type}; charset=utf-8", headers=name)


# Swagger UI styles itself inline. Its script is a file of its own, so scripts stay restricted.
api_docs = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api-schema", authentication_classes=())
)
