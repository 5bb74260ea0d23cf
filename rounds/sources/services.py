"""Adds and changes sources."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction

from rounds.actor import Actor, require
from rounds.core.schedule import Schedule, as_json
from rounds.ledger.derived import rebuild_totals
from rounds.ledger.log import open_log, start_log
from rounds.models import Source
from rounds.models.access import AUDITORS, OPERATORS
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import conventions_of
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.engine.values import read_text
from rules.services import ensure_stored


def add_source(
    *,
    name: str,
    actor: Actor,
    timezone: str = "",
    rules: str | Schedule = "classic",
    profile: Mapping[str, Any] | None = None,
) -> Source:
    require(actor.is_operator)
    source = Source(name=read_source_name(name), timezone=timezone, profile=dict(profile or {}))
    try:
        with transaction.atomic():
            _save(source, rules, actor)
            start_log(source)
    except IntegrityError:
        message = Message("There is already a source %(name)s.", name=quote(name))
        raise RulesError("conflict", message, "name") from None
    return source


def change_source(
    *,
    source: Source,
    actor: Actor,
    timezone: str | None = None,
    rules: str | Schedule | None = None,
    profile: Mapping[str, Any] | None = None,
) -> Source:
    """Change what is given. Rounds already recorded keep their instants and their rules.

    A name for `rules` changes only the default rules, and a schedule replaces the rules by room and date too.
    A new zone moves the days, so the totals are counted again while the source's writers wait.
    """
    require(actor.is_operator)
    with open_log(source, actor.by) as log:
        old_zone = str(log.source.zone)
        log.source.timezone = log.source.timezone if timezone is None else timezone
        log.source.profile = log.source.profile if profile is None else profile
        _save(log.source, rules, actor, ["timezone", "profile", "rules", "schedule"])
        if str(log.source.zone) != old_zone:
            rebuild_totals(log)
    return log.source


def _save(
    source: Source, rules: str | Schedule | None, actor: Actor, fields: list[str] | None = None
) -> None:
    if isinstance(rules, Schedule):
        if rules.default.is_unnamed:
            ensure_stored(rules=rules.default, by=actor.by)
        source.rules, source.schedule = rules.default.name, as_json(rules.sections)
    elif rules is not None:
        source.rules = rules
    # This refuses a zone, rules or a profile that cannot be read.
    conventions_of(source)
    source.save(update_fields=fields)


def read_source_name(name: str) -> str:
    name = read_text(name)
    # The name has to fit in one segment of a URL.
    if name in ("", ".", "..") or "/" in name or not name.isprintable():
        cause = Message("A source needs a printable name, without a slash in it, and other than “.” or “..”.")
        raise RulesError("bad_value", cause, "name")
    return name


def ensure_defaults() -> None:
    """Create the two staff groups and the default source, unless they exist."""
    for name in (AUDITORS, OPERATORS):
        Group.objects.get_or_create(name=name)
    if not Source.objects.filter(name=DEFAULT_SOURCE).exists():
        add_source(name=DEFAULT_SOURCE, actor=Actor.of_command("migrate"))
