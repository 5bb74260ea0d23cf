"""Replaces rounds for staff: with the same rounds under other rules, or with those of a mended file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from rounds.actor import Actor, require
from rounds.cases.bulk import BulkResult, batches_by_source
from rounds.cases.case import Case, load_cases
from rounds.cases.successors import ReplacementPlan, as_proposed, plan_replacement, rejudged
from rounds.core.corrections import entries_for
from rounds.core.judge import conflict
from rounds.core.record import RoundRecord, Status
from rounds.core.schedule import Schedule
from rounds.core.settlements import SettlementKind
from rounds.core.values import read_reason
from rounds.ledger import replace
from rounds.ledger.carry import as_they_would_stand
from rounds.ledger.derived import derive_casework
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log, open_log
from rounds.models import RoundState, Source
from rounds.models.corrections import REPLACE
from rounds.sources.queries import schedule_of
from rules import RulesError
from rules.engine.messages import Message

# By round id, the basis that the actor saw, if they looked.
Bases = Mapping[int, int | None]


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
            _post(log, found.plans, reason, actor)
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
        _post(log, found.plans, read_reason(reason), actor, import_id)
    return found


def _plan_rejudging(source: Source, bases: Bases, rules: Schedule | None, actor: Actor) -> Replacements:
    schedule = rules.in_zone(source.zone) if rules else schedule_of(source)

    def successor_of(case: Case) -> RoundRecord | None:
        case.check_basis(bases[case.record.id])
        if case.record.status is Status.VOID:
            # Its successor would not be void, and would undo an auditor's decision unasked.
            raise RulesError("conflict", Message("This round is void. It can only be withdrawn."))
        return rejudged(case.record, schedule)

    return _plan(source, list(bases), successor_of, actor)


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
            found.plans.append(plan := plan_replacement(case, successor, standing, actor))
            found.proposed += plan.needs_approval
            found.done += not plan.needs_approval
            found.flagged_before += case.record.status is Status.FLAGGED
            found.flagged_after += standing.status is Status.FLAGGED
    return found


def _post(
    log: Log, plans: Sequence[ReplacementPlan], reason: str, actor: Actor, import_id: int | None = None
) -> None:
    if waiting := [plan for plan in plans if plan.needs_approval]:
        records = [plan.case.record for plan in waiting]
        check_rounds(records, log.source.pk, log.head)
        for case, successor, *_rest in waiting:
            # Once approved, it is posted as a withdrawal, so it has the entries of one.
            entries = entries_for(case.record, SettlementKind.WITHDRAW)
            log.add(case.proposal(REPLACE, entries, reason, actor, successor=as_proposed(successor)))
        derive_casework(records)
    pairs = [(plan.case.record, plan.successor) for plan in plans if not plan.needs_approval]
    replace.replace_rounds(log, pairs, reason, import_id)
