"""Finds where a log's records hold their hands."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice
from operator import not_
from random import Random
from typing import NamedTuple

from rounds.checking.inference.cards import Symbols, holds_hands, symbols_in
from rounds.checking.inference.flatten import LONGEST_TUPLE, Field, flatten
from rounds.checking.inference.sample import Sample
from rounds.checking.inference.schemes import Option, schemes_of
from rounds.reading.records import Record
from rounds.reading.roles.mapping import cards_in
from rounds.reading.roles.paths import Scope
from rounds.reading.roles.values import entries

# Cards are looked for in so many records that seem to hold some, out of so many, and in a few that do not.
PROBED, SEARCHED, PROBED_BLIND = 150, 1500, 100
# The items of a list that are looked into: a few hundred hands, even among other events.
MOST_ITEMS = 2000
# Hands are from one deal if this share of their records have no card twice, which chance allows in half.
TOGETHER = 0.8

_AXES = ("GROUP", "ROW", "HAND")
_AXIS = re.compile(rf"\b({'|'.join(_AXES)})\b")


Axes = tuple[tuple[str, str], ...]
# For each record, or each item of one, the hands that it has in some place.
Dealt = list[list[Symbols]]


@dataclass(frozen=True)
class Source:
    table: str
    cards: str
    # The lists that lead to the hands, each after its axis. The hands of one round are along HAND, or else
    # each is in a record or an item of its own.
    axes: Axes
    # How many different hands it has in the records that were probed.
    size: int
    # Lists that run beside the hands, where those were put together from several fields.
    beside: tuple[str, ...] = ()

    @property
    def hands(self) -> str:
        """The list along HAND, if there is one."""
        return dict(self.axes).get("HAND", "")

    def units(self, sample: Sample, record: Record, where: str) -> Iterator[Scope]:
        """The record, or the items in it, that each have cards of up to one round."""
        cards, holds = map(sample.paths.compile, (self.cards, where or "True"))
        units: Iterable[Scope] = [sample.scope(record)]
        for axis, path in self.axes:
            units = units if axis == "HAND" else _along(sample, path, axis, units)
        for unit in units:
            scopes = _along(sample, self.hands, "HAND", [unit]) if self.hands else [unit]
            if any(cards_in(cards(scope)) and holds(scope) for scope in scopes):
                yield unit

    def split(self, sample: Sample, records: list[Record], where: str) -> tuple[list[Record], list[Record]]:
        """The records that have cards here, and the others."""
        has_cards = [any(self.units(sample, record, where)) for record in records]
        return list(compress(records, has_cards)), list(compress(records, map(not_, has_cards)))


def _along(sample: Sample, path: str, axis: str, scopes: Iterable[Scope]) -> Iterator[Scope]:
    get = sample.paths.compile(path)
    return (scope.at(axis, key) for scope in scopes for key, _item in entries(get(scope)))


class _Place(NamedTuple):
    """A field that holds a hand, or a list with a hand in each item."""

    cards: str
    dealt: Dealt
    # The paths of the fields beside it: in the same record, or in the same item.
    neighbours: list[str]
    list_path: str = ""


def find_sources(sample: Sample, table: str, records: list[Record], codes: Option | None) -> list[Source]:
    """Those with the most hands come first, and then the plainest."""
    shuffled = Random(0).sample(records, min(len(records), SEARCHED))
    likely = islice(filter(holds_hands, shuffled), PROBED)
    probed = {id(record): record for record in (*likely, *shuffled[:PROBED_BLIND])}
    found: dict[str, Source] = {}

    def keep(place: _Place, axes: Axes, *, is_round: bool, beside: tuple[str, ...] = ()) -> None:
        """The search names its axes by depth. They are renamed so that the last is HAND or ROW."""
        wanted = _AXES if is_round else _AXES[:-1]
        names = dict(zip(reversed(_AXES[: len(axes)]), reversed(wanted), strict=False))

        def renamed(path: str) -> str:
            return _AXIS.sub(lambda axis: names[axis[0]], path)

        if len(axes) <= len(wanted):
            size = len(set(chain.from_iterable(place.dealt)))
            axes = tuple((names[axis], renamed(path)) for axis, path in axes)
            found[place.cards] = Source(table, renamed(place.cards), axes, size, tuple(map(renamed, beside)))

    def search(path: str, scopes: list[Scope], axes: Axes) -> list[_Place]:
        """Keeps the sources that are deeper, and returns the fields of these very scopes that hold a hand."""
        fields = list(flatten(path, sample.follow(path or "RECORD", scopes)))
        own, listed = list(_places(fields, codes)), []
        for field in fields if len(axes) < len(_AXES) else ():
            if field.is_list and all(place.cards != field.path for place in own):
                axis, owners, items = _AXES[len(axes)], [], []
                for owner, value in enumerate(field.values):
                    for key, _item in islice(entries(value), max(MOST_ITEMS - len(items), 0)):
                        owners.append(owner)
                        items.append(scopes[owner].at(axis, key))
                for place in search(f"{field.path}[{axis}]", items, (*axes, (axis, field.path))):
                    dealt: Dealt = [[] for _scope in scopes]
                    for owner, hands in zip(owners, place.dealt, strict=True):
                        dealt[owner] += hands
                    keep(place, (*axes, (axis, field.path)), is_round=_are_rounds(dealt))
                    listed += [place._replace(dealt=dealt, list_path=field.path)] * _are_rounds(dealt)
        for first in listed + own[:1] if len(axes) < len(_AXES) else ():
            members, dealt = _companions(first, own)
            if len(members) > 1:
                union, cards, beside = _union(members, axis := _AXES[len(axes)])
                keep(_Place(cards, dealt, []), (*axes, (axis, union)), is_round=True, beside=beside)
        return own

    for place in search("", list(map(sample.scope, probed.values())), ()):
        keep(place, (), is_round=False)
    # A list of events has the same hands as its events of one kind, among items that are no seats.
    return sorted(
        found.values(), key=lambda one: (-one.size, len(one.axes), "==" not in one.cards, len(one.cards))
    )


def _places(fields: list[Field], codes: Option | None) -> Iterator[_Place]:
    for field in fields:
        hands = list(map(symbols_in, field.values)) if field.is_hand else []
        if any(hands) and schemes_of(filter(None, hands), codes):
            yield _Place(field.path, [[hand] if hand else [] for hand in hands], [one.path for one in fields])


def _are_rounds(dealt: Dealt) -> bool:
    """Whether the hands that are together could be from one deal, and are often more than one."""
    several = [hands for hands in dealt if len(hands) > 1]
    clean = sum(len(set(chain(*hands))) == sum(map(len, hands)) for hands in several)
    return clean >= max(TOGETHER * len(several), sum(map(bool, dealt)) * (1 - TOGETHER), 1)


def _companions(first: _Place, others: list[_Place]) -> tuple[list[_Place], Dealt]:
    """The places that hold further hands of the same deal, as where the banker's is apart."""
    members, dealt = [first], first.dealt
    deck = {card for hands in dealt for hand in hands for card in hand}
    for place in others:
        pairs = list(zip(dealt, place.dealt, strict=True))
        is_alike = (
            sum(hands[0][0] in deck for hands in place.dealt if hands) >= sum(map(bool, place.dealt)) / 2
        )
        if is_alike and _are_rounds([mine + theirs for mine, theirs in pairs if mine and theirs]):
            members.append(place)
            dealt = [mine + theirs for mine, theirs in pairs]
    return members, dealt


