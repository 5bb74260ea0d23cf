"""Puts to the owner what only they know: whether a change of rule, or an odd rule, was meant."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from rounds.checking.diagnosis.affected import change_between, changed_options
from rounds.checking.diagnosis.fit import LEAST_GAIN, Case, Fit, spread
from rounds.checking.diagnosis.sample import Walk
from rounds.checking.diagnosis.search import search_everything, simplest
from rounds.checking.diagnosis.undecided import oddities
from rounds.checking.faults import Question
from rounds.core.choice import judge_under, judge_under_best
from rounds.core.draft import Draft, Refused
from rounds.core.schedule import Layer, Schedule, Section, Setting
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


def ask(schedule: Schedule, walk: Walk, layer_of: Callable[[Setting], Layer]) -> list[Question]:
    """A question for each section that is not confirmed."""
    sections = schedule.unconfirmed

    def weigh(draft: Draft) -> Iterator[tuple[int, str, tuple[RuleSet, RuleSet], list[tuple[str, int]]]]:
        """Each section without which this round would be a fault, with what its players would be short by."""
        setting = Setting.of(draft)
        layer = () if draft.rules_named or schedule.cancels(draft) else layer_of(setting)
        for section in (section for section in layer if not section.confirmed):
            rest = tuple(other for other in layer if other is not section)
            # Without an entry of the menu, its rooms would play the nearest other one.
            entries = schedule.entries() if section in (schedule.menu or ()) else [()]
            without = judge_under_best(draft, (schedule.rules_of(entry + rest) for entry in entries))
            if not isinstance(without, Refused) and without.findings:
                record = judge_under(draft, schedule.rules_of(layer))
                if not isinstance(record, Refused) and not record.findings:
                    rules = record.rules.rule_set, without.rules.rule_set
                    shortfalls = [(stake.player, stake.shortfall) for stake in without.stakes]
                    yield sections.index(section), setting.value(schedule.room), rules, shortfalls

    stakes = [_Stake() for _section in sections]
    for rows in walk(lambda drafts: [row for draft in drafts for row in weigh(draft)]) if sections else ():
        for position, room, rules, shortfalls in rows:
            stake = stakes[position]
            stake.rounds, stake.rules, stake.rooms[room] = stake.rounds + 1, stake.rules or rules, None
            stake.owed += sum(max(short, 0) for _player, short in shortfalls)
            stake.overpaid += sum(max(-short, 0) for _player, short in shortfalls)
            stake.players.update(player for player, short in shortfalls if short > 0)
    return [_question(schedule, section, stake) for section, stake in zip(sections, stakes, strict=True)]


def _question(schedule: Schedule, section: Section, stake: _Stake) -> Question:
    rules, before = stake.rules or (schedule.rules_of((section,)).rule_set, schedule.default.rule_set)
    said = describe_differences(rules, before)
    if section.since:
        time = section.since.isoformat(" ", "seconds")
        opening = Message("From %(time)s the game plays by other rules.", time=time)
        said = [opening, *said, Message("Did you change them?")]
    else:
        odd = [text for option, text in oddities(rules).items() if option in changed_options(before, rules)]
        said = [*(odd or said), Message("Is that your rule?")]
    if stake.rooms and (section.values or section in (schedule.menu or ())):
        rooms = [*stake.rooms][:ROOMS_NAMED] + ["…"] * (len(stake.rooms) > ROOMS_NAMED)
        said.insert(0, Message("Some rooms have a rule of their own: %(rooms)s.", rooms=listing(rooms)))
    points = max(stake.owed, stake.overpaid)
    sums = {"rounds": f"{stake.rounds:,}", "points": format_amount(points)}
    if stake.owed >= stake.overpaid:
        owed = Message("If not, %(points)s points are owed (players: %(players)s; rounds: %(rounds)s).")
        said.append(Message(owed.template, players=f"{len(stake.players):,}", **sums))
    else:
        said.append(Message("If not, %(points)s points were overpaid (rounds: %(rounds)s).", **sums))
    kind = "rules_changed" if section.since else "odd_rule"
    return Question(kind, _joined(said), stake.rounds, points, section.key)


def one_change(faulty: Mapping[Case, RuleSet]) -> Message | None:
    """Takes faulty rounds with their rules, and says what one change would explain most of them."""
    if len(faulty) < LEAST_GAIN:
        return None
    [(rules, _count)] = Counter(faulty.values()).most_common(1)
    fit = Fit(spread([case for case in faulty if faulty[case] == rules]), rules)
    found = simplest(search_everything(fit), [rules]).rules
    layer = (Section(change_between(rules, found)),)
    if sum(case.under(layer).is_wrong(own) for case, own in faulty.items()) >= len(faulty) / 2:
        return None
    opening = Message("A change of the rules would explain most of these faults.")
    ending = Message("If the game did change, add that to its rules.")
    return _joined([opening, *describe_differences(found, rules), ending])


def _joined(parts: Sequence[Message]) -> Message:
    return reduce(lambda first, second: Message("%(sentence)s %(next)s", sentence=first, next=second), parts)
