"""Joins the fields of a log into a table with a row for each hand, starting from wherever the cards are."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, combinations, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.cards import Cards, cards_in
from rounds.checking.inference.fields import MOST_SEATS, Family, Field, Frame, frame_of, reach
from rounds.checking.inference.joins import ROWS_TRIED, Column, columns_of, joined_columns

MOST_ROUNDS = 700
MOST_COLUMNS = 400
# The share of hands that must be in rounds with no card twice. A game's faults are far fewer than the rest.
LEAST_SOUND = 0.95
# The key of the banker's hand, where a log keeps it apart from the list of the players'.
APART = "banker"


@dataclass
class HandTable:
    """Its jq speaks of `$round`, and of `$hand`, which has a `key` and a `value`."""

    # The number of each row's round, ascending from 0.
    rounds: NDArray[np.intp]
    cards: Column
    columns: list[Column]
    # The jq that yields a round's hands. Empty where each record is one hand.
    hands_jq: str = ""
    # The jq that yields the rounds of a record that has several.
    rounds_jq: str = ""
    # Where each record is one hand, the columns that together name its round.
    ref: Sequence[Column] = ()
    # What the log writes in place of the cards at an empty seat.
    fillers: list[Any] = field(default_factory=list)

    @cached_property
    def hands(self) -> list[Cards | None]:
        return [cards_in(value) for value in self.cards.values]

    @cached_property
    def firsts(self) -> NDArray[np.intp]:
        """The first row of each round."""
        return np.flatnonzero(np.diff(self.rounds, prepend=-1))

    def total(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """For each round, the sum over its rows."""
        return np.bincount(self.rounds, np.nan_to_num(values)).astype(float)

    def once_a_round(self, column: Column) -> float:
        """The share of rounds in which every hand has a value of its own."""
        pairs = {pair for pair in zip(self.rounds.tolist(), column.texts, strict=True) if pair[1]}
        different = np.bincount([number for number, _text in pairs], minlength=len(self.firsts))
        return float(np.mean(different == self.total((np.array(column.texts) != "") | ~column.may_lack)))


def hand_tables(records: Sequence[Any]) -> Iterator[HandTable]:
    """Each way in which these records could hold rounds, the plainest first."""
    yield from _tables_in(records, [], "")
    outer = frame_of(records[:: len(records) // MOST_ROUNDS + 1])
    for family in outer.families:
        rows = [value for entries in family.entries for _key, value in entries][: MOST_ROUNDS * MOST_SEATS]
        if len(rows) > outer.size and type(rows[0]) in (dict, list, str):
            owners = [at for at, entries in enumerate(family.entries) for _entry in entries][: len(rows)]
            keys = [key for entries in family.entries for key, _value in entries][: len(rows)]
            shared = [column.of_rows(owners) for column in columns_of(outer, "$record")]
            rounds_jq = f"{reach('$record', family.path)} // [] | to_entries[]"
            yield from _tables_in(rows, [*shared, Column("$place", "key", keys)], rounds_jq)


def _tables_in(rows: Sequence[Any], shared: list[Column], rounds_jq: str) -> Iterator[HandTable]:
    """`shared` are the fields of the records that these rows lie in."""
    some = range(0, len(rows), len(rows) // MOST_ROUNDS + 1)
    frame = frame_of([rows[at] for at in some])
    own = [*columns_of(frame, "$round"), *(column.of_rows(some) for column in shared)]
    singles = [found for found in frame.fields if found.is_cards]
    for table in chain(_listed(frame, own, singles), _numbered(frame, own, singles)):
        if table := _dealt(table):  # type: ignore[assignment]
            yield replace(table, rounds_jq=rounds_jq)
    if singles:
        whole = frame_of(rows)
        for cards in [found for found in whole.fields if found.is_cards][:2]:
            if table := _grouped(cards, [*columns_of(whole, "$round"), *shared]):  # type: ignore[assignment]
                yield replace(table, rounds_jq=rounds_jq)


def _listed(frame: Frame, own: list[Column], singles: list[Field]) -> Iterator[HandTable]:
    """Hands that are the entries of a list, or of an object that is keyed by seat or player."""
    for family in frame.families:
        if max(map(len, family.entries)) > 3 * MOST_SEATS:
            continue
        for cards in (found for found in family.frame.fields if found.is_cards):
            table = _table(
                frame, family, own, Column(reach("$hand.value", cards.path), cards.name, cards.values)
            )
            table.hands_jq = f"{reach('$round', family.path)} // [] | to_entries[]"
            for single in [found for found in singles if _is_in_every_round(found, family)][:2]:
                yield _with_banker_apart(table, frame, single)
            yield table


def _is_in_every_round(cards: Field, family: Family) -> bool:
    held = [
        bool(cards_in(value)) for value, entries in zip(cards.values, family.entries, strict=True) if entries
    ]
    return sum(held) >= 0.95 * len(held)


def _table(
    frame: Frame, family: Family, own: list[Column], cards: Column, more: Sequence[Column] = ()
) -> HandTable:
    owners = [at for at, entries in enumerate(family.entries) for _entry in entries]
    keys = [key for entries in family.entries for key, _value in entries]
    columns = [
        *more,
        *([] if more else columns_of(family.frame, "$hand.value")),
        Column("$hand.key", "key", keys),
    ]
    # Joining is the slow part, and is wasted on cards that cannot be a round's.
    if _from_one_deck(owners, [cards_in(value) for value in cards.values[:ROWS_TRIED]]) > 0.5:
        columns += joined_columns(columns, owners, [other for other in frame.families if other is not family])
    last = Column("($entries | length - 1)", "last", [len(entries) - 1 for entries in family.entries])
    columns += [replace(column.of_rows(owners), per_round=True) for column in (*own, last)]
    return HandTable(np.array(owners, dtype=np.intp), cards, columns)


def _numbered(frame: Frame, own: list[Column], singles: list[Field]) -> Iterator[HandTable]:
    """Hands that have a set of fields each, such as `cards1` and `bet1`, then `cards2` and `bet2`."""
    alike: dict[str, list[Field]] = {}
    for single in singles:
        alike.setdefault(re.sub("[0-9]+", "", single.name), []).append(single)
    for seats in [singles, *(group for group in alike.values() if len(group) < len(singles))]:
        if 2 <= len(seats) <= MOST_SEATS:
            family = Family(
                (), [list(enumerate(row)) for row in zip(*(seat.values for seat in seats), strict=True)]
            )
            cards, *more = (_across(frame, fields) for fields in (seats, *_sets_like(frame, seats)))
            table = _table(frame, family, own, cards, [*more, cards])
            table.hands_jq = f"range({len(seats)}) | {{key: .}}"
            yield table


def _sets_like(frame: Frame, seats: list[Field]) -> Iterator[Sequence[Field | None]]:
    """Sets of fields, one for each seat, that are named like the cards' or stand as far apart."""
    names = [seat.name for seat in seats]
    start = _common_start(names)
    end = _common_start([name[start:][::-1] for name in names])
    tokens = [name[start : len(name) - end] for name in names]
    if all(numbers := [re.search("[0-9]+", token) for token in tokens]):
        tokens = [number[0] for number in numbers if number]
    by_name = {found.name: found for found in frame.fields}
    for name in by_name if all(tokens) else ():
        for place in re.finditer(re.escape(tokens[-1]), name):
            found = [by_name.get(name[: place.start()] + token + name[place.end() :]) for token in tokens]
            if sum(map(bool, found)) >= max(2, len(seats) - 1):
                yield found
    # Fields that were opened, such as the parts of a text, would upset the count.
    plain = [found for found in frame.fields if len(found.path) <= len(seats[0].path) or found.is_cards]
    places = [next(at for at, found in enumerate(plain) if found is seat) for seat in seats]
    # The fields of one seat stand together, or else each field's seats do.
    reach_of_shift = places[1] - places[0] if places[1] - places[0] > 1 else len(plain)
    for shift in sorted(range(-places[0], len(plain) - places[-1]), key=abs):
        if abs(shift) < reach_of_shift and set(places).isdisjoint(place + shift for place in places):
            yield [plain[place + shift] for place in places]


