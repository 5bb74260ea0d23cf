"""A room's rules as one value, with what the engine works out from them once."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache, lru_cache
from types import MappingProxyType
from typing import Any, NamedTuple

from rules.engine.amounts import parse_amount
from rules.engine.cards import SUITS
from rules.engine.errors import OptionError
from rules.engine.hand_types import BY_KEY, PLAIN_TYPES, TYPES, HandType
from rules.engine.messages import Message, listing, quote
from rules.engine.options import BAND_KEYS, differences, expand
from rules.engine.presets import CLASSIC_OPTIONS, PRESETS
from rules.engine.type_table import TypeRules, type_table_for


class Band(NamedTuple):
    """The commission on wins above `over`. `rate` is hundredths of a percent, the rest of a point."""

    over: int
    rate: int
    fixed: int


class RuleSet:
    """One room's rules, as an immutable value. Make one with `preset` or `from_options`."""

    def __init__(self, options: object) -> None:
        full = expand(options)
        self.specials: tuple[HandType, ...] = tuple(BY_KEY[key] for key in full["specials"])
        self.specials_need_niu: tuple[HandType, ...] = tuple(BY_KEY[key] for key in full["specials_need_niu"])
        self.five_small_total: int = full["five_small_total"]
        self.five_small_card: int = full["five_small_card"]
        self.silver_tens: str = full["silver_tens"]
        self.gold_tens: bool = full["gold_tens"]
        self.ace_high_straight: bool = full["ace_high_straight"]
        self.ace_high: str = full["ace_high"]
        self.suit_order: str = full["suit_order"]
        self.deck: str = full["deck"]
        self.extra_bases: tuple[str, ...] = tuple(full["extra_bases"])
        self.jokers: str = full["jokers"]
        self.joker_specials: tuple[HandType, ...] = tuple(BY_KEY[key] for key in full["joker_specials"])
        self.joker_ties: str = full["joker_ties"]
        self.play: str = full["play"]
        self.commission_from: str = full["commission_from"]
        self.commission_on: str = full["commission_on"]
        self.cap: str = full["cap"]
        self.cap_wins: bool = full["cap_wins"]
        self.banker_cap: str = full["banker_cap"]
        self.remainder: str = full["remainder"]
        # Hundredths: of a percent, and of a point.
        self.commission_rate = parse_amount(full["commission_percent"])
        self.unit = parse_amount(full["unit"])
        self.tolerance = parse_amount(full["tolerance"])
        self.commission_bands = tuple(
            Band(*(parse_amount(band[key]) for key in BAND_KEYS)) for band in full["commission_bands"]
        )
        # The commission however it was given: a plain percentage is one band that starts at zero.
        self.bands = (Band(0, self.commission_rate, 0),) if self.commission_rate else self.commission_bands

        self.deck_size = 40 if self.deck == "no_faces" else 52 if self.jokers == "none" else 54
        # Whether a hand and its type are not enough to tell which three cards make its niu.
        self.shapes_splits = self.jokers == "wild" or bool(self.extra_bases)
        self.most_hands = self.deck_size // 5
        self.has_banker = self.play == "banker"
        # Any rules with a banker can settle shared hands, but these have options that only such rounds use.
        self.is_for_shared_hands = self.has_banker and (
            self.commission_on != "net" or bool(full["bet_kinds"])
        )
        # The best hand pays nobody, so only for a banker does a cap on the gross differ from one on the net.
        self.caps_takings = self.has_banker and self.cap_wins and self.banker_cap == "gross"
        # The types in use, weakest first.
        self.ladder = PLAIN_TYPES + self.specials
        # These three are indexed by hand type; a type that is not in use has strength -1.
        self.strengths = tuple(self.ladder.index(kind) if kind in self.ladder else -1 for kind in TYPES)
        self.ties: tuple[str, ...] = tuple(full["ties"][kind.tie_key] for kind in TYPES)
        self.multipliers: tuple[int, ...] = tuple(full["multipliers"][kind.key] for kind in TYPES)
        # Each kind of bet's multipliers, by hand type. A bet without a kind is paid by `multipliers`.
        self.bet_kinds: Mapping[str, tuple[int, ...]] = MappingProxyType(
            {
                name: tuple(table.get(kind.key, self.multipliers[kind]) for kind in TYPES)
                for name, table in sorted(full["bet_kinds"].items())
            }
        )
        self.suit_strengths = tuple(self.suit_order.index(suit) for suit in SUITS)
        self.type_rules = TypeRules(*(getattr(self, option) for option in TypeRules._fields))
        self.type_table = type_table_for(self.type_rules)

        self._full_json, self.canonical_json = json.dumps(full), _canonical(full)
        self.fingerprint = hashlib.sha256(self.canonical_json.encode()).hexdigest()

    @staticmethod
    def preset(name: str) -> "RuleSet":
        if not isinstance(name, str) or name not in PRESETS:
            values = {"name": quote(name), "presets": listing(PRESETS)}
            message = Message("There is no preset %(name)s. The presets are %(presets)s.", **values)
            raise OptionError("unknown_rules", message)
        return _preset(name)

    @staticmethod
    def from_options(options: object) -> "RuleSet":
        return _interned(_canonical(expand(options)))

    def changed(self, change: Mapping[str, Any]) -> "RuleSet":
        """These rules, but for the options that `change` names."""
        return _changed(self, json.dumps(change, default=str)) if change else self

    @property
    def options(self) -> dict[str, Any]:
        """The differences from classic, in normal form."""
        return dict(json.loads(self.canonical_json))

    @property
    def all_options(self) -> dict[str, Any]:
        return dict(json.loads(self._full_json))

    @property
    def preset_name(self) -> str | None:
        return next((name for name in PRESETS if _preset(name) == self), None)

    def __setattr__(self, name: str, value: object) -> None:
        # Instances are reused, so a change would reach every other user of the same rules.
        if hasattr(self, "fingerprint"):
            raise AttributeError("A RuleSet cannot be changed; make another with from_options().")
        super().__setattr__(name, value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleSet) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __reduce__(self) -> tuple[object, ...]:
        return _interned, (self.canonical_json,)

    def __repr__(self) -> str:
        return f"RuleSet.from_options({self.options})"


def _canonical(full: dict[str, Any]) -> str:
    return json.dumps(differences(full, CLASSIC_OPTIONS), sort_keys=True, separators=(",", ":"))


@lru_cache(maxsize=4096)
def _changed(rules: RuleSet, change_json: str) -> RuleSet:
    change, onto = json.loads(change_json), rules.all_options
    if change.get("play") == "best_hand":
        # Without a banker every tie needs a winner.
        onto["ties"] |= {key: "high_card" for key, rule in onto["ties"].items() if rule in ("banker", "push")}
    return _interned(_canonical(expand(change, onto)))


@lru_cache(maxsize=64)
def _interned(canonical_json: str) -> RuleSet:
    """Equal rules share one instance, and with it the hand types already worked out."""
    return RuleSet(json.loads(canonical_json))


@cache
def _preset(name: str) -> RuleSet:
    return RuleSet.from_options(PRESETS[name])


CLASSIC = RuleSet.preset("classic")
