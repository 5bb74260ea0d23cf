"""Step 3: groups the hands of one place into rounds, and gives the tables that they could make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from rounds.checking.inference.cards import MOST_KINDS, MOST_SEATS, NEARLY_ALL, Symbols, symbols_in
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import literal
from rounds.checking.inference.joins import join_by_position, join_lists, join_records
from rounds.checking.inference.places import BANKER_NAMES, CardPlace
from rounds.checking.inference.sample import MOST_WITHOUT_CARDS, LogSample
from rounds.checking.inference.table import Column, Indexes, Table, Test, grouped, share
from rounds.reading.records import Record
from rounds.reading.roles.paths import AXES, Rows
from rounds.reading.roles.values import cards_in

# Some 700 rounds, which show a few dozen ties and most rooms. They come in runs from all through the sample.
MOST_HANDS, RUNS = 3200, 8
# The fields that are tried as a round's id, alone and in pairs, and the tests for a record's own hand.
MOST_IDS, MOST_PAIRED, MOST_OWN = 40, 12, 3
# Rounds that share an id nearly always share a card. One that happens not to must not outweigh the rest.
COST_OF_A_CLASH, LUCKY_MERGES = 3, 2
# Fewer values that are no hands, or fewer repeated hands, than this share are damage and need no explaining.
FEW = 0.02
# Random numbers below this may repeat later in the log, unless they count up.
SAFE_RANDOM_ID = 1e12
# Numbers are random if this share of them are below the one before. Half of truly random ones are.
FALLING = 0.25

ID_NAMES = "round|game|issue|ref|局"


@dataclass
class Hands:
    """A table with a row for each hand."""

    place: CardPlace
    table: Table
    symbols: list[Symbols]
    # The records, or items in them, that the hands are in, with the one that each hand is in.
    units: Table
    owners: Indexes
    # The columns that make a round's id. Empty where no field does.
    key: Sequence[Column]
    # Every unit of the sample that has cards here, of which the tables have only some.
    all_units: Rows

    def __post_init__(self) -> None:
        # A number for each row, which it shares with the repeats of its hand.
        self.same = _numbered(zip(self.table.rounds.tolist(), map(frozenset, self.symbols), strict=True))

    def once(self, own: Test | None = None) -> "Hands":
        """Keeps one row of each hand: that which passes the test for a record's own hand, or else the first.

        Where a record has several hands, the fields that differ from record to record are its own hand's.
        """
        order = np.argsort(~own.rows, kind="stable") if own else np.arange(len(self.symbols))
        at = np.sort(order[np.unique(self.same[order], return_index=True)[1]])
        table, units = self.table.only(at), self.units.columns if self.place.hands else []
        varying = {one.path for one in units if not (one.per_round or one.is_time)}
        table.columns = [column for column in table.columns if column.path not in varying]
        if own:
            table.known, table.has_own_records = own.rows[at], True
            for one in (one for one in self.units.of_rows if one.distinct > 1 and not one.is_time):
                table.columns.append(table.column(f"({one.as_number} if {own.path} else None)", one.name))
        return replace(self, table=table, symbols=[self.symbols[row] for row in at], owners=self.owners[at])

    def own_tests(self) -> list[Test]:
        """Where each player's record has all the hands, a seat or a name in it says which is their own."""
        by_unit, found = self.table.only(np.arange(len(self.owners)), self.owners), dict[bytes, Test]()
        for test in by_unit.pointers():
            is_one_each = share(by_unit.total(test.rows) == 1) >= NEARLY_ALL
            if is_one_each and len(np.unique(self.same[test.rows])) >= NEARLY_ALL * test.rows.sum():
                found.setdefault(test.rows.tobytes(), test)
        return sorted(found.values(), key=lambda test: test.is_called(BANKER_NAMES))[:MOST_OWN]

    def stages(self) -> list[str]:
        """Where hands are logged as dealt and again as shown, a condition for each, the latest first."""
        count = len(np.unique(self.same))
        for column in self.table.columns if count < (1 - FEW) * len(self.same) else ():
            stages = [column.codes == code for code in np.unique(column.codes)[: MOST_KINDS + 1]]
            shares = (len(np.unique(self.same[rows])) / max(count, rows.sum()) for rows in stages)
            if 1 < len(stages) <= MOST_KINDS and min(shares) >= NEARLY_ALL:
                return [f"{column.path} == {literal(column.texts[rows][0])}" for rows in reversed(stages)]
        return []