def _common_start(texts: Sequence[str]) -> int:
    """How many characters they all start with."""
    return len(list(takewhile(lambda chars: len(set(chars)) == 1, zip(*texts, strict=False))))


def _across(frame: Frame, fields: Sequence[Field | None]) -> Column:
    paths = ", ".join(reach("$round", found.path) if found else "null" for found in fields)
    values = [found.values[at] if found else None for at in range(frame.size) for found in fields]
    return Column(f"[{paths}][$hand.key]", next(found.name for found in reversed(fields) if found), values)


def _with_banker_apart(table: HandTable, frame: Frame, cards: Field) -> HandTable:
    """Adds a first row to each round. Its fields are those of the round that are named like the players'."""
    places = np.searchsorted(table.rounds, np.arange(frame.size)).tolist()
    rounds = np.insert(table.rounds, places, np.arange(frame.size))
    is_banker = np.diff(rounds, prepend=-1) > 0
    rows = np.maximum(np.cumsum(~is_banker) - 1, 0)

    def extended(column: Column, bankers: Field | None) -> Column:
        values = [
            (bankers and bankers.values[number]) if banks else column.values[row]
            for number, banks, row in zip(rounds.tolist(), is_banker.tolist(), rows.tolist(), strict=True)
        ]
        theirs = reach("$round", bankers.path) if bankers else "null"
        jq = f'(if $hand.key == "{APART}" then {theirs} else {column.jq} end)'
        return replace(column, jq=jq, values=values, banker_rows=is_banker if bankers is None else None)

    def namesake(column: Column) -> Field | None:
        ending = column.name.lower().lstrip(".")
        found = [other for other in frame.fields if ending and other.name.lower().endswith(ending)]
        return max(found, key=lambda other: _common_start([other.name, cards.name]), default=None)

    columns = [Column("$hand.key", "key", [APART if banks else "" for banks in is_banker])]
    columns += [extended(column, namesake(column)) for column in table.columns if not column.per_round]
    columns += [
        replace(column.of_rows(rounds.tolist()), per_round=True) for column in columns_of(frame, "$round")
    ]
    return HandTable(rounds, extended(table.cards, cards), columns, f'{{key: "{APART}"}}, ({table.hands_jq})')


