"""Finds where a log's records hold their hands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from rounds.checking.inference.cards import Symbols, holds_hands, spread, symbols_in
from rounds.checking.inference.flatten import Field, flatten
from rounds.checking.inference.sample import Sample
from rounds.checking.inference.schemes import Option, schemes_of
from rounds.reading.records import Record
from rounds.reading.roles.paths import Scope
from rounds.reading.roles.values import entries

# Cards are looked for in so many records that seem to hold some, out of so many, and in a few that do not.
PROBED, SEARCHED, PROBED_BLIND = 150, 1500, 100
# The items of a list that are looked into: a few hundred hands, even among other events.
MOST_ITEMS = 2000
# Two places hold hands of one round if so many of the records that have the rarer have both, without a clash.
TOGETHER = 0.8

_AXES = ("GROUP", "ROW", "HAND")
_AXIS = re.compile(rf"\b({'|'.join(_AXES)})\b")


@dataclass(frozen=True)
class Source:
    table: str
    cards: str
    # The lists that lead to the hands, each with its axis. Those of one round are along HAND, or else each
    # is in a record or an item of its own.
    axes: tuple[tuple[str, str], ...]
    # How many different hands it has in the records that were probed.
    size: int
    # Lists that run beside the hands, where those were put together from several fields.
    beside: tuple[str, ...] = ()

    def units(self, sample: Sample, scopes: Sequence[Scope]) -> list[Scope]:
        """The records, or the items in them, that each hold up to one round."""
        for axis, path in self.axes:
            scopes = scopes if axis == "HAND" else along(sample, path, axis, scopes)[0]
        return list(scopes)

    def hands(self, sample: Sample, units: Sequence[Scope]) -> list[list[Symbols]]:
        path = dict(self.axes).get("HAND")
        scopes, owners = along(sample, path, "HAND", units) if path else (units, range(len(units)))
        found: list[list[Symbols]] = [[] for _unit in units]
        for owner, hand in zip(owners, map(symbols_in, sample.follow(self.cards, scopes)), strict=True):
            found[owner] += [hand] if hand else []
        return found


def along(sample: Sample, path: str, axis: str, scopes: Sequence[Scope]) -> tuple[list[Scope], list[int]]:
    """A scope for each item of the list, and the position of the scope that it came from."""
    lists = sample.follow(path, scopes)
    pairs = [(owner, key) for owner, value in enumerate(lists) for key, _item in entries(value)]
    return [scopes[owner].at(axis, key) for owner, key in pairs], [owner for owner, _key in pairs]


def find_sources(sample: Sample, table: str, records: list[Record], codes: Option | None) -> list[Source]:
    """Those with the most hands come first, and then the plainest."""
    likely = list(filter(holds_hands, spread(spread(records, SEARCHED), 4 * PROBED)))
    if len(likely) < PROBED < len(records) / 4:
        likely = list(filter(holds_hands, spread(records, SEARCHED)))
    probed = {id(record): record for record in (*spread(likely, PROBED), *spread(records, PROBED_BLIND))}
    search = _Search(sample, table, codes)
    found = {
        source.cards: source for source in search.within("", list(map(sample.scope, probed.values())), ())
    }
    return sorted(
        map(_named, found.values()), key=lambda source: (-source.size, len(source.axes), len(source.cards))
    )


def _named(source: Source) -> Source:
    """The search names the axes by depth. The last is HAND only where it has been marked so."""
    used = [axis for axis, _path in source.axes]
    wanted = _AXES if source.cards.endswith(" ") else _AXES[:-1]
    names = dict(zip(reversed(used), reversed(wanted), strict=False))

    def renamed(path: str) -> str:
        return _AXIS.sub(lambda axis: names.get(axis[0], axis[0]), path.strip())

    axes = tuple((renamed(axis), renamed(path)) for axis, path in source.axes)
    return replace(source, cards=renamed(source.cards), axes=axes, beside=tuple(map(renamed, source.beside)))


@dataclass
class _Place:
    """A field that holds a hand, or a list with a hand in each item."""

    cards: str
    # For each scope, the hands.
    hands: list[list[Symbols]]
    list_path: str = ""
    # The fields beside it: in the same record, or in the same item.
    fields: Sequence[Field] = ()


@dataclass
class _Search:
    sample: Sample
    table: str
    codes: Option | None

    def within(self, path: str, scopes: list[Scope], axes: tuple[tuple[str, str], ...]) -> Iterator[Source]:
        yield from self._search(path, scopes, axes)[0]

    def _search(
        self, path: str, scopes: list[Scope], axes: tuple[tuple[str, str], ...]
    ) -> tuple[list[Source], list[_Place]]:
        """The sources at any depth, and the fields of these very scopes that hold a hand."""
        fields = list(flatten(path, self.sample.follow(path or "RECORD", scopes)))
        own = [place for field in fields if field.is_hand and (place := self._place(field, fields))]
        sources = [self._source(place.cards, axes, place.hands) for place in own if len(axes) < len(_AXES)]
        if len(axes) == len(_AXES):
            return sources, own
        axis, listed = _AXES[len(axes)], []
        for field in fields:
            if not field.is_list or any(place.cards == field.path for place in own):
                continue
            inner_axes = (*axes, (axis, field.path))
            pairs = (
                (owner, key) for owner, value in enumerate(field.values) for key, _item in entries(value)
            )
            owners, keys = zip(*islice(pairs, MOST_ITEMS), strict=True) if any(field.values) else ((), ())
            items = [scopes[owner].at(axis, key) for owner, key in zip(owners, keys, strict=True)]
            deeper, places = self._search(f"{field.path}[{axis}]", items, inner_axes)
            for place in places:
                hands: list[list[Symbols]] = [[] for _scope in scopes]
                for owner, hand in zip(owners, place.hands, strict=True):
                    hands[owner] += hand
                if _are_rounds(hands):
                    listed.append(_Place(place.cards, hands, field.path, place.fields))
                    # The space marks a source whose last axis is HAND.
                    sources.append(
                        self._source(
                            place.cards + " ", inner_axes, hands, scale=len(scopes) / (owners[-1] + 1)
                        )
                    )
                    deeper = [source for source in deeper if source.cards != place.cards]
            sources += deeper
        return [*sources, *self._united(own, listed, axes)], own

    def _place(self, field: Field, fields: list[Field]) -> _Place | None:
        hands = [[hand] if hand else [] for hand in map(symbols_in, field.values)]
        every = [hand[0] for hand in hands if hand]
        return _Place(field.path, hands, "", fields) if schemes_of(every, self.codes) else None

    def _source(
        self, cards: str, axes: tuple[tuple[str, str], ...], hands: list[list[Symbols]], scale: float = 1
    ) -> Source:
        return Source(self.table, cards, axes, round(scale * len({hand for some in hands for hand in some})))

    def _united(
        self, own: list[_Place], listed: list[_Place], axes: tuple[tuple[str, str], ...]
    ) -> Iterator[Source]:
        """Hands of one round that stand in several places, as where the banker's is apart."""
        for first in sorted(listed, key=lambda place: -sum(map(len, place.hands)))[:2] + own[:1]:
            members, hands = [first], first.hands
            for place in own:
                alphabets = [
                    {card for some in each for hand in some for card in hand} for each in (hands, place.hands)
                ]
                both = [
                    mine + theirs for mine, theirs in zip(hands, place.hands, strict=True) if mine and theirs
                ]
                is_beside = len(both) >= sum(map(bool, place.hands)) / 2 and _are_rounds(both)
                if is_beside and len(alphabets[0] & alphabets[1]) >= len(alphabets[1]) * TOGETHER:
                    members.append(place)
                    hands = [mine + theirs for mine, theirs in zip(hands, place.hands, strict=True)]
            if len(members) > 1:
                axis = _AXES[len(axes)]
                path, cards, beside = _union(members, axis)
                yield replace(self._source(cards + " ", (*axes, (axis, path)), hands), beside=beside)


