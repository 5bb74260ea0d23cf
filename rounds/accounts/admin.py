"""The admin's screens for whoever may come in: keys, history links, players, users and roles.

Nobody is deleted or renamed, because the log names people by their username.
"""

from typing import Any

from axes.utils import reset as lift_pause
from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as stock
from django.contrib.auth.forms import AdminUserCreationForm, UsernameField
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy

from rounds.accounts import services
from rounds.actor import Forbidden, actor_for, has_role, is_superuser, live_links, may_manage, require
from rounds.models import ApiKey, HistoryLink, Player
from rounds.models.access import AUDITORS, OPERATORS
from rounds.web.admin import StaffAdmin, admin_page
from rounds.web.fields import row_id
from rounds.web.wording import badge
from rules.engine.messages import listing

LINKS_SHOWN = 10
LIFETIMES = {
    3600: _("An hour"),
    services.DEFAULT_SECONDS: _("A day"),
    7 * services.DEFAULT_SECONDS: _("A week"),
    services.LONGEST_SECONDS: _("30 days"),
}
ROLE_NAMES = {AUDITORS: _("Auditors"), OPERATORS: _("Operators")}
ROLE_RIGHTS = {
    AUDITORS: _("See everything, work findings and disputes, and make history links."),
    OPERATORS: _(
        "See everything; record, deal, import and withdraw rounds; manage sources, rule sets, keys and "
        "players' accounts; make history links."
    ),
}

admin.site.unregister([User, Group])


def form_identity(request: HttpRequest) -> str:
    """What tells one showing of a form from another: Django masks the CSRF token afresh for each page."""
    return request.POST.get("csrfmiddlewaretoken", "")


def show_once(request: HttpRequest, made: ApiKey | HistoryLink, **shown: object) -> HttpResponse:
    """Show a new secret in the answer to the POST, because a redirect would have to store it somewhere."""
    shown["revoked"] = made.revoked_at is not None
    return admin_page(request, "admin/operators/shown_once.html", type(made), **shown)


class CredentialAdmin(StaffAdmin):
    ordering = ["-pk"]
    actions = ["revoke"]

    @staticmethod
    @admin.display(description=_("state"))
    def state(credential: ApiKey | HistoryLink) -> str:
        if credential.revoked_at:
            return badge(_("Revoked"), "error")
        has_expired = isinstance(credential, HistoryLink) and credential.expires_at <= timezone.now()
        return badge(_("Expired")) if has_expired else badge(_("In use"), "ok")


