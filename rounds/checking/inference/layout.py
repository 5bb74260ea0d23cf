"""From a log's records to a profile that reads it, or to the step at which the search came up empty."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rounds.checking.inference.boxes import find_bettors
from rounds.checking.inference.cards import holds_hands, spread
from rounds.checking.inference.choices import Choices, Given, choices_of
from rounds.checking.inference.flatten import literal
from rounds.checking.inference.hand_table import Hands, hand_tables
from rounds.checking.inference.labels import find_type
from rounds.checking.inference.outcomes import (
    BANKER_NAMES,
    Banker,
    Outcomes,
    expected_signs,
    find_outcomes,
    plain_types,
    possible_bankers,
)
from rounds.checking.inference.roles import Reading, bettors_reading, seated_reading
from rounds.checking.inference.sample import Sample, take_sample
from rounds.checking.inference.schemes import Option, Scheme, schemes_of
from rounds.checking.inference.sources import Source, find_sources
from rounds.checking.inference.table import MOST_KINDS, NEARLY_ALL, Table
from rounds.reading.records import Record
from rounds.reading.roles.values import text
from rules import RulesError
from rules.engine.messages import Message

# The places that hold the most hands are tried. A log seldom has its cards more than twice.
MOST_SOURCES = 4
# A log may change its layout, but hardly more often than this.
MOST_LAYOUTS = 3
# Fewer duels than this cannot show which field holds the results.
FEWEST_DUELS = 50
# The duels of another game agree by chance, which stays below this.
CHANCE = 0.7
# So many of a table's leftover records are searched for hands.
LEFTOVERS_SEEN = 500

PARTS = frozenset(("cards", "banker", "players", "stakes", "results"))
_NEEDED = ("played_at", "player", "bet", "paid")

Tables = Mapping[str, list[Record]]


class NoLayout(RulesError):
    """`steps` says what was tried, and the last of them what was not found."""

    def __init__(self, *steps: Message, choices: Choices | None = None) -> None:
        super().__init__("malformed", steps[-1])
        self.steps, self.choices = steps, choices or {}


@dataclass
class Layout:
    # The options of a profile that reads the log.
    options: dict[str, Any]
    # For each role, its path and the rivals to that, with sample values.
    choices: Choices
    # Which of the `PARTS` the values bear out.
    confirmed: frozenset[str]
    # The roles that a whole check needs and that were not found.
    missing: list[str]
    # The share of so many sure duels whose winner is as the results say.
    agreement: float
    duels: int

    @property
    def sources(self) -> dict[str, list[str]]:
        """The path of each role that was found."""
        return {role: [choice["chosen"]] for role, choice in self.choices.items() if choice["chosen"]}


def work_out_layout(records: Callable[[], Iterator[Record]], given: Mapping[str, Any]) -> Layout:
    """`given` is the profile's options that the user gave, whose `columns` fix single roles."""
    sample = take_sample(records(), to_the_end=False)
    if sample.is_cut_short:
        with suppress(NoLayout):
            if not {"player", "paid"} & set((layout := _layout_of(sample, given)).missing):
                return layout
        # What the start of the log lacks may be in a later file.
        sample = take_sample(records(), to_the_end=True)
    return _layout_of(sample, given)


def _layout_of(sample: Sample, options: Mapping[str, Any]) -> Layout:
    given = Given(options.get("columns") or {})
    search = _Search(sample, given, options.get("card_codes"))
    with np.errstate(all="ignore"):
        reading = search.best(sample.tables)
        if reading is None:
            raise search.failure()
        given.check(reading.hands.table, reading.players)
        confirmed = frozenset(reading.confirmed)
        latest, tables = reading, _leftovers(sample, reading, sample.tables)
        for _layout in range(1, MOST_LAYOUTS):
            other = _Search(sample, Given({}), reading.outcomes.scheme.option).best(tables)
            if other is None or not other.confirmed >= confirmed:
                break
            tables = _leftovers(sample, other, tables)
            latest.roles["otherwise"], latest = other.roles, other
    codes = reading.outcomes.scheme.option
    return Layout(
        ({"card_codes": codes} if codes else {}) | {"roles": reading.roles},
        choices_of(reading.hands, reading.players, reading.roles, search.sources),
        confirmed,
        [role for role in _NEEDED if role not in reading.roles],
        reading.outcomes.agreement,
        reading.outcomes.duels,
    )


def _leftovers(sample: Sample, reading: Reading, tables: Tables) -> Tables:
    """The tables' records that this reading leaves over, where they hold hands.

    It also tells the reading which tables are its own, and to ignore records that only repeat its hands.
    """
    source = reading.hands.source
    own = [name for name in tables if _is_twin(tables[name][0], tables[source.table][0])]
    if len(own) < len(sample.tables):
        reading.roles = {"from": own[0] if len(own) == 1 else own} | reading.roles
    main, others = source.split(sample, tables[source.table], reading.hands.where)
    left = {name: records for name, records in tables.items() if name not in own} | {source.table: others}
    dealt = {
        name: list(filter(holds_hands, spread(records, LEFTOVERS_SEEN))) for name, records in left.items()
    }
    if repeats := _repeats(sample, reading.roles["round"], main, dealt[source.table]):
        both = Table(sample, list(map(sample.scope, (*repeats, *spread(main, LEFTOVERS_SEEN)))), np.arange(0))
        both.rounds = np.arange(len(both.scopes))
        both.add("")
        is_repeat = both.rounds < len(repeats)
        reading.give("ignore", path=both.telling_apart(is_repeat, ~is_repeat))
        del left[source.table]
    return {name: records for name, records in left.items() if dealt[name]}


