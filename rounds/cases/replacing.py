"""Replaces rounds for staff: with the same rounds under other rules, or with those of a mended file."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rounds.actor import Actor, Forbidden, require
from rounds.cases.bulk import BulkResult, batches_by_source
from rounds.cases.case import PLAYED, Case, load_cases
from rounds.core.conventions import Conventions
from rounds.core.corrections import entries_for, passes_limit
from rounds.core.judge import conflict, judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, Status
from rounds.core.reported import as_reported
from rounds.core.schedule import Schedule, Setting
from rounds.core.settlements import SettlementKind
from rounds.ledger import replace
from rounds.ledger.carry import as_they_would_stand
from rounds.ledger.derived import derive_casework
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log, open_log
from rounds.models import Proposal, RoundState, Source
from rounds.models.corrections import REPLACE
from rounds.sources.queries import schedule_of
from rounds.web.wording import full_name
from rules import RulesError, RuleSet
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.options import MERGED, differences
from rules.engine.values import read_reason
from rules.queries import find_rules

# By round id, the basis that the actor saw, if they looked.
Bases = Mapping[int, int | None]


class ReplacementPlan(NamedTuple):
    case: Case
    successor: RoundRecord
    # A copy of the successor with what the game was told to book carried into it.
    standing: RoundRecord
    needs_approval: bool = True

    @property
    def changes(self) -> list[tuple[str, int, int]]:
        """What it moves: the name of each player whose uncorrected amount differs, before and after."""
        before, after, names = Counter[str | int](), Counter[str | int](), {}
        for record, amounts in ((self.case.record, before), (self.standing, after)):
            for stake in record.stakes:
                key = stake.player or stake.seat
                names[key] = full_name(stake)
                amounts[key] = 0 if record.status is Status.VOID else stake.shortfall
        return [(name, before[key], after[key]) for key, name in names.items() if before[key] != after[key]]


@dataclass
class Replacements(BulkResult):
    """What replacing some rounds would do."""

    plans: list[ReplacementPlan] = field(default_factory=list)


def preview_rejudging(round_ids: Sequence[int], rules: Schedule | None, actor: Actor) -> Replacements:
    total = Replacements()
    for source, ids in batches_by_source(round_ids, actor):
        total.add(_plan_rejudging(source, dict.fromkeys(ids), rules, actor))
    return total


def rejudge_rounds(*, bases: Bases, rules: Schedule | None, reason: str, actor: Actor) -> BulkResult:
    """Replace rounds by themselves under other rules, which are their source's if None."""
    require(actor.is_staff)
    reason, total = read_reason(reason), BulkResult()
    for source, ids in batches_by_source(list(bases), actor):
        with open_log(source, actor.by) as log:
            found = _plan_rejudging(log.source, {pk: bases[pk] for pk in ids}, rules, actor)
            _post(log, found, reason, actor)
        total.add(found)
    return total


def preview_replacements(source: Source, successors: Sequence[RoundRecord], actor: Actor) -> Replacements:
    """What `replace_rounds` would do. A successor whose ref no round holds is passed over."""
    by_ref = {successor.ref: successor for successor in successors}

    def successor_of(case: Case) -> RoundRecord | None:
        successor = by_ref[case.record.ref]
        return successor if conflict(successor, case.record) else None

    holders = RoundState.objects.filter(source=source, ref__in=by_ref, vacated=0).order_by("pk")
    return _plan(source, list(holders.values_list("pk", flat=True)), successor_of, actor)


def replace_rounds(
    *,
    source: Source,
    successors: Sequence[RoundRecord],
    reason: str,
    actor: Actor,
    import_id: int | None = None,
) -> Replacements:
    """In one transaction, replace the rounds that hold these rounds' refs and differ from them."""
    require(actor.is_staff)
    with open_log(source, actor.by) as log:
        found = preview_replacements(log.source, successors, actor)
        _post(log, found, read_reason(reason), actor, import_id)
    return found


def _plan_rejudging(source: Source, bases: Bases, rules: Schedule | None, actor: Actor) -> Replacements:
    schedule = rules.in_zone(source.zone) if rules else schedule_of(source)

    def successor_of(case: Case) -> RoundRecord | None:
        case.check_basis(bases[case.record.id])
        return _rejudged(case.record, schedule)

    return _plan(source, list(bases), successor_of, actor)