@admin.register(ApiKey)
class ApiKeyAdmin(CredentialAdmin):
    list_display = ["name", "source", "scope", "state", "at", "creator"]
    list_select_related = ["source"]
    list_filter = ["scope"]
    search_fields = ["name", "source__name"]
    radio_fields = {"scope": admin.VERTICAL}
    add_form_template = "admin/operators/key_form.html"
    has_add_permission = StaffAdmin.has_operate_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.list_display, "revoked_at"] if obj else ["name", "source", "scope"]

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        sources = actor_for(request).sources()[:2]
        return {"scope": ApiKey.Access.READ} | ({"source": sources[0].pk} if len(sources) == 1 else {})

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        actor, once = actor_for(request), form_identity(request)
        key, obj.secret = services.create_key(**form.cleaned_data, actor=actor, once=once)
        obj.pk, obj.revoked_at = key.pk, key.revoked_at

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return show_once(
            request,
            obj,
            title=_("The key “%(name)s”") % {"name": obj.name},
            secret=obj.secret,
            advice=_("The program sends it with each request as “Authorization: Bearer KEY”."),
            back=reverse("admin:rounds_apikey_changelist"),
        )

    @admin.action(description=_("Revoke the selected keys"), permissions=["add"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys.filter(revoked_at=None):
            self.log_change(request, key, "Revoked.")
        count = services.revoke_keys(keys=keys, actor=actor_for(request))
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

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        # The stock search would split an id at its spaces.
        name = search_term.strip()
        return (queryset.filter(player__name=name) if name else queryset), False

    @admin.action(description=_("Revoke the selected links"), permissions=["view"])
    def revoke(self, request: HttpRequest, links: QuerySet[HistoryLink]) -> None:
        revoke_links(request, links)


def revoke_links(request: HttpRequest, links: QuerySet[HistoryLink]) -> None:
    count = services.revoke_links(links=links, actor=actor_for(request))
    message = ngettext("%(count)s link was revoked.", "%(count)s links were revoked.", count)
    messages.info(request, message % {"count": count})


class AccountForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150)

    def clean_username(self) -> User:
        user = User.objects.filter(username=self.cleaned_data["username"]).first()
        if user is None:
            raise forms.ValidationError(_("There is no account with this username."))
        return user


class LinkForm(forms.Form):
    expires_in = forms.TypedChoiceField(
        label=_("Good for"), coerce=int, initial=services.DEFAULT_SECONDS, choices=LIFETIMES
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
            revoke_links(request, player.historylink_set.all())
            return redirect(request.path)
        if account_form.is_valid() and self.change_account(request, player, account_form):
            return redirect(request.path)

        users = User.objects.filter(playeraccount__player=player).order_by("username")
        links = player.historylink_set.order_by("-pk")[:LINKS_SHOWN]
        context = {
            "title": player.name,
            "player": player,
            "accounts": [(user, may_manage(actor, user)) for user in users],
            "links": [(link, CredentialAdmin.state(link)) for link in links],
            "has_live_link": live_links().filter(player=player).exists(),
            "account_form": account_form,
            "link_form": link_form,
        }
        return admin_page(request, "admin/operators/player.html", Player, **context)

    def change_account(self, request: HttpRequest, player: Player, form: AccountForm) -> bool:
        actor, user = actor_for(request), form.cleaned_data["username"]
        require(actor.is_operator)
        linking = request.POST["action"] == "link"
        try:
            services.link_player(user=user, player=player, actor=actor, linked=linking)
        except Forbidden:
            form.add_error("username", _("Only a superuser changes which players a member of staff is."))
            return False
        self.log_change(request, user, f"{'Linked to' if linking else 'Unlinked from'} {player}.")
        message = _("%(user)s now sees these rounds.") if linking else _("%(user)s is no longer this player.")
        self.message_user(request, message % {"user": user.username})
        return True

    def make_link(self, request: HttpRequest, player: Player, seconds: int) -> HttpResponse:
        actor, once = actor_for(request), form_identity(request)
        link, token = services.create_link(player=player, expires_in=seconds, actor=actor, once=once)
        return show_once(
            request,
            link,
            title=_("A history link for %(player)s") % {"player": player.name},
            secret=request.build_absolute_uri(reverse("history_link", args=[token])),
            advice=_("Send it to the player alone: whoever holds it can see and dispute their rounds."),
            back=request.path,
        )


class RolesField(forms.ModelMultipleChoiceField[Group]):
    def __init__(self) -> None:
        roles = Group.objects.filter(name__in=ROLE_NAMES).order_by("name")
        super().__init__(roles, label=_("Roles"), required=False, widget=forms.CheckboxSelectMultiple)

    def label_from_instance(self, group: Group) -> str:
        return str(ROLE_NAMES[group.name])


class NewUserForm(AdminUserCreationForm[User]):
    # Set when the account is made from a player's page.
    player = forms.ModelChoiceField(
        Player.objects.all(), label=_("Sees the rounds of"), required=False, widget=forms.HiddenInput
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # An account that can read someone's rounds must never be made unawares.
        if player := Player.objects.filter(pk=row_id(self["player"].value())).first():
            choices = [(player.pk, f"{player} ({player.source})"), ("", _("Nobody"))]
            self.fields["player"].widget = forms.Select(choices=choices)


@admin.register(User)
class UserAdmin(StaffAdmin, stock.UserAdmin[User]):
    form = forms.ModelForm
    add_form = NewUserForm
    list_display = ["username", "roles", "players", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    search_fields = ["username", "email"]
    actions = ["lift_pauses"]
    has_add_permission = StaffAdmin.has_operate_permission

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        actor = actor_for(request)
        return may_manage(actor, obj) if obj else actor.is_operator

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups", "playeraccount_set__player__source")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None:
            fields = ["username", "password1", "password2", "player"]
        else:
            password = ["set_password"] if self.has_change_permission(request, obj) else []
            fields = ["username", *password, "email", "is_active", "players", "last_login"]
        # What the form does not list, it does not read: this is what keeps operators from giving roles.
        roles = ["groups", "is_superuser"] if is_superuser(actor_for(request)) else ["roles"] if obj else []
        return [(None, {"fields": fields + roles})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Superusers cannot demote or deactivate themselves, so there is always at least one.
        own = ["is_active", "is_superuser"] if obj == request.user else []
        return ["username", "set_password", "players", "roles", "last_login", *own] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "groups":
            return RolesField()
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.is_staff = obj.is_superuser or bool(form.cleaned_data.get("groups"))
        if change and obj.is_staff and not has_role(User.objects.get(pk=obj.pk)):
            # Any operator may have set a player's password, and would now sign in as staff with it.
            obj.set_unusable_password()
            obj.promoted = True
        obj.save()
        if player := form.cleaned_data.get("player"):
            services.link_player(user=obj, player=player, actor=actor_for(request))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        response = super().response_add(request, obj, post_url_continue)
        # Django would keep `?player=`, and so link the next account to the same player.
        return redirect(request.path) if "_addanother" in request.POST else response

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if not hasattr(obj, "promoted"):
            return super().response_change(request, obj)
        message = _("%(user)s is staff now, and needs a new password: an operator may know the old one.")
        self.message_user(request, message % {"user": obj.username}, messages.WARNING)
        return redirect("admin:auth_user_password_change", obj.pk)

    @admin.action(description=_("Let the selected users try to sign in again"), permissions=["change"])
    def lift_pauses(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            if self.has_change_permission(request, user):
                lift_pause(username=user.username)
                self.message_user(request, _("%(user)s may try again.") % {"user": user.username})
            else:
                message = _("%(user)s is staff, so this needs a superuser.") % {"user": user.username}
                self.message_user(request, message, messages.ERROR)

    @admin.display(description=_("password"))
    def set_password(self, user: User) -> str:
        url = reverse("admin:auth_user_password_change", args=[user.pk])
        return format_html('<a href="{}">{}</a>', url, _("Set a new password"))

    @admin.display(description=_("roles"))
    def roles(self, user: User) -> str:
        names = [ROLE_NAMES.get(group.name, group.name) for group in user.groups.all()]
        return str(listing(map(str, [_("Superuser")] if user.is_superuser else names)))

    @admin.display(description=_("players"))
    def players(self, user: User) -> str:
        players = [account.player for account in user.playeraccount_set.all()]
        rows = [(reverse("admin:rounds_player_change", args=[one.pk]), one, one.source) for one in players]
        return format_html_join(", ", '<a href="{}">{}</a> ({})', rows)


@admin.register(Group)
class GroupAdmin(StaffAdmin):
    """The two roles are fixed. A superuser gives them on a user's page."""

    list_display = fields = ("name", "rights", "members")
    ordering = ["name"]

    @admin.display(description=pgettext_lazy("is allowed to", "may"))
    def rights(self, group: Group) -> str:
        return str(ROLE_RIGHTS.get(group.name, ""))

    @admin.display(description=_("members"))
    def members(self, group: Group) -> str:
        users = group.user_set.order_by("username")
        rows = [(reverse("admin:auth_user_change", args=[user.pk]), user.username) for user in users]
        return format_html_join(", ", '<a href="{}">{}</a>', rows)
