"""A bounded sample of a log, in which some short-lived rooms are whole and rare events are not lost."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations
from typing import Protocol, TypeVar
from zlib import crc32

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.diagnosis.case import Case
from rounds.core.draft import Draft
from rules import Hand, HandType
from rules.engine.cards import FIRST_JOKER

R = TypeVar("R")

# Rounds that look right are kept too. Otherwise a few faults could outvote the rule that they break.
ORDINARY_ROUNDS = 3000
ROUNDS_PER_EVENT = 30
# A private room lasts up to so many rounds. So many tables are sampled beyond that, to see which they are.
LONGEST_ROOM, TABLES = 30, 60
# The end of a log is always kept, because a change of rule there leaves few rounds to show it.
LAST_ROUNDS = 50
# A few bettors show the rules as well as a crowd does. A player who banks is paid by them all, so a small
# round is kept whole to show that player's commission.
FEW_BETTORS, SMALL_CROWD = 4, 40


class Walk(Protocol):
    """Gives `work` each batch of a log's rounds, perhaps in other processes, and yields its results."""

    def __call__(self, work: Callable[[list[Draft]], R], /) -> Iterable[R]: ...


class _Lottery:
    """Each kind of round keeps those with the lowest lots. A lot follows from a round's ref, so helpers can
    draw apart, and neither their number nor the order of the log changes the winners."""

    def __init__(self) -> None:
        self._kinds: defaultdict[Hashable, list[tuple[float, str]]] = defaultdict(list)
        self._tables: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        self.winners: set[str] = set()

    def draw(self, drafts: list[Draft]) -> list[Draft]:
        """Returns those of these rounds that are among the winners so far."""
        for draft in drafts:
            ticket = _lot(draft.ref), draft.ref
            self._kinds["last"].append((-draft.played_at.timestamp(), draft.ref))
            self._tables[draft.table].append(ticket)
            for kind in {"any", *_rare_events(draft)}:
                self._kinds[kind].append(ticket)
        for table in sorted(self._tables, key=_lot)[TABLES:]:
            del self._tables[table]
        sizes: dict[Hashable, int] = {
            "any": ORDINARY_ROUNDS,
            "last": LAST_ROUNDS,
            "unpaid": ORDINARY_ROUNDS // 10,
        }
        pools = [(tickets, sizes.get(kind, ROUNDS_PER_EVENT)) for kind, tickets in self._kinds.items()]
        pools += [(tickets, LONGEST_ROOM + 1) for tickets in self._tables.values()]
        for tickets, size in pools:
            tickets[:] = sorted(tickets)[:size]
        self.winners = {ref for tickets, _size in pools for _lot, ref in tickets}
        return [draft for draft in drafts if draft.ref in self.winners]


def take_sample(walk: Walk, wanted: Callable[[Draft], bool] = lambda draft: True) -> tuple[list[Case], bool]:
    """Some of the `wanted` rounds, and whether that is all of them."""
    helpers, final, kept, rounds = _Lottery(), _Lottery(), list[Draft](), 0

    def draw(drafts: list[Draft]) -> tuple[list[Draft], int]:
        drafts = [draft for draft in drafts if has_claims(draft) and wanted(draft)]
        return list(map(shortened, helpers.draw(drafts))), len(drafts)

    for drawn, count in walk(draw):
        drawn, rounds = final.draw(drawn), rounds + count
        kept = [draft for draft in kept if draft.ref in final.winners] + drawn
    return list(map(Case, kept)), len(kept) == rounds


def has_claims(draft: Draft) -> bool:
    """Whether the round says anything about the rules that are sought."""
    return not draft.rules_named and (
        any(seat.paid is not None for seat in draft.seats) or any(hand.claimed_type for hand in draft.hands)
    )


def shortened(draft: Draft) -> Draft:
    if len(draft.bettors) <= (FEW_BETTORS if draft.house_banks else SMALL_CROWD):
        return draft
    hands = [replace(hand, paid=None, tax=None) for hand in draft.hands]
    return replace(draft, hands=hands, bettors=draft.bettors[:FEW_BETTORS], raw=None)


def _lot(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def _rare_events(draft: Draft) -> Iterator[Hashable]:
    specials = []
    for hand in draft.hands:
        types = possible_types(hand.cards)
        if len(types) > 1 and max(hand.cards) >= FIRST_JOKER:
            yield from (("joker", hand_type) for hand_type in types)
        elif types[-1].is_special:
            specials += (own := [hand_type for hand_type in types if hand_type.is_special])
            yield from ((special, _variety(special, hand.cards)) for special in own)
        if hand.balance is not None and hand.paid is not None and abs(hand.paid) >= hand.balance:
            yield "balance reached", hand.banker, hand.paid > 0
    for bettor in draft.bettors:
        yield from (("kind", bet.kind) for bet in bettor.bets if bet.kind)
    yield from map(frozenset, combinations(specials, 2))
    if draft.fields and not any(seat.paid for seat in draft.seats):
        yield "unpaid"


def _variety(special: HandType, hand: Hand) -> int:
    """The feature of this hand that tells the special's definitions apart, such as its number of tens."""
    if special == HandType.FIVE_SMALL:
        return sum(card.points for card in hand)
    if special in (HandType.SILVER, HandType.GOLD):
        return min(sum(card.rank == 10 for card in hand), 2)
    return special in (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH) and max(hand).rank - min(hand).rank > 4
