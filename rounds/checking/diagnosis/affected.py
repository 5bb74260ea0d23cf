"""Which rounds a change of rule can touch, so that it is tried on those alone.

Each round is filed under topics: `all`, `balance` if a cap could apply, `order` if two specials could meet,
`joker` if it has one, `type.KEY` if a hand could be of that type, and `tie.KEY` if two hands could.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

from rounds.checking.diagnosis.observations import Observation
from rules import Hand, HandType
from rules.engine.cards import FIRST_JOKER, HAND_SIZE
from rules.engine.hand_types import KEYS, SPECIAL_TYPES
from rules.engine.options import EXTRA_BASES, RANGES, differences
from rules.engine.presets import CLASSIC_OPTIONS
from rules.engine.type_table import TypeRules, fits, plain_type

# These rules play no special, but define each one as widely as any rule set can.
_WIDEST = TypeRules((), RANGES["five_small_total"][1], RANGES["five_small_card"][1], "any", True, True)
_ANY_TIE = [f"tie.{key}" for key in CLASSIC_OPTIONS["ties"]]
_TOPICS_OF_OPTION = {
    "five_small_total": ["type.five_small"],
    "five_small_card": ["type.five_small"],
    "silver_tens": ["type.silver"],
    "gold_tens": ["type.gold"],
    "ace_high_straight": ["type.straight"],
    "ace_high": _ANY_TIE,
    "suit_order": _ANY_TIE,
    "cap": ["balance"],
    "cap_wins": ["balance"],
    "banker_cap": ["balance"],
    "remainder": ["balance"],
    "jokers": ["joker"],
    "joker_specials": ["joker"],
    "joker_ties": ["joker"],
}


def possible_types(hand: Hand) -> tuple[HandType, ...]:
    """The hand's usual plain type, then every other type that it is under some rule set."""
    a, b, c, d, e = sorted(hand)
    if e >= FIRST_JOKER:
        plain = [card for card in hand if card < FIRST_JOKER]
        return _types_with_jokers(
            tuple(sorted(card // 4 for card in plain)), len({card % 4 for card in plain}) == 1
        )
    return _possible_types(
        (a // 4, b // 4, c // 4, d // 4, e // 4), a % 4 == b % 4 == c % 4 == d % 4 == e % 4
    )


def topics_of(case: Observation) -> Iterator[str]:
    yield "all"
    if case.partial or any(hand.balance is not None for hand in case.hands):
        yield "balance"
    types = Counter(hand_type for hand in case.hands for hand_type in possible_types(hand.cards))
    if any(max(hand.cards) >= FIRST_JOKER for hand in case.hands):
        yield "joker"
    if case.hands_missing and not case.has_banker:
        # The best hand may be a missing one, and so of any type.
        yield from ("order", *(f"type.{key}" for key in KEYS))
    if sum(count for hand_type, count in types.items() if hand_type.is_special) >= 2:
        yield "order"
    for hand_type, hands in types.items():
        yield f"type.{hand_type.key}"
        if hands > 1:
            yield f"tie.{hand_type.tie_key}"


def topics_between(old: Mapping[str, Any], new: Mapping[str, Any]) -> frozenset[str]:
    """Every round that these two judge differently has one of these topics. Both are in normal form."""
    topics = []
    for option, value in differences(new, old).items():
        if option == "specials":
            topics += ["order", *(f"type.{key}" for key in set(value) ^ set(old[option]))]
        elif option == "multipliers":
            topics += [f"type.{key}" for key in value]
        elif option == "ties":
            topics += [f"tie.{key}" for key in value]
        else:
            topics += _TOPICS_OF_OPTION.get(option, ["all"])
    return frozenset(topics)


@cache
def _possible_types(from_zero: tuple[int, ...], one_suit: bool) -> tuple[HandType, ...]:
    ranks = [rank + 1 for rank in from_zero]
    specials = [special for special in SPECIAL_TYPES if fits(special, ranks, one_suit, _WIDEST)]
    plain = (plain_type(ranks, bases) for bases in ((), ("triple",), ("run",), EXTRA_BASES))
    return (*dict.fromkeys(plain), *specials)


@cache
def _types_with_jokers(from_zero: tuple[int, ...], one_suit: bool) -> tuple[HandType, ...]:
    """Always several, so that nobody takes the first for sure."""
    choices = combinations_with_replacement(range(13), HAND_SIZE - len(from_zero))
    found = {HandType.NO_NIU, HandType.NIU_NIU}
    for chosen in choices:
        found.update(_possible_types(tuple(sorted(from_zero + chosen)), one_suit))
    return tuple(sorted(found))
