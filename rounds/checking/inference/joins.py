"""Joins to a table's rows what belongs to them: items of other lists, and other records.

Where several joins fit, all are kept, and the duels decide later which of their columns mean anything.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from rounds.checking.inference.cards import spread
from rounds.checking.inference.flatten import PROBE, filled_keys, flatten
from rounds.checking.inference.table import MOST_SEATS, NEARLY_ALL, Column, Table
from rounds.reading.records import Record
from rounds.reading.roles.paths import AXES, into
from rounds.reading.roles.values import Matches, entries, items, text

# A list may be joined by a key that another join has brought, as a seat gives a player and that a result.
HOPS = 2
# A banker has no bet to join, and may be one of two players.
LEAST_HITS = 0.45
# More than any record that we know has, and few enough to try them all.
MOST_KEYS, MOST_LISTS, MOST_LINKS = 6, 40, 6
# So many of the rows must find another record. The sample may lack that of a few.
LEAST_FOUND = 0.7
# Smaller tables and rarer kinds of record than so many others hardly matter.
MOST_TABLES = 60


def join_by_position(table: Table, axis: str) -> None:
    """Lists that are as long as the one along this axis run beside it."""
    probe = spread(table.scopes, PROBE)
    for path in [path for path in table.lists if axis not in path][:MOST_LISTS]:
        found = table.sample.follow(f"{path}[{axis}]", probe)
        if sum(value is not None for value in found) >= LEAST_FOUND * len(probe):
            table.lists.remove(path)
            table.add(f"{path}[{axis}]")


def join_lists(table: Table, cards: str) -> None:
    """Joins by the columns that tell the rows of a round apart, and then by those that the joins bring."""
    probe = spread(table.scopes, PROBE)
    tried: set[tuple[str, str]] = set()
    seen: set[str] = set()
    for _hop in range(HOPS):
        keys = _keys(table)
        # A list that has been split into kinds of event is joined by those first.
        for path in sorted(table.lists, key=lambda path: "==" not in path)[:MOST_LISTS]:
            if path == cards or "[HAND]" in path or "[BETTOR]" in path:
                continue
            fresh = [key for key in keys if (path, key.path) not in tried and not key.path.startswith(path)]
            tried.update((path, key.path) for key in fresh)
            for join in _joins(table, path, fresh):
                found = table.sample.follow(join, probe)
                single = str([value[0] if isinstance(value, Matches) else value for value in found])
                if (
                    sum(value is not None for value in found) >= LEAST_HITS * len(probe)
                    and single not in seen
                ):
                    seen.add(single)
                    table.add(join)
                    table.forget_items(path)


def _keys(table: Table) -> list[Column]:
    keys = [
        column
        for column in table.columns
        if not column.per_round
        and column.filled.mean() >= NEARLY_ALL
        and table.once_a_round(column) >= NEARLY_ALL
        and not np.any(column.numbers < -1)
    ]
    # Seats and players recur, unlike balances and hands.
    return sorted(keys, key=lambda column: (column.path in AXES, column.distinct > len(table.rounds) / 2))[
        :MOST_KEYS
    ]


def _joins(table: Table, path: str, keys: list[Column]) -> Iterator[str]:
    """By a field first, since that stays right when the order changes."""
    rows = spread(range(len(table.scopes)), PROBE)
    lists = table.sample.follow(path, [table.scopes[row] for row in rows]) if keys else []
    pooled = [item for value in lists for item in items(value)[:PROBE]]
    fields = {
        field.path: set(map(text, field.values)) for field in flatten("", pooled, 4) if not field.is_list
    }
    places = {text(key) for value in lists for key, _item in entries(value)}
    wanted = {key: key.texts[list(rows)] for key in keys}

    def covers(values: set[str], key: Column) -> bool:
        return sum(value in values for value in wanted[key]) >= LEAST_HITS * len(rows)

    for key, (own, values) in product(keys, fields.items()):
        if covers(values, key) and key.path not in AXES:
            yield f"place({path}, {key.path})" if own == "RECORD" else f"{path}[{own} == {key.as_number}]"
    for key in keys:
        is_seat = np.nanmax(key.numbers, initial=0) <= MOST_SEATS and key.is_numeric
        if is_seat and np.nanmin(key.numbers) == 0 and "0" not in places:
            yield f"{path}[{key.as_number} + 1]"
        elif covers(places, key):
            yield f"{path}[{key.as_number}]"
        if is_seat and key.path in AXES:
            # A field may count the seats from 0 or from 1 where the list of hands has them by position.
            for own, values in fields.items():
                if own != "RECORD" and len(values) <= MOST_SEATS and covers(values, key):
                    yield f"{path}[{own} == {key.path}{' - 1' if '0' in values else ''}]"
        elif is_seat and "0" not in places and np.nanmin(key.numbers) > 0:
            yield f"{path}[{key.path} + 1]"


def join_records(table: Table, key: Sequence[Column], others: Sequence[Record]) -> None:
    """Joins each other table, or kind of record, where two fields' values overlap most.

    The overlap is a share of their union, since serial numbers contain one another.
    """
    kinds: defaultdict[tuple[str, object], list[Record]] = defaultdict(list)
    for record in others:
        kinds[record.table, None if record.table else frozenset(filled_keys(record.value))].append(record)
    largest = sorted(kinds, key=lambda kind: -len(kinds[kind]))[:MOST_TABLES]
    sides = {kind: _side_fields(kinds[kind]) for kind in largest}
    done: set[str] = set()
    while sides and len(done) < MOST_LINKS:
        own = {
            column: {text(column.values[code]) for code in np.unique(column.codes) if code}
            for column in table.columns
            if column.distinct > 1 and not column.is_time
        }
        links = [(*link, kind) for kind, fields in sides.items() for link in _links(table, key, own, fields)]
        if not links:
            break
        _overlap, condition, kind = max(links, key=lambda link: link[0])
        del sides[kind]
        path = f"{into('TABLES', kind[0]) if kind[0] else 'RECORDS'}[{condition}]"
        if path not in done:
            done.add(path)
            table.add(path)


def _side_fields(records: list[Record]) -> dict[str, Counter[str]]:
    fields = flatten("", [record.value for record in records], 3)
    return {field.path: Counter(map(text, field.values)) for field in fields if not field.is_list}


def _links(
    table: Table, key: Sequence[Column], own: dict[Column, set[str]], fields: dict[str, Counter[str]]
) -> Iterator[tuple[float, str]]:
    """A link is by the round's id, or else to a field that is the other record's own id."""
    best: dict[Column, tuple[float, str]] = {}
    for (column, values), (path, counts) in product(own.items(), fields.items()):
        common = len(values & counts.keys()) if len(counts) >= LEAST_FOUND * len(values) else 0
        if common >= LEAST_FOUND * len(values):
            link = (
                common / (len(values) + len(counts) - common) + (path == column.path and column in key),
                f"{path} == {column.path}",
            )
            best[column] = max(best.get(column, link), link)
            is_round = column.per_round and column.distinct >= NEARLY_ALL * len(table.firsts)
            if is_round or (len(counts) == counts.total() and column not in key[1:]):
                yield link
    if len(key) > 1 and all(column in best for column in key):
        yield 1 + min(best[column][0] for column in key), ", ".join(best[column][1] for column in key)
