import secrets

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