def _dealt(table: HandTable) -> HandTable | None:
    """Without empty seats and records that hold no round. None unless each round is dealt from one deck."""
    is_hand = np.array([cards is not None for cards in table.hands])
    if not is_hand.any():
        return None
    fillers = _fillers(value for value, held in zip(table.cards.values, is_hand, strict=True) if not held)
    rows = np.flatnonzero(is_hand & (table.total(is_hand)[table.rounds] >= 2))
    table = replace(_rows_of(table, rows, table.rounds[rows]), fillers=fillers)
    return table if len(rows) and _from_one_deck(table.rounds.tolist(), table.hands) >= LEAST_SOUND else None


def _fillers(not_cards: Iterable[Any]) -> list[Any]:
    """Those that recur, and so stand for an empty seat."""
    counts = Counter(map(json.dumps, not_cards))
    return [json.loads(text) for text, count in counts.most_common(4) if count >= 3]


def _rows_of(table: HandTable, rows: NDArray[np.intp], rounds: NDArray[np.intp]) -> HandTable:
    """Only these rows, and each column once."""
    kept = rows.tolist()
    columns: dict[object, Column] = {}
    for column in table.columns:
        column = column.of_rows(kept)
        if any(column.texts) and not any(isinstance(value, list) for value in column.values[:50]):
            same = columns.setdefault(key := (tuple(column.texts), column.per_round), column)
            # Text that can be split in several orders gives one value by several ways, and the shortest is
            # kept.
            if column.jq.count("parts(") < same.jq.count("parts("):
                columns[key] = column
    numbers = np.unique(rounds, return_inverse=True)[1]
    return replace(
        table, rounds=numbers, cards=table.cards.of_rows(kept), columns=[*columns.values()][:MOST_COLUMNS]
    )


def _from_one_deck(rounds: Sequence[object], hands: Sequence[Cards | None]) -> float:
    """The share of hands that are in a round of several, with no card twice."""
    dealt: dict[object, list[int]] = {}
    for number, cards in zip(rounds, hands, strict=False):
        dealt.setdefault(number, []).extend(cards or ())
    sound = sum(len(cards) for cards in dealt.values() if 5 < len(cards) == len(set(cards)))
    return sound / max(sum(map(len, dealt.values())), 1)


def _grouped(cards: Field, columns: list[Column]) -> HandTable | None:
    """Records that are one hand each. Their round is named by the field, or two, that keeps decks apart."""
    hands = [cards_in(value) for value in cards.values]
    held = [at for at, found in enumerate(hands) if found]
    hands = [hands[at] for at in held]
    texts = [(column, [column.texts[at] for at in held]) for column in columns]
    repeating = [(column, values) for column, values in texts if 1 < len(set(values)) < 0.75 * len(held)][:25]
    for size in (1, 2):
        found = []
        for chosen in combinations(repeating, size):
            refs = list(zip(*(values for _column, values in chosen), strict=True))
            if (share := _from_one_deck(refs, hands)) >= LEAST_SOUND:
                found.append(
                    ((round(share, 2), not any(column.is_time for column, _ in chosen)), chosen, refs)
                )
        if found:
            _score, chosen, refs = max(found, key=lambda entry: entry[0])
            break
    else:
        return None
    numbers = {ref: number for number, ref in enumerate(dict.fromkeys(refs))}
    order = sorted(
        (numbers[ref], at) for ref, at in zip(refs, held, strict=True) if numbers[ref] < MOST_ROUNDS
    )
    rounds, rows = (np.array(part, dtype=np.intp) for part in zip(*order, strict=True))
    table = _rows_of(
        HandTable(rounds, Column(reach("$round", cards.path), cards.name, cards.values), columns),
        rows,
        rounds,
    )
    for column in table.columns:
        same = np.array(column.texts)
        column.per_round = bool(np.mean(same == same[table.firsts[table.rounds]]) >= 0.995)
    fillers = _fillers(value for value in cards.values if not cards_in(value))
    return replace(table, ref=[column.of_rows(rows.tolist()) for column, _values in chosen], fillers=fillers)
