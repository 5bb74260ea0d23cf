"""A round's successor: how one is made by judging again, who may put it in, and how a proposal holds it."""

import json
from collections import Counter
from typing import Any, NamedTuple

from rounds.actor import Actor, Forbidden, require
from rounds.cases.case import PLAYED, Case
from rounds.core.conventions import Conventions
from rounds.core.corrections import passes_limit
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, Status
from rounds.core.reported import as_reported
from rounds.core.schedule import Schedule, Setting
from rounds.ledger.carry import as_they_would_stand
from rounds.ledger.replace import check_replaceable
from rounds.models import Proposal
from rounds.web.wording import full_name
from rules import RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.options import MERGED, differences
from rules.queries import find_rules


class Uncorrected(NamedTuple):
    """What one player is short by, or holds too much, before and after a replacement."""

    name: str
    before: int
    after: int


class ReplacementPlan(NamedTuple):
    case: Case
    successor: RoundRecord
    # A copy of the successor with what the game was told to book carried into it.
    standing: RoundRecord
    needs_approval: bool

    @property
    def changes(self) -> list[Uncorrected]:
        return changes_between(self.case.record, self.standing)


def rejudged(record: RoundRecord, schedule: Schedule) -> RoundRecord | None:
    """The round as it was reported, under the schedule's rules for it. None if it keeps those that it has.

    Raises if it cannot have been played under them.
    """

    def distance(rules: NamedRules) -> int:
        """In how many options they differ from the round's, but for those that are left open."""
        changed = differences(rules.rule_set.all_options, record.rules.rule_set.all_options)
        keys = [f"{key}.{name}" for key in MERGED for name in changed.pop(key, ())] + list(changed)
        if "specials" in keys:
            keys.remove("specials")
            unshared = set(changed["specials"]) ^ set(record.rules.rule_set.all_options["specials"])
            keys += [f"specials.{name}" for name in unshared] or ["specials"]
        return len(set(keys) - set(schedule.open))

    setting = Setting(record.table, record.played_at, record.banker is not None, {})
    choices = schedule.choices(setting)
    if any(rules.rule_set == record.rules.rule_set for rules in choices):
        return None
    # The field that chose a round's rules may not be stored, so the rules have to show which it was.
    by_field = [rules for rules in schedule.by_other_fields(setting) if rules not in choices]
    nearest = min(map(distance, choices))
    if not nearest or any(distance(rules) <= nearest for rules in by_field):
        return None
    judged = [_judged(as_reported(record), rules) for rules in sorted(choices, key=distance)]
    playable = [one for one in judged if isinstance(one, RoundRecord)]
    return min(playable, key=lambda one: bool(one.findings)) if playable else _or_raise(judged[0])


def plan_replacement(
    case: Case, successor: RoundRecord, standing: RoundRecord, actor: Actor
) -> ReplacementPlan:
    """An operator may replace what they could withdraw. An auditor may replace any, within the limit."""
    require(actor.is_staff)
    check_replaceable(case.record)
    by_operator = actor.is_operator and not case.needs_auditor
    if not (by_operator or actor.is_auditor):
        raise Forbidden(Message("This round has a correction or a dispute, so an auditor must replace it."))
    case.check_impartial(actor)
    own = {player.name for player in actor.players if player.source_id == case.source.pk}
    if any(stake.player in own for stake in successor.stakes):
        raise Forbidden(PLAYED)
    case.check_nothing_waits()
    moved = dict(enumerate(change.after - change.before for change in changes_between(case.record, standing)))
    needs_approval = not by_operator and passes_limit(case.record, moved, case.source.approval_limit)
    return ReplacementPlan(case, successor, standing, needs_approval)


def changes_between(old: RoundRecord, new: RoundRecord) -> list[Uncorrected]:
    """The players whose uncorrected amounts differ, which is what a replacement moves."""
    before, after = _uncorrected(old), _uncorrected(new)
    names = {stake.player or stake.seat: full_name(stake) for stake in (*old.stakes, *new.stakes)}
    return [
        Uncorrected(name, before[key], after[key]) for key, name in names.items() if before[key] != after[key]
    ]


def as_proposed(successor: RoundRecord) -> str:
    rules = successor.rules
    named = {"name": rules.name, "version": rules.version, "options": rules.rule_set.options}
    return json.dumps({"round": as_reported(successor), "rules": named}, ensure_ascii=False)


def successor_in(proposal: Proposal) -> RoundRecord:
    """The round that a proposal would record, under the very version of the rules that its author chose."""
    held = json.loads(proposal.successor)
    rules = held["rules"]
    named = NamedRules(rules["name"], rules["version"], RuleSet.from_options(rules["options"]))
    return _or_raise(_judged(held["round"], named))


def waiting_replacement(case: Case, proposal: Proposal) -> ReplacementPlan:
    successor = successor_in(proposal)
    [standing] = as_they_would_stand(case.source, [successor])
    return ReplacementPlan(case, successor, standing, needs_approval=True)


def _judged(data: dict[str, Any], rules: NamedRules) -> RoundRecord | Refused:
    return judge_all([read_round(data, Conventions(rules, find_rules, rules_named=True))])[0]


def _or_raise(judged: RoundRecord | Refused) -> RoundRecord:
    if isinstance(judged, Refused):
        raise judged.error
    return judged


def _uncorrected(record: RoundRecord) -> Counter[str | int]:
    """By player, or for a hand without one by its seat."""
    stakes = () if record.status is Status.VOID else record.stakes
    return Counter({stake.player or stake.seat: stake.shortfall for stake in stakes})
