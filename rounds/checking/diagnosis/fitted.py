"""The way into a diagnosis: from a log's rounds to the schedule that explains them, ready to judge each."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from rounds.checking.diagnosis.affected import PAY_TABLE, SPECIALS
from rounds.checking.diagnosis.asking import ask, one_change
from rounds.checking.diagnosis.finding import CLEAR_LEAD, extend_schedule, find_schedule
from rounds.checking.diagnosis.fit import Case, Fit
from rounds.checking.diagnosis.menu import pooled
from rounds.checking.diagnosis.sample import (
    LONGEST_ROOM,
    TABLES,
    Walk,
    cancelling_statuses,
    has_claims,
    shortened,
    take_sample,
)
from rounds.checking.diagnosis.undecided import other_rules
from rounds.checking.faults import Question
from rounds.core.choice import judge_under, judge_under_best
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.schedule import Layer, Schedule, Section, Setting, is_cancelled
from rules import RulesError, RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules

# A long log is sampled again, where its last sample left a doubt, until it has been looked at so many times.
MOST_LOOKS = 4
# No known rules suit a room in which this share of the rounds is wrong.
STRANGE_SHARE = 0.15
# Only ties show which numbered cards share a suit, and it takes so many. The wrong suits, in their best
# order, still get nine in ten right, so each wrong tie outweighs twenty right ones.
TIES_THAT_SHOW_SUITS, COST_OF_A_WRONG_TIE = 50, 20


class Judged(NamedTuple):
    record: RoundRecord | Refused
    # Whether it is right only under rules that the log has neither shown nor ruled out. It has those rules.
    undecided: bool = False
    cancelled: bool = False


class FittedSchedule:
    """A schedule, with the entry of its menu that each of a log's rooms plays."""

    def __init__(self, schedule: Schedule, sample: Sequence[Case] = ()) -> None:
        self.schedule, self.sample = schedule, sample
        self.questions: list[Question] = []
        self._entries = schedule.entries(with_unconfirmed=True)
        # For each room that no override names, its wrong rounds under each entry, and then all its rounds.
        self.counts: dict[str, list[int]] = {}
        self._fits: dict[RuleSet, Fit] = {}

    def count(self, cases: Iterable[Case]) -> dict[str, list[int]]:
        """What these rounds add to their rooms' counts. Helpers do this for a batch each."""
        counts: dict[str, list[int]] = {}
        for case in cases:
            if not self.schedule.names_room(overrides := self.schedule.matching(case.setting)):
                case, room = case.under(overrides), case.setting.value(self.schedule.room)
                wrong = [case.is_wrong(self.schedule.rules_of(entry).rule_set) for entry in self._entries]
                _add(counts, room, [*wrong, 1])
        # A room that every entry suits needs no count, and a long log may have very many.
        return {room: numbers for room, numbers in counts.items() if any(numbers[:-1])}

    def layers(self, setting: Setting) -> list[Layer]:
        """The sections that a round is played under, for each entry of the menu that suits its room best."""
        overrides = self.schedule.matching(setting)
        if not self.schedule.menu or self.schedule.names_room(overrides):
            return [overrides]
        *wrong, _rounds = self.counts.get(setting.value(self.schedule.room), [0] * (len(self._entries) + 1))
        return [self._entries[at] + overrides for at, count in enumerate(wrong) if count == min(wrong)]

    @property
    def rule_sets(self) -> list[tuple[RuleSet, dict[str, Any]]]:
        """Each rule set, with the fields and moment that it is for, and the sample's rooms that play it."""
        schedule, whens = self.schedule, dict[RuleSet, dict[str, Any]]()
        by_room = schedule.menu or schedule.names_room(schedule.overrides)
        for rules, rooms in self._rooms.items():
            layer = self.layers(next(iter(rooms.values()))[0].setting)[0]
            whens[rules] = {name: value for section in layer for name, value in section.when.items()}
            whens[rules] |= Section({}, {schedule.room: frozenset(rooms)}).when if by_room else {}
        for section in () if whens else (Section({}), *schedule.overrides):
            whens.setdefault(schedule.rules_of((section,)).rule_set, section.when)
        return list(whens.items())

    def judge(self, draft: Draft) -> Judged:
        """Rounds that name their own rules keep them."""
        cancelled = self.schedule.cancels(draft)
        if draft.rules_named:
            return Judged(judge(draft), cancelled=cancelled)
        setting = Setting.of(draft)
        try:
            choices = [self.schedule.rules_of(layer) for layer in self.layers(setting)]
        except RulesError as error:
            return Judged(draft.refused(Flaw.of(error, "rules")))
        choices.sort(key=lambda rules: rules.rule_set.has_banker != setting.has_banker)
        record = judge_under_best(draft, choices)
        if cancelled or isinstance(record, Refused):
            return Judged(record, cancelled=cancelled)
        if not record.findings:
            return Judged(record, undecided=record.rules is not choices[0])
        for peers, options in self._doubts(setting) if self.sample else ():
            if rules := other_rules(Case(draft), peers, options):
                return Judged(judge_under(draft, NamedRules.of(rules)), undecided=True)
        return Judged(record)

    def one_change(self, faulty: Iterable[Draft]) -> Message | None:
        """What one change of these rules would explain most of these faulty rounds, if one would."""
        rules = {
            case: case.draft.rules.rule_set if case.draft.rules_named else self._rules_at(case.setting)
            for case in map(Case, faulty)
        }
        return one_change(rules)

    @cached_property
    def gaps(self) -> list[tuple[datetime, datetime]]:
        """For each change, the time since the last sampled round that tells the old rules from the new."""
        gaps = []
        for since in filter(None, (section.instant for section in self.schedule.overrides)):
            telling = (
                case.draft.played_at
                for case in reversed(self.sample)
                if case.draft.played_at < since
                if case.is_wrong(self._rules_at(case.setting))
                != case.is_wrong(self._rules_at(case.setting, since))
            )
            gaps.append((next(telling, since), since))
        return gaps

    def peers(self, rules: RuleSet) -> Fit:
        """These rules held against the whole sample, as far as its rounds' own rules agree with them."""
        if rules not in self._fits:
            groups = {own: list(chain(*rooms.values())) for own, rooms in self._rooms.items()}
            self._fits[rules] = pooled({rules: []} | groups)
        return self._fits[rules]

    def _rules_at(self, setting: Setting, time: datetime | None = None) -> RuleSet:
        """The rules of a round, or those that it would have had at another time, if it could have had any."""
        if time:
            with suppress(RulesError):
                return self._rules_at(setting._replace(played_at=time))
        return self.schedule.rules_of(self.layers(setting)[0]).rule_set

    @cached_property
    def _rooms(self) -> dict[RuleSet, dict[str, list[Case]]]:
        """The sample's rounds by their rules and room."""
        found: dict[RuleSet, dict[str, list[Case]]] = {}
        for case in self.sample:
            rooms = found.setdefault(self._rules_at(case.setting), {})
            rooms.setdefault(case.setting.value(self.schedule.room), []).append(case)
        return found

    def _doubts(self, setting: Setting) -> Iterator[tuple[Fit, Sequence[str]]]:
        """Each way in which a round's rules may be other than we think.

        Each has the rules with the rounds that could speak against a change, and the options in doubt.
        """
        schedule, time = self.schedule, setting.played_at
        is_named = schedule.names_room(schedule.matching(setting))
        # A change may have come at any moment since the last round that shows the old rules.
        for moment in (time, *(since for start, since in self.gaps if time and start < time < since)):
            rules = self._rules_at(setting, moment)
            yield self.peers(rules), schedule.open
            if "suits" in schedule.open:
                yield Fit([], rules), ["suit_order"]
            # A room may have chosen for itself. One that was named for its pay table may not have shown its
            # specials, unless nothing is open.
            if schedule.menu is not None and (schedule.open or not is_named):
                room = self._rooms.get(rules, {}).get(setting.value(schedule.room), [])
                yield Fit(room, rules), SPECIALS if is_named else PAY_TABLE + SPECIALS


