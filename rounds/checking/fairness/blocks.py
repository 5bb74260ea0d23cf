"""A trail as NumPy arrays, some thousands of rounds at a time, with what each seat brings from the past."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rounds.checking.fairness.trail import SEAT, Step, Trail
from rounds.core.totals import TOP_STRENGTH

Array = NDArray[Any]

# A block of this many seats takes about 30 MB.
SEATS_AT_ONCE = 50_000
# The house's recent average looks back about this many rounds. Less would miss a pool that is steered gently,
# and much more would take the commission's slow drift for being behind.
RECENT_ROUNDS = 200
# A log that lacks hands in this share of rounds does so by habit, and its whole rounds are no fair sample.
HABIT = 0.05


def less_mean(values: Array, groups: Array) -> Array:
    """Each value less the mean of its group, with exactly 0 where a group's values are all alike."""
    gaps = values - np.bincount(groups, values)[groups] / np.bincount(groups)[groups]
    return np.where(np.abs(gaps) < 1e-9, 0, gaps)


def numbered(*columns: Array) -> Array:
    """A small number for each row, the same for rows that agree in all of these columns of whole numbers."""
    numbers = np.zeros(len(columns[0]), int)
    for column in columns:
        numbers = np.unique(numbers * (column.max(initial=0) + 1) + column, return_inverse=True)[1]
    return numbers


def widened(values: Array, size: int, fill: float = 0) -> Array:
    """With room in its last dimension for players who have arrived since."""
    return np.concatenate([values, np.full((*values.shape[:-1], size - values.shape[-1]), fill)], axis=-1)


class Past:
    """What earlier blocks leave to later ones."""

    def __init__(self) -> None:
        # Players are numbered as they appear, and a seat without one is 0.
        self.numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self._leads: dict[bool, float] = defaultdict(float)
        self._kept: dict[str, Array] = defaultdict(lambda: np.zeros(0))

    def house_lead(self, step: Step, taken: float) -> float:
        """How far the house's running result was above its recent average as this round began.

        Shared tables are another game, with a pool of their own whose swings would drown the seated one's.
        """
        pool = bool(step.bets)
        lead = self._leads[pool]
        self._leads[pool] = (lead + taken) * (1 - 1 / RECENT_ROUNDS)
        return lead

    def sum_before(self, what: str, player: Array, values: Array) -> Array:
        """For each seat, the sum of its player's earlier values."""
        kept, order = widened(self._kept[what], len(self.numbers)), np.argsort(player, kind="stable")
        sums, totals = np.empty(len(player)), np.bincount(player, values, len(kept))
        sums[order] = np.cumsum(values[order]) - values[order]
        self._kept[what] = kept + totals
        return np.where(player > 0, sums + (kept - np.cumsum(totals) + totals)[player], 0)

    def last(self, what: str, player: Array, values: Array) -> Array:
        """For each seat, the value at its player's last seat, or NaN at their first."""
        kept, order = widened(self._kept[what], len(self.numbers), np.nan), np.argsort(player, kind="stable")
        earlier, later = order[:-1], order[1:]
        is_same = player[earlier] == player[later]
        lasts: Array = kept[player]
        lasts[later[is_same]] = values[earlier[is_same]]
        final = order[np.append(~is_same, True)]
        kept[player[final]] = values[final]
        self._kept[what] = kept
        return lasts


