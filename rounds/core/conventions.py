"""The defaults that fill in what a round leaves unsaid: its source's time zone, rules and codes."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from functools import cached_property, lru_cache, partial
from typing import Self

from rounds.core.profile import Profile
from rounds.core.schedule import Schedule, Setting, as_text
from rounds.core.times import read_time
from rules import Hand, RulesError, RuleSet, parse_amount, parse_hand
from rules.engine.claims import read_claim
from rules.engine.errors import AmbiguousError, OptionError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message, quote
from rules.engine.named import NamedRules
from rules.engine.reading import (
    BettorReaders,
    FieldReader,
    FieldReaders,
    bettor_readers,
    is_list_of_objects,
    seat_readers,
    table_readers,
)
from rules.engine.values import is_scalar, read_role, read_seat, read_text, read_whole, read_yes_no

# More rule sets than a source plays at a time.
RULES_REMEMBERED = 64
_EXPORTED_AMOUNT = re.compile(r"-?[0-9]+\.[0-9]{2}")


@dataclass(frozen=True)
class Conventions:
    rules: NamedRules
    # Finds a stored rule set by name, and by fingerprint if one is given. Raises a RulesError if it cannot.
    find_rules: Callable[[str, str | None], NamedRules]
    # True when `rules` were chosen for these rounds, not just the source's default.
    rules_named: bool = False
    zone: tzinfo | None = None
    profile: Profile = field(default_factory=Profile)
    # The rules by room and date, of which `rules` are the top. None means `rules` for every round.
    schedule: Schedule | None = None
    is_lenient: bool = False
    # A verdict needs only the order of the times. So a check gives a dict here, and a doubt about the zone or
    # the date order is then noted in it by its option, and settled in any one way.
    doubts: dict[str | None, Message] | None = None

    def under(self, schedule: Schedule, *, named: bool = True) -> Self:
        """These conventions with other rules. They count as named only if they leave no choice."""
        schedule = schedule.in_zone(self.zone)
        named = named and schedule.is_settled
        return replace(self, rules=schedule.default, rules_named=named, schedule=schedule, is_lenient=False)

    def lenient(self) -> Self:
        """For reading before the rules are known: they refuse nothing that some rules allow."""
        return replace(self, rules_named=False, schedule=None, is_lenient=True)

    @cached_property
    def round_readers(self) -> FieldReaders:
        return {
            "ref": FieldReader(read_text, repeats=False),
            "played_at": FieldReader(self._time, repeats=False),
            "table": FieldReader(read_text),
            "partial": FieldReader(read_yes_no),
            "hands_dealt": FieldReader(read_whole),
            **table_readers(),
        }

    @cached_property
    def hand_readers(self) -> FieldReaders:
        cards = parse_hand if self.profile.card_codes is None else self._numbered_cards
        return {
            **seat_readers(self.read_amount, cards),
            "seat": FieldReader(read_seat),
            "display_name": FieldReader(read_text),
            "robot": FieldReader(read_yes_no),
            "claimed_type": FieldReader(self._claim),
            "paid": FieldReader(self.read_amount),
            "tax": FieldReader(self.read_amount),
        }

    @cached_property
    def bettor_readers(self) -> BettorReaders:
        return bettor_readers(self.read_amount)

    @cached_property
    def read_amount(self) -> Callable[[object], int]:
        mark = self.profile.decimal_mark
        return partial(_marked_amount, mark) if mark else parse_amount

    def rules_for(self, data: Mapping[str, object], table: str, played_at: datetime | None) -> NamedRules:
        """The rules of a round that names none. `played_at` is None where it could not be read."""
        if not (self.is_lenient or (self.schedule and (self.schedule.overrides or self.schedule.menu))):
            return self.rules
        has_banker = any(map(is_banker, _objects(data, "hands")))
        if self.schedule:
            return self.schedule.choices(Setting(table, played_at, has_banker, data))[0]
        bets = (bet for bettor in _objects(data, "bettors") for bet in _objects(bettor, "bets"))
        return _allowing(has_banker, frozenset(filter(None, (as_text(bet.get("kind")) for bet in bets))))

    def named_rules(self, rules: object, exported_options: object) -> NamedRules | None:
        """Read a round's own `rules`, or the `rules_options` that an export wrote beside their name."""
        if rules in (None, "") and exported_options is None:
            return None
        # Results are cached: every round of an export repeats its options, and checking them is slow.
        key = _spelled(rules, exported_options)
        if key not in self._rules_seen:
            if len(self._rules_seen) >= RULES_REMEMBERED:
                self._rules_seen.clear()
            self._rules_seen[key] = self._read_rules(rules, exported_options)
        return self._rules_seen[key]

    @cached_property
    def _rules_seen(self) -> dict[str, NamedRules]:
        return {}

    def _read_rules(self, rules: object, exported_options: object) -> NamedRules:
        if exported_options is not None:
            rule_set = RuleSet.from_options(exported_options)
            if isinstance(rules, str):
                with suppress(RulesError):
                    return self.find_rules(rules, rule_set.fingerprint)
            return NamedRules.of(rule_set)
        if isinstance(rules, str) and not rules.lstrip().startswith("{"):
            return self.find_rules(rules.strip(), None)
        try:
            return NamedRules.of(RuleSet.from_options(read_json(rules) if isinstance(rules, str) else rules))
        except RulesError as error:
            raise OptionError("unknown_rules", error.message) from None

    def _time(self, value: object) -> datetime:
        # `read_round` holds the time against our clock, which is not asked about a retry.
        doubts = self.doubts or {}
        zone = self.zone or (UTC if "timezone" in doubts else None)
        try:
            return read_time(value, zone, "dmy" if "date_order" in doubts else self.profile.date_order)
        except AmbiguousError as doubt:
            if self.doubts is None or doubt.attr in doubts or (doubt.attr == "timezone" and zone):
                raise
            self.doubts[doubt.attr] = doubt.message
        return self._time(value)

    def _numbered_cards(self, cards: object) -> Hand:
        # Our own exports write text, and must import again whatever the source's scheme.
        exported = Hand.from_canonical(cards) if isinstance(cards, str) else None
        return exported or parse_hand(cards, self.profile.card_codes)

    def _claim(self, claim: object) -> str:
        if not is_scalar(claim):
            raise RulesError("malformed", Message("%(value)s is not text.", value=quote(claim)))
        return read_claim(read_text(str(claim)), self.profile.type_codes)


