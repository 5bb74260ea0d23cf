"""Keeps a bounded sample of a log, in runs of neighbouring records so that its rounds stay whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from rounds.checking.inference.cards import holds_hands, spread
from rounds.reading.records import Record
from rounds.reading.roles.paths import Join, Key, Rows, index_of
from rounds.reading.roles.values import Matches

# Records are kept or dropped in runs of this many, of which a few are searched for cards.
RUN, SEARCHED_IN_A_RUN = 200, 12
# Of each table, enough runs with cards for a thousand rounds that have a record for each hand.
MOST_WITH_CARDS = 6000
# Runs without cards may be what the hands are joined to, and then cover the same rounds several times over.
MOST_WITHOUT_CARDS = 24_000
# Long records count as several, so that the sample's size in memory is bounded too.
CHARACTERS_OF_A_RECORD = 1000
# Of all tables together, since a dump may have hundreds.
MOST_IN_ALL = 100_000
# One document may be the whole log. Past this length, only so many items of each of its lists are kept.
LONGEST_RECORD, MOST_KEPT = 1 << 20, 3000


@dataclass
class LogSample:
    # By the name of the SQL table or sheet, or all under "".
    tables: defaultdict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    # How many records were seen, and whether the log goes on after them.
    seen: int = 0
    is_cut_short: bool = False
    _indexes: dict[Join, dict[Key, Matches]] = field(default_factory=dict)

    def rows(self, records: Sequence[Record]) -> Rows:
        return Rows.of_records(records, self._find)

    def _find(self, join: Join, key: Key) -> list[Any]:
        if join not in self._indexes:
            values = list({record.text: record.value for record in self.tables.get(join.table, ())}.values())
            self._indexes[join] = index_of(values, Rows.of(values).follow(join.key))
        return self._indexes[join].get(key, [])


def take_sample(records: Iterable[Record], *, to_the_end: bool) -> LogSample:
    """Unless asked to go on, it stops once it has enough cards from a file that has no tables."""
    sample, kept = LogSample(), Counter[object]()
    for run in _runs(records):
        sample.seen += len(run)
        has_cards = any(map(holds_hands, spread(run, SEARCHED_IN_A_RUN)))
        # Files of different columns are different tables, though they have no names.
        shapes = {frozenset(record.value) if isinstance(record.value, dict) else None for record in run}
        kind = run[0].table, has_cards, shapes.pop() if len(shapes) == 1 else None
        if kept[kind] < (MOST_WITH_CARDS if has_cards else MOST_WITHOUT_CARDS):
            if has_cards or kept.total() < MOST_IN_ALL:
                kept[kind] += sum(1 + len(record.text) // CHARACTERS_OF_A_RECORD for record in run)
                sample.tables[run[0].table] += run
        elif has_cards and not run[0].table and not to_the_end:
            sample.is_cut_short = True
            break
    return sample


def _runs(records: Iterable[Record]) -> Iterator[list[Record]]:
    runs: dict[str, list[Record]] = {}
    for record in records:
        run = runs.setdefault(record.table, [])
        run.append(record if len(record.text) < LONGEST_RECORD else _shortened(record))
        if len(run) == RUN or len(record.text) > RUN * CHARACTERS_OF_A_RECORD:
            yield runs.pop(record.table)
    yield from runs.values()


def _shortened(record: Record) -> Record:
    def start(value: Any, depth: int) -> Any:
        if depth and isinstance(value, dict):
            return {key: start(item, depth - 1) for key, item in islice(value.items(), MOST_KEPT)}
        is_list = depth and isinstance(value, list)
        return [start(item, depth - 1) for item in value[:MOST_KEPT]] if is_list else value

    return record._replace(text=record.text[:LONGEST_RECORD], value=start(record.value, depth=5))
