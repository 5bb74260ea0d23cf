"""From a log's records to a profile that reads it, or to the step at which the search came up empty."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rounds.checking.confirmations import PARTS
from rounds.checking.inference.cards import MOST_KINDS, NEARLY_ALL, holds_hands, spread
from rounds.checking.inference.choices import Choices, Given, choices_of
from rounds.checking.inference.flatten import literal
from rounds.checking.inference.guess import Guess
from rounds.checking.inference.hand_table import Hands, find_hands
from rounds.checking.inference.labels import find_type
from rounds.checking.inference.outcomes import Outcomes, find_outcomes
from rounds.checking.inference.places import CardPlace, find_places
from rounds.checking.inference.sample import LogSample, take_sample
from rounds.checking.inference.schemes import Option, plain_types, schemes_of
from rounds.checking.inference.seated import seated_guess
from rounds.checking.inference.shared import shared_guesses
from rounds.checking.inference.table import Table
from rounds.reading.records import Record
from rounds.reading.roles.mapping import KEYS
from rules import RulesError
from rules.engine.messages import Message, listing

# A log may change its layout, and have its cards in several places, but hardly more often than this.
MOST_LAYOUTS, MOST_PLACES = 3, 4
# Fewer rounds than this may not show which field holds the results.
FEWEST_ROUNDS = 25
# The duels of another game agree by chance, which stays below this if there are so many.
CHANCE, FEWEST_DUELS = 0.7, 30
# So many of a table's leftover records are searched for hands.
LEFTOVERS_SEEN = 500

Tables = Mapping[str, list[Record]]


class NoLayout(RulesError):
    """`steps` says what was tried, and the last of them what was not found."""

    def __init__(self, *steps: Message, choices: Choices | None = None) -> None:
        super().__init__("malformed", steps[-1])
        self.steps, self.choices = steps, choices or {}


class Layout(NamedTuple):
    # The options of a profile that reads the log.
    options: dict[str, Any]
    # For each role, its path and the rivals to that, with sample values.
    choices: Choices
    # Which of the cards, the banker, the players, the stakes and the results the values bear out.
    confirmed: set[str]
    # The share of so many sure duels whose winner is as the results say.
    agreement: float
    duels: int

    @property
    def sources(self) -> dict[str, list[str]]:
        """The path of each role that was found."""
        return {role: [choice["chosen"]] for role, choice in self.choices.items() if choice["chosen"]}


@np.errstate(all="ignore")
def work_out_layout(records: Callable[[], Iterator[Record]], given: Mapping[str, Any]) -> Layout:
    """`given` is the profile's options that the user gave, whose `columns` fix single roles."""
    sample, fixed = take_sample(records(), to_the_end=False), Given(given.get("columns") or {})
    if sample.is_cut_short:
        with suppress(NoLayout):
            layout = _Search(sample, fixed, given.get("card_codes")).layout()
            if {"player", "paid"} <= {*layout.sources, *fixed.absent}:
                return layout
        # What the start of the log lacks may be in a later file.
        sample = take_sample(records(), to_the_end=True)
    return _Search(sample, fixed, given.get("card_codes")).layout()


