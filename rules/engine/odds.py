"""Exact odds, counted by inclusion and exclusion over the cards that two hands share."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations, product
from math import comb
from pathlib import Path

from rules.engine.cards import JOKER_RANK, JOKERS
from rules.engine.hand_types import HandType
from rules.engine.presets import PRESETS
from rules.engine.rule_set import RuleSet
from rules.engine.type_table import Ranks, TypeRules, rank_patterns, type_of_ranks

SHIPPED = Path(__file__).with_name("preset_odds.json")
_CENSUS_OPTIONS = ("deck", *TypeRules._fields)


@dataclass(frozen=True)
class Odds:
    """Counts over every hand, and over every ordered pair of hands that share no card."""

    # Of all hands' type codes; it pins the whole classification.
    sha256: str
    hands: int
    # Hands by type key, for the types in use.
    counts: dict[str, int]
    duels: int
    banker_wins: int
    pushes: int
    player_wins: int
    # The winner's multiplier, summed over the duels that this side wins.
    banker_gains: int
    player_gains: int

    def chance(self, hand_type: HandType) -> float:
        return self.counts.get(hand_type.key, 0) / self.hands

    @property
    def banker_edge(self) -> float:
        """What the banker gains on average, as a share of the bet, before commission and caps."""
        return (self.banker_gains - self.player_gains) / self.duels


@dataclass(frozen=True)
class Census:
    """The slow part of the odds. It depends only on the deck and on what decides a hand's type.

    Ties and multipliers are applied to it afterwards, and commission and caps play no part.
    """

    sha256: str
    # Both go by the rules' ladder, weakest first: hands by type, and duels by pair of types.
    counts: list[int]
    meetings: list[list[int]]

    def odds(self, rules: RuleSet) -> Odds:
        banker_wins = player_wins = banker_gains = player_gains = 0
        for banker, row in zip(rules.ladder, self.meetings, strict=True):
            for player, duels in zip(rules.ladder, row, strict=True):
                won, lost = _split(duels, banker, player, rules)
                banker_wins += won
                player_wins += lost
                banker_gains += won * rules.multipliers[banker]
                player_gains += lost * rules.multipliers[player]
        all_duels = sum(map(sum, self.meetings))
        return Odds(
            sha256=self.sha256,
            hands=sum(self.counts),
            counts={hand_type.key: count for hand_type, count in zip(rules.ladder, self.counts, strict=True)},
            duels=all_duels,
            banker_wins=banker_wins,
            pushes=all_duels - banker_wins - player_wins,
            player_wins=player_wins,
            banker_gains=banker_gains,
            player_gains=player_gains,
        )


def census_key(rules: RuleSet) -> str:
    """The same for all rule sets that share a `Census`."""
    deciding = {option: value for option, value in rules.options.items() if option in _CENSUS_OPTIONS}
    return hashlib.sha256(json.dumps(["census", deciding], sort_keys=True).encode()).hexdigest()


@cache
def shipped_censuses() -> dict[str, Census]:
    """The presets' censuses, by `census_key`."""
    presets = json.loads(SHIPPED.read_text())
    return {census_key(RuleSet.preset(name)): Census(**figures) for name, figures in presets.items()}


@cache
def shipped_odds() -> dict[RuleSet, Odds]:
    presets = map(RuleSet.preset, PRESETS)
    return {rules: shipped_censuses()[census_key(rules)].odds(rules) for rules in presets}


def count_odds(rules: RuleSet) -> Odds:
    return take_census(rules).odds(rules)


def type_chances(rules: RuleSet) -> list[float]:
    """The chance of each type, by its code. It takes a tenth of the time of a census."""
    return _type_chances(rules.deck_size, rules.type_rules)


@lru_cache(maxsize=256)
def _type_chances(deck_size: int, rules: TypeRules) -> list[float]:
    counts = [0] * len(HandType)
    for ranks, ways, in_one_suit in _hands_by_ranks(deck_size):
        counts[type_of_ranks(ranks, False, rules)] += ways - in_one_suit
        if in_one_suit:
            counts[type_of_ranks(ranks, True, rules)] += in_one_suit
    return [count / sum(counts) for count in counts]


@cache
def _hands_by_ranks(deck_size: int) -> list[tuple[Ranks, int, int]]:
    return [(ranks, _ways(ranks), _ways_in_one_suit(ranks)) for ranks in rank_patterns(deck_size)]


def take_census(rules: RuleSet) -> Census:
    # Only the digest needs NumPy, and showing stored odds should not load it.
    from rules.batch import digest

    counts: Counter[HandType] = Counter()
    meetings: Counter[tuple[HandType, HandType]] = Counter()
    for size, ways, holding in _common_cards(rules):
        if size == 0:
            counts = holding
        for (first, ours), (second, theirs) in product(holding.items(), repeat=2):
            meetings[first, second] += (-1) ** size * ways * ours * theirs
    return Census(
        digest(rules),
        [counts[hand_type] for hand_type in rules.ladder],
        [[meetings[banker, player] for player in rules.ladder] for banker in rules.ladder],
    )


def _split(duels: int, banker: HandType, player: HandType, rules: RuleSet) -> tuple[int, int]:
    """How many of these duels the banker wins, and how many the player."""
    if banker != player:
        return (duels, 0) if rules.strengths[banker] > rules.strengths[player] else (0, duels)
    # Cards always break a tie, and swapping the hands swaps the winner: exactly half each.
    return {"banker": (duels, 0), "push": (0, 0)}.get(rules.ties[banker], (duels // 2, duels // 2))


def _common_cards(rules: RuleSet) -> Iterator[tuple[int, int, Counter[HandType]]]:
    """Every kind of set of up to five cards: its size, how many there are, and the hands that hold one.

    Sets with the same ranks are alike, except that only a set of one suit can be part of a flush.
    """
    holding: defaultdict[Ranks, Counter[HandType]] = defaultdict(Counter)
    flushes: defaultdict[Ranks, Counter[HandType]] = defaultdict(Counter)
    for ranks in rank_patterns(rules.deck_size):
        mixed = type_of_ranks(ranks, False, rules.type_rules)
        suited = type_of_ranks(ranks, True, rules.type_rules) if _ways_in_one_suit(ranks) else mixed
        for part in {part for size in range(6) for part in combinations(ranks, size)}:
            holding[part][mixed] += _ways(ranks, given=part)
            if suited != mixed:
                suits = _ways_in_one_suit(ranks, given=part)
                flushes[part].update({suited: suits, mixed: -suits})
    for part, hands in holding.items():
        of_one_suit = _ways_in_one_suit(part)
        if others := _ways(part) - of_one_suit:
            yield len(part), others, hands
        if of_one_suit:
            yield len(part), of_one_suit, hands + flushes[part]


def _ways(ranks: Ranks, given: Ranks = ()) -> int:
    """The ways to choose suits for these ranks, once the cards of `given` are fixed."""
    ways = 1
    for rank in set(ranks):
        in_deck, fixed = len(JOKERS) if rank == JOKER_RANK else 4, given.count(rank)
        ways *= comb(in_deck - fixed, ranks.count(rank) - fixed)
    return ways


def _ways_in_one_suit(ranks: Ranks, given: Ranks = ()) -> int:
    """Those of `_ways` in which the plain cards share a suit, as the plain cards of `given` already do."""
    plain = [rank for rank in ranks if rank != JOKER_RANK]
    if len(set(plain)) < len(plain):
        return 0
    suit_is_free = plain and all(rank == JOKER_RANK for rank in given)
    return (4 if suit_is_free else 1) * _ways(ranks[len(plain) :], given)
