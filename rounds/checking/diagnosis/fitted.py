"""The way into a diagnosis: from a log's rounds to the schedule that explains them, ready to judge each."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from functools import cached_property
from typing import Any, NamedTuple

from rounds.checking.diagnosis.asking import ask, one_change
from rounds.checking.diagnosis.case import Case, Layer
from rounds.checking.diagnosis.finding import find_schedule
from rounds.checking.diagnosis.given import extend_schedule
from rounds.checking.diagnosis.leeway import ROOMS_SPECIALS, Leeway, own_pay_table
from rounds.checking.diagnosis.placing import Placing
from rounds.checking.diagnosis.sample import LONGEST_ROOM, Sample
from rounds.checking.questions import Question
from rounds.core.choice import judge_under, judge_under_best
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.schedule import Schedule, Setting, is_cancelled
from rules import RulesError, RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules


class Judged(NamedTuple):
    record: RoundRecord | Refused
    # Whether it is right only under rules that the log has neither shown nor ruled out. It has those rules.
    undecided: bool = False
    cancelled: bool = False


class FittedSchedule:
    def __init__(
        self, schedule: Schedule, placing: Placing | None = None, cases: Sequence[Case] = ()
    ) -> None:
        self.schedule, self._placing, self._cases = schedule, placing or Placing(schedule), cases
        self.questions: list[Question] = []
        self._leeways: dict[RuleSet, Leeway] = {}

    @property
    def undecided_options(self) -> list[str]:
        return list(self.schedule.open)

    @property
    def rule_sets(self) -> list[tuple[RuleSet, dict[str, Any]]]:
        """Each rule set that is played, with the rooms, fields and moment that it is for."""
        schedule, whens = self.schedule, dict[RuleSet, dict[str, Any]]()
        by_room = bool(schedule.menu) or schedule.names_room(schedule.overrides)
        rooms: defaultdict[RuleSet, set[str]] = defaultdict(set)
        for room, overrides in self._placing.seen:
            rules = schedule.rules_of(self._placing.entries_of(room, overrides)[0] + overrides).rule_set
            rooms[rules].add(room)
            whens.setdefault(
                rules, {name: value for section in overrides for name, value in section.when.items()}
            )
        for rules in rooms if by_room else ():
            whens[rules][schedule.room] = sorted(rooms[rules], key=lambda room: (len(room), room))
        if not whens:
            whens[schedule.default.rule_set] = {}
            for section in schedule.overrides:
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
        if self._cases and (rules := self._other_rules(Case(draft), record.rules.rule_set, layers[0])):
            return Judged(judge_under(draft, NamedRules.of(rules)), undecided=True)
        return Judged(record)

    def layers(self, setting: Setting) -> list[Layer]:
        """The sections that a round is played under, for each entry of the menu that suits its room."""
        overrides = self.schedule.matching(setting)
        return [entry + overrides for entry in self._placing.entries(setting, overrides)]

    def one_change(self, faulty: Iterable[Draft]) -> Message | None:
        """What one change of these rules would explain most of these faulty rounds, if one would."""
        cases = [Case(draft) for draft in faulty]
        return one_change([(case, self._rules_of(case)) for case in cases])

    def _rules_of(self, case: Case) -> RuleSet:
        if case.draft.rules_named:
            return case.draft.rules.rule_set
        return self.schedule.rules_of(self.layers(case.setting)[0]).rule_set

    @cached_property
    def _peers(self) -> dict[tuple[RuleSet, str | None], list[Case]]:
        """The sample's rounds by their rules and room. Under the room None are all that have those rules."""
        peers = defaultdict(list)
        for case in self._cases:
            for room in (None, case.setting.value(self.schedule.room)):
                peers[self._rules_of(case), room].append(case.under(()))
        return peers

    def _other_rules(self, case: Case, rules: RuleSet, layer: Layer) -> RuleSet | None:
        """Rules that explain the round: by what is open, or by what its room may have chosen for itself."""
        if rules not in self._leeways:
            self._leeways[rules] = Leeway(self._peers.get((rules, None), []), rules, self.schedule.open)
        found = self._leeways[rules].rules_for(case)
        if found or self.schedule.menu is None or self.schedule.names_room(layer):
            return found
        room = self._peers.get((rules, case.setting.value(self.schedule.room)), [])
        if len(room) > LONGEST_ROOM:
            return None
        own = own_pay_table(room, rules)
        if own and not case.misfit(own).faults:
            return own
        return Leeway(room, rules, ROOMS_SPECIALS).rules_for(case) if case.has_special else None


def work_out_rules(
    drafts: Iterable[Draft],
    given: Schedule | None = None,
    report: Callable[[float], object] = lambda share: None,
    zone: tzinfo | None = None,
) -> FittedSchedule:
    """`drafts` is walked several times, and only a sample of it is kept.

    `report` is told roughly how much of the work is done, from 0 to 1. A question gives its time in `zone`.
    """
    if given and given.is_settled:
        return FittedSchedule(given)
    sample = Sample(drafts)
    report(0.2)
    schedule, cases = _fit(sample, given, zone)
    report(0.7)
    placing = Placing(schedule)
    if sample.is_whole:
        placing.add_sample(cases)
    elif sample.widen(placing.add_log(drafts, cases)):
        first, (schedule, cases) = schedule, _fit(sample, given, zone)
        if schedule.options == first.options:
            schedule = first
        else:
            placing = Placing(schedule)
            placing.add_log(drafts, cases)
    report(0.9)
    fitted = FittedSchedule(schedule, placing, cases)
    fitted.questions = ask(schedule, drafts, fitted.layers, zone)
    return fitted


def _fit(sample: Sample, given: Schedule | None, zone: tzinfo | None) -> tuple[Schedule, list[Case]]:
    """The schedule, and the sample's rounds that were not cancelled."""
    known, found = given.cancelled if given else {}, sample.cancelled
    cancelled = {
        name: known.get(name, frozenset()) | found.get(name, frozenset()) for name in [*known, *found]
    }
    cases = [case for case in sample.cases if not is_cancelled(case.draft, cancelled)]
    if given:
        return replace(extend_schedule(given, cases), cancelled=cancelled), cases
    return replace(find_schedule(sample, cases), cancelled=cancelled).shown_in(zone), cases
