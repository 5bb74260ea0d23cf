"""The profiles that ship, each for one server's layout, and what to say of a layout that nobody knows."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rounds.core.profile import Profile
from rounds.reading.stop import Origin, Stop
from rounds.reading.tables.columns import count_known, missing_columns
from rules.engine.messages import Message, listing, quote

FOLDER = Path(__file__).with_name("profiles")
# With fewer headers that we know, a table is not just one of ours with a column missing.
FEWEST_KNOWN = 3


class ShippedProfile(NamedTuple):
    name: str
    # A record that has all of these fields is in this layout.
    recognised_by: frozenset[str]
    # Whether release 1.1 recorded some of its rounds with other content.
    was_misread: bool
    options: dict[str, Any]

    def misread(self) -> Stop:
        """For an import that finds such rounds on record."""
        cause = Message(
            "Some of these rounds are on record with other content. Release 1.1 misread logs of %(name)s, "
            "so if it imported them, replace them.",
            name=self.name,
        )
        return Stop(cause, "replace", "conflict")


@cache
def shipped_profiles() -> dict[str, ShippedProfile]:
    profiles = {}
    for path in sorted(FOLDER.glob("*.toml")):
        options = tomllib.loads(path.read_text(encoding="utf-8"))
        fields, was_misread = frozenset(options.pop("recognised_by")), options.pop("was_misread", False)
        profiles[path.stem] = ShippedProfile(path.stem, fields, was_misread, options)
    return profiles


def recognise(fields: Iterable[str]) -> ShippedProfile | None:
    present = set(fields)
    return next((each for each in shipped_profiles().values() if each.recognised_by <= present), None)


def with_mapping(program: str) -> ShippedProfile | None:
    """For a shipped profile that was given by its name, or saved with a source."""
    return next(
        (each for each in shipped_profiles().values() if each.options["mapping"].strip() == program), None
    )


def unknown_table(origin: Origin, header: Sequence[str], record: str, profile: Profile) -> Stop:
    """Says why no header was found. `record` is the first row as JSON, which shows what the cells hold."""
    names = [name for name in header if name]
    if names and names == [f"#{position}" for position in range(1, len(names) + 1)]:
        cause = Message(
            "This table does not name its columns. Name them by position, like #1=round and #2=played_at, "
            "or let check_log work them out. Its first row is: %(record)s",
            record=record[:500],
        )
        return origin.stop(cause, "columns", "missing_field")
    cause = Message(
        "A required column is missing: %(missing)s. The headers are %(headers)s.",
        missing=listing(missing_columns(header, profile)),
        headers=listing(map(quote, names[:40])),
    )
    if count_known(header, profile.columns) < FEWEST_KNOWN:
        cause = Message(
            "This layout is not one that we recognise. %(cause)s If each row is one hand, say which column "
            "is which. Or let check_log work the layout out, and import with the profile that it saves.",
            cause=cause,
        )
    return origin.stop(cause, "columns", "missing_field")


def unknown_layout(origin: Origin, fields: Sequence[str]) -> Stop:
    cause = Message(
        "This layout is not one that we recognise. Its records have the fields %(fields)s. Let check_log "
        "work it out, and import with the profile that it saves, or with a mapping of your own.",
        fields=listing(map(quote, fields[:40])) or "–",
    )
    return origin.stop(cause, "mapping", "missing_field")
