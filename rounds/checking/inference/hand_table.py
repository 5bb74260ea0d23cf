"""Groups a source's hands into rounds, and gives the tables that they could make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, product

import numpy as np

from rounds.checking.inference.cards import Symbols, spread, symbols_in
from rounds.checking.inference.flatten import PROBE, literal
from rounds.checking.inference.joins import join_by_position, join_lists, join_records
from rounds.checking.inference.sample import Sample
from rounds.checking.inference.sources import Source
from rounds.checking.inference.table import MOST_SEATS, NEARLY_ALL, Column, Flags, Indexes, Table
from rounds.reading.records import Record
from rounds.reading.roles.mapping import cards_in
from rounds.reading.roles.paths import AXES
from rules.engine.cards import HAND_SIZE

# Some 700 rounds, which show a few dozen ties and most rooms. They come in runs from all through the sample.
MOST_HANDS, RUNS = 3200, 8
# The fields that are tried as a round's id, alone and in pairs.
MOST_IDS, MOST_PAIRED = 40, 12
# Rounds that share an id nearly always share a card. One that happens not to must not outweigh the rest.
COST_OF_A_CLASH, LUCKY_MERGES = 3, 2
# A field that says which game or event a record is has at most so many values.
MOST_KINDS = 12
# Fewer values that are no hands, or fewer repeated hands, than this share are damage and need no explaining.
FEW = 0.02
# Random numbers below this may repeat later in the log, unless they count up.
SAFE_RANDOM_ID = 1e12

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
    # The conditions that a mapping needs, by their roles.
    conditions: dict[str, str] = field(default_factory=dict)


def split_records(sample: Sample, source: Source, records: list[Record]) -> tuple[list[Record], list[Record]]:
    """Those that have anything where the source has its cards, and the others."""
    path = source.axes[0][1] if source.axes else source.cards
    found = sample.follow(path, map(sample.scope, records))
    has = [bool(value) and (bool(source.axes) or bool(cards_in(value))) for value in found]
    if source.axes and not all(
        source.hands(sample, source.units(sample, [sample.scope(record)]))[:1] != [[]]
        for record in spread([r for r, h in zip(records, has, strict=True) if h], PROBE // 4)
    ):
        has = [
            holds and any(source.hands(sample, source.units(sample, [sample.scope(record)])))
            for record, holds in zip(records, has, strict=True)
        ]
    return (
        [record for record, holds in zip(records, has, strict=True) if holds],
        [record for record, holds in zip(records, has, strict=True) if not holds],
    )


def hand_tables(
    sample: Sample,
    source: Source,
    records: list[Record],
    given_key: Callable[[Table], list[Column]],
    where: str = "",
) -> Iterator[Hands]:
    """`given_key` has the columns of a round's id if the user gave them, and `where` picks one game of several."""
    main, others = split_records(sample, source, records)
    units = _units(sample, source, main, where)
    if not units.scopes:
        return
    rows, owners = _rows(units, source)
    values = sample.follow(source.cards, rows.scopes)
    symbols = list(map(symbols_in, values))
    dealt = np.array([hand is not None for hand in symbols], bool)
    strays = ~dealt & np.array([cards_in(value) is not None for value in values], bool)
    conditions = [where] if where else []
    if strays.mean() > FEW and (condition := _setting_apart(rows, dealt, strays)):
        conditions.append(condition)
    deal = _Deal([hand for hand in symbols if hand], owners[dealt])
    named = given_key(units) or _find_key(units, deal, source)
    numbers = _grouped(named) if named else np.arange(len(units.scopes))
    # A round of one hand was cut by the sample's edge.
    sizes = np.bincount(numbers[deal.owners], minlength=len(numbers))
    kept = np.flatnonzero(sizes[numbers] > 1)
    if not len(kept):
        return
    kept = kept[np.argsort(numbers[kept], kind="stable")]
    units = units.rows(kept, numbers[kept])
    named = [next((own for own in units.columns if own.path == one.path), one.at(kept)) for one in named]
    sides = [record for name, some in sample.tables.items() if name != source.table for record in some]
    join_records(units, named, [*others, *sides])
    rows, owners = _rows(units, source)
    symbols = list(map(symbols_in, sample.follow(source.cards, rows.scopes)))
    at = np.flatnonzero([hand is not None for hand in symbols])
    whole = Hands(source, rows.rows(at), list(filter(None, symbols)), units, named)
    whole.conditions = {"where": " and ".join(conditions)} if conditions else {}
    for hands in _without_repeats(whole, owners[at]):
        join_lists(hands.table, source.cards)
        yield hands


