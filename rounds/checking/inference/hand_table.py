"""Groups a source's hands into rounds, and gives the tables that they could make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice, product

import numpy as np

from rounds.checking.inference.cards import Symbols, spread, symbols_in
from rounds.checking.inference.flatten import PROBE, literal
from rounds.checking.inference.joins import join_by_position, join_lists, join_records
from rounds.checking.inference.sample import MOST_WITH_CARDS, Sample
from rounds.checking.inference.sources import Source
from rounds.checking.inference.table import MOST_KINDS, MOST_SEATS, NEARLY_ALL, Column, Indexes, Table
from rounds.reading.records import Record
from rounds.reading.roles.mapping import cards_in
from rounds.reading.roles.paths import AXES
from rounds.reading.roles.values import items
from rules.engine.cards import HAND_SIZE

# Some 700 rounds, which show a few dozen ties and most rooms. They come in runs from all through the sample.
MOST_HANDS, RUNS = 3200, 8
# The fields that are tried as a round's id, alone and in pairs.
MOST_IDS, MOST_PAIRED = 40, 12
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
    """A table with a row for each hand, once."""

    source: Source
    table: Table
    symbols: list[Symbols]
    # The records, or items in them, that the hands are in. Their rounds have the same numbers.
    units: Table
    # The columns that make a round's id. Empty where no field does.
    key: Sequence[Column]
    # What is true of this game's hands, where the log holds others too.
    where: str = ""
    # What is true of a record's own hand, where each has all the hands.
    own: str = ""


def hand_tables(
    sample: Sample,
    source: Source,
    records: list[Record],
    given_key: Callable[[Table], list[Column]],
    where: str = "",
) -> Iterator[Hands]:
    """`given_key` has the columns of a round's id, if the user gave them."""
    main, others = source.split(sample, records, where)
    if not main:
        return
    units = _units(sample, source, main, where)
    rows, owners, symbols = _rows(units, source, where)
    is_hand = np.array([hand is not None for hand in symbols])
    if (
        not where
        and is_hand.any()
        and np.mean(~is_hand) > FEW
        and (where := rows.telling_apart(is_hand, ~is_hand))
    ):
        yield from hand_tables(sample, source, records, given_key, where)
        return
    deal = _Deal(list(filter(None, symbols)), owners[is_hand])
    key = given_key(units) or (_find_key(units, deal) if is_hand.any() else [])
    numbers = grouped(key) if key else np.arange(len(units.scopes))
    # A round of one hand was cut by the sample's edge. Where most are so, these are no rounds.
    kept = np.flatnonzero(np.bincount(numbers[deal.owners], minlength=len(numbers))[numbers] > 1)
    if len(kept) < len(set(deal.owners)) / 2 or not len(kept):
        return
    kept = kept[np.argsort(numbers[kept], kind="stable")]
    units = units.rows(kept, numbers[kept])
    key = [column for one in key for column in units.columns if column.path == one.path] or key
    sides = [record for name, some in sample.tables.items() if name != source.table for record in some]
    join_records(units, key, [*others, *sides])
    rows, owners, symbols = _rows(units, source, where)
    at = np.flatnonzero([hand is not None for hand in symbols])
    hands = Hands(source, rows.rows(at), list(filter(None, symbols)), units, key, where)
    same = hands.table.rounds * len(at) + _Deal(hands.symbols, owners[at]).hands
    if len(np.unique(same)) < (1 - FEW) * len(same):
        yield from _own_hands(hands, same, owners[at])
        for stage in _stages(hands.table, same) if not where else ():
            yield from hand_tables(sample, source, records, given_key, stage)
    hands = _once(hands, same, np.arange(len(same)))
    join_lists(hands.table, source.cards)
    yield hands


