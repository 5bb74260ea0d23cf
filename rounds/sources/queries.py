"""Finds a source, and says how its rounds are read."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.profile import Profile
from rounds.core.times import read_zone
from rounds.models import Source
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


def conventions_of(
    source: Source,
    *,
    rules: NamedRules | None = None,
    timezone: str | None = None,
    profile: Mapping[str, Any] | None = None,
) -> Conventions:
    """How to read rounds for this source. What is given here overrides what is saved on it."""
    zone = timezone or source.timezone
    return Conventions(
        rules=rules or find_rules(source.rules),
        # Each name is looked up once, so that a whole batch or file is read under one version.
        find_rules=lru_cache(maxsize=256)(find_rules),
        rules_named=rules is not None,
        zone=read_zone(zone) if zone else None,
        profile=Profile.from_options({**source.profile, **(profile or {})}),
    )
