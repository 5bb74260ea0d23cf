"""Accounts and roles. Nobody is deleted or renamed, because the log names people by their username."""

from typing import Any

from axes.utils import reset as lift_pause
from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as stock
from django.contrib.auth import forms as stock_forms
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from rounds.accounts.services import link_player
from rounds.actor import actor_for, has_role, is_superuser, may_manage
from rounds.models import Player
from rounds.models.access import AUDITORS, OPERATORS
from rounds.web.admin import ROW_ID, StaffAdmin
from rules.engine.messages import listing

ROLE_NAMES = {AUDITORS: _("Auditors"), OPERATORS: _("Operators")}
ROLE_RIGHTS = {
    AUDITORS: _("See everything, work findings and disputes, and make history links."),
    OPERATORS: _(
        "See everything; record, deal, import and withdraw rounds; manage sources, rule sets, keys and "
        "players' accounts; make history links."
    ),
}

admin.site.unregister([User, Group])


class RolesField(forms.ModelMultipleChoiceField[Group]):
    def __init__(self) -> None:
        roles = Group.objects.filter(name__in=ROLE_NAMES).order_by("name")
        super().__init__(roles, label=_("Roles"), required=False, widget=forms.CheckboxSelectMultiple)

    def label_from_instance(self, group: Group) -> str:
        return str(ROLE_NAMES[group.name])


class NewUserForm(stock_forms.AdminUserCreationForm[User]):
    # Set when the account is made from a player's page.
    player = forms.ModelChoiceField(
        Player.objects.all(), label=_("Sees the rounds of"), required=False, widget=forms.HiddenInput
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # An account that can read someone's rounds must never be made unawares.
        given = str(self["player"].value() or "")
        if ROW_ID.fullmatch(given) and (player := Player.objects.filter(pk=given).first()):
            choices = [(given, f"{player} ({player.source})"), ("", _("Nobody"))]
            self.fields["player"].widget = forms.Select(choices=choices)


@admin.register(User)
class UserAdmin(StaffAdmin, stock.UserAdmin[User]):
    form = forms.ModelForm
    add_form = NewUserForm
    list_display = ["username", "roles", "players", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    search_fields = ["username", "email"]
    actions = ["lift_pauses"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return actor_for(request).is_operator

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
            link_player(user=obj, player=player, actor=actor_for(request))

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
        rows = [
            (reverse("admin:rounds_player_change", args=[player.pk]), player, player.source)
            for player in players
        ]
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
