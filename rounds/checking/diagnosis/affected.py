"""Which rounds a change of rule can touch, so that it is tried on those alone.

An option is named as a schedule's `open` names it: `cap`, `ties.gold`, `specials.gold` for whether that hand
counts, and `specials` for their order.

Each round is filed under topics: `all`; `shared`; `balance` if a cap could apply; `order` if two specials
could meet; `joker` if it has one; `type.KEY` if a hand of that type could win; `tie.KEY` if two could meet;
and `suit` if the top cards of such a tie could be of one rank.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from math import inf
from typing import Any

from rounds.core.draft import Draft
from rules import Hand, HandType, RuleSet
from rules.engine.cards import FIRST_JOKER, HAND_SIZE, JOKER_RANK
from rules.engine.hand_types import KEYS, PLAIN_TYPES, SPECIAL_TYPES, TYPES
from rules.engine.options import EXTRA_BASES, MERGED, RANGES
from rules.engine.type_table import TypeRules, fits, plain_type

# These rules play no special, but define each one as widely as any rule set can.
_WIDEST = TypeRules((), RANGES["five_small_total"][1], RANGES["five_small_card"][1], "any", True, True)
DEFINED_BY = {
    "silver": ("silver_tens",),
    "gold": ("gold_tens",),
    "five_small": ("five_small_total", "five_small_card"),
    "straight": ("ace_high_straight",),
    "straight_flush": ("ace_high_straight",),
}
_OPTIONS_OF_TOPIC = {
    "all": (
        *("play", "deck", "extra_bases", "bet_kinds", "unit", "tolerance"),
        *("commission_percent", "commission_bands", "commission_from"),
    ),
    "shared": ("commission_on",),
    "balance": ("cap", "cap_wins", "banker_cap", "remainder"),
    "order": ("specials",),
    "joker": ("jokers", "joker_specials", "joker_ties"),
    "suit": ("suit_order",),
    **{f"tie.{kind.tie_key}": (f"ties.{kind.tie_key}", "ace_high") for kind in TYPES},
    **{f"type.{plain.key}": (f"multipliers.{plain.key}",) for plain in PLAIN_TYPES},
    **{
        f"type.{key}": (
            f"multipliers.{key}",
            f"specials.{key}",
            "specials_need_niu",
            *DEFINED_BY.get(key, ()),
        )
        for key in (special.key for special in SPECIAL_TYPES)
    },
}
_TYPE_TOPICS = [f"type.{key}" for key in KEYS]
SPECIAL_TOPICS = {_TYPE_TOPICS[special] for special in SPECIAL_TYPES}


@lru_cache(maxsize=256)
def options_of(rules: RuleSet) -> Mapping[str, Any]:
    return rules.all_options


def settings_of(rules: RuleSet) -> dict[str, object]:
    """The value of each option. A type's multipliers are those for every kind of bet."""
    options = options_of(rules)
    pays = zip(KEYS, zip(rules.multipliers, *rules.bet_kinds.values(), strict=True), strict=True)
    return {
        **{option: value for option, value in options.items() if option not in MERGED},
        **{f"ties.{key}": rule for key, rule in options["ties"].items()},
        **{f"multipliers.{key}": multipliers for key, multipliers in pays},
        **{f"specials.{special.key}": special in rules.specials for special in SPECIAL_TYPES},
        "bet_kinds": list(rules.bet_kinds),
    }


@lru_cache(maxsize=4096)
def aspects_of(rules: RuleSet) -> dict[str, int]:
    """A hash of the options that bear on each topic. Rules that agree on a round's topics judge it alike."""
    settings = settings_of(rules)
    return {
        topic: hash(str([settings[name] for name in names])) for topic, names in _OPTIONS_OF_TOPIC.items()
    }


def topics_between(old: RuleSet, new: RuleSet) -> frozenset[str]:
    """Every round that these two judge differently has one of these topics."""
    return frozenset(topic for topic, _aspect in aspects_of(new).items() - aspects_of(old).items())


@cache
def topics_of_option(option: str) -> frozenset[str]:
    """A whole table, such as `multipliers`, may touch any round."""
    return frozenset([topic for topic, names in _OPTIONS_OF_TOPIC.items() if option in names] or ["all"])


def topics_of(draft: Draft) -> Iterator[str]:
    yield "all"
    if draft.shared:
        yield "shared"
    elif draft.partial or _could_reach_a_balance(draft):
        yield "balance"
    holders: dict[HandType, list[Hand]] = {}
    banker: tuple[HandType, ...] = ()
    least = HandType.NO_NIU
    for hand in draft.hands:
        possible = possible_types(hand.cards)
        banker, least = possible if hand.banker else banker, max(least, min(possible))
        for hand_type in possible:
            holders.setdefault(hand_type, []).append(hand.cards)
        if max(hand.cards) >= FIRST_JOKER:
            yield "joker"
    if draft.hands_missing and not banker:
        # The best hand may be a missing one, and so of any type.
        yield from ("order", *_TYPE_TOPICS)
    if sum(len(holders[special]) for special in holders.keys() & SPECIAL_TYPES) >= 2:
        yield "order"
    # A plain type below the least that the centre can be loses, whatever it pays.
    least = min(banker, default=least)
    for hand_type, hands in holders.items():
        if hand_type >= least:
            yield _TYPE_TOPICS[hand_type]
            if len(hands) > 1 and (not banker or hand_type in banker):
                yield f"tie.{hand_type.tie_key}"
                if hand_type.is_special or _could_share_the_top_rank(hands):
                    yield "suit"


def _could_share_the_top_rank(hands: list[Hand]) -> bool:
    tops = {max(hand).rank for hand in hands}
    return len(tops) < len(hands) or JOKER_RANK in tops or sum(min(hand).rank == 1 for hand in hands) > 1


def _could_reach_a_balance(draft: Draft) -> bool:
    """Where a cap has cut a payout, or should have, the payouts reach a balance even after commission."""
    balances = [hand.balance for hand in draft.hands if hand.balance is not None]
    moved = sum([inf if hand.paid is None else abs(hand.paid) for hand in draft.hands])
    return bool(balances) and min(balances) <= 2 * moved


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


@cache
def _possible_types(from_zero: tuple[int, ...], one_suit: bool) -> tuple[HandType, ...]:
    ranks = [rank + 1 for rank in from_zero]
    specials = [special for special in SPECIAL_TYPES if fits(special, ranks, one_suit, _WIDEST)]
    usual, best = plain_type(ranks), plain_type(ranks, EXTRA_BASES)
    plain = [usual, *(plain_type(ranks, [base]) for base in EXTRA_BASES if best != usual)]
    return (*dict.fromkeys(plain), *specials)


@cache
def _types_with_jokers(from_zero: tuple[int, ...], one_suit: bool) -> tuple[HandType, ...]:
    """Always several, so that nobody takes the first for sure."""
    choices = combinations_with_replacement(range(13), HAND_SIZE - len(from_zero))
    found = {HandType.NO_NIU, HandType.NIU_NIU}
    for chosen in choices:
        found.update(_possible_types(tuple(sorted(from_zero + chosen)), one_suit))
    return tuple(sorted(found))
