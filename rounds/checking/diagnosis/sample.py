"""A bounded sample of a file, in which rare events are not lost."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations
from random import Random

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.diagnosis.observations import Observation
from rules import Hand, HandType
from rules.engine.cards import FIRST_JOKER

ORDINARY_ROUNDS = 5000
ROUNDS_PER_EVENT = 60


class Sample:
    """A random sample of all rounds, and a smaller one of each rare event.

    Rounds that look right are kept too. Otherwise a few real faults could outvote the rule that they break.
    """

    def __init__(self) -> None:
        self.seen = 0
        self._random = Random(0)
        self._kept: defaultdict[Hashable, list[tuple[float, int, Observation]]] = defaultdict(list)

    def add(self, case: Observation) -> None:
        self.seen += 1
        entry = (self._random.random(), self.seen, case)
        for event in {None, *_rare_events(case)}:
            kept = self._kept[event]
            if len(kept) < (ORDINARY_ROUNDS if event is None else ROUNDS_PER_EVENT):
                heapq.heappush(kept, entry)
            else:
                heapq.heappushpop(kept, entry)

    def cases(self) -> list[Observation]:
        by_number = {number: case for kept in self._kept.values() for _lot, number, case in kept}
        return [by_number[number] for number in sorted(by_number)]


def _rare_events(case: Observation) -> Iterator[Hashable]:
    specials = []
    for hand in case.hands:
        types = possible_types(hand.cards)
        if len(types) > 1 and max(hand.cards) >= FIRST_JOKER:
            yield from (("joker", hand_type) for hand_type in types)
        elif len(types) > 1:
            for special in (hand_type for hand_type in types if hand_type.is_special):
                specials.append(special)
                yield special, _variety(special, hand.cards)
        if hand.balance is not None and hand.paid is not None and abs(hand.paid) >= hand.balance:
            yield "balance reached", hand.banker, hand.paid > 0
    for pair in combinations(specials, 2):
        yield frozenset(pair)


def _variety(special: HandType, hand: Hand) -> int:
    """The feature of this hand that tells the special's definitions apart, such as its number of tens."""
    if special == HandType.FIVE_SMALL:
        return sum(card.points for card in hand)
    if special in (HandType.SILVER, HandType.GOLD):
        return min(sum(card.rank == 10 for card in hand), 2)
    return special in (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH) and max(hand).rank - min(hand).rank > 4