def _is_twin(one: Record, other: Record) -> bool:
    """A log may have a sheet or a numbered table for each day."""
    names = {"" if record.origin.sheet else re.sub("[0-9]", "", record.table) for record in (one, other)}
    return one.table == other.table or (len(names) == 1 and one.value.keys() == other.value.keys())


def _repeats(sample: Sample, ref: str, main: list[Record], dealt: list[Record]) -> list[Record]:
    """The records with cards, if most are of known rounds, as a deal before a showdown is."""
    known = set(map(str, sample.follow(ref, map(sample.scope, main if dealt else ())))) - {"None"}
    repeats = [record for record in dealt if str(sample.follow(ref, [sample.scope(record)])[0]) in known]
    return repeats if len(repeats) > len(dealt) / 2 else []


@dataclass
class _Search:
    sample: Sample
    given: Given
    codes: Option | None
    sources: list[Source] = field(default_factory=list)
    # What was tried, for saying what is missing.
    tried: list[tuple[Hands, Outcomes | None]] = field(default_factory=list)

    def best(self, tables: Tables) -> Reading | None:
        found = [
            source
            for name, records in tables.items()
            for source in find_sources(self.sample, name, records, self.codes)
        ]
        self.sources = sorted(found, key=lambda source: -source.size)
        readings: list[Reading] = []
        for source in self.given.sources(self.sources)[:MOST_SOURCES]:
            for reading in self._readings(source, tables[source.table]):
                if reading.confirmed == PARTS:
                    return reading
                readings.append(reading)
            # Cards may be logged twice, but a third place would add nothing.
            if len({reading.hands.source for reading in readings}) > 1:
                break
        return max(readings, key=lambda reading: reading.worth, default=None)

    def _readings(self, source: Source, records: list[Record], where: str = "") -> Iterator[Reading]:
        for hands in hand_tables(self.sample, source, records, self.given.key, where):
            table, schemes = hands.table, schemes_of(hands.symbols, self.codes)
            given = self.given.roles(table)
            bankers = self.given.bankers(table, possible_bankers(table))
            seated = find_outcomes(table, hands.symbols, schemes, bankers, given.get("paid", ""))
            self.tried.append((hands, seated))
            if not where and seated and (game := _one_game(table, seated)):
                yield from self._readings(source, records, " and ".join(filter(None, (hands.where, game))))
            if seated and seated.is_convincing:
                yield (reading := seated_reading(hands, seated, given))
                if "players" in reading.confirmed:
                    return
            if not hands.own and (bettors := find_bettors(hands, schemes, bankers, self.given.roles)):
                yield bettors_reading(hands, bettors, self.given.roles(bettors.table))
            elif not (seated and seated.is_convincing) and (by_types := _by_types(hands, schemes, bankers)):
                yield seated_reading(hands, by_types, given)

    def failure(self) -> NoLayout:
        searched = Message(
            "%(count)s records were searched for cards: in fields, lists, numbered columns, JSON inside "
            "text, and text that can be split.",
            count=f"{self.sample.seen:,}",
        )
        if not self.tried:
            return NoLayout(
                searched,
                Message("No rounds were found in which each hand has five cards and no card is there twice."),
            )
        hands, outcomes = max(self.tried, key=lambda one: one[1].agreement if one[1] else 0)
        self.given.check(hands.table)
        cause = Message(
            "No field, and no difference of two fields, rises and falls as Niu Niu says that those hands win "
            "and lose. This may be another game's log, one without results, or one that needs a mapping."
        )
        if outcomes and outcomes.duels < FEWEST_DUELS:
            cause = Message(
                "There are too few rounds to tell which field holds the results. A few dozen are needed."
            )
        choices = choices_of(hands, hands.table, {"cards": hands.source.cards}, self.sources)
        return NoLayout(searched, Message("Hands of five cards were found."), cause, choices=choices)


def _one_game(table: Table, outcomes: Outcomes) -> str:
    """Where other games with five cards share the log, the condition that picks this one.

    A table is never set aside so, because it may be rigged.
    """
    said = expected_signs(table, outcomes.types, outcomes.banker) * np.sign(
        np.nan_to_num(outcomes.results[0].amounts)
    )
    for column in table.columns:
        if (
            column.per_round
            and 1 < column.distinct <= MOST_KINDS
            and not column.is_called("table|desk|room|桌|房")
        ):
            duels = np.bincount(column.codes, said != 0)
            shares = np.bincount(column.codes, said > 0) / duels
            ours, others = (
                (duels >= FEWEST_DUELS) & test for test in (shares >= NEARLY_ALL, shares < CHANCE)
            )
            if ours.any() and others.any() and np.array_equal(ours | others, duels >= FEWEST_DUELS):
                return " and ".join(
                    f"{column.path} != {literal(text(column.values[code]))}"
                    for code in np.flatnonzero(others)
                )
    return ""


def _by_types(hands: Hands, schemes: list[Scheme], bankers: list[Banker]) -> Outcomes | None:
    """A log without results can still show its scheme by its claims. Its banker then goes by name alone."""
    found = [
        (scheme, types := plain_types(hands.symbols, scheme), find_type(hands.table, types)[0])
        for scheme in schemes
    ]
    scheme, types, purity = max(found, key=lambda entry: entry[2], default=(None, np.arange(0), 0))
    named = [banker for banker in bankers if any(c.is_called(f"{BANKER_NAMES}|role") for c in banker.columns)]
    return Outcomes(scheme, types, (named or bankers)[0], [], 0, 0) if scheme and purity else None
