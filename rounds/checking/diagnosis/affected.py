"""The options that are sought, and which rounds each can touch, so that it is tried on those alone.

An option is named as a schedule's `open` names it: `cap`, `ties.gold`, `specials.gold` for whether that hand
counts, and `specials` for their order.

Each round is filed under topics: `all`; `shared`; `balance` if a cap could apply; `order` if two specials
could meet; `joker` if it has one; `type.KEY` if a hand of that type could win; `tie.KEY` if two could meet;
and `suit` if the top cards of such a tie could be of one rank.
"""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from math import inf
from typing import Any

from rounds.core.draft import Draft
from rules import Hand, HandType, RuleSet
from rules.engine.cards import FIRST_JOKER, HAND_SIZE, JOKER_RANK, RANKS
from rules.engine.hand_types import KEYS, PLAIN_TYPES, SPECIAL_TYPES, TYPES
from rules.engine.options import EXTRA_BASES, MERGED, RANGES, differences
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
# Where rooms usually rank the specials, lowest first.
USUAL_ORDER = ("straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush")
COMMON_TIES = ("no_niu", "niu", "niu_niu")
_NEED_FACES = ("silver", "gold", "silver_tens", "gold_tens", "ace_high_straight")

# The options, in the order in which they are tried. Another order of suits is likelier than `all_ranks`,
# which would explain half of the same rounds.
WHO_WINS = ("jokers", "extra_bases", "ace_high", "suit_order", *(f"ties.{key}" for key in COMMON_TIES))
PLAIN_PAYS = tuple(f"multipliers.{plain.key}" for plain in reversed(PLAIN_TYPES))
PAY_TABLE = ("multipliers", *PLAIN_PAYS)
COMMISSION = ("commission_percent", "commission_from", "commission_on", "unit")
CAPS = ("cap", "cap_wins", "banker_cap", "remainder")
SPECIALS = (
    *(f"{table}.{key}" for table in ("specials", "multipliers", "ties") for key in USUAL_ORDER),
    *dict.fromkeys(option for options in DEFINED_BY.values() for option in options),
    *("specials_need_niu", "specials", "joker_specials"),
)
# What a room may choose for itself, beside its specials.
OF_ROOMS = (*PAY_TABLE, *COMMISSION, *CAPS, "extra_bases")
COMMON = (*WHO_WINS, *PAY_TABLE, *COMMISSION, "bands", *CAPS)
EVERYTHING = (*COMMON, "ties", "joker_ties", "commission_bands", *SPECIALS, "tolerance")

_OPTIONS_OF_TOPIC = {
    "all": (
        *("play", "deck", "extra_bases", "bet_kinds", "unit", "tolerance"),
        *("commission_percent", "commission_bands", "commission_from"),
    ),
    "shared": ("commission_on",),
    "balance": CAPS,
    "order": ("specials",),
    "joker": ("jokers", "joker_specials", "joker_ties"),
    "suit": ("suit_order",),
    **{f"tie.{kind.tie_key}": (f"ties.{kind.tie_key}", "ace_high") for kind in TYPES},
    **{f"type.{plain.key}": (f"multipliers.{plain.key}",) for plain in PLAIN_TYPES},
    **{
        f"type.{key}": (f"multipliers.{key}", f"specials.{key}", "specials_need_niu", *needs)
        for key, needs in (dict.fromkeys(USUAL_ORDER, ()) | DEFINED_BY).items()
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


@lru_cache(maxsize=256)
def idle_options(rules: RuleSet) -> frozenset[str]:
    """Those that have no effect under these rules, such as what a special pays that is not played."""
    played = {special.key for special in rules.specials}
    is_capped, is_shared_out = rules.cap != "none", rules.cap == "pro_rata"
    has_effect = {
        **{f"{table}.{key}": key in played for table in MERGED for key in USUAL_ORDER},
        **{option: False for options in DEFINED_BY.values() for option in options},
        **{option: True for key in played for option in DEFINED_BY.get(key, ())},
        "commission_from": rules.bands and rules.has_banker,
        "commission_on": rules.bands,
        "unit": rules.bands or is_shared_out,
        "cap_wins": is_capped,
        "banker_cap": is_capped and rules.cap_wins and rules.has_banker,
        "remainder": is_shared_out,
        **dict.fromkeys(("jokers", "joker_ties"), rules.jokers != "none"),
        "joker_specials": rules.jokers == "wild",
    }
    faceless = [name for name in SPECIALS if rules.deck != "full" and name.rpartition(".")[2] in _NEED_FACES]
    return frozenset([*faceless, *(option for option in has_effect if not has_effect[option])])


def changed_options(old: RuleSet, new: RuleSet) -> set[str]:
    """The options that have an effect under the old rules, and are different in the new."""
    before = settings_of(old)
    changed = {option for option, value in settings_of(new).items() if value != before[option]}
    # The order of the specials has changed only if it has among those that both play.
    both = [special for special in old.specials if special in new.specials]
    same = {"specials"} if both == sorted(both, key=new.specials.index) else set()
    return changed - same - idle_options(old)


def change_between(old: RuleSet, new: RuleSet) -> dict[str, Any]:
    return differences(options_of(new), options_of(old))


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
        plain = [card for card in (a, b, c, d) if card < FIRST_JOKER]
        return _types_of(tuple(card // 4 for card in plain), len({card % 4 for card in plain}) == 1)
    return _types_of((a // 4, b // 4, c // 4, d // 4, e // 4), a % 4 == b % 4 == c % 4 == d % 4 == e % 4)


@cache
def _types_of(from_zero: tuple[int, ...], one_suit: bool) -> tuple[HandType, ...]:
    if len(from_zero) < HAND_SIZE:
        # A joker always gives several, so that nobody takes the first for sure.
        filled = (_types_of(tuple(sorted((*from_zero, rank))), one_suit) for rank in range(len(RANKS)))
        return tuple(sorted({HandType.NO_NIU, HandType.NIU_NIU}.union(*filled)))
    ranks = tuple(rank + 1 for rank in from_zero)
    specials = [special for special in SPECIAL_TYPES if fits(special, ranks, one_suit, _WIDEST)]
    plain = [plain_type(ranks, bases) for bases in ((), *((base,) for base in EXTRA_BASES))]
    return (*dict.fromkeys(plain), *specials)
