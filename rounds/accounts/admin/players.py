"""A player, with the accounts and history links that show their rounds."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.forms import UsernameField
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from rounds.accounts.admin.credentials import form_identity, links_revoked, show_once, state_badge
from rounds.accounts.services import (
    DEFAULT_SECONDS,
    LONGEST_SECONDS,
    create_link,
    link_player,
    revoke_links,
    unlink_player,
)
from rounds.actor import Forbidden, actor_for, live_links, may_manage, require
from rounds.models import Player
from rounds.web.admin import StaffAdmin

LINKS_SHOWN = 10


class AccountForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150)

    def clean_username(self) -> User:
        user = User.objects.filter(username=self.cleaned_data["username"]).first()
        if user is None:
            raise forms.ValidationError(_("There is no account with this username."))
        return user


class LinkForm(forms.Form):
    expires_in = forms.TypedChoiceField(
        label=_("Good for"),
        coerce=int,
        initial=DEFAULT_SECONDS,
        choices=[
            (3600, _("An hour")),
            (DEFAULT_SECONDS, _("A day")),
            (7 * DEFAULT_SECONDS, _("A week")),
            (LONGEST_SECONDS, _("30 days")),
        ],
    )


@admin.register(Player)
class PlayerAdmin(StaffAdmin):
    """Players cannot be added here. One is created when their first round is recorded."""

    list_display = ["name", "source", "accounts"]
    list_select_related = ["source"]
    list_filter = ["source"]
    search_fields = ["name"]
    ordering = ["name", "source_id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        return super().get_queryset(request).prefetch_related("playeraccount_set__user")

    @admin.display(description=_("accounts"))
    def accounts(self, player: Player) -> str:
        return ", ".join(account.user.username for account in player.playeraccount_set.all())

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        player = self.get_object(request, object_id)
        if player is None:
            raise Http404
        actor, action = actor_for(request), request.POST.get("action")
        account_form = AccountForm(request.POST if action in ("link", "unlink") else None)
        link_form = LinkForm(request.POST if action == "make_link" else None)
        require(request.method != "POST" or action in ("link", "unlink", "make_link", "revoke"))
        if link_form.is_valid():
            return self.make_link(request, player, link_form.cleaned_data["expires_in"])
        if action == "revoke":
            count = revoke_links(links=player.historylink_set.all(), actor=actor)
            self.message_user(request, links_revoked(count))
            return redirect(request.path)
        if account_form.is_valid() and self.change_account(request, player, account_form):
            return redirect(request.path)

        users = User.objects.filter(playeraccount__player=player).order_by("username")
        context = {
            "title": player.name,
            "player": player,
            "accounts": [(user, may_manage(actor, user)) for user in users],
            "links": [
                (link, state_badge(link)) for link in player.historylink_set.order_by("-pk")[:LINKS_SHOWN]
            ],
            "has_live_link": live_links().filter(player=player).exists(),
            "account_form": account_form,
            "link_form": link_form,
        }
        return TemplateResponse(
            request, "admin/operators/player.html", self.admin_site.each_context(request) | context
        )

    def change_account(self, request: HttpRequest, player: Player, form: AccountForm) -> bool:
        actor, user = actor_for(request), form.cleaned_data["username"]
        require(actor.is_operator)
        linking = request.POST["action"] == "link"
        try:
            (link_player if linking else unlink_player)(user=user, player=player, actor=actor)
        except Forbidden:
            form.add_error("username", _("Only a superuser changes which players a member of staff is."))
            return False
        self.log_change(request, user, f"{'Linked to' if linking else 'Unlinked from'} {player}.")
        message = _("%(user)s now sees these rounds.") if linking else _("%(user)s is no longer this player.")
        self.message_user(request, message % {"user": user.username})
        return True

    def make_link(self, request: HttpRequest, player: Player, seconds: int) -> HttpResponse:
        link, token = create_link(
            player=player, expires_in=seconds, actor=actor_for(request), once=form_identity(request)
        )
        return show_once(
            request,
            title=_("A history link for %(player)s") % {"player": player.name},
            secret=request.build_absolute_uri(reverse("history_link", args=[token])),
            advice=str(_("Send it to the player alone: whoever holds it can see and dispute their rounds.")),
            back=request.path,
            revoked=link.revoked_at is not None,
        )
