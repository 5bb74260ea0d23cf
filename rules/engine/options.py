"""Checks a rule set's options and brings them to one normal form, in which every option is spelled out."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from itertools import permutations
from typing import Any

from rules.engine.amounts import LARGEST_AMOUNT, POINT
from rules.engine.cards import SUITS
from rules.engine.errors import OptionError
from rules.engine.hand_types import BY_KEY, SPECIAL_KEYS, SPECIAL_TYPES
from rules.engine.labels import CHOICE_LABELS
from rules.engine.messages import Message, listing, quote
from rules.engine.presets import CLASSIC_OPTIONS, PRESETS

# An option that is one of some words has exactly the words that have labels.
CHOICES = {option: tuple(labels) for option, labels in CHOICE_LABELS.items()}
TIE_RULES, EXTRA_BASES, UNITS = map(CHOICES.pop, ("ties", "extra_bases", "unit"))
TYPES_WITH_SETS = ("bomb", "full_house")
RANGES = {"five_small_total": (5, 15), "five_small_card": (2, 10)}
MULTIPLIER_RANGE = (1, 100)
SUIT_ORDERS = tuple("".join(order) for order in permutations(SUITS))
HIGHEST_COMMISSION = 50
# The options that are a number with two decimals, and the keys of a band, each with its highest value.
NUMBERS = {"commission_percent": HIGHEST_COMMISSION, "tolerance": 100}
BAND_KEYS = {"over": LARGEST_AMOUNT // POINT, "percent": HIGHEST_COMMISSION, "fixed": LARGEST_AMOUNT // POINT}
_TWO_PLACES = re.compile(r"[0-9]{1,11}(\.[0-9]{1,2}0*)?")
_NO_PERCENT = CLASSIC_OPTIONS["commission_percent"]
MOST_BANDS = 20
MOST_BET_KINDS = 10
LONGEST_KIND = 30
# These tables merge with the base's key by key. Every other option replaces the base's value.
MERGED = ("ties", "multipliers")
# What a house sets for all its games. A change of `base` keeps these, unless the preset has its own.
HOUSE_OPTIONS = (
    *("commission_percent", "commission_bands", "commission_from", "commission_on", "unit", "tolerance"),
    *("cap", "cap_wins", "banker_cap", "remainder", "suit_order"),
)
# What a rules file may hold beside one rule set. `rounds.core.schedule` reads these.
SCHEDULE_KEYS = ("room", "open", "expected", "cancelled", "menu", "override")
# What a schedule may leave open: an option, one entry of a table, or whether a special counts.
OPEN_KEYS = (
    *(key for key in CLASSIC_OPTIONS if key not in MERGED),
    *(f"{key}.{name}" for key in MERGED for name in CLASSIC_OPTIONS[key]),
    *(f"specials.{key}" for key in SPECIAL_KEYS),
)


def expand(options: object, onto: Mapping[str, Any] = CLASSIC_OPTIONS) -> dict[str, Any]:
    """`onto` is in normal form, and gives whatever the options do not name. The result shares its values."""
    if not isinstance(options, Mapping):
        message = Message("Rules are a name or a table of options, not %(value)s.", value=quote(options))
        raise OptionError("unknown_rules", message)
    if "base" in options:
        full = expand(PRESETS[_choice("base", options["base"], list(PRESETS))])
        full |= {key: onto[key] for key in HOUSE_OPTIONS if full[key] == CLASSIC_OPTIONS[key]}
        if full["commission_percent"] != onto["commission_percent"]:
            full["commission_bands"] = []
    else:
        full = dict(onto)
    if "commission_percent" in options:
        full["commission_bands"] = []
    for key, value in options.items():
        if key in MERGED:
            full[key] = full[key] | (_ties(value) if key == "ties" else _multipliers(key, value))
        elif key != "base":
            full[key] = _single(key, value)
    # Bands take the place of a percentage that comes from the base. Giving both is a mistake.
    if full["commission_bands"] and full["commission_percent"] != _NO_PERCENT:
        if "commission_percent" in options:
            wanted = Message("0 where there are commission_bands")
            raise _invalid("commission_percent", options["commission_percent"], wanted)
        full["commission_percent"] = _NO_PERCENT
    _check_together(full)
    return full


def _check_together(full: Mapping[str, Any]) -> None:
    if full["jokers"] != "none" and full["deck"] != "full":
        raise _invalid("jokers", full["jokers"], Message("none in the 40-card deck"))
    if full["joker_ties"] == "as_replaced" and full["jokers"] != "wild":
        wanted = Message("joker_wins or natural_wins unless jokers are wild")
        raise _invalid("joker_ties", "as_replaced", wanted)
    for name, rule in full["ties"].items() if full["play"] == "best_hand" else ():
        unused = name in BY_KEY and BY_KEY[name].is_special and name not in full["specials"]
        if rule in ("banker", "push") and not unused:
            wanted = Message("a rule that compares cards, because best_hand has no banker and no push")
            raise _invalid(f"ties.{name}", rule, wanted)


def differences(full: Mapping[str, Any], other: Mapping[str, Any]) -> dict[str, Any]:
    """The options that turn `other` into `full`; both are in normal form."""
    return {
        key: {name: entry for name, entry in value.items() if entry != other[key][name]}
        if key in MERGED
        else value
        for key, value in full.items()
        if value != other[key]
    }


def _single(key: str, value: object) -> object:
    if key not in CLASSIC_OPTIONS:
        raise _unknown_key(key, [*CLASSIC_OPTIONS, "base"])
    if key in CHOICES:
        return _choice(key, value, CHOICES[key])
    if key in RANGES:
        return _whole(key, value, *RANGES[key])
    if key in NUMBERS:
        return _number(key, value, NUMBERS[key])
    if key == "specials":
        return _specials(key, value)
    if key in ("joker_specials", "specials_need_niu"):
        # Their order means nothing, so it must not change the fingerprint.
        return sorted(_specials(key, value), key=BY_KEY.__getitem__)
    if key == "extra_bases":
        if not isinstance(value, list | tuple):
            raise _invalid(key, value, Message("a list of triple, run or both"))
        return sorted({_choice(key, base, EXTRA_BASES) for base in value}, key=EXTRA_BASES.index)
    if key == "suit_order":
        if not isinstance(value, str) or sorted(value.upper()) != sorted(SUITS):
            raise _invalid(key, value, Message("the letters D, C, H and S in some order"))
        return value.upper()
    if key == "unit":
        if (unit := _two_places(value, 1)) not in UNITS:
            raise _invalid(key, value, Message("1 or 0.01"))
        return unit
    if key == "commission_bands":
        return _bands(value)
    if key == "bet_kinds":
        return _bet_kinds(value)
    if not isinstance(value, bool):
        raise _invalid(key, value, Message("true or false"))
    return value


def _specials(key: str, value: object) -> list[str]:
    if not isinstance(value, list | tuple):
        raise _invalid(key, value, Message("a list of special types, lowest first"))
    by_code = {int(special): special.key for special in SPECIAL_TYPES}
    names = (by_code.get(name, name) if isinstance(name, int) else name for name in value)
    keys = [_choice(key, name, SPECIAL_KEYS) for name in names]
    if len(set(keys)) != len(keys):
        raise _invalid(key, ", ".join(keys), Message("a list that names each type once"))
    return keys


def _multipliers(key: str, value: object) -> dict[str, int]:
    return {
        name: _whole(f"{key}.{name}", number, *MULTIPLIER_RANGE)
        for name, number in _table(key, value, CLASSIC_OPTIONS["multipliers"]).items()
    }


def _bet_kinds(value: object) -> dict[str, dict[str, int]]:
    key = "bet_kinds"
    if not isinstance(value, Mapping) or len(value) > MOST_BET_KINDS:
        wanted = Message("a table of up to %(most)s multiplier tables, by name", most=MOST_BET_KINDS)
        raise _invalid(key, value, wanted)
    for name in value:
        # A bet must be able to name it, and text from a round is read without outer spaces, and in NFC.
        is_text = isinstance(name, str) and 0 < len(name) <= LONGEST_KIND and name.isprintable()
        if not is_text or name != unicodedata.normalize("NFC", name.strip()):
            wanted = Message(
                "keyed by names of 1 to %(most)s characters, without outer spaces", most=LONGEST_KIND
            )
            raise _invalid(key, name, wanted)
    return {name: _multipliers(f"{key}.{name}", table) for name, table in value.items()}


def _bands(value: object) -> list[dict[str, str]]:
    key = "commission_bands"
    if not isinstance(value, list | tuple) or len(value) > MOST_BANDS:
        raise _invalid(key, value, Message("a list of up to %(most)s bands", most=MOST_BANDS))
    bands: list[dict[str, str]] = []
    for position, given in enumerate(value):
        at = f"{key}.{position}"
        if not isinstance(given, Mapping) or "over" not in given:
            raise _invalid(at, given, Message("a table with over, and percent or fixed"))
        _table(at, given, BAND_KEYS)
        band = {name: _number(f"{at}.{name}", given.get(name, 0), most) for name, most in BAND_KEYS.items()}
        if bands and Decimal(band["over"]) <= Decimal(bands[-1]["over"]):
            wanted = Message("above the %(over)s of the band before it", over=bands[-1]["over"])
            raise _invalid(f"{at}.over", band["over"], wanted)
        bands.append(band)
    return bands


def _ties(value: object) -> dict[str, str]:
    without_sets = [rule for rule in TIE_RULES if rule != "set_rank"]
    if isinstance(value, str):
        rule = _choice("ties", value, without_sets)
        return {name: rule for name in CLASSIC_OPTIONS["ties"] if name not in TYPES_WITH_SETS}
    return {
        name: _choice(f"ties.{name}", rule, TIE_RULES if name in TYPES_WITH_SETS else without_sets)
        for name, rule in _table("ties", value, CLASSIC_OPTIONS["ties"]).items()
    }


def _table(key: str, value: object, names: Collection[str]) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        raise _invalid(key, value, Message("a table by hand type"))
    for name in value:
        if name not in names:
            raise _unknown_key(f"{key}.{name}", [f"{key}.{known}" for known in names])
    return value


def _choice(key: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _invalid(key, value, Message("one of %(choices)s", choices=listing(choices)))
    return str(value)


def _whole(key: str, value: object, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise _invalid(key, value, Message("a whole number from %(low)s to %(high)s", low=low, high=high))
    return value


def _number(key: str, value: object, highest: int) -> str:
    if (number := _two_places(value, highest)) is None:
        wanted = Message("a number from 0 to %(highest)s with two decimals at most", highest=f"{highest:,}")
        raise _invalid(key, value, wanted)
    return number


def _two_places(value: object, highest: int) -> str | None:
    # Python refuses to write an enormous integer as text.
    if type(value) is int and not 0 <= value <= highest:
        return None
    is_number = isinstance(value, str | int | float | Decimal) and _TWO_PLACES.fullmatch(str(value))
    return f"{Decimal(str(value)):.2f}" if is_number and Decimal(str(value)) <= highest else None


def _invalid(key: str, value: object, wanted: Message) -> OptionError:
    cause = Message("%(key)s must be %(wanted)s, not %(value)s.", key=key, wanted=wanted, value=quote(value))
    return OptionError("unknown_rules", cause, key)


def _unknown_key(key: object, known: Sequence[str]) -> OptionError:
    cause = Message("There is no option %(key)s.", key=quote(key))
    if close := get_close_matches(str(key)[:100], known, n=1):
        cause = Message("There is no option %(key)s. Did you mean %(close)s?", key=quote(key), close=close[0])
    return OptionError("unknown_rules", cause, quote(key)[1:-1])
