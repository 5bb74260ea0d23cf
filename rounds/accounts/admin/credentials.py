"""API keys and history links: made, shown once, and revoked."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from rounds.accounts.services import create_key, revoke_keys, revoke_links
from rounds.actor import actor_for
from rounds.models import ApiKey, HistoryLink
from rounds.web.admin import StaffAdmin


def form_identity(request: HttpRequest) -> str:
    """What tells one showing of a form from another: Django masks the CSRF token afresh for each page."""
    return request.POST.get("csrfmiddlewaretoken", "")


def show_once(
    request: HttpRequest, *, title: str, secret: str, advice: str, back: str, revoked: bool = False
) -> HttpResponse:
    """Show a new secret in the answer to the POST, because a redirect would have to store it somewhere."""
    context = {"title": title, "secret": secret, "advice": advice, "back": back, "revoked": revoked}
    return TemplateResponse(
        request, "admin/operators/shown_once.html", admin.site.each_context(request) | context
    )


def state_badge(credential: ApiKey | HistoryLink) -> SafeString:
    tone, label = "ok", _("In use")
    if credential.revoked_at:
        tone, label = "error", _("Revoked")
    elif isinstance(credential, HistoryLink) and credential.expires_at <= timezone.now():
        tone, label = "", _("Expired")
    return format_html('<span class="badge {}">{}</span>', tone, label)


class CredentialAdmin(StaffAdmin):
    ordering = ["-pk"]
    actions = ["revoke"]

    @admin.display(description=_("state"))
    def state(self, credential: ApiKey | HistoryLink) -> SafeString:
        return state_badge(credential)


@admin.register(ApiKey)
class ApiKeyAdmin(CredentialAdmin):
    list_display = ["name", "source", "scope", "state", "at", "creator"]
    list_select_related = ["source"]
    list_filter = ["scope"]
    search_fields = ["name", "source__name"]
    radio_fields = {"scope": admin.VERTICAL}
    add_form_template = "admin/operators/key_form.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return actor_for(request).is_operator

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.list_display, "revoked_at"] if obj else ["name", "source", "scope"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        sources = actor_for(request).sources()[:2]
        return {"scope": ApiKey.Access.READ} | ({"source": sources[0].pk} if len(sources) == 1 else {})

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor, once = actor_for(request), form_identity(request)
        key, obj.secret = create_key(
            source=obj.source, name=obj.name, scope=obj.scope, actor=actor, once=once
        )
        obj.pk, obj.revoked_at = key.pk, key.revoked_at

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return show_once(
            request,
            title=_("The key “%(name)s”") % {"name": obj.name},
            secret=obj.secret,
            advice=str(_("The program sends it with each request as “Authorization: Bearer KEY”.")),
            back=reverse("admin:rounds_apikey_changelist"),
            revoked=obj.revoked_at is not None,
        )

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys.filter(revoked_at=None):
            self.log_change(request, key, "Revoked.")
        count = revoke_keys(keys=keys, actor=actor_for(request))
        message = ngettext("%(count)s key was revoked.", "%(count)s keys were revoked.", count)
        self.message_user(request, message % {"count": count})


@admin.register(HistoryLink)
class HistoryLinkAdmin(CredentialAdmin):
    """Links are made on a player's page, or by the game."""

    list_display = ["player", "player__source", "state", "expires_at", "at", "creator"]
    list_select_related = ["player__source"]
    fields = ["player", "state", "expires_at", "at", "creator", "revoked_at"]
    search_fields = ["player__name__exact"]
    search_help_text = _("A player's whole id.")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[HistoryLink], search_term: str
    ) -> tuple[QuerySet[HistoryLink], bool]:
        # The stock search would split an id at its spaces.
        name = search_term.strip()
        return (queryset.filter(player__name=name) if name else queryset), False

    @admin.action(description=_("Revoke the selected links"), permissions=["view"])
    def revoke(self, request: HttpRequest, links: QuerySet[HistoryLink]) -> None:
        self.message_user(request, links_revoked(revoke_links(links=links, actor=actor_for(request))))


def links_revoked(count: int) -> str:
    return ngettext("%(count)s link was revoked.", "%(count)s links were revoked.", count) % {"count": count}
