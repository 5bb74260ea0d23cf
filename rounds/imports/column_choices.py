"""Translates between a profile's `columns` and the preview, which has a choice for each header or role."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from rounds.core.profile import IGNORE
from rounds.reading.tables.columns import find_places, locate

# Several headers for one of these are its parts. For any other column they are a mistake.
JOINABLE = ("played_at", "cards")


def choices_of(header: Sequence[str], columns: Mapping[str, str]) -> tuple[dict[int, str], int | None]:
    """Our column at each position, and the position of the header that round numbers restart in."""
    places = find_places(header, columns)
    restart = None
    if len(places.get("round", ())) == 1 and len(places["round"][0]) == 2:
        restart, number = places["round"][0]
        places["round"] = [(number,)]
    chosen = {at: ours for ours, found in places.items() for positions in found for at in positions}
    return chosen, restart


def columns_of(
    header: Sequence[str], chosen: Mapping[int, str], restart: int | None, before: Mapping[str, str]
) -> dict[str, str]:
    """Only what the headers do not say themselves, and whatever `before` says of other files' headers."""
    if (dict(chosen), restart) == choices_of(header, before):
        return dict(before)

    def name(position: int) -> str:
        return header[position] if locate(header[position], header) == [(position,)] else f"#{position + 1}"

    usual = find_places(header, {})
    columns = {theirs: ours for theirs, ours in before.items() if not locate(theirs, header)}
    columns |= {name(at): IGNORE for at in choices_of(header, {})[0] if at not in chosen}
    for ours in dict.fromkeys(chosen.values()):
        positions = [at for at in sorted(chosen) if chosen[at] == ours]
        if len(positions) > 1 and ours not in JOINABLE:
            raise ValidationError(_("Choose only one header for the column %(column)s.") % {"column": ours})
        if ours == "round" and restart is not None:
            positions.insert(0, restart)
        if [sorted(found) for found in usual.get(ours, ())] != [positions]:
            columns["+".join(map(name, positions))] = ours
    return columns


def with_roles(
    columns: Mapping[str, str], offered: Mapping[str, Any], picked: Mapping[str, str]
) -> dict[str, str]:
    """`columns`, and each role for which another path was picked than the one that a layout `offered`."""
    changed = {role: path for role, path in picked.items() if path != (offered[role]["chosen"] or "")}
    given = {path: role for role, path in changed.items() if path}
    if len(given) < sum(map(bool, changed.values())):
        raise ValidationError(_("Choose a field for only one role."))
    dropped = {f"no {role}": role for role, path in changed.items() if not path}
    return {path: role for path, role in columns.items() if role not in changed} | dropped | given