def _units(sample: Sample, source: Source, records: list[Record], where: str) -> Table:
    scopes = source.units(sample, list(map(sample.scope, records)))
    if where:
        scopes = [scope for scope, holds in zip(scopes, sample.follow(where, scopes), strict=True) if holds]
    probe = source.hands(sample, spread(scopes, PROBE))
    length = max(1, MOST_HANDS * len(probe) // max(sum(map(len, probe)), 1) // RUNS)
    if len(scopes) > RUNS * length:
        starts = np.linspace(0, len(scopes) - length, RUNS, dtype=int)
        scopes = [scope for start in starts for scope in scopes[start : start + length]]
    units = Table(sample, scopes, np.arange(len(scopes)))
    for path in ("", "time(PREFIX)") if scopes else ():
        units.add(path)
    for axis, path in source.axes if scopes else ():
        if axis != "HAND":
            units.columns.append(units.column(axis, axis.lower()))
            units.add(f"{path}[{axis}]")
            join_by_position(units, axis)
    return units


def _rows(units: Table, source: Source) -> tuple[Table, Indexes]:
    path = dict(source.axes).get("HAND")
    if path is None:
        return units, np.arange(len(units.scopes))
    rows, owners = units.along(path, "HAND", MOST_SEATS * MOST_HANDS)
    rows.lists = [other for other in rows.lists if other != path]
    for beside in source.beside:
        rows.add(f"{beside}[HAND]")
    return rows, owners


def _setting_apart(table: Table, wanted: Flags, unwanted: Flags) -> str:
    """A condition on a field of few values that is true of the wanted rows, and not of the unwanted."""
    for column in sorted(table.columns, key=lambda column: column.distinct):
        if column.distinct > MOST_KINDS:
            break
        good, bad = (
            np.bincount(column.codes[rows], minlength=len(column.values)) for rows in (wanted, unwanted)
        )
        is_bad = good < (1 - NEARLY_ALL) * bad
        if bad[is_bad].sum() >= NEARLY_ALL * bad.sum() and not good[is_bad].any():
            kept = set(column.texts[wanted])
            if len(kept) == 1:
                return f"{column.path} == {literal(kept.pop())}"
            dropped = sorted(set(column.texts[is_bad[column.codes]]))
            return " and ".join(f"{column.path} != {literal(value)}" for value in dropped)
    return ""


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


def _grouped(columns: Sequence[Column]) -> Indexes:
    codes = columns[0].codes
    for column in columns[1:]:
        codes = codes * len(column.values) + column.codes
    return np.unique(codes, return_inverse=True)[1]


def _find_key(units: Table, deal: _Deal, source: Source) -> list[Column]:
    """The field, or pair of fields, that merges the most hands. Empty if none does as well as the records."""
    usable = [
        column
        for column in units.columns
        if column.filled.mean() >= NEARLY_ALL and column.distinct > 1 and column.path not in source.cards
    ]
    usable += [column for column in units.columns if column.path in AXES and column not in usable]
    usable.sort(key=_id_rank)
    fine = [column for column in usable if column.distinct * MOST_SEATS > deal.hands.max()][:MOST_IDS]
    merged = {(column,): deal.merged(column.codes) for column in fine}
    floor = deal.merged(np.arange(len(units.scopes)))
    coarse = [column for column in usable if merged.get((column,), 0) < max(floor, len(deal.hands) / 3)]
    scores: dict[tuple[Column, ...], int] = dict(merged.items())
    for pair in combinations(coarse[:MOST_PAIRED], 2):
        if (groups := _grouped(pair)).max() * MOST_SEATS > deal.hands.max():
            scores[pair] = deal.merged(groups)
    best = max([floor, *scores.values()])

    def rank(key: tuple[Column, ...]) -> tuple[object, ...]:
        is_timed, is_random, *rest = map(max, zip(*map(_id_rank, key), strict=True))
        is_chance = len(key) > 1 and not any(_counts_on(*pair) for pair in (key, key[::-1]))
        return is_chance or (is_random and len(key) == 1), is_timed, len(key), -scores[key], *rest

    key = min((key for key, score in scores.items() if score >= best - LUCKY_MERGES), key=rank, default=())
    return list(key[::-1] if len(key) > 1 and not _counts_on(*key) else key)


def _id_rank(column: Column) -> tuple[object, ...]:
    """The likeliest id is the lowest."""
    steps = np.diff(column.numbers)
    is_random = (
        column.is_numeric and np.mean(steps < 0) > 1 / 4 and np.nanmax(column.numbers) < SAFE_RANDOM_ID
    )
    is_named = column.is_called(f"{ID_NAMES}|room|table")
    return (
        column.is_time and not column.is_called(f"({ID_NAMES}).*(id|no)"),
        bool(is_random) and not is_named,
        "(" in column.path,
        not is_named and column.path not in AXES,
        not column.is_called("id|no|num"),
    )


def _counts_on(group: Column, counter: Column) -> bool:
    """Whether the counter goes up within each value of the group, as a room's own round numbers do."""
    order = np.argsort(group.codes, kind="stable")
    steps = np.diff(counter.numbers[order])[np.diff(group.codes[order]) == 0]
    steps = steps[steps != 0]
    return len(steps) > 0 and bool(np.mean(steps > 0) >= NEARLY_ALL)


def _without_repeats(whole: Hands, owners: Indexes) -> Iterator[Hands]:
    """Hands repeat where every player's record has them all, or where they are both dealt and shown."""
    table = whole.table
    same = table.rounds * len(table.rounds) + _Deal(whole.symbols, owners).hands

    def picked(rows: Indexes, **conditions: str) -> Hands:
        rows = np.sort(rows[np.unique(same[rows], return_index=True)[1]])
        symbols = [whole.symbols[row] for row in rows]
        return replace(
            whole, table=table.rows(rows), symbols=symbols, conditions=whole.conditions | conditions
        )

    every = np.arange(len(same))
    if len(np.unique(same)) < (1 - FEW) * len(same):
        for condition, own in _own_hands(table, owners):
            hands = picked(np.argsort(~own, kind="stable"), own=condition)
            is_own = hands.table.is_own = np.array(table.sample.follow(condition, hands.table.scopes))
            of_units = {column.path for column in whole.units.columns if not column.per_round}
            for column in hands.table.columns:
                if column.path in of_units:
                    column.codes, column.per_round = column.codes * is_own, False
            yield hands
        for column in table.columns:
            kinds = [every[column.codes == code] for code in np.unique(column.codes)[: MOST_KINDS + 1]]
            is_tag = (1 < len(kinds) <= MOST_KINDS and not column.is_numeric) or column.is_called(
                "type|cmd|event"
            )
            if (
                is_tag
                and all(len(np.unique(same[rows])) >= NEARLY_ALL * len(rows) for rows in kinds)
                and all(len(rows) >= len(np.unique(same)) / 2 for rows in kinds)
            ):
                for rows in reversed(kinds):
                    condition = f"{column.path} == {literal(column.texts[rows[0]])}"
                    yield picked(
                        rows, where=" and ".join(filter(None, (whole.conditions.get("where"), condition)))
                    )
                break
    yield picked(every)


def _own_hands(table: Table, owners: Indexes) -> Iterator[tuple[str, Flags]]:
    """The conditions that could pick, of all the hands in a player's record, the player's own."""
    varied = [column for column in table.columns if not column.per_round]
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    of_record = [
        column
        for column in varied
        if np.array_equal(column.codes[firsts].repeat(np.diff(firsts, append=len(owners))), column.codes)
    ]
    of_hand = [column for column in varied if column not in of_record]
    for mine, theirs in product(of_record, of_hand):
        for shift in ("", " + 1") if mine.distinct > 1 else ():
            own = theirs.numbers == mine.numbers + 1 if shift else (theirs.texts == mine.texts) & mine.filled
            is_one_each = np.mean(np.bincount(owners, own)[owners[firsts]] == 1) >= NEARLY_ALL
            if (
                is_one_each
                and len(np.unique((table.rounds * len(own) + theirs.codes)[own])) >= NEARLY_ALL * own.sum()
            ):
                yield f"{theirs.path} == {mine.as_number}{shift}", own
