"""Who may open a page, and what the page frame shows them."""

from collections.abc import Callable, Mapping
from datetime import timedelta, tzinfo
from functools import partial, wraps
from typing import Any, Concatenate, NamedTuple, ParamSpec

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rounds.actor import LINK_IN_SESSION, Actor, actor_for
from rounds.models import Player, Source
from rounds.models.sources import DEFAULT_SOURCE
from rules.engine.messages import printable

SOURCE_IN_SESSION = "source"

P = ParamSpec("P")
ViewWithActor = Callable[Concatenate[HttpRequest, Actor, P], HttpResponseBase]


class Link(NamedTuple):
    label: str
    url: str
    current: bool


def url_with(route: str, /, *args: object, **query: object) -> str:
    """A route's address with only this query, less its empty values."""
    return reverse(route, args=args, query={name: str(value) for name, value in query.items() if value})


def signed_in(view: ViewWithActor[P], *, as_operator: bool = False) -> Callable[..., HttpResponseBase]:
    """Pass the actor to the view, and send anyone who is not signed in to the sign-in page."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
        actor = actor_for(request)
        if actor and as_operator and not actor.is_operator:
            raise PermissionDenied
        if actor:
            response = view(request, actor, *args, **kwargs)
        elif LINK_IN_SESSION in request.session:
            # They came by a link and have no password. What they were typing must not be lost.
            context = {"unsent": request.POST.get("message", "")}
            response = render(request, "rounds/links/expired.html", context, status=403)
        else:
            return redirect_to_login(request.get_full_path())
        add_never_cache_headers(response)
        return response

    return guarded


operators_only = partial(signed_in, as_operator=True)


def chosen_source(request: HttpRequest, actor: Actor) -> tuple[Source | None, list[Source]]:
    """The source to show, and all that the actor may see.

    It is the one in `?source=`, or else the one that they last worked in, or else the busiest.
    """
    sources = list(actor.sources().select_related("checkpoint"))
    if name := request.GET.get("source"):
        work_in(request, get_object_or_404(actor.sources(), name=printable(name)))
    last = request.session.get(SOURCE_IN_SESSION)
    likelihood = {one: (one.pk == last, one.checkpoint.size, one.name == DEFAULT_SOURCE) for one in sources}
    return max(sources, key=likelihood.__getitem__, default=None), sources


def work_in(request: HttpRequest, source: Source) -> None:
    """Make this the source that pages open on, until another is chosen."""
    if request.session.get(SOURCE_IN_SESSION) != source.pk:
        request.session[SOURCE_IN_SESSION] = source.pk


def nickname_of(player: Player) -> str:
    """What the table called the player in their latest round."""
    latest = player.hands.order_by("-played_at", "-round_id").values_list("display_name", flat=True)
    return latest.first() or player.name


def periods(zone: tzinfo, parameters: Mapping[str, str]) -> list[Link]:
    """Links to the usual spans of days, each of which keeps the page's other parameters."""
    today = timezone.now().astimezone(zone).date()
    month = today.replace(day=1)
    spans = {
        _("Today"): {"since": today},
        _("7 days"): {"since": today - timedelta(6)},
        _("This month"): {"since": month},
        _("Last month"): {"since": (month - timedelta(1)).replace(day=1), "until": month},
        _("All time"): {},
    }
    others = {name: value for name, value in parameters.items() if name not in ("since", "until")}
    wanted = {label: others | {name: str(day) for name, day in span.items()} for label, span in spans.items()}
    return [Link(label, f"?{urlencode(query)}", query == parameters) for label, query in wanted.items()]


def viewer(request: HttpRequest) -> dict[str, Any]:
    actor = actor_for(request)
    sections = [
        (pgettext("history page", "Rounds"), "history", bool(actor)),
        (_("Players") if actor.is_staff else _("My figures"), "players", bool(actor)),
        (_("Disputes"), "disputes", bool(actor.players)),
        (_("Reports"), "reports", actor.is_staff),
        (_("Import"), "imports", actor.is_operator),
        (pgettext("menu", "Table"), "table", actor.is_operator),
        (_("Rules"), "rule-sets", True),
        (_("Calculator"), "calculator", True),
        (_("Admin"), "admin:index", actor.is_staff),
    ]
    urls = {label: reverse(name) for label, name, shown in sections if shown}
    links = [Link(label, url, request.path.startswith(url)) for label, url in urls.items()]
    return {"actor": actor, "navigation": links, "viewer_name": partial(_viewer_name, actor)}


def _viewer_name(actor: Actor) -> str:
    return actor.label if actor.user else nickname_of(actor.players[0])
