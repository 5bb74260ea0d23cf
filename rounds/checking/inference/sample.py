"""Keeps a bounded sample of a log, in runs of neighbouring records so that its rounds stay whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rounds.checking.inference.cards import holds_hands, spread
from rounds.reading.records import Record
from rounds.reading.roles.paths import Join, Paths, Scope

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


@dataclass
class Sample:
    # By the name of the SQL table or sheet, or all under "".
    tables: defaultdict[str, list[Record]] = field(default_factory=lambda: defaultdict(list))
    # How many records were seen, and whether the log goes on after them.
    seen: int = 0
    is_cut_short: bool = False
    paths: Paths = field(default_factory=Paths)
    _indexes: dict[Join, dict[tuple[str, ...], list[Any]]] = field(default_factory=dict)

    def scope(self, record: Record) -> Scope:
        return Scope(record.value, record.prefix, self)

    def follow(self, path: str, scopes: Iterable[Scope]) -> list[Any]:
        """What the reader would find at this path."""
        return list(map(self.paths.compile(path), scopes))

    def find(self, join: Join, key: tuple[str, ...]) -> list[Any]:
        if join not in self._indexes:
            index = self._indexes[join] = defaultdict(list)
            for record in {record.text: record for record in self.tables.get(join.table, ())}.values():
                index[join.key_of(record.value)].append(record.value)
        return self._indexes[join].get(key, [])


def take_sample(records: Iterable[Record], *, to_the_end: bool) -> Sample:
    """Unless asked to go on, it stops once it has enough cards from a file that has no tables."""
    sample, kept = Sample(), Counter[object]()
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
        run.append(record)
        if len(run) == RUN or len(record.text) > RUN * CHARACTERS_OF_A_RECORD:
            yield runs.pop(record.table)
    yield from runs.values()