def _union(members: list[_Place], axis: str) -> tuple[str, str, tuple[str, ...]]:
    """The list of these places, the path of a hand in it, and the lists of their other fields."""
    first, *others = members
    paths = [path for path in others[0].neighbours if "(" not in path]
    objects = {found[0] for path in paths for found in re.finditer(r"^.+(?=[.\[])|^[^.\[]+", path)} | {*paths}
    item, beside = f"{first.list_path}[{axis}]", []
    if first.list_path:

        def each(path: str) -> str:
            return f"*each({first.list_path}, {path.replace(f'{item}.', '').replace(item, 'RECORD')})"

        # A banker's `bankerScore` goes with the players' `score`.
        for own in first.neighbours:
            twins = [path for path in paths if path.lower().endswith(own.rpartition(".")[2].lower())]
            beside += [_listed([twin] * len(others) + [each(own)]) for twin in twins or ["None"]]
        union = _listed([*(other.cards for other in others), each(first.cards)])
    else:
        # The columns of each seat follow one another in the same order.
        starts = [_position(member.cards, paths) for member in members]
        offsets = sorted(range(-min(starts), len(paths) - max(starts)), key=abs)[: 2 * LONGEST_TUPLE]
        beside = [_listed([paths[start + offset] for start in starts]) for offset in offsets]
        union = _listed([member.cards for member in members])
    # Objects of one shape make a list as they are.
    for holder in [item] if first.list_path else sorted(objects, key=len):
        apart = [
            path for other in others for path in objects if first.cards.replace(holder, path) == other.cards
        ]
        if holder in first.cards and len(apart) == len(others):
            union = _listed([*apart, f"*{first.list_path}"] if first.list_path else [holder, *apart])
            return (
                union,
                first.cards.replace(holder, f"{union}[{axis}]"),
                () if first.list_path else tuple(beside),
            )
    return union, f"{union}[{axis}]", tuple(beside)


def _position(cards: str, paths: list[str]) -> int:
    """That of the first field that this path of cards names."""
    return next(
        (at for at, path in enumerate(paths) if re.search(rf"(?<!\w){re.escape(path)}(?!\w)", cards)), 0
    )


def _listed(paths: list[str]) -> str:
    return f"({', '.join(paths)})"
