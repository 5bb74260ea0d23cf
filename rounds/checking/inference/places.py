"""Step 2: finds the places in a log's records that hold hands."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat, takewhile
from random import Random
from typing import Any, NamedTuple

from rounds.checking.inference.cards import MOST_SEATS, Symbols, holds_hands, symbols_in
from rounds.checking.inference.flatten import Field, flatten, listed, mentions
from rounds.checking.inference.schemes import Option, schemes_of
from rounds.reading.records import Record
from rounds.reading.roles.paths import Rows
from rounds.reading.roles.values import text

# Cards are looked for in so many records, out of so many. Up to so many are picked for seeming to hold
# some. The others are taken blindly, since one record alone does not show five columns to be a hand.
PROBED, SEARCHED, LIKELY = 250, 1500, 150
# The items of a list that are looked into: a few hundred hands, even among other events.
MOST_ITEMS = 2000
# Hands are from one deal if this share of their records have no card twice, which chance allows in half.
TOGETHER = 0.8

BANKER_NAMES = "bank|dealer|zhuang|庄|莊"
_AXES = ("ROW", "ITEM", "HAND")

# For each record, or each item of one, the hands that it has in some place.
Dealt = list[list[Symbols]]


@dataclass(frozen=True)
class CardPlace:
    table: str
    cards: str
    # The lists that lead to the units, along ROW and then ITEM. A unit has hands of no more than one round.
    outer: tuple[str, ...]
    # The list of a unit's hands, along HAND. Empty where each has only one.
    hands: str
    # How many different hands it has in the records that were probed.
    size: int
    # Where the hands were put together from several lists and fields: those, and lists of their neighbours.
    members: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    # What is true of this game's hands, where the log holds others there too.
    where: str = ""

    def has(self, path: str) -> bool:
        return path in (self.cards, *self.members)

    def is_made_of(self, path: str) -> bool:
        """Text that the cards are taken from names no round or player, though it differs as they do."""
        is_a_member = re.sub(r"\[[0-9]+\]$", "", path) in self.members
        return is_a_member or (path not in _AXES and mentions(self.cards, path))


class _Holder(NamedTuple):
    """A field that holds a hand, or a list with a hand in each item."""

    cards: str
    dealt: Dealt
    # The fields beside it: in the same record, or in the same item.
    neighbours: list[Field]
    list_path: str = ""

    @property
    def field(self) -> str:
        """The field that the cards are taken from, without its transforms."""
        paths = (one.path for one in self.neighbours if mentions(self.cards, one.path))
        return min(paths, key=lambda path: (path.count("("), -len(path)), default=self.cards)

    def columns(self, fields: list[Field], axis: str) -> list["_Holder"]:
        """Itself, or each of the numbered columns that its list was made of, which have names to go by."""
        if not re.fullmatch(r"\([\w., ]+\)", self.list_path):
            return [self]
        item, paths = f"{self.list_path}[{axis}]", self.list_path[1:-1].split(", ")
        return [_Holder(self.cards.replace(item, path), [], fields) for path in paths]

    def spelt(self, path: str, axis: str) -> str:
        """As it stands in a list of several holders' values."""
        inner = path.replace(f"{self.list_path}[{axis}]", "RECORD").replace("RECORD.", "")
        starred = f"*{self.list_path}" if inner == "RECORD" else f"*each({self.list_path}, {inner})"
        return starred if self.list_path else path


def find_places(table: str, records: list[Record], codes: Option | None) -> list[CardPlace]:
    """Those with the most hands come first, and then the plainest."""
    shuffled = Random(0).sample(records, min(len(records), SEARCHED))
    likely = list(islice(filter(holds_hands, shuffled), LIKELY))
    probed = {id(record): record.value for record in (*likely, *shuffled[: PROBED - len(likely)])}
    found: list[CardPlace] = []

    def keep(holder: _Holder, outer: tuple[str, ...], **union: Any) -> None:
        cards, hands = holder.cards, holder.list_path
        cards = cards.replace(f"{hands}[{_AXES[len(outer)]}]", f"{hands}[HAND]") if hands else cards
        found.append(CardPlace(table, cards, outer, hands, len(set(chain(*holder.dealt))), **union))

    def search(rows: Rows, path: str, outer: tuple[str, ...]) -> list[_Holder]:
        """Keeps the places below these rows, and returns the fields of these very rows that hold a hand."""
        fields = list(flatten(rows, path))
        own, lists = list(_holders(fields, codes)), []
        if len(outer) == len(_AXES):
            return own
        axis = _AXES[len(outer)]
        for field in (one for one in fields if one.is_list and all(one.path != hand.cards for hand in own)):
            inner = rows.along(axis, field.path, MOST_ITEMS)
            for holder in search(inner, f"{field.path}[{axis}]", (*outer, field.path)):
                dealt: Dealt = [[] for _row in range(len(rows))]
                for owner, hands in zip(inner.owners, holder.dealt, strict=True):
                    dealt[owner] += hands
                if _is_one_deal(dealt):
                    lists.append(holder._replace(dealt=dealt, list_path=field.path))
                elif axis != "HAND":
                    keep(holder, (*outer, field.path))
        for holder in lists if outer else lists + own:
            keep(holder, outer)
        for group, dealt in _companions(own + lists):
            members = [member for holder in group for member in holder.columns(fields, axis)]
            every = ([one.cards for one in members], *_twins(members))
            union, *beside = (listed([*map(_Holder.spelt, members, paths, repeat(axis))]) for paths in every)
            parts = tuple(member.list_path or member.cards for member in (*group, *members))
            keep(_Holder(f"{union}[{axis}]", dealt, [], union), outer, members=parts, beside=tuple(beside))
        return own

    search(Rows.of(list(probed.values())), "", ())
    # A list of events has the same hands as its events of one kind, among items that are no seats.
    found.sort(key=lambda one: ("==" not in one.cards, len(one.cards)))
    found.sort(key=lambda one: (-one.size, len(one.outer), len(one.members)))
    # Hands that are in one place already need not be put together in another way.
    return found[:1] + [one for before, one in pairwise(found) if not one.members or one.size < before.size]