def is_banker(hand: Mapping[str, object]) -> bool:
    """For a look at a hand before it is read, which is when a role that cannot be read is refused."""
    try:
        return read_role(hand.get("banker") or False)
    except RulesError:
        return False


def _objects(data: Mapping[str, object], key: str) -> list[dict[str, object]]:
    """What is malformed is passed over here, and refused when the round is read."""
    return items if is_list_of_objects(items := data.get(key)) else []


@lru_cache(maxsize=256)
def _allowing(has_banker: bool, kinds: frozenset[str]) -> NamedRules:
    rules = RuleSet.from_options({"base": "classic" if has_banker else "showdown", "jokers": "wild"})
    # No rules allow too many kinds of bet, or too long a name for one.
    with suppress(RulesError):
        rules = rules.changed({"bet_kinds": {kind: {} for kind in sorted(kinds)}})
    return NamedRules.of(rules)


def _marked_amount(mark: str, value: object) -> int:
    # Our own exports write a point, and must import again whatever the source's mark.
    exported = isinstance(value, str) and _EXPORTED_AMOUNT.fullmatch(value)
    return parse_amount(value, "." if exported else mark)


def _spelled(*values: object) -> str:
    try:
        return repr(values)
    except RecursionError:
        raise OptionError("unknown_rules", Message("These rules are nested too deeply.")) from None
