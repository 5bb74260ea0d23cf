"""Applies one decision to many rounds. A round that it does not fit is skipped, and the result says why."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.conf import settings

from rounds.actor import Actor, require
from rounds.cases.actions import ACTIONS, BULK_ACTIONS
from rounds.cases.case import Case
from rounds.cases.services import check_basis, open_cases
from rounds.cases.situation import Situation
from rounds.core.corrections import owed_corrections
from rounds.core.record import SettlementKind, Status
from rounds.core.values import read_reason, read_text
from rounds.ledger.batches import batches_of_ids
from rounds.ledger.sql import LARGEST_ID
from rounds.models import AppliedMark, Correction, Import, Proposal, Round, RoundState, Source
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.paging import page_of_ids

REFS_AT_ONCE = 1000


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

    def add(self, other: "BulkResult") -> None:
        self.done += other.done
        self.proposed += other.proposed
        self.already += other.already
        self.skipped += other.skipped


class ImportStep(NamedTuple):
    tally: BulkResult
    # Where the next step starts; None after the last.
    next: int | None


def check_in_bulk(case: Case, action: str, actor: Actor) -> object:
    """What the action's check returns, such as its `Plan`. Raises if the action does not fit this round."""
    return ACTIONS[action].check(Situation(case, actor))


def decide_rounds(*, bases: Mapping[int, int | None], action: str, reason: str, actor: Actor) -> BulkResult:
    """Take one of `BULK_ACTIONS` on many rounds. `bases` has the basis that was seen, by round id."""
    require(actor.is_staff)
    reason, result = read_reason(reason) if ACTIONS[action].takes_reason else "", BulkResult()
    for source, ids in batches_by_source(list(bases), actor):
        with open_cases(source, ids, actor) as (log, cases):
            checked = []
            for case in cases:
                record = case.record
                if action == SettlementKind.WITHDRAW and record.status is Status.WITHDRAWN:
                    result.already += 1
                    continue
                try:
                    if (basis := bases[record.id]) is not None:
                        check_basis(case, basis)
                    checked.append((case, check_in_bulk(case, action, actor)))
                except RulesError as error:
                    result.skipped.append(Skipped(record.id, record.ref, error.message))
            for fact in BULK_ACTIONS[action].post(log, checked, reason, actor):
                if isinstance(fact, Proposal):
                    result.proposed += 1
                else:
                    result.done += 1
    return result


def withdraw_rounds(*, round_ids: Sequence[int], reason: str, actor: Actor) -> BulkResult:
    """Withdraw rounds as an operator. No basis is needed, as rounds that were worked on are left alone."""
    require(actor.is_operator)
    as_operator = replace(actor, is_auditor=False)
    return decide_rounds(
        bases=dict.fromkeys(round_ids), action=SettlementKind.WITHDRAW, reason=reason, actor=as_operator
    )


def withdraw_import(*, imported: Import, reason: str, actor: Actor, after: int = 0) -> ImportStep:
    """Withdraw the next batch of the rounds that an import recorded."""
    batch = page_of_ids(
        Round.objects.filter(imported=imported), settings.DECISIONS_AT_ONCE, after=after, newest_first=False
    )
    return ImportStep(withdraw_rounds(round_ids=batch.rows, reason=reason, actor=actor), batch.next)


def mark_all_applied(*, correction_ids: Collection[int], actor: Actor) -> int:
    """Mark corrections as applied, and return how many were marked. The actor's own rounds are skipped."""
    require(actor.is_staff)
    wanted, marked = set(correction_ids), 0
    round_ids = set(Correction.objects.filter(pk__in=wanted).values_list("round", flat=True))
    for source, ids in batches_by_source(sorted(round_ids), actor):
        with open_cases(source, ids, actor) as (log, cases):
            marks = [
                AppliedMark(round_id=case.record.id, correction_id=correction.id)
                for case in cases
                if not actor.sat_in(case.record)
                for correction in owed_corrections(case.record)
                if correction.id and correction.id in wanted
            ]
            marked += len(log.add_all(marks))
    return marked


def find_import(import_id: int, source: Source | None) -> Import:
    imports = Import.objects.filter(source=source) if source else Import.objects.all()
    imported = imports.filter(pk=import_id).first() if 0 < import_id <= LARGEST_ID else None
    if imported is None:
        message = (
            Message("The source %(source)s has no import %(id)s.", source=quote(source), id=import_id)
            if source
            else Message("There is no import %(id)s.", id=import_id)
        )
        raise RulesError("not_found", message, "import")
    return imported


def size_of_import(imported: Import) -> int:
    return Round.objects.filter(imported=imported).count()


def rounds_holding(source: Source, refs: Sequence[str]) -> list[int]:
    """The id of the round that holds each ref, or last held it. An unknown ref is an error."""
    refs = [read_text(ref) for ref in refs]
    found: dict[str, int] = {}
    for start in range(0, len(refs), REFS_AT_ONCE):
        states = RoundState.objects.filter(source=source, ref__in=refs[start : start + REFS_AT_ONCE])
        # A ref is free only after a withdrawal, so its newest round is its holder.
        found.update(sorted(states.values_list("ref", "round")))
    for ref in refs:
        if ref not in found:
            message = Message(
                "The source %(source)s has no round %(ref)s. Nothing was changed.",
                source=quote(source),
                ref=quote(ref),
            )
            raise RulesError("not_found", message, "ref")
    return list(found.values())


def batches_by_source(ids: Sequence[int], actor: Actor) -> Iterator[tuple[Source, list[int]]]:
    sources = list(actor.sources())
    for batch in batches_of_ids(ids, settings.DECISIONS_AT_ONCE):
        found = list(Round.objects.filter(pk__in=batch).order_by("pk").values_list("pk", "source"))
        for source in sources:
            if own := [round_id for round_id, source_id in found if source_id == source.pk]:
                yield source, own
