"""The address that a history link opens."""

from datetime import timedelta

from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_variables
from django.views.decorators.http import require_http_methods

from rounds.actor import LINK_IN_SESSION, actor_for, live_links
from rounds.models.access import token_digest
from rounds.web.pages import nickname_of

# The session outlives its link, though it opens nothing, so that pages can say that the link has expired.
REMEMBERED = timedelta(days=30)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@sensitive_variables("token")
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    """Trades the token for a session and moves on, so that the token leaves the address bar."""
    link = live_links().filter(digest=token_digest(token)).first()
    if link is None:
        return render(request, "rounds/links/gone.html", status=404)
    actor = actor_for(request)
    if link.player not in actor.players:
        # Following a link must not be enough to sign someone out.
        if actor.user and request.method != "POST":
            return render(request, "rounds/links/switch.html", {"player": nickname_of(link.player)})
        logout(request)
    if not request.user.is_authenticated:
        request.session.cycle_key()
        request.session[LINK_IN_SESSION] = link.pk
        request.session.set_expiry(link.expires_at + REMEMBERED)
    return redirect("round", link.round_id) if link.round_id else redirect("history")
