"""Judges a round under other rules than those that it was read under."""

from collections.abc import Iterable
from dataclasses import replace

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.schedule import Setting
from rules import RulesError, RuleSet
from rules.engine.classify import check_deck
from rules.engine.messages import Message, quote
from rules.engine.named import NamedRules


def flaw_under(draft: Draft, rules: RuleSet) -> Flaw | None:
    """Why these rules would have refused a round that other rules allowed."""
    has_banker = False
    for position, hand in enumerate(draft.hands):
        has_banker |= hand.banker
        try:
            check_deck(hand.cards, rules)
        except RulesError as error:
            return Flaw.of(error, "cards", position)
    if has_banker and not rules.has_banker:
        return Flaw("banker_count", Message("These rules have no banker, but one is marked."), "hands")
    if rules.has_banker and not has_banker:
        return Flaw("banker_count", Message("A round has one banker, not %(count)s.", count=0), "hands")
    kinds = {bet.kind for bettor in draft.bettors for bet in bettor.bets if bet.kind}
    if kinds and (unknown := kinds - rules.bet_kinds.keys()):
        cause = Message("These rules have no kind of bet called %(kind)s.", kind=quote(min(unknown)))
        return Flaw("bad_value", cause, "bettors")
    return None


def judge_under(draft: Draft, rules: NamedRules) -> RoundRecord | Refused:
    if rules is not draft.rules:
        if flaw := flaw_under(draft, rules.rule_set):
            return draft.refused(flaw)
        draft = replace(draft, rules=rules)
    return judge(draft)


def judge_under_best(draft: Draft, choices: Iterable[NamedRules]) -> RoundRecord | Refused:
    """Under the first rules that explain the round, or else under those that leave the fewest findings."""
    results = []
    for rules in choices:
        result = judge_under(draft, rules)
        if isinstance(result, RoundRecord) and not result.findings:
            return result
        results.append(result)
    records = [result for result in results if isinstance(result, RoundRecord)]
    return min(records, key=lambda record: len(record.findings)) if records else results[0]


def as_posted(draft: Draft | Refused, conventions: Conventions) -> Draft | Refused:
    """A round that comes alone says nothing of its room, so it may play anything on the menu."""
    schedule = conventions.schedule
    if isinstance(draft, Refused) or schedule is None:
        return draft
    if schedule.cancels(draft):
        cause = Message("By its status this round was cancelled, and a cancelled round is not recorded.")
        return draft.refused(Flaw("bad_value", cause))
    if draft.rules_named or not schedule.menu:
        return draft
    best = judge_under_best(draft, schedule.choices(Setting.of(draft)))
    return replace(draft, rules=best.rules) if isinstance(best, RoundRecord) else draft
