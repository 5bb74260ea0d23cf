"""A round's successor: how one is made by judging again, who may put it in, and how a proposal holds it."""

import json
from collections import Counter
from typing import Any, NamedTuple

from rounds.actor import Actor, Forbidden, require
from rounds.cases.case import Case, full_name
from rounds.cases.checks import check_impartial, check_nothing_waits
from rounds.core.conventions import Conventions
from rounds.core.corrections import owed_corrections, passes_limit
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, Status
from rounds.core.reported import as_reported
from rounds.ledger.replace import as_they_would_stand, check_replaceable
from rounds.models import Proposal
from rules import RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.queries import find_rules


class Outstanding(NamedTuple):
    """What one player is yet to get, or to give back, before and after a replacement."""

    name: str
    before: int
    after: int


class ReplacementPlan(NamedTuple):
    case: Case
    successor: RoundRecord
    # A copy of the successor with what the game has already applied carried into it.
    standing: RoundRecord
    needs_approval: bool

    @property
    def changes(self) -> list[Outstanding]:
        return changes_between(self.case.record, self.standing)


def rejudged(record: RoundRecord, rules: NamedRules) -> RoundRecord:
    """The round as it was reported, under other rules. Raises if it cannot have been played under them."""
    return _judged(as_reported(record), rules)


def plan_replacement(
    case: Case, successor: RoundRecord, standing: RoundRecord, actor: Actor
) -> ReplacementPlan:
    """An operator may replace what they could withdraw. An auditor may replace any, within the limit."""
    require(actor.is_staff)
    check_replaceable(case.record)
    by_operator = actor.is_operator and not case.needs_auditor
    if not (by_operator or actor.is_auditor):
        raise Forbidden(Message("This round has a correction or a dispute, so an auditor must replace it."))
    check_impartial(case, actor)
    if any(
        stake.player == player.name
        for player in actor.players
        if player.source_id == case.source.pk
        for stake in successor.stakes
    ):
        raise Forbidden(Message("You played in this round, so someone else must decide it."))
    check_nothing_waits(case)
    moved = dict(enumerate(change.after - change.before for change in changes_between(case.record, standing)))
    needs_approval = not by_operator and passes_limit(case.record, moved, case.source.approval_limit)
    return ReplacementPlan(case, successor, standing, needs_approval)


def changes_between(old: RoundRecord, new: RoundRecord) -> list[Outstanding]:
    """The players whose outstanding amounts differ, which is what a replacement moves."""
    before, after = _outstanding(old), _outstanding(new)
    names = {stake.player or stake.seat: full_name(stake) for stake in (*old.stakes, *new.stakes)}
    return [
        Outstanding(name, before[key], after[key]) for key, name in names.items() if before[key] != after[key]
    ]


def as_proposed(successor: RoundRecord) -> str:
    rules = successor.rules
    named = {"name": rules.name, "version": rules.version, "options": rules.rule_set.options}
    return json.dumps({"round": as_reported(successor), "rules": named}, ensure_ascii=False)


def successor_in(proposal: Proposal) -> RoundRecord:
    """The round that a proposal would record, under the very version of the rules that its author chose."""
    held = json.loads(proposal.successor)
    rules = held["rules"]
    return _judged(
        held["round"], NamedRules(rules["name"], rules["version"], RuleSet.from_options(rules["options"]))
    )


def waiting_replacement(case: Case, proposal: Proposal) -> ReplacementPlan:
    successor = successor_in(proposal)
    [standing] = as_they_would_stand(case.source, [successor])
    return ReplacementPlan(case, successor, standing, needs_approval=True)


def _judged(data: dict[str, Any], rules: NamedRules) -> RoundRecord:
    [judged] = judge_all([read_round(data, Conventions(rules, find_rules, rules_named=True))])
    if isinstance(judged, Refused):
        raise judged.error
    return judged


def _outstanding(record: RoundRecord) -> Counter[str | int]:
    """What is uncorrected or not yet applied, by player. A hand without one goes by its seat."""
    amounts: Counter[str | int] = Counter()
    carried, unapplied, void = (
        record.posted_by_last_carry,
        owed_corrections(record),
        record.status is Status.VOID,
    )
    for stake in record.stakes:
        uncorrected = 0 if void else stake.uncorrected(carried.get(stake.seat, 0))
        amounts[stake.player or stake.seat] = uncorrected + sum(
            made.entries.get(stake.seat, 0) for made in unapplied
        )
    return amounts
