"""What a log's faulty rounds have in common, and whom they favour, wherever that is beyond chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from rounds.checking.faults import Fault
from rounds.core.record import RoundRecord
from rules import HandType

# A pattern is named only if chance, allowing for all that was tried, makes it this seldom.
CHANCE = 0.001
# It must also cover this share of the faults, or it is not what they have in common.
MOST_OF_THEM = 0.5
# A stretch of time is tried with all the faults, and without the few that lie far from the rest.
STRETCHES = (1, 0.8)
# Rounds are counted in steps of so many seconds, which keeps a year's counts small.
STEP_SECONDS = 600
# A field with more values than this is an id, and not a setting.
MOST_VALUES = 1000
ROBOTS, HUMANS, BANKER, HOUSE = "robots", "humans", "banker", "house"


class Pattern(NamedTuple):
    # `field`, whose values the rounds have; `type` or `at_least`, of a hand in them; or `time`.
    kind: str
    field: str
    values: list[Any]
    faults: int
    # How much of the whole log fits it.
    share: float
    chance: float


class Favour(NamedTuple):
    # `robots`, `humans`, `banker`, `house` or a player's id.
    party: str
    is_player: bool
    # The faulty rounds in which it gained, those in which it lost, and its gain in hundredths.
    gains: int
    losses: int
    points: int


class Background:
    """What all the rounds are like, which says how many faults any kind of them should have."""

    def __init__(self) -> None:
        self._values: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._ids: set[str] = set()
        self._types = Counter[frozenset[HandType]]()
        self._steps = Counter[int]()

    def add(self, record: RoundRecord, fields: Mapping[str, str]) -> None:
        self._values["table"][record.table] += 1
        for name, value in fields.items():
            self._values[name][value] += 1
        self._types[frozenset([hand.type for hand in record.hands])] += 1
        self._steps[_step(record.played_at)] += 1

    def extend(self, later: "Background") -> None:
        self._types.update(later._types)
        self._steps.update(later._steps)
        for name in later._values.keys() - self._ids:
            self._values[name].update(later._values[name])
            if name != "table" and len(self._values[name]) > MOST_VALUES:
                self._ids.add(name)
                del self._values[name]

    def patterns(self, faults: Sequence[Fault]) -> list[Pattern]:
        """The least likely first, and one of each kind or field."""
        faults = [fault for fault in faults if fault.types]
        kinds = [
            *(self._by_value(name, faults) for name in self._values),
            self._by_type(faults),
            self._by_time(faults),
        ]
        by_chance, fewest = attrgetter("chance"), MOST_OF_THEM * len(faults)
        best = filter(None, (min(found, key=by_chance, default=None) for found in kinds))
        return sorted((one for one in best if one.faults >= fewest and one.chance < CHANCE), key=by_chance)

    def _by_value(self, name: str, faults: Sequence[Fault]) -> Iterator[Pattern]:
        rounds, total = self._values[name], self._types.total()
        counts = Counter(fault.table if name == "table" else fault.fields.get(name) for fault in faults)
        tried = len(rounds) * len(self._values)
        values = [
            value
            for value, count in counts.most_common()
            if value and tried * _tail(count, len(faults), rounds[value] / total) < CHANCE
        ]
        if values:
            count = sum(counts[value] for value in values)
            share = sum(rounds[value] for value in values) / total
            yield Pattern("field", name, values, count, share, tried * _tail(count, len(faults), share))

    def _by_type(self, faults: Sequence[Fault]) -> Iterator[Pattern]:
        counts, total = Counter(fault.types for fault in faults), self._types.total()
        for hand_type in sorted(frozenset[HandType]().union(*counts)):
            stronger = {other for other in HandType if other >= hand_type}
            for kind, wanted in (("type", {hand_type}), ("at_least", stronger)):
                count, rounds = (
                    sum(number for types, number in counter.items() if types & wanted)
                    for counter in (counts, self._types)
                )
                chance = 2 * len(HandType) * _tail(count, len(faults), rounds / total)
                yield Pattern(kind, "", [hand_type], count, rounds / total, chance)

    def _by_time(self, faults: Sequence[Fault]) -> Iterator[Pattern]:
        times = sorted(fault.played_at for fault in faults if fault.played_at)
        for count in {math.ceil(part * len(times)) for part in STRETCHES if times}:
            first, last = min(zip(times, times[count - 1 :], strict=False), key=lambda two: two[1] - two[0])
            steps = range(_step(first), _step(last) + 1)
            share = sum(rounds for step, rounds in self._steps.items() if step in steps) / self._steps.total()
            # Any two faults could have been its ends.
            yield Pattern(
                "time", "", [first, last], count, share, len(times) ** 2 * _tail(count, len(times), share)
            )


def favours(faults: Sequence[Fault]) -> list[Favour]:
    """Those who gain by the faults more often than they lose. Honest mistakes go both ways."""
    gains: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    robots: set[str] = set()
    for fault in faults:
        by_party = Counter[tuple[str, bool]]()
        for payment in fault.payments:
            by_party[HOUSE, False] += payment.shortfall
            by_party[BANKER, False] -= payment.shortfall * payment.banker
            by_party[payment.player, True] -= payment.shortfall
            if payment.robot is not None:
                by_party[ROBOTS if payment.robot else HUMANS, False] -= payment.shortfall
                robots.update([payment.player] * payment.robot)
        for party, gain in by_party.items():
            # A wrong amount also moves a little commission, which is not what the fault is for.
            if party[0] and gain and abs(gain) >= max(fault.underpaid, fault.overpaid) / 2:
                gains[party].append(gain)
    found = [
        Favour(*party, won, len(amounts) - won, sum(amounts))
        for party, amounts in gains.items()
        if len(gains) * _tail(won := sum(amount > 0 for amount in amounts), len(amounts), 0.5) < CHANCE
    ]
    parties = {favour.party for favour in found if not favour.is_player}
    # Where a whole side gains, so does each of its players, and naming them would add nothing.
    named = (
        favour
        for favour in found
        if not favour.is_player or (ROBOTS if favour.party in robots else HUMANS) not in parties
    )
    return sorted(named, key=lambda favour: (favour.is_player, -favour.points))


def _step(time: datetime) -> int:
    return int(time.timestamp()) // STEP_SECONDS


def _tail(count: int, tries: int, share: float) -> float:
    """Chernoff's bound on the chance of so many, which errs towards naming nothing."""
    seen = count / max(tries, 1)
    if seen <= share:
        return 1
    rest = (1 - seen) * math.log((1 - seen) / (1 - share)) if seen < 1 else 0
    # A float cannot tell chances apart below this, and the least likely pattern is wanted.
    return math.exp(max(-tries * (seen * math.log(seen / share) + rest), -700))
