"""Finds a source, and says how its rounds are read."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.profile import Profile
from rounds.core.schedule import Schedule
from rounds.core.times import read_zone
from rounds.models import Round, Source
from rules import RulesError
from rules.engine.messages import Message, listing, printable, quote
from rules.engine.named import NamedRules
from rules.queries import find_rules


def find_source(name: str) -> Source:
    """Find a source by name for a command, which may see every source."""
    source = Source.objects.filter(name=printable(name)).first()
    if source is None:
        message = Message(
            "There is no source %(name)s. The sources are %(sources)s; add_source makes another.",
            name=quote(name),
            sources=listing(Source.objects.values_list("name", flat=True)),
        )
        raise RulesError("not_found", message, "source")
    return source


def schedule_of(source: Source) -> Schedule:
    schedule = Schedule.from_options(source.schedule, find_rules(source.rules))
    return schedule.in_zone(read_zone(source.timezone) if source.timezone else None)


def held_rules(source: Source) -> Schedule | None:
    """None for a source that only has the rules that every new one starts with, and has not used them."""
    is_untouched = source.rules == Source().rules and not source.schedule
    if is_untouched and not (source.pk and Round.objects.filter(source=source).exists()):
        return None
    return schedule_of(source)


def conventions_of(
    source: Source,
    *,
    rules: NamedRules | Schedule | None = None,
    timezone: str | None = None,
    profile: Mapping[str, Any] | None = None,
) -> Conventions:
    """How to read rounds for this source. What is given here overrides what is saved on it."""
    zone = timezone or source.timezone
    schedule = Schedule(rules) if isinstance(rules, NamedRules) else rules or schedule_of(source)
    conventions = Conventions(
        rules=schedule.default,
        # Each name is looked up once, so that a whole batch or file is read under one version.
        find_rules=lru_cache(maxsize=256)(find_rules),
        zone=read_zone(zone) if zone else None,
        profile=Profile.from_options({**source.profile, **(profile or {})}),
    )
    return conventions.under(schedule, named=rules is not None)
