"""Step 4: joins to a table's rows what belongs to them, from other lists and from other records.

Where several joins fit, all are kept, and the duels decide later which of their columns mean anything.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from rounds.checking.inference.cards import MOST_SEATS, MOSTLY, NEARLY_ALL, PROBE, spread
from rounds.checking.inference.flatten import fields_of, filled_keys
from rounds.checking.inference.table import Column, Table
from rounds.reading.records import Record
from rounds.reading.roles.paths import AXES, into
from rounds.reading.roles.values import Matches, is_nothing, items, text

# A list may be joined by a key that another join has brought, as a seat gives a player and that a result.
HOPS = 2
# A banker, who may be one of two players, has no bet to join. A bettor may back only one of four boxes.
LEAST_HITS, LEAST_BACKED = 0.45, 0.2
# A join that finds less than this share of what a rival finds in the same list is a coincidence.
AS_MANY = 0.9
# More than any record that we know has, and few enough to try them all.
MOST_KEYS, MOST_LISTS, MOST_LINKS = 6, 40, 6
# Smaller tables and rarer kinds of record than so many others hardly matter.
MOST_TABLES = 60

# How well two fields overlap, and the condition that joins by them.
Link = tuple[float, str]


def narrowest_first(paths: Sequence[str]) -> list[str]:
    """A list that has been split into kinds of event comes after those."""
    return sorted(paths, key=lambda path: any(other.startswith(f"{path}[") for other in paths))


def join_by_position(table: Table, axis: str, closed: Sequence[str] = ()) -> None:
    """Lists that are as long as the one along this axis run beside it."""
    probe = table.rows.only(spread(range(len(table.rows)), PROBE))
    for path in [path for path in table.lists if axis not in path][:MOST_LISTS]:
        if probe.follow(f"{path}[{axis}]").count(None) <= (1 - NEARLY_ALL) * len(probe):
            table.lists.remove(path)
            table.add(f"{path}[{axis}]", closed)


def join_lists(table: Table, paths: Sequence[str], keys: Sequence[Column] = ()) -> None:
    """Joins by these keys, or else by the columns that tell a round's rows apart, old and new."""
    positions, least = list(spread(range(len(table.rows)), PROBE)), LEAST_BACKED if keys else LEAST_HITS
    probe, tried = table.rows.only(positions), set[tuple[str, Column]]()
    # For each list, the most that a join has found in it; and what each join has found.
    best, seen = Counter[str](), set[str]()
    for _hop in range(HOPS if paths else 0):
        columns = (keys or table.key_columns())[:MOST_KEYS]
        for path in narrowest_first(paths)[:MOST_LISTS]:
            fresh = [key for key in columns if (path, key) not in tried and not key.path.startswith(path)]
            tried.update((path, key) for key in fresh)
            joins = _joins(probe.follow(path), path, {key: list(key.texts[positions]) for key in fresh})
            found = {join: probe.follow(join) for join in joins} if fresh else {}
            hits = {join: sum(not is_nothing(value) for value in values) for join, values in found.items()}
            best[path] = max([best[path], *hits.values()])
            for join, values in found.items():
                mark = str([one[0] if isinstance(one, Matches) and not one[1:] else one for one in values])
                is_found = values.count(None) <= (1 - least) * len(probe)
                if is_found and hits[join] >= AS_MANY * best[path] and mark not in seen:
                    seen.add(mark)
                    table.add(join)
                    table.forget_items(path)


def _joins(lists: list[Any], path: str, keys: dict[Column, list[str]]) -> Iterator[str]:
    """By a field first, since that stays right when the order changes."""
    pooled = [item for some in {id(one): one for one in lists}.values() for item in items(some)[:PROBE]]
    for field in fields_of(pooled):
        values = set(map(text, field.values))
        is_small, means_zero = len(values) <= MOST_SEATS + 2, field.is_left_out and "0" not in values
        for key, wanted in keys.items():
            if sum(value in values for value in wanted) < len(wanted) / 3 or (key.is_small and not is_small):
                continue
            if field.path != "RECORD":
                # A field may count the seats from 0 where a list of hands has them by position.
                shift = " - 1" * (key.path in AXES and ("0" in values or means_zero) and "0" not in wanted)
                own = f"({field.path} or 0)" if means_zero else field.path
                yield f"{path}[{own} == {key.as_number}{shift}]"
            elif not key.is_small:
                yield f"place({path}, {key.path})"
    # What a join has found is in no particular order, and a long list is not one of seats.
    if not any(type(one) is Matches or (type(one) is list and len(one) > MOST_SEATS + 1) for one in lists):
        for key, shift in product(keys, ("", " + 1", " - 1")):
            yield from [f"{path}[{key.as_number}{shift}]"] if key.is_small or not shift else ()


def join_records(table: Table, key: Sequence[Column], others: Sequence[Record]) -> None:
    """Joins each other table, or kind of record, where two fields' values overlap most.

    The overlap is a share of their union, since serial numbers contain one another.
    """
    kinds: defaultdict[tuple[str, object], list[object]] = defaultdict(list)
    for record in others:
        shape = None if record.table else frozenset(filled_keys(record.value))
        kinds[record.table, shape].append(record.value)
    sides = {
        kind: {field.path: Counter(map(text, field.values)) for field in fields_of(kinds[kind])}
        for kind in sorted(kinds, key=lambda kind: -len(kinds[kind]))[:MOST_TABLES]
    }
    done: set[str] = set()
    while sides and len(done) < MOST_LINKS:
        links = [(*link, kind) for kind, fields in sides.items() for link in _links(table, key, fields)]
        if not links:
            break
        _overlap, condition, kind = max(links, key=lambda link: link[0])
        del sides[kind]
        if (path := f"{into('TABLES', kind[0]) if kind[0] else 'RECORDS'}[{condition}]") not in done:
            done.add(path)
            table.add(path)


def _links(table: Table, key: Sequence[Column], fields: dict[str, Counter[str]]) -> Iterator[Link]:
    """A link is by the round's id, or else to a field that is the other record's own id."""
    own = {one: set(one.texts) - {""} for one in table.columns if one in key or one.may_be_id}
    best: dict[Column, Link] = {}
    for (column, values), (path, counts) in product(own.items(), fields.items()):
        common = len(values & counts.keys()) if len(counts) >= MOSTLY * len(values) else 0
        if common >= MOSTLY * len(values):
            overlap = common / (len(values) + len(counts) - common)
            link = overlap + (path == column.path and column in key), f"{path} == {column.path}"
            best[column] = max(best.get(column, link), link)
            is_round = column.per_round and column.distinct >= NEARLY_ALL * len(table.firsts)
            if is_round or (len(counts) == counts.total() and column not in key[1:]):
                yield link
    if len(key) > 1 and all(column in best for column in key):
        yield 1 + min(best[column][0] for column in key), ", ".join(best[column][1] for column in key)
