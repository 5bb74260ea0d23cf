"""Who is calling the API. DRF loads these while it sets up its views, so they cannot live in `api`."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from rounds.actor import actor_for
from rounds.models import ApiKey
from rounds.models.access import token_digest


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey] | None:
        header = request.headers.get("Authorization", "")
        if not header:
            return None
        scheme, _space, secret = header.partition(" ")
        key = ApiKey.objects.filter(digest=token_digest(secret.strip()), revoked_at=None).first()
        if scheme.lower() != "bearer" or key is None:
            raise exceptions.AuthenticationFailed(_("Send a valid key as “Authorization: Bearer KEY”."))
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BrowserAuthentication(authentication.SessionAuthentication):
    """A signed-in user, or the holder of a history link."""

    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        if not actor_for(request._request):
            return None
        self.enforce_csrf(request)
        return request._request.user, None


class HasActor(permissions.BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.successful_authenticator is not None
