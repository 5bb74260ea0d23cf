"""One decision for many rounds. A round that it does not fit is left alone, and the tally says why."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rounds.models import Acceptance, AppliedMark, Correction, Import, Proposal, Round, Source
from rounds.queries.cases import Case
from rounds.queries.scope import Scope
from rounds.records.corrections import owed_corrections
from rounds.records.round import Status
from rounds.records.settlements import SettlementKind
from rounds.services.cases import check_basis, open_cases, read_reason
from rounds.services.checks import Plan, check_acceptance, plan_correction
from rounds.services.corrections import post_plans
from rounds.services.errors import require
from rules import RulesError
from rules.engine.messages import Message

ACCEPT = "accept"
# One transaction. Other writers to the source wait for it.
BATCH_SIZE = 1000


class Skipped(NamedTuple):
    round_id: int
    ref: str
    why: Message


@dataclass
class Tally:
    done: int = 0
    proposed: int = 0
    # Withdrawn before, so that withdrawing again is harmless.
    already: int = 0
    skipped: list[Skipped] = field(default_factory=list)


class ImportStep(NamedTuple):
    tally: Tally
    # Where the next step starts; None after the last.
    next: int | None


def plan_many(case: Case, action: str, actor: Scope) -> Plan | None:
    """What the action would post, or None for an acceptance. Raises if it does not fit this round."""
    if action == ACCEPT:
        check_acceptance(case, actor)
        return None
    return plan_correction(case, SettlementKind(action), actor)


def decide_rounds(*, bases: Mapping[int, int | None], action: str, reason: str, actor: Scope) -> Tally:
    """`action` is `accept` or a kind of correction; `bases` has the basis that was seen, by round id."""
    require(actor.is_staff)
    reason, tally = read_reason(reason), Tally()
    for source, ids in _batches(list(bases), actor):
        with open_cases(source, ids, actor) as (log, cases):
            plans, acceptances = [], []
            for case in cases:
                record = case.record
                if action == SettlementKind.WITHDRAW and record.status is Status.WITHDRAWN:
                    tally.already += 1
                    continue
                try:
                    if (basis := bases[record.id]) is not None:
                        check_basis(case, basis)
                    plan = plan_many(case, action, actor)
                except RulesError as error:
                    tally.skipped.append(Skipped(record.id, record.ref, error.message))
                    continue
                if plan:
                    plans.append(plan)
                else:
                    acceptances.append(Acceptance(round_id=record.id, reason=reason))
            for fact in [*post_plans(log, plans, reason, actor), *log.add_all(acceptances)]:
                if isinstance(fact, Proposal):
                    tally.proposed += 1
                else:
                    tally.done += 1
    return tally


def withdraw_rounds(*, round_ids: Sequence[int], reason: str, actor: Scope) -> Tally:
    """As an operator. No basis is needed: any round that someone has worked on since is left alone."""
    require(actor.is_operator)
    as_operator = replace(actor, is_auditor=False)
    return decide_rounds(
        bases=dict.fromkeys(round_ids), action=SettlementKind.WITHDRAW, reason=reason, actor=as_operator
    )


def withdraw_import(*, imported: Import, reason: str, actor: Scope, after: int = 0) -> ImportStep:
    """Withdraw the next batch of the rounds that an import recorded."""
    rounds = Round.objects.filter(imported=imported, pk__gt=after).order_by("pk")
    ids = list(rounds.values_list("pk", flat=True)[: BATCH_SIZE + 1])
    tally = withdraw_rounds(round_ids=ids[:BATCH_SIZE], reason=reason, actor=actor)
    return ImportStep(tally, ids[BATCH_SIZE - 1] if len(ids) > BATCH_SIZE else None)


def mark_all_applied(*, correction_ids: Collection[int], actor: Scope) -> int:
    """How many of them were still owed."""
    require(actor.is_staff)
    wanted, marked = set(correction_ids), 0
    round_ids = set(Correction.objects.filter(pk__in=wanted).values_list("round", flat=True))
    for source, ids in _batches(sorted(round_ids), actor):
        with open_cases(source, ids, actor) as (log, cases):
            marks = [
                AppliedMark(round_id=case.record.id, correction_id=correction.id)
                for case in cases
                for correction in owed_corrections(case.record)
                if correction.id and correction.id in wanted
            ]
            marked += len(log.add_all(marks))
    return marked


def _batches(ids: Sequence[int], actor: Scope) -> Iterator[tuple[Source, list[int]]]:
    sources = list(actor.sources())
    for start in range(0, len(ids), BATCH_SIZE):
        rows = Round.objects.filter(pk__in=ids[start : start + BATCH_SIZE]).order_by("pk")
        found = list(rows.values_list("pk", "source"))
        for source in sources:
            if own := [round_id for round_id, source_id in found if source_id == source.pk]:
                yield source, own