def _rejudged(record: RoundRecord, schedule: Schedule) -> RoundRecord | None:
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

    if record.status is Status.VOID:
        # Its successor would not be void, and would undo an auditor's decision unasked.
        raise RulesError("conflict", Message("This round is void. It can only be withdrawn."))
    setting = Setting(record.table, record.played_at, record.banker is not None, {})
    choices = schedule.choices(setting)
    if any(rules.rule_set == record.rules.rule_set for rules in choices):
        return None
    # The field that chose a round's rules may not be stored, so the rules have to show which it was.
    by_field = [rules for rules in schedule.by_other_fields(setting) if rules not in choices]
    nearest = min(map(distance, choices))
    if not nearest or any(distance(rules) <= nearest for rules in by_field):
        return None
    return _judged(as_reported(record), sorted(choices, key=distance))


def _judged(data: dict[str, Any], choices: Sequence[NamedRules]) -> RoundRecord:
    """The round under the first of these rules that find no fault, or else the first that allow it."""
    drafts = [read_round(data, Conventions(rules, find_rules, rules_named=True)) for rules in choices]
    judged: list[Any] = judge_all(drafts)
    if playable := [one for one in judged if isinstance(one, RoundRecord)]:
        return min(playable, key=lambda one: bool(one.findings))
    raise judged[0].error


def _plan(
    source: Source, ids: list[int], successor_of: Callable[[Case], RoundRecord | None], actor: Actor
) -> Replacements:
    """`successor_of` gives None for a round that is as it should be already."""
    found, pairs = Replacements(), []
    for case in load_cases(ids):
        with found.skipping(case):
            if successor := successor_of(case):
                pairs.append((case, successor))
            else:
                found.already += 1
    standings = as_they_would_stand(source, [successor for _case, successor in pairs])
    for (case, successor), standing in zip(pairs, standings, strict=True):
        with found.skipping(case):
            found.plans.append(plan := _allowed(ReplacementPlan(case, successor, standing), actor))
            found.proposed += plan.needs_approval
            found.done += not plan.needs_approval
            found.flagged_before += case.record.status is Status.FLAGGED
            found.flagged_after += standing.status is Status.FLAGGED
    return found


def _allowed(plan: ReplacementPlan, actor: Actor) -> ReplacementPlan:
    """An operator may replace what they could withdraw. An auditor may replace any, within the limit."""
    case = plan.case
    require(actor.is_staff)
    replace.check_replaceable(case.record)
    by_operator = actor.is_operator and not case.needs_auditor
    if not (by_operator or actor.is_auditor):
        raise Forbidden(Message("This round has a correction or a dispute, so an auditor must replace it."))
    case.check_impartial(actor)
    own = {player.name for player in actor.players if player.source_id == case.source.pk}
    if any(stake.player in own for stake in plan.successor.stakes):
        raise Forbidden(PLAYED)
    case.check_nothing_waits()
    moved = dict(enumerate(after - before for _name, before, after in plan.changes))
    needs_approval = not by_operator and passes_limit(case.record, moved, case.source.approval_limit)
    return plan._replace(needs_approval=needs_approval)


def _post(log: Log, found: Replacements, reason: str, actor: Actor, import_id: int | None = None) -> None:
    if waiting := [plan for plan in found.plans if plan.needs_approval]:
        records = [plan.case.record for plan in waiting]
        check_rounds(records, log.source.pk, log.head)
        for case, successor, *_rest in waiting:
            rules = successor.rules
            named = {"name": rules.name, "version": rules.version, "options": rules.rule_set.options}
            held = json.dumps({"round": as_reported(successor), "rules": named}, ensure_ascii=False)
            # Once approved, it is posted as a withdrawal, so it has the entries of one.
            entries = entries_for(case.record, SettlementKind.WITHDRAW)
            log.add(case.proposal(REPLACE, entries, reason, actor, successor=held))
        derive_casework(records)
    pairs = [(plan.case.record, plan.successor) for plan in found.plans if not plan.needs_approval]
    replace.replace_rounds(log, pairs, reason, import_id)


def waiting_replacement(case: Case, proposal: Proposal) -> ReplacementPlan:
    """What a proposal would record, under the very version of the rules that its author chose."""
    held = json.loads(proposal.successor)
    rules = held["rules"]
    named = NamedRules(rules["name"], rules["version"], RuleSet.from_options(rules["options"]))
    successor = _judged(held["round"], [named])
    return ReplacementPlan(case, successor, as_they_would_stand(case.source, [successor])[0])