class Block:
    """Rounds in order of time. An array has a value for each hand and each bettor. NaN is unknown."""

    def __init__(self, rounds: Sequence[Step], past: Past) -> None:
        self.rounds, self.past = rounds, past
        sizes = np.array([len(step.players) for step in rounds])
        self.round = np.repeat(np.arange(len(rounds)), sizes)
        names = chain.from_iterable(step.players for step in rounds)
        self.player = np.array(list(map(past.numbers.__getitem__, names)))
        seats = np.frombuffer(b"".join(step.seats for step in rounds), list(SEAT.items()))
        self.robot, self.banker, self.cards = seats["robot"], seats["banker"], seats["cards"]
        self.stake, self.balance, self.result = seats["stake"].copy(), seats["balance"], seats["result"]
        self.strength = seats["strength"].astype(int)
        self.is_hand = self.strength >= 0
        self.is_human = (self.player > 0) & ~self.robot
        self.is_box = self.is_hand & ~self.banker & (self.in_round(~self.is_hand) > 0)
        self.is_house = self.is_hand & ~self.is_human & ~self.is_box
        # Where hands are left out, a robot's may be there only because it was good enough to take the bank.
        lacks_hands = self.of_round("hands_missing") > 0
        self.is_tested = self.is_hand & ~(self.is_house & (lacks_hands | (lacks_hands.mean() > HABIT)))

        # An entry for each bet on shared hands. Robots bet for show, so only people's points count.
        bets = np.frombuffer(bytearray().join(step.bets for step in rounds), np.int64).reshape(-1, 3)
        counts = [len(step.bets) // (3 * bets.itemsize) for step in rounds]
        bets[:, :2] += np.repeat(np.cumsum(sizes) - sizes, counts)[:, None]
        self.bettor, self.box, self.bet = bets[~self.robot[bets[:, 0]]].T
        self.stake[self.is_box] = np.bincount(self.box, self.bet, len(seats))[self.is_box]

        self.rounds_before = past.sum_before("rounds", self.player, np.ones(len(seats)))
        self.result_before = past.sum_before("result", self.player, np.nan_to_num(self.result))
        self._fill_in_results()
        takings = np.bincount(self.round, self.result * self.is_house).tolist()
        self.house_lead = np.array(list(map(past.house_lead, rounds, takings)))[self.round]

    def _fill_in_results(self) -> None:
        """Estimate what the house's hands and the boxes won, where the log does not say. The rest are 0."""
        self.has_result = ~np.isnan(self.result) & (self.player > 0)
        known, untold = np.where(self.has_result, self.result, 0), self.is_house & ~self.has_result
        # Points that the house wins from its own robots at a shared table are nothing to it.
        of_others = self.in_round(known * (self.is_hand | self.is_human))
        self.result = known - untold * of_others / np.maximum(self.in_round(untold), 1)
        self.result += self.is_box * self.stake * np.sign(self.strength - self.of_banker(self.strength))

    def of_round(self, field: str) -> Array:
        return np.array([getattr(step, field) or 0 for step in self.rounds])[self.round]

    def in_round(self, values: Array) -> Array:
        """For each seat, the sum over its round."""
        return np.bincount(self.round, values)[self.round]

    def of_banker(self, values: Array) -> Array:
        return self.in_round(values * self.banker)

    def on_hands(self, marks: Array) -> Array:
        """Players' marks as marks of hands. A box gets its bettors', weighted by what each put on it."""
        backing = np.bincount(self.box, self.bet * marks[self.bettor], len(marks))
        return np.where(self.is_box, backing / np.maximum(self.stake, 1), marks)

    @cached_property
    def better(self) -> Array:
        """The share of its round's other hands that each hand is stronger than. An equal one counts half."""
        held = np.zeros((len(self.rounds), TOP_STRENGTH + 1))
        np.add.at(held, (self.round, self.strength), self.is_hand)
        beaten = (np.cumsum(held, axis=1) - (held + 1) / 2)[self.round, self.strength]
        shares: Array = beaten / np.maximum(self.in_round(self.is_hand) - 1, 1)
        return shares


def blocks_of(trail: Trail, past: Past) -> Iterator[Block]:
    rounds: list[Step] = []
    seats = 0
    for step in trail:
        rounds.append(step)
        seats += len(step.players)
        if seats >= SEATS_AT_ONCE:
            yield Block(rounds, past)
            rounds, seats = [], 0
    if rounds:
        yield Block(rounds, past)
