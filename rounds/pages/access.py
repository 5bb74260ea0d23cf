"""Who may open a page, and what the page frame shows them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.queries.scope import Scope, scope_for

P = ParamSpec("P")
ScopedView = Callable[Concatenate[HttpRequest, Scope, P], HttpResponseBase]


class Link(NamedTuple):
    label: str
    url: str
    current: bool


def signed_in(view: ScopedView[P]) -> Callable[..., HttpResponseBase]:
    """Hands the view its scope, and sends a stranger to sign in."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        scope = scope_for(request)
        if not scope:
            return redirect_to_login(request.get_full_path())
        response = view(request, scope, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    return guarded


def operators_only(view: ScopedView[P]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, scope: Scope, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if not scope.is_operator:
            raise PermissionDenied
        return view(request, scope, *args, **kwargs)

    return signed_in(guarded)


def chosen_source(request: HttpRequest, scope: Scope) -> tuple[Source | None, list[Source]]:
    """For a page about one source: the one in `?source=`, or else the likeliest; and all there are."""
    sources = list(scope.sources().select_related("checkpoint"))
    if name := request.GET.get("source"):
        source = next((each for each in sources if each.name == name), None)
        if source is None:
            raise Http404
        return source, sources
    likeliest = max(
        sources, key=lambda each: (each.checkpoint.size, each.name == DEFAULT_SOURCE), default=None
    )
    return likeliest, sources


def viewer(request: HttpRequest) -> dict[str, Any]:
    scope = scope_for(request)
    sections = [
        (pgettext("history page", "Rounds"), "history", bool(scope)),
        (_("Players") if scope.is_staff else _("My figures"), "players", bool(scope)),
        (_("Disputes"), "disputes", bool(scope.players)),
        (_("Reports"), "reports", scope.is_staff),
        (_("Import"), "imports", scope.is_operator),
        (_("Deal"), "dealer", scope.is_operator),
        (_("Rules"), "rule-sets", True),
        (_("Calculator"), "calculator", True),
        (_("Verify"), "verify", True),
        (_("Admin"), "admin:index", scope.is_staff),
    ]
    urls = {label: reverse(name) for label, name, shown in sections if shown}
    links = [Link(label, url, request.path.startswith(url)) for label, url in urls.items()]
    return {"scope": scope, "navigation": links}
