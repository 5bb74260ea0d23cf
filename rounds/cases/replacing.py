"""Replaces rounds for staff: with the same rounds under other rules, or with those of a mended file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rounds.actor import Actor, require
from rounds.cases.bulk import BulkResult, Skipped, batches_by_source, skipping
from rounds.cases.case import Case, load_cases
from rounds.cases.checks import check_basis
from rounds.cases.successors import ReplacementPlan, as_proposed, new_proposal, plan_replacement, rejudged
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
from rounds.models import Proposal, RoundState, Source
from rounds.models.corrections import REPLACE
from rounds.sources.queries import schedule_of
from rules import RulesError
from rules.engine.messages import Message

# Gives a round's successor, or None if the round is as it should be already.
SuccessorOf = Callable[[Case], RoundRecord | None]


@dataclass
class Replacements:
    """What replacing some rounds would do."""

    plans: list[ReplacementPlan] = field(default_factory=list)
    # The rounds that would not change.
    already: int = 0
    skipped: list[Skipped] = field(default_factory=list)

    @property
    def result(self) -> BulkResult:
        proposed = sum(plan.needs_approval for plan in self.plans)
        return BulkResult(len(self.plans) - proposed, proposed, self.already, self.skipped)


def preview_rejudging(
    round_ids: Sequence[int], rules: Schedule | None, actor: Actor
) -> Iterator[Replacements]:
    """What `rejudge_rounds` would do, a batch at a time."""
    for source, ids in batches_by_source(round_ids, actor):
        yield _plan(source, load_cases(ids), _under(source, rules, {}), actor)


def rejudge_rounds(
    *, bases: Mapping[int, int | None], rules: Schedule | None, reason: str, actor: Actor
) -> BulkResult:
    """Replace rounds by themselves under other rules, which are their source's if None.

    `bases` has the basis that was seen, by round id.
    """
    require(actor.is_staff)
    reason, total = read_reason(reason), BulkResult()
    for source, ids in batches_by_source(list(bases), actor):
        with open_log(source, actor.by) as log:
            found = _plan(log.source, load_cases(ids), _under(log.source, rules, bases), actor)
            _post(log, found.plans, reason, actor)
        total.add(found.result)
    return total


def preview_replacements(source: Source, successors: Sequence[RoundRecord], actor: Actor) -> Replacements:
    """What `replace_rounds` would do. A successor whose ref no round holds is passed over."""
    by_ref = {successor.ref: successor for successor in successors}

    def successor_of(case: Case) -> RoundRecord | None:
        successor = by_ref[case.record.ref]
        return successor if conflict(successor, case.record) else None

    holders = RoundState.objects.filter(source=source, ref__in=by_ref, vacated=0).order_by("pk")
    return _plan(source, load_cases(list(holders.values_list("pk", flat=True))), successor_of, actor)


def replace_rounds(
    *,
    source: Source,
    successors: Sequence[RoundRecord],
    reason: str,
    actor: Actor,
    import_id: int | None = None,
) -> BulkResult:
    """In one transaction, replace the rounds that hold these rounds' refs and differ from them."""
    require(actor.is_staff)
    reason = read_reason(reason)
    with open_log(source, actor.by) as log:
        found = preview_replacements(log.source, successors, actor)
        _post(log, found.plans, reason, actor, import_id)
    return found.result


def _under(source: Source, rules: Schedule | None, bases: Mapping[int, int | None]) -> SuccessorOf:
    schedule = rules.in_zone(source.zone) if rules else schedule_of(source)

    def successor_of(case: Case) -> RoundRecord | None:
        record = case.record
        check_basis(case, bases.get(record.id))
        if record.status is Status.VOID:
            # Its successor would not be void, and would undo an auditor's decision unasked.
            raise RulesError("conflict", Message("This round is void. It can only be withdrawn."))
        return rejudged(record, schedule)

    return successor_of


def _plan(source: Source, cases: Sequence[Case], successor_of: SuccessorOf, actor: Actor) -> Replacements:
    found, pairs = Replacements(), []
    for case in cases:
        with skipping(case, found.skipped):
            if successor := successor_of(case):
                pairs.append((case, successor))
            else:
                found.already += 1
    standings = as_they_would_stand(source, [successor for _case, successor in pairs])
    for (case, successor), standing in zip(pairs, standings, strict=True):
        with skipping(case, found.skipped):
            found.plans.append(plan_replacement(case, successor, standing, actor))
    return found


def _post(
    log: Log, plans: Sequence[ReplacementPlan], reason: str, actor: Actor, import_id: int | None = None
) -> None:
    if waiting := [plan for plan in plans if plan.needs_approval]:
        records = [plan.case.record for plan in waiting]
        check_rounds(records, log.source.pk, log.head)
        log.add_all([_proposal(plan, reason, actor) for plan in waiting])
        derive_casework(records)
    pairs = [(plan.case.record, plan.successor) for plan in plans if not plan.needs_approval]
    replace.replace_rounds(log, pairs, reason, import_id)


def _proposal(plan: ReplacementPlan, reason: str, actor: Actor) -> Proposal:
    # Once approved, it is posted as a withdrawal, so it has the entries of one.
    entries = entries_for(plan.case.record, SettlementKind.WITHDRAW)
    return new_proposal(plan.case, REPLACE, entries, reason, actor, successor=as_proposed(plan.successor))