def find_hands(sample: LogSample, place: CardPlace, records: list[Record], given: Given) -> Hands | None:
    """A hand that is logged several times has a row for each."""
    rows = sample.rows(records)
    for axis, path in zip(AXES, place.outer, strict=False):
        rows = rows.along(axis, path, MOST_WITHOUT_CARDS)
    seats = rows.along("HAND", place.hands)
    owners = np.array(seats.owners, int)[_dealt(seats, place)]
    rows = rows.picked(np.unique(owners).tolist())
    dealt, with_cards = np.arange(len(rows)), set(rows.records)
    length = MOST_HANDS * len(dealt) // max(len(owners), 1) // RUNS
    if len(dealt) > RUNS * length > 0:
        starts = np.linspace(0, len(dealt) - length, RUNS, dtype=int)
        dealt = np.concatenate([dealt[start : start + length] for start in starts])
    units = _units(rows.only(dealt.tolist()), place)
    at, owners, symbols = _hands_in(seats := units.rows.along("HAND", place.hands), place)
    if not symbols:
        return None
    # Another game, with more cards or fewer, may share the field.
    is_hand = np.isin(dealt := _dealt(seats, place), at)
    is_mixed = not place.where and share(~is_hand) > FEW
    if is_mixed and (where := _seats(units, place).only(dealt).telling_apart(is_hand, ~is_hand)):
        return find_hands(sample, replace(place, where=where), records, given)
    path = given.path(units, "round")
    key = [units.column(path)] if path else _find_key(units, symbols, owners, place)
    numbers = grouped(key) if key else np.arange(len(units.rows))
    # A round of one hand was cut by the sample's edge. Where most are so, these are no rounds.
    kept = np.flatnonzero(np.bincount(numbers[owners], minlength=len(numbers))[numbers] > 1)
    if len(kept) < len(set(owners)) / 2:
        return None
    kept = kept[np.argsort(numbers[kept], kind="stable")]
    units = units.only(kept, numbers[kept])
    key = [column for one in key for column in units.columns if column.path == one.path] or key
    others = [record for at, record in enumerate(records) if at not in with_cards]
    others += [record for name, some in sample.tables.items() if name != place.table for record in some]
    join_records(units, key, others)
    at, owners, symbols = _hands_in((table := _seats(units, place)).rows, place)
    table = table.only(at)
    join_lists(table, [path for path in table.lists if "[HAND]" not in path and not place.has(path)])
    return Hands(place, table, symbols, units, owners, key, rows)


def _dealt(seats: Rows, place: CardPlace) -> Indexes:
    values = seats.follow(f"{place.cards} if {place.where} else None" if place.where else place.cards)
    return np.flatnonzero([bool(value and cards_in(value)) for value in values])


def _hands_in(seats: Rows, place: CardPlace) -> tuple[Indexes, Indexes, list[Symbols]]:
    """The positions, units and symbols of the seats whose cards make a hand."""
    values = seats.follow(place.cards)
    found = {at: hand for at in _dealt(seats, place) if (hand := symbols_in(values[at]))}
    return np.array([*found], int), np.array(seats.owners, int)[[*found]], [*found.values()]


def _units(rows: Rows, place: CardPlace) -> Table:
    """The other rounds of a list are nothing to join to, so it stays closed."""
    units, closed = Table(rows, np.arange(len(rows))), (*place.outer, place.hands)
    units.add("", closed)
    units.add("time(PREFIX)")
    for axis, path in zip(AXES, place.outer, strict=False):
        units.columns.append(units.column(axis))
        units.add(f"{path}[{axis}]", closed)
        join_by_position(units, axis, closed)
    return units


