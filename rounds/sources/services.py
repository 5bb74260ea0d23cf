"""Adds and changes sources."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction

from rounds.actor import Actor, require
from rounds.core.profile import Profile
from rounds.core.schedule import Schedule, as_json
from rounds.core.times import read_zone
from rounds.ledger.derived import rebuild_totals
from rounds.ledger.log import open_log, start_log
from rounds.models import Source
from rounds.models.access import AUDITORS, OPERATORS
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import schedule_of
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
            _set_rules(source, rules, actor)
            check_source(source)
            source.save()
            start_log(source)
    except IntegrityError:
        raise RulesError(
            "conflict", Message("There is already a source %(name)s.", name=quote(name)), "name"
        ) from None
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
    changes = {"timezone": timezone, "profile": profile}
    with open_log(source, actor.by) as log:
        old_zone = str(log.source.zone)
        for field, value in changes.items():
            if value is not None:
                setattr(log.source, field, value)
        if rules is not None:
            _set_rules(log.source, rules, actor)
        check_source(log.source)
        log.source.save(update_fields=[*changes, "rules", "schedule"])
        if str(log.source.zone) != old_zone:
            rebuild_totals(log)
    return log.source


def _set_rules(source: Source, rules: str | Schedule, actor: Actor) -> None:
    if isinstance(rules, str):
        source.rules = rules
        return
    if rules.default.is_unnamed:
        ensure_stored(rules=rules.default, by=actor.by)
    source.rules, source.schedule = rules.default.name, as_json(rules.sections)


def read_source_name(name: str) -> str:
    name = read_text(name)
    # The name has to fit in one segment of a URL.
    if name in ("", ".", "..") or "/" in name or not name.isprintable():
        raise RulesError(
            "bad_value",
            Message("A source needs a printable name, without a slash in it, and other than “.” or “..”."),
            "name",
        )
    return name


def check_source(source: Source) -> None:
    if source.timezone:
        read_zone(source.timezone)
    schedule_of(source)
    Profile.from_options(source.profile)


def ensure_defaults() -> None:
    """Create the two staff groups and the default source, unless they exist."""
    for name in (AUDITORS, OPERATORS):
        Group.objects.get_or_create(name=name)
    if not Source.objects.filter(name=DEFAULT_SOURCE).exists():
        add_source(name=DEFAULT_SOURCE, actor=Actor.of_command("migrate"))
