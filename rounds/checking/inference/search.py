"""Tries each place of cards, and each way of reading its hands, until the values bear one out in full."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from rounds.checking.inference.bettors import find_bettors
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import literal
from rounds.checking.inference.guess import Guess, seated_guess, shared_guess
from rounds.checking.inference.hand_table import Hands, find_hands
from rounds.checking.inference.labels import find_seat, find_type
from rounds.checking.inference.outcomes import Outcomes, expected_signs, find_outcomes
from rounds.checking.inference.places import CardPlace, find_places
from rounds.checking.inference.sample import LogSample
from rounds.checking.inference.schemes import Option, plain_types, schemes_of
from rounds.checking.inference.table import MOST_KINDS, NEARLY_ALL, Table
from rounds.reading.records import Record

# The places that hold the most hands are tried. A log seldom has its cards more than twice.
MOST_PLACES = 4
# The duels of another game agree by chance, which stays below this if there are so many.
CHANCE, FEWEST_DUELS = 0.7, 30

PARTS = frozenset(("cards", "banker", "players", "stakes", "results"))

Tables = Mapping[str, list[Record]]


@dataclass
class Search:
    sample: LogSample
    given: Given
    codes: Option | None
    places: list[CardPlace] = field(default_factory=list)
    # The first rounds that were found, for saying what is missing.
    hands: Hands | None = None

    def best(self, tables: Tables) -> Guess | None:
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
        if (logged := find_hands(self.sample, place, records, self.given)) is None:
            return
        for stage in logged.stages() if not place.where else ():
            yield from self._guesses(_narrowed(logged.place, stage), records)
        hands = logged.once()
        readings, self.hands = self._readings(hands), self.hands or hands
        rivals = self._with_results(hands, readings)
        if not place.where and rivals and (game := _one_game(hands.table, rivals[0])):
            yield from self._guesses(_narrowed(logged.place, game), records)
        yield from (seated := self._seated(hands, rivals))
        # Some of the boxes alone would make one of them the banker.
        if not any(other.size > place.size and place.hands in other.members for other in self.places):
            yield from self._shared(hands, readings)
        for own in map(logged.once, logged.own_tests()):
            rivals = self._with_results(own, self._readings(own))
            # Only a result that is a record's own shows that the test for its own hand is right.
            yield from self._seated(own, [one for one in rivals if " else None)" in one.results[0].path])
        # A log without results can still show its scheme by its claims. Its banker then goes by name alone.
        firsts = [one for one in readings if one.banker is readings[0].banker and not seated]
        purities = [find_type(hands.table, reading.types)[0] for reading in firsts]
        if any(purities):
            yield seated_guess(hands, firsts[int(np.argmax(purities))], self.given)

    def _readings(self, hands: Hands) -> list[Outcomes]:
        bankers, schemes = self.given.bankers(hands.table), schemes_of(hands.symbols, self.codes)
        typed = ((scheme, plain_types(hands.symbols, scheme)) for scheme in schemes)
        return [Outcomes(scheme, types, banker) for scheme, types in typed for banker in bankers]

    def _with_results(self, hands: Hands, readings: list[Outcomes]) -> list[Outcomes]:
        paid = self.given.roles(hands.table).get("paid", "")
        return find_outcomes(hands.table, hands.symbols, readings, paid)

    def _seated(self, hands: Hands, rivals: list[Outcomes]) -> list[Guess]:
        """The best, if any. Duels that agree only mostly prove nothing, unless the amounts bear them out."""
        # The user's word for the results stands in for the duels that a short log lacks.
        is_given = "paid" in self.given.roles(hands.table)
        rivals = [one for one in rivals if one.is_convincing or (is_given and one.agreement >= NEARLY_ALL)]
        guesses = (seated_guess(hands, one, self.given) for one in rivals)
        borne_out = [guess for guess in guesses if is_given or guess.confirmed & {"banker", "results"}]
        return sorted(borne_out, key=lambda guess: guess.worth, reverse=True)[:1]

    def _shared(self, hands: Hands, readings: list[Outcomes]) -> Iterator[Guess]:
        """A list of a bettor's bets can pass for one of bettors, so those without a named player wait."""
        seat, unnamed = find_seat(hands.table, (), by_position=False), []
        for bettors in find_bettors(hands, seat, readings, self.given):
            if (guess := shared_guess(hands, seat, bettors, self.given)).is_player_named:
                yield guess
            else:
                unnamed.append(guess)
        yield from unnamed


def _narrowed(place: CardPlace, condition: str) -> CardPlace:
    return replace(place, where=f"{place.where} and {condition}" if place.where else condition)


def _one_game(table: Table, outcomes: Outcomes) -> str:
    """Where other games with five cards share the log, the condition that picks this one.

    A table is never set aside so, because it may be rigged.
    """
    paid = np.nan_to_num(outcomes.results[0].amounts)
    said = expected_signs(table, outcomes.types, outcomes.banker) * np.sign(paid)
    for one in table.columns:
        if one.per_round and 1 < one.distinct <= MOST_KINDS and not one.is_called("table|desk|room|桌|房"):
            duels = np.bincount(one.codes, said != 0, len(one.labels))
            shares = np.bincount(one.codes, said > 0, len(one.labels)) / duels
            is_known = duels >= FEWEST_DUELS
            ours, others = is_known & (shares >= NEARLY_ALL), is_known & (shares < CHANCE)
            if ours.any() and others.any() and np.array_equal(ours | others, is_known):
                return " and ".join(f"{one.path} != {literal(label)}" for label in one.labels[others])
    return ""
