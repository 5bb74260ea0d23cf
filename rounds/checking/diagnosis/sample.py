"""A bounded sample of a log, in which some short-lived rooms are whole and rare events are not lost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar
from zlib import crc32

from rounds.checking.diagnosis.affected import SPECIAL_TOPICS, topics_of
from rounds.checking.diagnosis.fit import Case
from rounds.core.draft import Draft
from rounds.core.schedule import Values, pays_nothing

R = TypeVar("R")

# Rounds that look right are kept too. Otherwise a few faults could outvote the rule that they break.
ORDINARY_ROUNDS = 3000
ROUNDS_PER_EVENT = 60
RARE_TOPICS = {*SPECIAL_TOPICS, "order", "joker", "balance", "shared"}
# A private room lasts up to so many rounds. So many tables are sampled beyond that, to see which they are.
LONGEST_ROOM, TABLES = 30, 60
# The end of a log is always kept, because a change of rule there leaves few rounds to show it.
LAST_ROUNDS = 50
# A field with more values than this is no status.
MOST_STATUSES = 8
# A status calls rounds off if this share of them pay nothing. The others are judged like any round.
SHARE_UNPAID = 0.8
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
        self._kinds: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        self._tables: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        self.winners: set[str] = set()

    def draw(self, drafts: list[Draft]) -> list[Draft]:
        """Returns those of these rounds that are among the winners so far."""
        for draft in drafts:
            ticket = _lot(draft.ref), draft.ref
            self._kinds["last"].append((-draft.played_at.timestamp(), draft.ref))
            self._tables[draft.table].append(ticket)
            for kind in ("any", *_kinds_of(draft)):
                self._kinds[kind].append(ticket)
        for table in sorted(self._tables, key=_lot)[TABLES:]:
            del self._tables[table]
        sizes = {"any": ORDINARY_ROUNDS, "last": LAST_ROUNDS, "unpaid": ORDINARY_ROUNDS // 10}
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


def cancelling_statuses(cases: Sequence[Case], known: Values) -> Values:
    """The known ones, and those under which nothing is paid where under others, or under none, it is."""
    unpaid = Counter(pair for case in cases if pays_nothing(case.draft) for pair in case.draft.fields.items())
    found = dict(known)
    for name in dict.fromkeys(name for name, _value in unpaid):
        rounds = Counter(case.setting.value(name) for case in cases)
        values = frozenset(value for value in rounds if unpaid[name, value] >= SHARE_UNPAID * rounds[value])
        if 0 < len(values) < len(rounds) <= MOST_STATUSES:
            found[name] = values.union(known.get(name, ()))
    return found


def has_claims(draft: Draft) -> bool:
    """Whether the round says anything about the rules that are sought."""
    is_paid = any(seat.paid is not None for seat in draft.seats)
    return not draft.rules_named and (is_paid or any(hand.claimed_type for hand in draft.hands))


def shortened(draft: Draft) -> Draft:
    if len(draft.bettors) <= (FEW_BETTORS if draft.house_banks else SMALL_CROWD):
        return draft
    hands = [replace(hand, paid=None, tax=None) for hand in draft.hands]
    return replace(draft, hands=hands, bettors=draft.bettors[:FEW_BETTORS], raw=None)


def _lot(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def _kinds_of(draft: Draft) -> set[str]:
    """Rounds of each of these kinds are kept beside the ordinary ones, however rare they are."""
    kinds = RARE_TOPICS.intersection(topics_of(draft))
    kinds.update(f"bet.{bet.kind}" for bettor in draft.bettors for bet in bettor.bets)
    return kinds | {"unpaid"} if draft.fields and pays_nothing(draft) else kinds