@dataclass
class _Search:
    """Tries each place of cards, and each way of reading its hands, until the values bear one out in full."""

    sample: LogSample
    given: Given
    codes: Option | None

    def __post_init__(self) -> None:
        self.places: list[CardPlace] = []
        # The first rounds that were found, for saying what is missing.
        self.hands: Hands | None = None

    def layout(self) -> Layout:
        tables: Tables = self.sample.tables
        if (guess := self._best(tables)) is None:
            raise self._failure()
        self.given.check(guess.hands.table, guess.players, guess.bets)
        codes, guesses, outcomes = guess.outcomes.scheme.option, [guess], guess.outcomes
        while (left := self._leftovers(guesses[-1], tables)) and len(guesses) < MOST_LAYOUTS:
            other = _Search(self.sample, Given({}), codes)._best(tables := left)
            if other is None or not other.confirmed >= guess.confirmed:
                break
            guesses.append(other)
        roles: dict[str, Any] = {}
        for one in reversed(guesses):
            roles = {role: path for role in KEYS if (path := (one.roles | {"otherwise": roles}).get(role))}
        choices = choices_of(guess.hands.table, guess.players, roles, self.places, guess.bets)
        options = {"card_codes": codes, "roles": roles} if codes else {"roles": roles}
        return Layout(options, choices, guess.confirmed, float(outcomes.agreement), outcomes.duels)

    def _best(self, tables: Tables) -> Guess | None:
        found = (place for name, some in tables.items() for place in find_places(name, some, self.codes))
        self.places = sorted(found, key=lambda place: -place.size)
        guesses: list[Guess] = []
        for place in self.given.places(self.places)[:MOST_PLACES]:
            # A place with fewer hands than one that works has only some of them.
            first = next((guess.hands.place for guess in guesses if "results" in guess.confirmed), place)
            if place.table == first.table and place.size < NEARLY_ALL * first.size:
                break
            for guess in self._guesses(place, tables[place.table]):
                if guess.confirmed == PARTS:
                    return guess
                guesses.append(guess)
        return max(guesses, key=lambda guess: guess.worth, default=None)

    def _guesses(self, place: CardPlace, records: list[Record]) -> Iterator[Guess]:
        """A hand may be a seated player's, a box, or one of all those that each player's own record has."""

        def only(condition: str) -> Iterator[Guess]:
            if logged and condition and not place.where:
                where = " and ".join(filter(None, (logged.place.where, condition)))
                yield from self._guesses(replace(place, where=where), records)

        if (logged := find_hands(self.sample, place, records, self.given)) is None:
            return
        for stage in logged.stages():
            yield from only(stage)
        readings, self.hands = self._readings(hands := logged.once()), self.hands or hands
        rivals = find_outcomes(readings, self.given.path(hands.table, "paid"))
        yield from only(_one_game(rivals[0]) if rivals else "")
        yield from (seated := self._seated(hands, rivals))
        # Some of the boxes alone would make one of them the banker.
        if not any(other.size > place.size and place.hands in other.members for other in self.places):
            yield from shared_guesses(hands, readings, self.given)
        for own in map(logged.once, logged.own_tests()):
            rivals = find_outcomes(self._readings(own), self.given.path(own.table, "paid"))
            # Only a result that is a record's own shows that the test for its own hand is right.
            yield from self._seated(own, [one for one in rivals if " else None)" in one.results[0].path])
        # A log without results can still show its scheme by its claims. Its banker then goes by name alone.
        firsts = [one for one in readings if one.banker is readings[0].banker and not seated]
        if any(purities := [find_type(reading)[0] for reading in firsts]):
            yield seated_guess(hands, firsts[int(np.argmax(purities))], self.given)

    def _readings(self, hands: Hands) -> list[Outcomes]:
        bankers = self.given.bankers(self.given.rule_out(hands.table))
        schemes = schemes_of(hands.symbols, self.codes)
        typed = ((scheme, plain_types(hands.symbols, scheme)) for scheme in schemes)
        return [Outcomes(hands.table, scheme, types, banker) for scheme, types in typed for banker in bankers]

    def _seated(self, hands: Hands, rivals: list[Outcomes]) -> list[Guess]:
        """The best, if any. Duels that agree only mostly prove nothing, unless the amounts bear them out."""
        # The user's word for the results stands in for the duels that a short log lacks.
        is_given = self.given.path(hands.table, "paid")
        rivals = [one for one in rivals if one.is_convincing or (is_given and one.agreement >= NEARLY_ALL)]
        guesses = (seated_guess(hands, one, self.given) for one in rivals)
        borne_out = [guess for guess in guesses if is_given or guess.confirmed & {"banker", "results"}]
        return sorted(borne_out, key=lambda guess: guess.worth, reverse=True)[:1]

    def _leftovers(self, guess: Guess, tables: Tables) -> Tables:
        """The tables' records that this guess leaves over, where they hold hands.

        It also tells the guess which tables are its own, and to ignore records that only repeat its hands.
        """
        name, units, ref = guess.hands.place.table, guess.hands.all_units, guess.roles["round"]
        records, read = tables[name], set(units.records)
        own = [other for other in tables if _is_twin(tables[other][0], records[0])]
        if len(own) < len(self.sample.tables):
            guess.roles["from"] = own if own[1:] else name
        left = {other: some for other, some in tables.items() if other not in own}
        left[name] = [record for at, record in enumerate(records) if at not in read]
        dealt = {
            other: list(filter(holds_hands, spread(some, LEFTOVERS_SEEN))) for other, some in left.items()
        }
        # A deal before a showdown has the hands of known rounds.
        again, known = dealt[name], set(map(str, units.follow(ref) if dealt[name] else ()))
        if sum(str(one) in known for one in self.sample.rows(again).follow(ref)) > len(again) / 2:
            rows = self.sample.rows(again + [records[at] for at in spread(sorted(read), LEFTOVERS_SEEN)])
            both = Table(rows, np.arange(len(rows)))
            both.add("")
            guess.give("ignore", path=both.telling_apart(both.rounds < len(again), both.rounds >= len(again)))
            del left[name]
        return {other: some for other, some in left.items() if dealt[other]}

    def _failure(self) -> NoLayout:
        searched = Message(
            "%(count)s records were searched for cards: in fields, lists, numbered columns, JSON inside "
            "text, and text that can be split.",
            count=f"{self.sample.seen:,}",
        )
        if not self.hands and self.places:
            cause = Message(
                "Hands of five cards were found, but no field says which of them were dealt together. Each "
                "record needs its round's id, and a check also needs the banker, the bets and the results."
            )
            return NoLayout(searched, cause)
        if not (hands := self.hands):
            cause = Message(
                "No rounds were found in which each hand has five cards and no card is there twice."
            )
            return NoLayout(searched, cause)
        self.given.check(hands.table, hands.units, [])
        choices = choices_of(hands.table, hands.table, {"cards": hands.place.cards}, self.places, [])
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


def _one_game(outcomes: Outcomes) -> str:
    """Where other games with five cards share the log, the condition that picks this one.

    A table is never set aside so, because it may be rigged.
    """
    said = outcomes.signs * np.sign(np.nan_to_num(outcomes.results[0].amounts))
    for one in outcomes.table.of_rounds:
        if 1 < one.distinct <= MOST_KINDS and not one.is_called("table|desk|room|桌|房"):
            duels, right = (np.bincount(one.codes, some, len(one.labels)) for some in (said != 0, said > 0))
            is_known = duels >= FEWEST_DUELS
            ours, others = is_known & (right >= NEARLY_ALL * duels), is_known & (right < CHANCE * duels)
            if ours.any() and others.any() and np.array_equal(ours | others, is_known):
                return " and ".join(f"{one.path} != {literal(label)}" for label in one.labels[others])
    return ""


def _is_twin(one: Record, other: Record) -> bool:
    """A log may have a sheet or a numbered table for each day."""
    names = {"" if record.origin.sheet else re.sub("[0-9]", "", record.table) for record in (one, other)}
    return one.table == other.table or (len(names) == 1 and one.value.keys() == other.value.keys())