def _seats(units: Table, place: CardPlace) -> Table:
    table = units.along("HAND", place.hands)
    for path in place.beside:
        table.add(f"{path}[HAND]")
    return table


def _numbered(values: Iterable[object]) -> Indexes:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


def _find_key(units: Table, symbols: list[Symbols], owners: Indexes, place: CardPlace) -> list[Column]:
    """The field, or pair of fields, that merges the most hands. Empty if none does as well as the records."""
    hands, cards = _numbered(map(frozenset, symbols)), _numbered(chain(*symbols)).reshape(len(symbols), -1)

    def merged(groups: Indexes) -> int:
        """How many hands join another with no card twice. An identical hand is a repeat."""
        rounds = groups[owners]
        once = np.unique(rounds * len(hands) + hands, return_index=True)[1]
        dealt, sizes = np.sort((rounds[once, None] * cards.size + cards[once]).ravel()), np.bincount(rounds)
        clashes = np.bincount(dealt[1:][np.diff(dealt) == 0] // cards.size, minlength=len(sizes)) > 0
        return int(np.maximum(sizes[~clashes] - 1, 0).sum() - COST_OF_A_CLASH * clashes.sum())

    columns = [one for one in units.columns if share(one.filled) >= NEARLY_ALL and one.distinct > 1]
    ranks = {one: _id_rank(one) for one in columns if not place.is_made_of(one.path)}
    usable = sorted(ranks, key=ranks.__getitem__)
    fine = [column for column in usable if column.distinct * MOST_SEATS > hands.max()][:MOST_IDS]
    scores: dict[tuple[Column, ...], int] = {(column,): merged(column.codes) for column in fine}
    floor = merged(np.arange(len(units.rows)))
    coarse = [column for column in usable if scores.get((column,), 0) < max(floor, len(hands) / 3)]
    # A counter, which starts at 1, comes after what it counts in.
    for pair in combinations(sorted(coarse[:MOST_PAIRED], key=lambda one: bool(np.any(one.numbers == 1))), 2):
        if (groups := grouped(pair)).max() * MOST_SEATS > hands.max():
            scores[pair] = merged(groups)
    best = max([floor, *scores.values()])

    def rank(key: tuple[Column, ...]) -> tuple[object, ...]:
        is_timed, is_random, *rest = map(max, zip(*map(ranks.__getitem__, key), strict=True))
        # A place in a document is no id, since the next document has the same places.
        is_chance = is_random or key[0].path in AXES
        is_chance = not (_counts_on(*key) or _counts_on(*key[::-1])) if key[1:] else is_chance
        return is_chance, is_timed, len(key), -scores[key], *rest

    return list(min((key for key in scores if scores[key] >= best - LUCKY_MERGES), key=rank, default=()))


def _id_rank(column: Column) -> tuple[bool, ...]:
    """The likeliest id is the lowest."""
    # In the order in which they first show, since the records of several rounds may be mixed.
    numbers = column.amounts[1:]
    is_random = np.sum(np.diff(numbers) < 0) > FALLING * len(numbers) and np.nanmax(numbers) < SAFE_RANDOM_ID
    is_named = column.is_called(f"{ID_NAMES}|room|table") or column.path in AXES
    is_timed = column.is_time and not column.is_called(f"({ID_NAMES}).*(id|no)")
    is_derived, is_number = "(" in column.path, column.is_called("id|no|num")
    return is_timed, bool(is_random) and not is_named, is_derived, not is_named, not is_number


def _counts_on(group: Column, counter: Column) -> bool:
    """Whether the counter goes up within each value of the group, as a room's own round numbers do."""
    order = np.argsort(group.codes, kind="stable")
    steps = np.diff(counter.numbers[order])[np.diff(group.codes[order]) == 0]
    return share(steps[steps != 0] > 0) >= NEARLY_ALL