def _add(counts: dict[str, list[int]], room: str, numbers: Sequence[int]) -> None:
    counts[room] = list(map(sum, zip(counts.get(room) or [0] * len(numbers), numbers, strict=True)))


def work_out_rules(
    walk: Walk,
    given: Schedule | None = None,
    report: Callable[[float], object] = lambda share: None,
    zone: tzinfo | None = None,
    *,
    guessed_suits: bool = False,
) -> FittedSchedule:
    """The log is walked a few times, and only a sample of it is kept.

    `report` is told roughly how much of the work is done, from 0 to 1. Times are written in `zone`, which is
    None for a log whose times are local and were read as if they were UTC. `guessed_suits` is for cards
    that are numbers, in a scheme that was worked out from this log.
    """
    if given and given.is_settled:
        return FittedSchedule(given)
    sample, is_whole = take_sample(walk)
    report(0.2)
    fitted = _fit(sample, given, zone)
    report(0.7)
    for looks in range(1, MOST_LOOKS + 1):
        if is_whole or (not fitted.schedule.menu and len({case.draft.table for case in sample}) < TABLES):
            fitted.counts = fitted.count(fitted.sample)
        else:
            for room, numbers in chain.from_iterable(walk(partial(_count, fitted))):
                _add(fitted.counts, room, numbers)
        if is_whole or looks == MOST_LOOKS or not (more := _closer_look(walk, fitted, sample)):
            break
        sample += more
        before, fitted = fitted, _fit(sample, given, zone)
        if replace(before.schedule, open=()).options == replace(fitted.schedule, open=()).options:
            fitted.counts = before.counts
            break
    report(0.9)
    if (is_saved := bool(given and "suits" in given.open)) or guessed_suits:
        # A scheme that was worked out from these very ties suits them as well as any could.
        peers = fitted.peers(fitted.schedule.default.rule_set)
        wrong = len(peers.wrong_about("suit_order")) if is_saved else 0
        if len(peers.about("suit_order")) - COST_OF_A_WRONG_TIE * wrong < TIES_THAT_SHOW_SUITS:
            fitted.schedule = replace(fitted.schedule, open=(*fitted.schedule.open, "suits"))
    fitted.questions = ask(fitted.schedule, walk, lambda setting: fitted.layers(setting)[0])
    return fitted


