"""Finds rule sets by name, and their odds."""

import re
from collections.abc import Iterable
from itertools import chain

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from rules import RuleSet
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, printable, quote
from rules.engine.named import NamedRules
from rules.engine.odds import Census, Odds, census_key, shipped_censuses
from rules.engine.presets import LATER_PRESETS, PRESETS
from rules.models import RuleVersion, StoredOdds


def find_rules(name: str, fingerprint: str | None = None, *, up_to: int | None = None) -> NamedRules:
    """A preset or the newest stored version of a name; with a fingerprint, the newest that has it.

    `up_to` is the id of a stored version. Any that were stored after it are passed over.
    """
    if means_preset(name) and fingerprint in (None, RuleSet.preset(name).fingerprint):
        return NamedRules.preset(name)
    versions = versions_of(name) if up_to is None else versions_of(name).filter(pk__lte=up_to)
    stored = (versions.filter(fingerprint=fingerprint) if fingerprint else versions).first()
    if stored is None:
        values = {"name": quote(name), "presets": listing(PRESETS)}
        message = Message("There is no rule set %(name)s. The presets are %(presets)s.", **values)
        raise OptionError("unknown_rules", message)
    return stored.named


def means_preset(name: str) -> bool:
    return name in PRESETS and not (
        name in LATER_PRESETS and _taken_from_presets().filter(name=name).exists()
    )


def _taken_from_presets() -> QuerySet[RuleVersion]:
    """A room's own rules keep a name that they had before a preset took it."""
    fingerprints = [RuleSet.preset(name).fingerprint for name in LATER_PRESETS]
    return RuleVersion.objects.filter(name__in=LATER_PRESETS).exclude(fingerprint__in=fingerprints)


def find_version(name: str, version: int | str | None = None) -> NamedRules | None:
    """That version of a name, or its newest. One that comes from an address may be empty, or no number."""
    if version and not re.fullmatch("[0-9]{1,9}", str(version)):
        return None
    if means_preset(name):
        return NamedRules.preset(name) if int(version or 1) == 1 else None
    stored = (versions_of(name).filter(version=int(version)) if version else versions_of(name)).first()
    return stored.named if stored else None


def versions_of(name: str) -> QuerySet[RuleVersion]:
    return RuleVersion.objects.filter(name=printable(name)).order_by("-version")


def presets() -> list[NamedRules]:
    taken = set(_taken_from_presets().values_list("name", flat=True))
    return [NamedRules.preset(name) for name in PRESETS if name not in taken]


def newest_versions() -> QuerySet[RuleVersion]:
    """The newest version of each stored name, presets aside."""
    newer = RuleVersion.objects.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    own = ~Q(name__in=PRESETS) | Q(pk__in=_taken_from_presets())
    return RuleVersion.objects.filter(~Exists(newer), own).order_by("name")


def rule_sets_after(name: str | None, limit: int) -> list[NamedRules]:
    """The presets in their own order and then the stored names by alphabet, from after this name."""
    stored, first = newest_versions(), presets()
    if name in (names := [preset.name for preset in first]):
        first = first[names.index(name) + 1 :]
    elif name:
        stored, first = stored.filter(name__gt=printable(name)), []
    return (first + [version.named for version in stored[:limit]])[:limit]


def house_rules() -> list[NamedRules]:
    """The rule sets that staff gave a name, as opposed to options that arrived with a round."""
    return [stored.named for stored in newest_versions().exclude(name=F("fingerprint"))]


def known_odds(rule_sets: Iterable[RuleSet]) -> dict[RuleSet, Odds]:
    """The odds that are shipped or stored. This never counts any, so it is safe to do for a stranger."""
    keys = {rules: census_key(rules) for rules in rule_sets}
    censuses = dict(shipped_censuses())
    missing = chain(*((key, rules.fingerprint) for rules, key in keys.items() if key not in censuses))
    stored = StoredOdds.objects.in_bulk(set(missing))
    censuses |= {key: Census(**stored[key].figures) for key in stored.keys() & keys.values()}
    # Rule sets that differ only in commission or caps have the very same odds.
    alike: dict[object, Odds] = {}
    found = {}
    for rules, key in keys.items():
        if key in censuses:
            if (terms := (key, rules.ties, rules.multipliers)) not in alike:
                alike[terms] = censuses[key].odds(rules)
            found[rules] = alike[terms]
        elif rules.fingerprint in stored:
            found[rules] = Odds(**stored[rules.fingerprint].figures)
    return found
