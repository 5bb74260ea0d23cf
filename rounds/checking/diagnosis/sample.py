"""A bounded sample of a log, in which short-lived rooms are whole and rare events are not lost."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations
from random import Random

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.diagnosis.case import Case, has_claims, shortened
from rounds.core.draft import Draft
from rounds.core.schedule import Values, pays_nothing
from rules import Hand, HandType, RuleSet
from rules.engine.cards import FIRST_JOKER
from rules.engine.options import MOST_BET_KINDS

ORDINARY_ROUNDS = 3000
ROUNDS_PER_EVENT = 30
# A private room lasts up to so many rounds. A table's rounds are sampled in runs of this length.
LONGEST_ROOM = 30
# The end of a log is always kept, because a change of rule there leaves few rounds to show it.
LAST_ROUNDS = 100
# A field with more values than this is no status.
MOST_STATUSES = 8
# A status calls rounds off if this share of them pay nothing. The others are judged like any round.
SHARE_UNPAID = 0.8
# With a full deck, so many hands without a jack, queen or king happen about once in 10^12 times.
HANDS_THAT_SHOW_THE_DECK = 20
FIRST_FACE = 40
# In a deck with jokers, nearly one hand in five has one. Fewer than this are cards that were misread.
LEAST_SHARE_OF_JOKERS = 0.01

# A round with its place in the log.
Numbered = tuple[int, Draft]


class Sample:
    """Rounds that look right are kept too. Otherwise a few faults could outvote the rule that they break."""

    def __init__(self, drafts: Iterable[Draft]) -> None:
        self.rounds_at = Counter[str]()
        self._random = Random(0)
        # Each is a heap, from which the lowest lot is dropped.
        self._runs: list[tuple[float, int, list[Numbered]]] = []
        self._events: defaultdict[Hashable, list[tuple[float, Numbered]]] = defaultdict(list)
        self._open_runs: dict[str, list[Numbered]] = {}
        self._in_runs, self._least_lot = 0, 0.0
        # For each field and value, its rounds by whether nothing was paid in them.
        self._statuses: defaultdict[str, dict[str, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))
        last = deque[Numbered](maxlen=LAST_ROUNDS)
        for number, draft in enumerate(drafts):
            self._note_status(draft)
            if has_claims(draft):
                last.append(numbered := (number, shortened(draft)))
                self._add(numbered)
        in_runs = [numbered for _lot, _first, run in self._runs for numbered in run]
        of_events = [numbered for kept in self._events.values() for _lot, numbered in kept]
        self._cases = {number: Case(draft) for number, draft in dict([*in_runs, *of_events, *last]).items()}
        self.is_whole = len(self._cases) == self.rounds_at.total()

    @property
    def cases(self) -> list[Case]:
        """In order of time."""
        in_file_order = [case for _number, case in sorted(self._cases.items())]
        return sorted(in_file_order, key=lambda case: case.draft.played_at)

    def widen(self, cases: dict[int, Case]) -> bool:
        """Add rounds by their places in the log. Returns whether any was new."""
        size = len(self._cases)
        self._cases = cases | self._cases
        return len(self._cases) > size

    @property
    def cancelled(self) -> Values:
        """The statuses under which nothing is paid, where under others something is."""
        found = {}
        for name, values in self._statuses.items():
            unpaid = {
                value for value, rounds in values.items() if rounds[True] >= SHARE_UNPAID * rounds.total()
            }
            if 0 < len(unpaid) < len(values) <= MOST_STATUSES:
                found[name] = frozenset(unpaid)
        return found

    def _note_status(self, draft: Draft) -> None:
        is_unpaid = bool(draft.fields) and pays_nothing(draft)
        for name, value in draft.fields.items():
            if len(values := self._statuses[name]) <= MOST_STATUSES:
                values[value][is_unpaid] += 1

    def _add(self, numbered: Numbered) -> None:
        number, draft = numbered
        lot, table = self._random.random(), draft.table
        if self.rounds_at[table] % LONGEST_ROOM == 0:
            self._open_runs.pop(table, None)
            if lot > self._least_lot:
                self._open_runs[table] = []
                heapq.heappush(self._runs, (lot, number, self._open_runs[table]))
        self.rounds_at[table] += 1
        if table in self._open_runs:
            self._open_runs[table].append(numbered)
            self._in_runs += 1
        if self._in_runs > ORDINARY_ROUNDS:
            self._least_lot, _first, run = heapq.heappop(self._runs)
            self._in_runs -= len(run)
            if self._open_runs.get(dropped := run[0][1].table) is run:
                del self._open_runs[dropped]
        for event in set(_rare_events(draft)):
            kept = self._events[event]
            (heapq.heappush if len(kept) < ROUNDS_PER_EVENT else heapq.heappushpop)(kept, (lot, numbered))


def first_guess(cases: list[Case], has_banker: bool) -> RuleSet:
    """The deck and the kinds of bet show in the cards and bets themselves, whatever was paid."""
    highest = [max(hand.cards) for case in cases for hand in case.draft.hands]
    short_deck = len(highest) >= HANDS_THAT_SHOW_THE_DECK and max(highest) < FIRST_FACE
    has_jokers = sum(card >= FIRST_JOKER for card in highest) > LEAST_SHARE_OF_JOKERS * len(highest)
    bets = (bet for case in cases for bettor in case.draft.bettors for bet in bettor.bets)
    kinds = Counter(bet.kind for bet in bets if bet.kind)
    return RuleSet.from_options(
        {
            "base": "classic" if has_banker else "showdown",
            "deck": "no_faces" if short_deck else "full",
            "jokers": "wild" if has_jokers else "none",
            "bet_kinds": {kind: {} for kind, _count in kinds.most_common(MOST_BET_KINDS)},
        }
    )


def _rare_events(draft: Draft) -> Iterator[Hashable]:
    specials = []
    for hand in draft.hands:
        types = possible_types(hand.cards)
        if len(types) > 1 and max(hand.cards) >= FIRST_JOKER:
            yield from (("joker", hand_type) for hand_type in types)
        elif len(types) > 1:
            for special in (hand_type for hand_type in types if hand_type.is_special):
                specials.append(special)
                yield special, _variety(special, hand.cards)
        if hand.balance is not None and hand.paid is not None and abs(hand.paid) >= hand.balance:
            yield "balance reached", hand.banker, hand.paid > 0
    for bettor in draft.bettors:
        yield from (bet.kind for bet in bettor.bets if bet.kind)
    for pair in combinations(specials, 2):
        yield frozenset(pair)


def _variety(special: HandType, hand: Hand) -> int:
    """The feature of this hand that tells the special's definitions apart, such as its number of tens."""
    if special == HandType.FIVE_SMALL:
        return sum(card.points for card in hand)
    if special in (HandType.SILVER, HandType.GOLD):
        return min(sum(card.rank == 10 for card in hand), 2)
    return special in (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH) and max(hand).rank - min(hand).rank > 4
