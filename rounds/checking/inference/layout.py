"""From a log's records to a profile that reads it, or to the step at which the search came up empty."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rounds.checking.inference.cards import holds_hands, spread
from rounds.checking.inference.choices import Choices, Given, choices_of
from rounds.checking.inference.guess import Guess
from rounds.checking.inference.sample import LogSample, take_sample
from rounds.checking.inference.search import Search, Tables
from rounds.checking.inference.table import Table
from rounds.reading.records import Record
from rules import RulesError
from rules.engine.messages import Message, listing

# A log may change its layout, but hardly more often than this.
MOST_LAYOUTS = 3
# Fewer rounds than this may not show which field holds the results.
FEWEST_ROUNDS = 25
# So many of a table's leftover records are searched for hands.
LEFTOVERS_SEEN = 500

_NEEDED = ("played_at", "player", "bet", "paid")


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
    # Which of the cards, the banker, the players, the stakes and the results the values bear out.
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
    with np.errstate(all="ignore"):
        if sample.is_cut_short:
            with suppress(NoLayout):
                if not {"player", "paid"} & set((layout := _layout_of(sample, given)).missing):
                    return layout
            # What the start of the log lacks may be in a later file.
            sample = take_sample(records(), to_the_end=True)
        return _layout_of(sample, given)


def _layout_of(sample: LogSample, options: Mapping[str, Any]) -> Layout:
    given = Given(options.get("columns") or {})
    search = Search(sample, given, options.get("card_codes"))
    if (guess := search.best(sample.tables)) is None:
        raise _failure(search)
    given.check(guess.hands.table, guess.players, guess.bets)
    codes, latest, tables = guess.outcomes.scheme.option, guess, _leftovers(sample, guess, sample.tables)
    for _layout in range(1, MOST_LAYOUTS):
        other = Search(sample, Given({}), codes).best(tables)
        if other is None or not other.confirmed >= guess.confirmed:
            break
        tables = _leftovers(sample, other, tables)
        latest.roles["otherwise"], latest = other.roles, other
    return Layout(
        ({"card_codes": codes} if codes else {}) | {"roles": guess.roles},
        choices_of(guess.hands.table, guess.players, guess.roles, search.places, guess.bets),
        frozenset(guess.confirmed),
        [role for role in _NEEDED if role not in (*guess.roles, *given.absent)],
        float(guess.outcomes.agreement),
        guess.outcomes.duels,
    )


def _leftovers(sample: LogSample, guess: Guess, tables: Tables) -> Tables:
    """The tables' records that this guess leaves over, where they hold hands.

    It also tells the guess which tables are its own, and to ignore records that only repeat its hands.
    """
    place, records = guess.hands.place, tables[guess.hands.place.table]
    own = [name for name in tables if _is_twin(tables[name][0], records[0])]
    if len(own) < len(sample.tables):
        guess.roles = {"from": own if own[1:] else own[0]} | guess.roles
    read = set(guess.hands.all_units.records)
    left = {name: some for name, some in tables.items() if name not in own}
    left[place.table] = [record for at, record in enumerate(records) if at not in read]
    dealt = {name: list(filter(holds_hands, spread(some, LEFTOVERS_SEEN))) for name, some in left.items()}
    if again := dealt[place.table]:
        # A deal before a showdown has the hands of known rounds.
        known = set(map(str, guess.hands.all_units.follow(guess.roles["round"])))
        if sum(str(ref) in known for ref in sample.rows(again).follow(guess.roles["round"])) > len(again) / 2:
            usual = [records[at] for at in spread(sorted(read), LEFTOVERS_SEEN)]
            rows = sample.rows(again + usual)
            both = Table(rows, np.arange(len(rows)))
            both.add("")
            guess.give("ignore", path=both.telling_apart(both.rounds < len(again), both.rounds >= len(again)))
            del left[place.table]
    return {name: some for name, some in left.items() if dealt[name]}


def _is_twin(one: Record, other: Record) -> bool:
    """A log may have a sheet or a numbered table for each day."""
    names = {"" if record.origin.sheet else re.sub("[0-9]", "", record.table) for record in (one, other)}
    return one.table == other.table or (len(names) == 1 and one.value.keys() == other.value.keys())


def _failure(search: Search) -> NoLayout:
    searched = Message(
        "%(count)s records were searched for cards: in fields, lists, numbered columns, JSON inside "
        "text, and text that can be split.",
        count=f"{search.sample.seen:,}",
    )
    if not search.hands and search.places:
        cause = Message(
            "Hands of five cards were found, but no field says which of them were dealt together. Each "
            "record needs its round's id, and a check also needs the banker, the bets and the results."
        )
        return NoLayout(searched, cause)
    if not (hands := search.hands):
        cause = Message("No rounds were found in which each hand has five cards and no card is there twice.")
        return NoLayout(searched, cause)
    search.given.check(hands.table, hands.units, [])
    choices = choices_of(hands.table, hands.table, {"cards": hands.place.cards}, search.places, [])
    cause = Message(
        "No field, and no difference of two fields, rises and falls as Niu Niu says that those hands win "
        "and lose. This may be another game's log, one without results, or one that needs a mapping."
    )
    if len(hands.table.firsts) < FEWEST_ROUNDS:
        cause = Message(
            "There are too few rounds to tell which field holds the results. A few dozen are needed."
        )
    found = Message("Hands of five cards were found.")
    if paths := [candidate["path"] for candidate in choices["paid"]["candidates"]]:
        found = Message(
            "Hands of five cards were found. If one of %(paths)s is a player's result, name it with "
            "--column PATH=paid.",
            paths=listing(paths),
        )
    return NoLayout(searched, found, cause, choices=choices)