def _fit(sample: list[Case], given: Schedule | None, zone: tzinfo | None) -> FittedSchedule:
    cancelled = cancelling_statuses(sample, given.cancelled if given else {})
    cases = [case for case in sample if not is_cancelled(case.draft, cancelled)]
    cases = [case for case in cases if _has_rules(case, given)] if given else cases
    cases.sort(key=lambda case: (case.draft.played_at, case.draft.ref))
    schedule = extend_schedule(given, cases) if given else find_schedule(cases).shown_in(zone)
    return FittedSchedule(replace(schedule, cancelled=cancelled), cases)


def _has_rules(case: Case, given: Schedule) -> bool:
    """Sections that are valid alone may not be together. Such a round is refused when it is judged."""
    overrides = given.matching(case.setting)
    try:
        return all(given.rules_of(entry + overrides) for entry in given.entries(with_unconfirmed=True))
    except RulesError:
        return False


def _count(fitted: FittedSchedule, drafts: list[Draft]) -> list[tuple[str, list[int]]]:
    played = (draft for draft in drafts if has_claims(draft) and not fitted.schedule.cancels(draft))
    return list(fitted.count(Case(shortened(draft)) for draft in played).items())


def _closer_look(walk: Walk, fitted: FittedSchedule, sample: list[Case]) -> list[Case]:
    """More rounds of the rooms that no known rules suit, and from just before each change of rule."""
    schedule, known = fitted.schedule, {case.draft.ref for case in sample}
    seen = Counter(case.setting.value(schedule.room) for case in sample)
    gaps = fitted.gaps if any(section.since for section in schedule.unconfirmed) else []
    rooms = {
        room
        for room, (*wrong, rounds) in fitted.counts.items()
        if min(wrong) >= max(CLEAR_LEAD, STRANGE_SHARE * rounds) and seen[room] <= LONGEST_ROOM
    }

    def is_wanted(draft: Draft) -> bool:
        is_near = any(start <= draft.played_at <= end for start, end in gaps)
        return draft.ref not in known and (is_near or Setting.of(draft).value(schedule.room) in rooms)

    return take_sample(walk, is_wanted)[0] if rooms or gaps else []
