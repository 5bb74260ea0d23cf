"""Applies one decision to many rounds. A round that it does not fit is skipped, and the result says why."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from rounds.actor import Actor, require
from rounds.cases.actions import ACTIONS
from rounds.cases.case import Case
from rounds.cases.services import open_cases, post_marks
from rounds.core.record import Status
from rounds.core.settlements import SettlementKind
from rounds.core.values import read_reason
from rounds.ledger.holdings import held_by_others, rounds_of
from rounds.ledger.load import batches_of_ids
from rounds.ledger.sql import any_of
from rounds.models import Correction, Import, Proposal, Round, Source
from rules import RulesError
from rules.engine.messages import Message


class Skipped(NamedTuple):
    round_id: int
    ref: str
    why: Message


@dataclass
class BulkResult:
    done: int = 0
    proposed: int = 0
    # Rounds that were as wanted already. They are no error, so that a job can be run again.
    already: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    # The rounds of a withdrawn import that stay, because another import holds them too.
    kept: int = 0
    # Of the rounds that are replaced, how many were flagged, and how many of their successors are.
    flagged_before: int = 0
    flagged_after: int = 0

    def add(self, other: "BulkResult") -> None:
        for name, value in vars(self).items():
            setattr(self, name, value + getattr(other, name))

    @property
    def counts(self) -> dict[str, int]:
        numbers = {name: value for name, value in vars(self).items() if isinstance(value, int)}
        return numbers | {"left": len(self.skipped)}

    @contextmanager
    def skipping(self, case: Case) -> Iterator[None]:
        try:
            yield
        except RulesError as error:
            self.skipped.append(Skipped(case.record.id, case.record.ref, error.message))


def decide_rounds(
    *, bases: Mapping[int, int | None], action: str, reason: str, actor: Actor, imported: Import | None = None
) -> BulkResult:
    """Take one of `ACTIONS` on many rounds. `bases` has the basis that was seen, by round id.

    If they are the rounds of `imported`, those that another import holds are kept as they are.
    """
    require(actor.is_staff)
    taken, result = ACTIONS[action], BulkResult()
    reason = read_reason(reason) if taken.takes_reason else ""
    for source, ids in batches_by_source(list(bases), actor):
        with open_cases(source, ids, actor) as (log, cases):
            checked, kept = [], set(held_by_others(imported, ids) if imported else ())
            result.kept += len(kept)
            for case in cases:
                if action == SettlementKind.WITHDRAW and case.record.status is Status.WITHDRAWN:
                    result.already += 1
                elif case.record.id not in kept:
                    with result.skipping(case):
                        case.check_basis(bases[case.record.id])
                        checked.append(taken(case, actor))
            proposed = sum(isinstance(fact, Proposal) for fact in taken.post(log, checked, reason))
            result.add(BulkResult(len(checked) - proposed, proposed))
    return result


def withdraw_rounds(
    *, round_ids: Sequence[int], reason: str, actor: Actor, imported: Import | None = None
) -> BulkResult:
    """Withdraw rounds as an operator. No basis is needed, as rounds that were worked on are left alone.

    With `imported`, they are a batch of that import, which counts as withdrawn from the first batch on.
    """
    require(actor.is_operator)
    reason, as_operator = read_reason(reason), replace(actor, is_auditor=False)
    if imported:
        Import.objects.filter(pk=imported.pk, withdrawn_at=None).update(withdrawn_at=timezone.now())
    bases = dict.fromkeys(round_ids)
    return decide_rounds(bases=bases, action="withdraw", reason=reason, actor=as_operator, imported=imported)


def mark_all_applied(*, correction_ids: Collection[int], actor: Actor, player: str = "") -> int:
    """Mark corrections, or the player's entries in them, and count them. The actor's rounds are skipped."""
    require(actor.is_staff)
    wanted, marked = set(correction_ids), 0
    round_ids = set(Correction.objects.filter(pk__in=any_of(wanted)).values_list("round", flat=True))
    for source, ids in batches_by_source(sorted(round_ids), actor):
        with open_cases(source, ids, actor) as (log, cases):
            owed = [
                (case, correction)
                for case in cases
                if not actor.sat_in(case.record)
                for correction in case.record.corrections
                if correction.owed and correction.id in wanted
            ]
            marked += post_marks(log, owed, player)
    return marked


def batches_of_import(imported: Import, *, live: bool, after: int = 0, last: int = 0) -> Iterator[list[int]]:
    """The ids of an import's rounds, in at least one batch. `last` keeps new successors out."""
    most, last = settings.DECISIONS_AT_ONCE, last or last_round_id()

    def batch_after(after: int) -> list[int]:
        ids = [pk for pk in rounds_of(imported, live=live, after=after)[:most] if pk <= last]
        return next(batches_of_ids(ids, most), [])

    batch = batch_after(after)
    yield batch
    while batch and (batch := batch_after(batch[-1])):
        yield batch


def last_round_id() -> int:
    return Round.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def batches_by_source(ids: Sequence[int], actor: Actor) -> Iterator[tuple[Source, list[int]]]:
    sources = list(actor.sources())
    for batch in batches_of_ids(ids, settings.DECISIONS_AT_ONCE):
        found = list(Round.objects.filter(pk__in=batch).order_by("pk").values_list("pk", "source"))
        for source in sources:
            if own := [round_id for round_id, source_id in found if source_id == source.pk]:
                yield source, own