def _units(sample: Sample, source: Source, records: list[Record], where: str) -> Table:
    every = (unit for record in records for unit in source.units(sample, record, where))
    scopes = list(islice(every, MOST_WITH_CARDS))
    seats = sample.follow(source.hands, spread(scopes, PROBE)) if source.hands else [[None]]
    length = MOST_HANDS * len(seats) // sum(len(items(hands)) for hands in seats) // RUNS
    if len(scopes) > RUNS * length:
        starts = np.linspace(0, len(scopes) - length, RUNS, dtype=int)
        scopes = [scope for start in starts for scope in scopes[start : start + length]]
    units = Table(sample, scopes, np.arange(len(scopes)))
    units.add("")
    units.add("time(PREFIX)")
    for axis, path in source.axes:
        if axis != "HAND":
            # The other rounds of a list are nothing to join to.
            units.lists = [other for other in units.lists if not other.startswith(path)]
            units.columns = [column for column in units.columns if not column.path.startswith(f"{path}[")]
            units.columns.append(units.column(axis))
            units.add(f"{path}[{axis}]")
            join_by_position(units, axis)
    return units


def _rows(units: Table, source: Source, where: str) -> tuple[Table, Indexes, list[Symbols | None]]:
    """A row for each seat that has cards, with its unit, and its hand unless the cards make none."""
    rows, owners = units, np.arange(len(units.scopes))
    if source.hands:
        rows, owners = units.along(source.hands, "HAND", MOST_SEATS * MOST_HANDS)
        for beside in source.beside:
            rows.add(f"{beside}[HAND]")
    found = rows.sample.follow(f"{source.cards} if {where or True} else None", rows.scopes)
    at = np.flatnonzero([cards_in(value) is not None for value in found])
    return rows.rows(at), owners[at], [symbols_in(found[row]) for row in at]


