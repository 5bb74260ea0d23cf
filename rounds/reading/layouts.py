"""The profiles that ship, each for one server's layout, and what to say of a layout that nobody knows."""

import re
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
    numbered = [re.sub("[0-9]+", "", name) for name in names if re.search("[0-9]", name)]
    has_round_in_row = bool(re.search(r': "(\{\\"|\[[{\[]|\[\\?"?-?[0-9]{3})', record)) or len(numbered) > 6
    if names and all(re.fullmatch("#[0-9]+", name) for name in names):
        cause = Message(
            "This dump does not name its columns. Name them by position, like #1=round and #2=played_at, "
            "or write a mapping. Its first row is: %(record)s",
            record=record[:500],
        )
        return origin.stop(cause, "columns", "missing_field")
    missing = missing_columns(header, profile)
    if has_round_in_row and "cards" in missing:
        return unknown_layout(origin, names)
    cause = Message(
        "A required column is missing: %(missing)s. The headers are %(headers)s.",
        missing=listing(missing),
        headers=listing(map(quote, names[:40])),
    )
    if count_known(header, profile.columns) < 3:
        cause = Message(
            "This layout is not one that we recognise. %(cause)s If each row is one hand, say which column "
            "is which. If not, write a profile with a mapping.",
            cause=cause,
        )
    return origin.stop(cause, "columns", "missing_field")


def unknown_layout(origin: Origin, fields: Sequence[str]) -> Stop:
    cause = Message(
        "This layout is not one that we recognise. Its records have the fields %(fields)s. Write a profile "
        "with a mapping, a short jq program that turns one record into a round: the page on importing has "
        "examples. Profiles ship for %(shipped)s.",
        fields=listing(map(quote, fields[:40])) or "–",
        shipped=listing(shipped_profiles()),
    )
    return origin.stop(cause, "mapping", "missing_field")
