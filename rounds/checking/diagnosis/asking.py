"""Puts to the owner what only they know: whether a change of rule, or an odd rule, was meant."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import reduce

from rounds.checking.diagnosis.case import Case, Layer
from rounds.checking.diagnosis.fit import Fit, change_between
from rounds.checking.diagnosis.menu import LEAST_GAIN, spread
from rounds.checking.diagnosis.odd import commission_oddities, pay_oddities
from rounds.checking.diagnosis.search import search_everything
from rounds.checking.diagnosis.simplify import towards
from rounds.checking.questions import Question
from rounds.core.choice import judge_under, judge_under_best
from rounds.core.draft import Draft, Refused
from rounds.core.schedule import Schedule, Section, Setting
from rules import RuleSet, format_amount
from rules.engine.differences import describe_differences
from rules.engine.messages import Message, listing

ROOMS_NAMED = 5


@dataclass
class _Stake:
    """What hangs on one section."""

    rounds: int = 0
    owed: int = 0
    overpaid: int = 0
    players: set[str] = field(default_factory=set)
    rooms: dict[str, None] = field(default_factory=dict)
    # The rules with the section and without it, in the first round that depends on it.
    rules: tuple[RuleSet, RuleSet] | None = None


def ask(
    schedule: Schedule, drafts: Iterable[Draft], layers: Callable[[Setting], list[Layer]], zone: tzinfo | None
) -> list[Question]:
    """A question for each section that is not confirmed."""
    stakes = {section: _Stake() for section in schedule.unconfirmed}
    for draft in drafts if stakes else ():
        if not draft.rules_named and not schedule.cancels(draft):
            layer = layers(Setting.of(draft))[0]
            for section in layer:
                if section in stakes:
                    _weigh(draft, schedule, layer, section, stakes[section])
    return [_question(schedule, section, stake, zone) for section, stake in stakes.items()]


def _weigh(draft: Draft, schedule: Schedule, layer: Layer, section: Section, stake: _Stake) -> None:
    rest = tuple(other for other in layer if other is not section)
    # Without an entry of the menu, its rooms would play the nearest other one.
    menu = schedule.menu or ()
    entries = [(entry,) for entry in menu if entry.confirmed] if section in menu else []
    without = judge_under_best(draft, (schedule.rules_of(entry + rest) for entry in ((), *entries)))
    if isinstance(without, Refused) or not without.findings:
        return
    record = judge_under(draft, schedule.rules_of(layer))
    if isinstance(record, Refused) or record.findings:
        return
    stake.rounds += 1
    stake.rules = stake.rules or (record.rules.rule_set, without.rules.rule_set)
    if len(stake.rooms) <= ROOMS_NAMED:
        stake.rooms[Setting.of(draft).value(schedule.room)] = None
    for seat in without.stakes:
        stake.owed += max(seat.shortfall, 0)
        stake.overpaid += max(-seat.shortfall, 0)
        if seat.shortfall > 0:
            stake.players.add(seat.player)


def _question(schedule: Schedule, section: Section, stake: _Stake, zone: tzinfo | None) -> Question:
    rules, before = stake.rules or (schedule.rules_of((section,)).rule_set, schedule.default.rule_set)
    said = describe_differences(rules, before)
    if section.since:
        since = section.since.astimezone(zone or UTC) if section.since.tzinfo else section.since
        opening = [Message("From %(time)s the game plays by other rules.", time=f"{since:%Y-%m-%d %H:%M:%S}")]
        said = [*opening, *said, Message("Did you change them?")]
    else:
        old = [oddity.english for oddity in (*pay_oddities(before), *commission_oddities(before))]
        odd = [
            oddity
            for oddity in (*pay_oddities(rules), *commission_oddities(rules))
            if oddity.english not in old
        ]
        said = [*_where(schedule, section, stake), *(odd or said), Message("Is that your rule?")]
    points = max(stake.owed, stake.overpaid)
    if stake.owed >= stake.overpaid:
        ending = Message(
            "If not, %(points)s points are owed (players: %(players)s; rounds: %(rounds)s).",
            rounds=f"{stake.rounds:,}",
            players=f"{len(stake.players):,}",
            points=format_amount(points),
        )
    else:
        ending = Message(
            "If not, %(points)s points were overpaid (rounds: %(rounds)s).",
            rounds=f"{stake.rounds:,}",
            points=format_amount(points),
        )
    kind = "rules_changed" if section.since else "odd_rule"
    return Question(kind, _joined([*said, ending]), stake.rounds, points, section.key)


def _where(schedule: Schedule, section: Section, stake: _Stake) -> list[Message]:
    if not stake.rooms or not (section.values or section in (schedule.menu or ())):
        return []
    rooms = [*stake.rooms][:ROOMS_NAMED] + ["…"] * (len(stake.rooms) > ROOMS_NAMED)
    return [Message("Some rooms have a rule of their own: %(rooms)s.", rooms=listing(rooms))]


def one_change(faulty: Sequence[tuple[Case, RuleSet]]) -> Message | None:
    """Takes faulty rounds with their rules, and says what one change would explain most of them."""
    if len(faulty) < LEAST_GAIN:
        return None
    [(rules, _count)] = Counter(rules for _case, rules in faulty).most_common(1)
    fit = Fit(spread([case for case, own in faulty if own == rules]), rules)
    found = towards(search_everything(fit), rules).rules
    change = Section(change_between(rules, found))
    explained = sum(not case.under((change,)).misfit(own).faults for case, own in faulty)
    if explained <= len(faulty) / 2:
        return None
    opening = Message("A change of the rules would explain most of these faults.")
    ending = Message("If the game did change, add that to its rules.")
    return _joined([opening, *describe_differences(found, rules), ending])


def _joined(parts: Sequence[Message]) -> Message:
    return reduce(lambda first, second: Message("%(sentence)s %(next)s", sentence=first, next=second), parts)
