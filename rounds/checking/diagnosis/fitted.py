"""The way into a diagnosis: from a log's rounds to the schedule that explains them, ready to judge each."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from rounds.checking.diagnosis.asking import ask, one_change
from rounds.checking.diagnosis.case import Case, Layer
from rounds.checking.diagnosis.fields import cancelling_statuses
from rounds.checking.diagnosis.finding import extend_schedule, find_schedule
from rounds.checking.diagnosis.fit import Fit
from rounds.checking.diagnosis.menu import pooled
from rounds.checking.diagnosis.sample import LONGEST_ROOM, TABLES, Walk, has_claims, shortened, take_sample
from rounds.checking.diagnosis.search import PAY_TABLE, SPECIALS
from rounds.checking.diagnosis.sections import CLEAR_LEAD
from rounds.checking.diagnosis.undecided import other_rules
from rounds.checking.questions import Question
from rounds.core.choice import judge_under, judge_under_best
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.schedule import Schedule, Section, Setting, is_cancelled
from rules import RulesError, RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules

# A long log is sampled again, where its last sample left a doubt, until it has been looked at so many times.
MOST_LOOKS = 4
# A change of rule came at most so many sampled rounds before the first one that shows it.
ROUNDS_BEFORE_A_CHANGE = 30
# No known rules suit a room in which this share of the rounds is wrong.
STRANGE_SHARE = 0.15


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
        for rules, rooms in self._peers.items():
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
            layers = self.layers(setting)
            choices = [self.schedule.rules_of(layer) for layer in layers]
        except RulesError as error:
            return Judged(draft.refused(Flaw.of(error, "rules")))
        choices.sort(key=lambda rules: rules.rule_set.has_banker != setting.has_banker)
        record = judge_under_best(draft, choices)
        if cancelled or isinstance(record, Refused):
            return Judged(record, cancelled=cancelled)
        if not record.findings:
            return Judged(record, undecided=record.rules is not choices[0])
        if self.sample and (rules := self._other_rules(Case(draft), layers[0])):
            return Judged(judge_under(draft, NamedRules.of(rules)), undecided=True)
        return Judged(record)

    def one_change(self, faulty: Iterable[Draft]) -> Message | None:
        """What one change of these rules would explain most of these faulty rounds, if one would."""
        return one_change([(case, self._rules_of(case)) for case in map(Case, faulty)])

    def _rules_of(self, case: Case) -> RuleSet:
        if case.draft.rules_named:
            return case.draft.rules.rule_set
        return self.schedule.rules_of(self.layers(case.setting)[0]).rule_set

    @cached_property
    def _peers(self) -> dict[RuleSet, dict[str, list[Case]]]:
        """The sample's rounds by their rules and room."""
        peers: dict[RuleSet, dict[str, list[Case]]] = {}
        for case in self.sample:
            rooms = peers.setdefault(self._rules_of(case), {})
            rooms.setdefault(case.setting.value(self.schedule.room), []).append(case)
        return peers

    def _other_rules(self, case: Case, layer: Layer) -> RuleSet | None:
        """Rules that explain the round: by what is open, or by what its room may have chosen for itself."""
        schedule, rules = self.schedule, self.schedule.rules_of(layer).rule_set
        if rules not in self._fits:
            groups = {own: list(chain(*rooms.values())) for own, rooms in self._peers.items()}
            self._fits[rules] = pooled({rules: []} | groups)
        found, is_named = other_rules(case, self._fits[rules], schedule.open), schedule.names_room(layer)
        # A room was named for its pay table. It may not have shown its specials, unless nothing is open.
        if found or schedule.menu is None or (is_named and not schedule.open):
            return found
        room = self._peers.get(rules, {}).get(case.setting.value(schedule.room), [])
        return other_rules(case, Fit(room, rules), SPECIALS if is_named else PAY_TABLE + SPECIALS)


def _add(counts: dict[str, list[int]], room: str, numbers: Sequence[int]) -> None:
    counts[room] = list(map(sum, zip(counts.get(room) or [0] * len(numbers), numbers, strict=True)))


def work_out_rules(
    walk: Walk,
    given: Schedule | None = None,
    report: Callable[[float], object] = lambda share: None,
    zone: tzinfo | None = None,
) -> FittedSchedule:
    """The log is walked a few times, and only a sample of it is kept.

    `report` is told roughly how much of the work is done, from 0 to 1. Times are written in `zone`, which is
    None for a log whose times are local and were read as if they were UTC.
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
        again = _fit(sample, given, zone)
        if replace(again.schedule, open=()).options == replace(fitted.schedule, open=()).options:
            fitted.sample = again.sample
            break
        fitted = again
    report(0.9)
    fitted.questions = ask(fitted.schedule, walk, lambda setting: fitted.layers(setting)[0])
    return fitted


def _fit(sample: list[Case], given: Schedule | None, zone: tzinfo | None) -> FittedSchedule:
    known, found = given.cancelled if given else {}, cancelling_statuses(sample)
    cancelled = {**known, **{name: values.union(known.get(name, ())) for name, values in found.items()}}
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
    schedule, times = fitted.schedule, [case.draft.played_at for case in fitted.sample]
    seen = Counter(case.setting.value(schedule.room) for case in sample)
    rooms = {
        room
        for room, (*wrong, rounds) in fitted.counts.items()
        if min(wrong) >= max(CLEAR_LEAD, STRANGE_SHARE * rounds) and seen[room] <= LONGEST_ROOM
    }
    stretches = [
        (times[max(times.index(section.since) - ROUNDS_BEFORE_A_CHANGE, 0)], section.since)
        for section in schedule.unconfirmed
        if section.since and section.since in times
    ]
    known = {case.draft.ref for case in sample}

    def is_wanted(draft: Draft) -> bool:
        is_near = any(start <= draft.played_at <= end for start, end in stretches)
        return draft.ref not in known and (is_near or Setting.of(draft).value(schedule.room) in rooms)

    return take_sample(walk, is_wanted)[0] if rooms or stretches else []