def _holders(fields: list[Field], codes: Option | None) -> Iterator[_Holder]:
    for field in fields:
        hands = list(map(symbols_in, field.values)) if field.is_hand else []
        if any(hands) and schemes_of(filter(None, hands), codes):
            yield _Holder(field.path, [[hand] if hand else [] for hand in hands], fields)


def _is_one_deal(dealt: Dealt) -> bool:
    """Whether the hands that are together could be from one deal, and are often more than one."""
    several = [hands for hands in dealt if len(hands) > 1]
    clean = sum(len(set(chain(*hands))) == sum(map(len, hands)) for hands in several)
    return clean >= max(TOGETHER * len(several), sum(map(bool, dealt)) * (1 - TOGETHER), 1)


def _companions(holders: list[_Holder]) -> Iterator[tuple[list[_Holder], Dealt]]:
    """Groups of holders that have the hands of one deal between them, as where the banker's is apart."""
    taken: set[str] = set()
    for first in (holder for holder in holders if holder.cards not in taken):
        members, dealt, deck = [first], first.dealt, set(chain(*chain(*first.dealt)))
        for other in holders:
            both = list(zip(dealt, other.dealt, strict=True))
            is_alike = 2 * len(deck.intersection(chain(*chain(*other.dealt)))) > len(deck)
            if is_alike and _is_one_deal([mine + theirs for mine, theirs in both if mine and theirs]):
                members, dealt = [*members, other], [mine + theirs for mine, theirs in both]
        taken.update(member.cards for member in members)
        if members[1:]:
            yield sorted(members, key=lambda member: bool(member.list_path)), dealt


def _twins(members: list[_Holder]) -> Iterator[list[str]]:
    """For each field beside one holder's cards, the field that says the same of each other holder's."""
    names = [member.field.lower() for member in members]
    ending = len(list(takewhile(lambda same: len(set(same)) == 1, zip(*map(reversed, names), strict=False))))
    by_name: defaultdict[str, dict[int, Field]] = defaultdict(dict)
    for at, (member, name) in enumerate(zip(members, names, strict=True)):
        # `banker_score` is to `banker_cards` as `score` is to `cards`. And where one hand meets the
        # banker's, the fields that are called after neither are its own.
        stem = name[: len(name) - ending]
        is_alone = [bool(re.search(BANKER_NAMES, other)) for other in names if other != name] == [True]
        for field in member.neighbours:
            path = field.path.lower()
            is_own = path.startswith(stem) or (is_alone and not re.search(BANKER_NAMES, path))
            if is_own and not (field.is_hand or mentions(member.cards, field.path)):
                by_name[path.removeprefix(stem).strip("_.")][at] = field
    for twins in by_name.values():
        paths = [twins[at].path if at in twins else "None" for at in range(len(members))]
        if len(members) == 2 and len(twins) == 1:
            [(at, field)] = twins.items()
            if other := _most_alike(field, members[1 - at].neighbours):
                yield [path if path != "None" else other for path in paths]
        yield paths
    # Where names say nothing, the columns of each seat follow one another in the same order.
    if len(members) > 2 and all(len(twins) == 1 for twins in by_name.values()) and not members[-1].list_path:
        paths = [field.path for field in members[0].neighbours if "(" not in field.path]
        starts = [paths.index(member.field) if member.field in paths else 0 for member in members]
        gap = min(later - earlier for earlier, later in pairwise(starts))
        for offset in sorted(range(max(1 - gap, -starts[0]), min(gap, len(paths) - starts[-1])), key=abs):
            yield [paths[start + offset] for start in starts]


def _most_alike(field: Field, others: list[Field]) -> str:
    """The path of the one that has the most of its values, as a banker's id has those of the players."""
    values, shares = set() if field.is_list else set(map(text, field.values)), {"": 1 / 2}
    for other in others if len(values) > MOST_SEATS else ():
        theirs = set() if other.is_list or other.is_hand or other is field else set(map(text, other.values))
        shares[other.path] = len(theirs & values) / len(theirs) if len(theirs) > MOST_SEATS else 0
    return max(shares, key=shares.__getitem__)
