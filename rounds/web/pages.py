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

from rounds.actor import Actor, actor_for
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE

P = ParamSpec("P")
ViewWithActor = Callable[Concatenate[HttpRequest, Actor, P], HttpResponseBase]


class Link(NamedTuple):
    label: str
    url: str
    current: bool


def signed_in(view: ViewWithActor[P]) -> Callable[..., HttpResponseBase]:
    """Pass the actor to the view, and send anyone who is not signed in to the sign-in page."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        actor = actor_for(request)
        if not actor:
            return redirect_to_login(request.get_full_path())
        response = view(request, actor, *args, **kwargs)
        add_never_cache_headers(response)
        return response

    return guarded


def operators_only(view: ViewWithActor[P]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        if not actor.is_operator:
            raise PermissionDenied
        return view(request, actor, *args, **kwargs)

    return signed_in(guarded)


def chosen_source(request: HttpRequest, actor: Actor) -> tuple[Source | None, list[Source]]:
    """The source named in `?source=`, or else the busiest one; and all that the actor may see."""
    sources = list(actor.sources().select_related("checkpoint"))
    if name := request.GET.get("source"):
        source = next((source for source in sources if source.name == name), None)
        if source is None:
            raise Http404
        return source, sources
    likeliest = max(
        sources, key=lambda source: (source.checkpoint.size, source.name == DEFAULT_SOURCE), default=None
    )
    return likeliest, sources


def viewer(request: HttpRequest) -> dict[str, Any]:
    actor = actor_for(request)
    sections = [
        (pgettext("history page", "Rounds"), "history", bool(actor)),
        (_("Players") if actor.is_staff else _("My figures"), "players", bool(actor)),
        (_("Disputes"), "disputes", bool(actor.players)),
        (_("Reports"), "reports", actor.is_staff),
        (_("Import"), "imports", actor.is_operator),
        (_("Deal"), "dealer", actor.is_operator),
        (_("Rules"), "rule-sets", True),
        (_("Calculator"), "calculator", True),
        (_("Verify"), "verify", True),
        (_("Admin"), "admin:index", actor.is_staff),
    ]
    urls = {label: reverse(name) for label, name, shown in sections if shown}
    links = [Link(label, url, request.path.startswith(url)) for label, url in urls.items()]
    return {"actor": actor, "navigation": links}
