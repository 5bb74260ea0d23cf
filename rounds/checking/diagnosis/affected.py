"""Which rounds a change of rule can touch, so that it is tried on those alone.

Each round is filed under topics: `all`, `balance` if a cap could apply, `order` if two specials could meet,
`joker` if it has one, `type.KEY` if a hand of that type could win, and `tie.KEY` if two could meet.
`suit.KEY` is for a tie in which the top cards could be of one rank.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations_with_replacement

from rounds.core.draft import Draft
from rules import Hand, HandType, RuleSet
from rules.engine.cards import FIRST_JOKER, HAND_SIZE, JOKER_RANK
from rules.engine.hand_types import KEYS, SPECIAL_TYPES, TYPES
from rules.engine.options import EXTRA_BASES, MULTIPLIER_RANGE, RANGES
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
    "all": ("play", "deck", "extra_bases", "bands", "commission_from", "commission_on", "unit", "tolerance"),
    "balance": ("cap", "cap_wins", "banker_cap", "remainder"),
    "order": ("specials",),
    "joker": ("jokers", "joker_specials", "joker_ties"),
}
_TYPE_TOPICS = [f"type.{key}" for key in KEYS]
_TIE_TOPICS = [f"tie.{hand_type.tie_key}" for hand_type in TYPES]
_SUIT_TOPICS = [f"suit.{hand_type.tie_key}" for hand_type in TYPES]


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


def topics_of(draft: Draft) -> Iterator[str]:
    yield "all"
    if draft.partial or _could_reach_a_balance(draft):
        yield "balance"
    possible = [possible_types(hand.cards) for hand in draft.hands]
    if max([max(hand.cards) for hand in draft.hands]) >= FIRST_JOKER:
        yield "joker"
    banker = next((own for hand, own in zip(draft.hands, possible, strict=True) if hand.banker), None)
    if draft.hands_missing and not banker:
        # The best hand may be a missing one, and so of any type.
        yield from ("order", *_TYPE_TOPICS)
    counts = Counter(hand_type for own in possible for hand_type in own)
    if sum(count for hand_type, count in counts.items() if hand_type.is_special) >= 2:
        yield "order"
    # A plain type below the least that the centre can be loses, whatever it pays.
    least = min(banker) if banker else max(map(min, possible))
    for hand_type, hands in counts.items():
        if hand_type >= least:
            yield _TYPE_TOPICS[hand_type]
            if hands > 1 and (not banker or hand_type in banker):
                yield _TIE_TOPICS[hand_type]
                tied = [
                    hand.cards for hand, own in zip(draft.hands, possible, strict=True) if hand_type in own
                ]
                if hand_type.is_special or _could_share_the_top_rank(tied):
                    yield _SUIT_TOPICS[hand_type]


def _could_share_the_top_rank(hands: list[Hand]) -> bool:
    tops = {max(hand).rank for hand in hands}
    return len(tops) < len(hands) or JOKER_RANK in tops or sum(min(hand).rank == 1 for hand in hands) > 1


def _could_reach_a_balance(draft: Draft) -> bool:
    balances = [hand.balance for hand in draft.hands if hand.balance is not None]
    most = sum([hand.bet or 0 for hand in draft.hands]) * (draft.bid or 1) * MULTIPLIER_RANGE[1]
    return bool(balances) and min(balances) < most


@lru_cache(maxsize=4096)
def aspects_of(rules: RuleSet) -> dict[str, int]:
    """A hash of the options that bear on each topic. Rules that agree on a round's topics judge it alike."""
    aspects: dict[str, object] = {
        topic: tuple(getattr(rules, option) for option in options)
        for topic, options in _OPTIONS_OF_TOPIC.items()
    }
    for hand_type in TYPES:
        # These two tie rules agree until the top cards are of one rank.
        tie = rules.ties[hand_type].replace("all_ranks", "high_card")
        aspects[_TIE_TOPICS[hand_type]] = tie, rules.ace_high
        aspects[_SUIT_TOPICS[hand_type]] = rules.ties[hand_type], rules.suit_order
        aspects[_TYPE_TOPICS[hand_type]] = (
            hand_type in rules.ladder,
            hand_type in rules.specials_need_niu,
            rules.multipliers[hand_type],
            *((kind, table[hand_type]) for kind, table in rules.bet_kinds.items()),
            *(getattr(rules, option) for option in DEFINED_BY.get(hand_type.key, ())),
        )
    return {topic: hash(aspect) for topic, aspect in aspects.items()}


def topics_between(old: RuleSet, new: RuleSet) -> frozenset[str]:
    """Every round that these two judge differently has one of these topics."""
    before = aspects_of(old)
    return frozenset(topic for topic, aspect in aspects_of(new).items() if aspect != before[topic])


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