def _are_rounds(hands: list[list[Symbols]]) -> bool:
    """Whether the hands that are together could be from one deal, and are often more than one."""
    several = [some for some in hands if len(some) > 1]
    clean = sum(len({card for hand in some for card in hand}) == sum(map(len, some)) for some in several)
    return clean >= max(TOGETHER * len(several), sum(map(bool, hands)) / 4, 1)


def _union(members: list[_Place], axis: str) -> tuple[str, str, tuple[str, ...]]:
    """The list of these places, the path of a hand in it, and the lists of their other fields."""
    first, *others = members
    paths = [field.path for field in others[0].fields]
    holders = {found[0] for path in paths for found in re.finditer(r"^.+(?=[.\[])|^[^.\[]+", path)}
    # Objects of one shape make a list as they are.
    for item in [f"{first.list_path}[{axis}]"] if first.list_path else sorted(holders, key=len):
        twins = [
            [path for path in holders | set(paths) if first.cards.replace(item, path) == other.cards]
            for other in others
        ]
        if item in first.cards and all(twins):
            apart = [min(found) for found in twins]
            path = _listed([*apart, f"*{first.list_path}"] if first.list_path else [item, *apart])
            return path, first.cards.replace(item, f"{path}[{axis}]"), ()
    if first.list_path:
        item = f"{first.list_path}[{axis}]"

        def each(path: str) -> str:
            return f"*each({first.list_path}, {path.replace(f'{item}.', '').replace(item, 'RECORD')})"

        # The banker's `bankerScore` goes with the players' `score`.
        path = _listed([*(other.cards for other in others), each(first.cards)])
        beside = [
            _listed([twin] * len(others) + [each(field.path)])
            for field in first.fields
            for twin in [
                path for path in paths if path.lower().endswith(field.path.rpartition(".")[2].lower())
            ]
            or ["None"]
        ]
    else:
        # The columns of each seat follow one another in the same order.
        path = _listed([member.cards for member in members])
        names = [
            path for path in paths if not path.startswith(("(", "split(", "part(", "hex(", "cut(", "each("))
        ]
        starts = [
            min((at for at, name in enumerate(names) if name in member.cards), default=0)
            for member in members
        ]
        offsets = range(-min(starts), len(names) - max(starts))
        beside = [
            _listed([names[start + offset] for start in starts]) for offset in sorted(offsets, key=abs)[:30]
        ]
    return path, f"{path}[{axis}]", tuple(beside)


def _listed(paths: list[str]) -> str:
    return f"({', '.join(paths)})"
