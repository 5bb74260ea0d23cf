"""Who is calling the API. DRF loads these while it sets up its views, so they cannot live in `api`."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from rounds.actor import Actor, actor_for
from rounds.models import ApiKey
from rounds.models.access import token_digest


def valid_key(request: HttpRequest) -> ApiKey | None:
    scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    return ApiKey.objects.filter(digest=token_digest(secret.strip()), revoked_at=None).first()


class ActorAuthentication(authentication.SessionAuthentication):
    """Makes `request.auth` the actor: a key, or else a signed-in user or the holder of a history link."""

    def authenticate(self, request: Request) -> tuple[Any, Actor] | None:
        if key := valid_key(request):
            return None, Actor.of_key(key)
        if request.headers.get("Authorization"):
            raise exceptions.AuthenticationFailed(_("Send a valid key as “Authorization: Bearer KEY”."))
        if not (actor := actor_for(request._request)):
            return None
        self.enforce_csrf(request)
        return request._request.user, actor

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasActor(permissions.BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return bool(request.auth)
