import secrets

from django.db.models import QuerySet
from django.utils import timezone

from rounds.drafts.values import read_text
from rounds.models import ApiKey, Source
from rounds.models.access import token_digest
from rounds.queries.scope import Scope
from rounds.services.errors import require
from rules import RulesError
from rules.engine.messages import Message


def create_key(*, source: Source, name: str, scope: str, actor: Scope) -> tuple[ApiKey, str]:
    """The stored key and its secret, which cannot be had again."""
    require(actor.is_operator)
    if not (name := read_text(name)):
        raise RulesError(
            "missing_field", Message("A key needs a name, such as the program that uses it."), "name"
        )
    # The prefix lets secret scanners find a leaked key, and keeps it from starting with a dash.
    secret = f"niuniu_{secrets.token_urlsafe(32)}"
    access = ApiKey.Access(scope)
    key = ApiKey.objects.create(
        source=source, name=name, scope=access, digest=token_digest(secret), by=actor.by
    )
    return key, secret


def revoke_keys(*, keys: QuerySet[ApiKey], actor: Scope) -> int:
    """How many still worked. The rows stay, because the log names keys as authors."""
    require(actor.is_operator)
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())
