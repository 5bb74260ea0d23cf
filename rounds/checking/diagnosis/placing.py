"""Says which entries of the menu each room of a log plays, and notices what the sample missed."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from rounds.checking.diagnosis.case import Case, Layer, has_claims, shortened
from rounds.checking.diagnosis.sample import LONGEST_ROOM, ORDINARY_ROUNDS
from rounds.checking.diagnosis.sections import CLEAR_LEAD
from rounds.core.draft import Draft
from rounds.core.schedule import Schedule, Setting

# So many of a room's first rounds are judged, to see whether any known rules suit it.
ROUNDS_TO_KNOW_A_ROOM = 10
# A change of rule came at most so many sampled rounds before the first one that shows it.
ROUNDS_BEFORE_A_CHANGE = 30
# Of the rounds in that stretch which the old rules leave wrong, so many of the earliest are kept.
EARLY_ROUNDS = 200


@dataclass(slots=True)
class _Room:
    # The number of wrong rounds under each entry that is still in the running.
    wrong: dict[Layer, int]
    seen: int = 0

    @property
    def is_strange(self) -> bool:
        return min(self.wrong.values()) >= CLEAR_LEAD and self.seen <= LONGEST_ROOM


class Placing:
    """A room is a value of the schedule's `room`, under one set of overrides."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._rooms: dict[str, _Room] = {}
        # Each room with each combination of overrides that it was played under.
        self.seen: dict[tuple[str, Layer], None] = {}

    def entries(self, setting: Setting, overrides: Layer) -> list[Layer]:
        """The entries that suit this round's room equally well, where () stands for the default rules."""
        return self.entries_of(setting.value(self._schedule.room), overrides)

    def entries_of(self, name: str, overrides: Layer) -> list[Layer]:
        if not self._schedule.menu or self._schedule.names_room(overrides):
            return [()]
        wrong = self._rooms[name].wrong if name in self._rooms else self._new_room(overrides).wrong
        return [entry for entry, count in wrong.items() if count == min(wrong.values())]

    def add_sample(self, cases: Iterable[Case]) -> None:
        """For a sample that is the whole log."""
        for case in cases:
            room, overrides = self._room_of(case.setting)
            if len(room.wrong) > 1:
                self._count(room, case.under(overrides))

    def add_log(self, drafts: Iterable[Draft], sampled: list[Case]) -> dict[int, Case]:
        """Judge only as many rounds as it takes. Returns, by their places, those that the sample should have.

        They are the rounds of rooms that no known rules suit, and those just before a change of rule.
        """
        stretches = list(self._before_changes([case.draft.played_at for case in sampled]))
        missed: dict[int, Case] = {}
        early: list[tuple[float, int, Case]] = []
        for number, draft in enumerate(drafts):
            if not has_claims(draft) or self._schedule.cancels(draft):
                continue
            room, overrides = self._room_of(Setting.of(draft))
            is_early = any(start <= draft.played_at < end for start, end in stretches)
            room.seen += 1
            if is_early or len(room.wrong) > 1 or room.seen <= ROUNDS_TO_KNOW_A_ROOM or room.is_strange:
                case = Case(shortened(draft), overrides)
                if is_early:
                    if all(self._faults(case, entry) for entry in room.wrong):
                        keep = heapq.heappush if len(early) < EARLY_ROUNDS else heapq.heappushpop
                        keep(early, (-draft.played_at.timestamp(), number, case))
                else:
                    self._count(room, case)
                    if room.is_strange and len(missed) < ORDINARY_ROUNDS:
                        missed[number] = case
        return missed | {number: case for _time, number, case in early}

    def _before_changes(self, times: list[datetime]) -> Iterable[tuple[datetime, datetime]]:
        for section in self._schedule.unconfirmed:
            if section.since and section.since in times:
                yield times[max(times.index(section.since) - ROUNDS_BEFORE_A_CHANGE, 0)], section.since

    def _new_room(self, overrides: Layer) -> _Room:
        entries = sorted(self._schedule.entries_under(overrides), key=lambda entry: not entry.confirmed)
        return _Room(dict.fromkeys([(), *((entry,) for entry in entries)], 0))

    def _room_of(self, setting: Setting) -> tuple[_Room, Layer]:
        name, overrides = setting.value(self._schedule.room), self._schedule.matching(setting)
        self.seen[name, overrides] = None
        if self._schedule.names_room(overrides):
            return _Room({(): 0}, LONGEST_ROOM), overrides
        if name not in self._rooms:
            self._rooms[name] = self._new_room(overrides)
        return self._rooms[name], overrides

    def _faults(self, case: Case, entry: Layer) -> bool:
        return bool(case.misfit(self._schedule.rules_of(entry).rule_set).faults)

    def _count(self, room: _Room, case: Case) -> None:
        counts = {entry: count + self._faults(case, entry) for entry, count in room.wrong.items()}
        least = min(counts.values())
        room.wrong = {entry: count for entry, count in counts.items() if count < least + CLEAR_LEAD}