class _Deal:
    """The hands of a sample, for asking how well some grouping of their units makes rounds."""

    def __init__(self, hands: list[Symbols], owners: Indexes) -> None:
        numbers: dict[object, int] = {}
        self.cards = np.array([[numbers.setdefault(card, len(numbers)) for card in hand] for hand in hands])
        self.hands = np.unique(np.sort(self.cards), axis=0, return_inverse=True)[1].ravel()
        self.owners, self._alphabet = owners, len(numbers)

    def merged(self, groups: Indexes) -> int:
        """How many hands join another with no card twice. An identical hand is a repeat."""
        rounds = groups[self.owners]
        once = np.unique(rounds * len(self.hands) + self.hands, return_index=True)[1]
        cards = np.unique(rounds[once, None] * self._alphabet + self.cards[once])
        sizes = np.bincount(rounds)
        clashes = np.bincount(cards // self._alphabet) < HAND_SIZE * np.bincount(rounds[once])
        return int(np.maximum(sizes[~clashes] - 1, 0).sum() - COST_OF_A_CLASH * clashes.sum())


def grouped(columns: Sequence[Column]) -> Indexes:
    codes = columns[0].codes
    for column in columns[1:]:
        codes = codes * len(column.values) + column.codes
    return np.unique(codes, return_inverse=True)[1]


def _find_key(units: Table, deal: _Deal) -> list[Column]:
    """The field, or pair of fields, that merges the most hands. Empty if none does as well as the records."""
    ranks = {
        column: _id_rank(column)
        for column in units.columns
        if column.filled.mean() >= NEARLY_ALL and column.distinct > 1 and not column.is_hand
    }
    usable = sorted(ranks, key=ranks.__getitem__)
    fine = [column for column in usable if column.distinct * MOST_SEATS > deal.hands.max()][:MOST_IDS]
    scores: dict[tuple[Column, ...], int] = {(column,): deal.merged(column.codes) for column in fine}
    floor = deal.merged(np.arange(len(units.scopes)))
    coarse = [column for column in usable if scores.get((column,), 0) < max(floor, len(deal.hands) / 3)]
    # A counter, which starts at 1, comes after what it counts in.
    for pair in combinations(
        sorted(coarse[:MOST_PAIRED], key=lambda column: bool(np.any(column.numbers == 1))), 2
    ):
        if (groups := grouped(pair)).max() * MOST_SEATS > deal.hands.max():
            scores[pair] = deal.merged(groups)
    best = max([floor, *scores.values()])

    def rank(key: tuple[Column, ...]) -> tuple[object, ...]:
        is_timed, is_random, *rest = map(max, zip(*map(ranks.__getitem__, key), strict=True))
        # A place in a document is no id, since the next document has the same places.
        is_chance = (
            not (_counts_on(*key) or _counts_on(*key[::-1]))
            if len(key) > 1
            else is_random or key[0].path in AXES
        )
        return is_chance, is_timed, len(key), -scores[key], *rest

    return list(min((key for key in scores if scores[key] >= best - LUCKY_MERGES), key=rank, default=()))


def _id_rank(column: Column) -> tuple[bool, ...]:
    """The likeliest id is the lowest."""
    # In the order in which they first show, since the records of several rounds may be mixed.
    numbers = column.numbers[np.unique(column.codes, return_index=True)[1]]
    is_random = np.mean(np.diff(numbers) < 0) > FALLING and np.nanmax(numbers) < SAFE_RANDOM_ID
    is_named = column.is_called(f"{ID_NAMES}|room|table") or column.path in AXES
    return (
        column.is_time and not column.is_called(f"({ID_NAMES}).*(id|no)"),
        bool(is_random) and not is_named,
        "(" in column.path,
        not is_named,
        not column.is_called("id|no|num"),
    )


def _counts_on(group: Column, counter: Column) -> bool:
    """Whether the counter goes up within each value of the group, as a room's own round numbers do."""
    order = np.argsort(group.codes, kind="stable")
    steps = np.diff(counter.numbers[order])[np.diff(group.codes[order]) == 0]
    steps = steps[steps != 0]
    return len(steps) > 0 and bool(np.mean(steps > 0) >= NEARLY_ALL)


def _once(hands: Hands, same: Indexes, order: Indexes) -> Hands:
    """Of the rows that have the same hand, keeps the first in this order."""
    rows = np.sort(order[np.unique(same[order], return_index=True)[1]])
    return replace(hands, table=hands.table.rows(rows), symbols=[hands.symbols[row] for row in rows])


def _stages(table: Table, same: Indexes) -> list[str]:
    """Where hands are logged as dealt and again as shown, the conditions that pick each, the latest first."""
    count = len(np.unique(same))
    for column in table.columns:
        stages = (
            [column.codes == code for code in np.unique(column.codes)]
            if column.distinct <= MOST_KINDS
            else []
        )
        if (
            all(count / 2 <= NEARLY_ALL * rows.sum() <= len(np.unique(same[rows])) for rows in stages)
            and stages[1:]
        ):
            return [f"{column.path} == {literal(column.texts[rows][0])}" for rows in reversed(stages)]
    return []


def _own_hands(hands: Hands, same: Indexes, owners: Indexes) -> Iterator[Hands]:
    """Where each player's record has all the hands, a seat or a name in it says which is their own."""
    table = hands.table
    of_units = {column.path for column in hands.units.columns if not column.per_round}
    mine = [column for column in table.columns if column.path in of_units and column.distinct > 1]
    theirs = [column for column in table.columns if column.path not in of_units and not column.per_round]
    for one, other, shift in product(mine, theirs, ("", " + 1")):
        is_own = other.numbers == one.numbers + 1 if shift else (other.texts == one.texts) & one.filled
        is_one_each = np.mean(np.bincount(owners, is_own) == 1) >= NEARLY_ALL
        if is_one_each and len(np.unique(same[is_own])) >= NEARLY_ALL * is_own.sum():
            found = _once(hands, same, np.argsort(~is_own, kind="stable"))
            found.own = f"{other.path} == {one.as_number}{shift}"
            found.table.is_own = np.array(table.sample.follow(found.own, found.table.scopes))
            for column in found.table.columns:
                if column.path in of_units:
                    column.codes, column.per_round = column.codes * found.table.is_own, False
            join_lists(found.table, hands.source.cards)
            yield found
