"""How a source's files are read, and the imports that have been made."""

from collections.abc import Mapping
from typing import Any

from rounds.drafts.profile import IGNORE, Profile
from rounds.models import Source
from rounds.queries.sources import conventions_of
from rounds.reading.options import Reading
from rules.engine.named import NamedRules


def reading_of(
    source: Source,
    *,
    rules: NamedRules | None = None,
    timezone: str | None = None,
    profile: Mapping[str, Any] | None = None,
    chosen: Mapping[str, Any] | None = None,
) -> Reading:
    """The source's own profile, under a `profile` from a file, under the options `chosen` for this file."""
    layers = [source.profile, {} if profile is None else profile, chosen or {}]
    options: dict[str, Any] = {}
    for layer in layers:
        columns = Profile.from_options(layer).columns
        replaced = set(columns.values()) - {IGNORE}
        kept = {theirs: ours for theirs, ours in options.get("columns", {}).items() if ours not in replaced}
        options |= {**layer, "columns": kept | dict(columns)}
    conventions = conventions_of(source, rules=rules, timezone=timezone, profile=options)
    return Reading(conventions, Profile.from_options(chosen or {}))
