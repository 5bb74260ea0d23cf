"""Opens and decides disputes, and posts corrections.

A service's `basis` is the `Case.basis` that the actor saw. A caller that has loaded the case already may pass
it as `loaded`, and it is loaded again only if something has happened to the round since.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from django.http import Http404
from django.utils.translation import gettext as _

from rounds.actor import Actor, Forbidden, require
from rounds.cases import checks
from rounds.cases.case import Case, get_case, is_current, load_cases
from rounds.cases.checks import Plan
from rounds.cases.queries import get_correction, get_dispute
from rounds.cases.successors import successor_in
from rounds.core.corrections import check_not_withdrawn
from rounds.core.record import RoundRecord, SettlementKind
from rounds.core.stake import Stake
from rounds.core.values import read_message, read_reason
from rounds.ledger.carry import carry_forward
from rounds.ledger.corrections import new_correction
from rounds.ledger.derived import derive_changes
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.replace import replace_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import (
    Acceptance,
    AppliedMark,
    Correction,
    Decline,
    Dispute,
    DisputeDecision,
    Proposal,
    Replacement,
    Source,
    StaffNote,
)
from rounds.models.corrections import REPLACE
from rounds.models.disputes import Stage
from rules import RulesError
from rules.engine.messages import Message, quote


class Lapsed(RulesError):
    def __init__(self) -> None:
        message = Message("Something happened to this round after you opened it. Look at it again.")
        super().__init__("conflict", message)


@contextmanager
def open_cases(
    source: Source, ids: Sequence[int], actor: Actor, loaded: Case | None = None
) -> Iterator[tuple[Log, list[Case]]]:
    """Lock a source's log and yield the verified cases of these rounds. Derived rows are updated on exit."""
    with open_log(source, actor.by) as log:
        if loaded and list(ids) == [loaded.record.id] and is_current(loaded):
            cases = [replace(loaded, source=log.source)]
        else:
            cases = load_cases(ids)
        before, first_index = [case.record for case in cases], log.size
        check_rounds(before, source.pk, log.head)
        yield log, cases
        if Replacement.entry_kind in log.kinds:
            # A replacement has seen to its own derived rows.
            replacements = Replacement.objects.filter(source=source, log_index__gte=first_index)
            replaced = set(replacements.values_list("replaced_id", flat=True))
            before = [record for record in before if record.id not in replaced]
        derive_changes(log, before)
        if AppliedMark.entry_kind in log.kinds:
            carry_forward(log, before)


@contextmanager
def open_case(
    round_id: int, actor: Actor, basis: int | None, loaded: Case | None = None
) -> Iterator[tuple[Log, Case]]:
    """`open_cases` for one round. Raises `Lapsed` if the case has moved on from `basis`.

    `basis` is None only where nothing is decided, as in opening a dispute or marking a correction applied.
    """
    source = actor.sources().filter(round=round_id).first() if round_id <= LARGEST_ID else None
    if source is None:
        raise Http404
    with open_cases(source, [round_id], actor, loaded) as (log, cases):
        if not cases or not actor.view_of(cases[0].record):
            raise Http404
        if basis is not None:
            check_basis(cases[0], basis)
        yield log, cases[0]


def check_basis(case: Case, basis: int) -> None:
    if basis != case.basis:
        raise Lapsed


def open_dispute(
    *, round_id: int, player: str, message: str, actor: Actor, loaded: Case | None = None
) -> Dispute:
    """Open a dispute. `player` is the game's id, which players may leave empty to mean themselves."""
    require(actor.key is None or actor.has_write_key)
    message = read_message(message, "message", Message("Say what you think went wrong."))
    with open_case(round_id, actor, None, loaded) as (log, case):
        stake = _disputed_stake(case.record, player, actor)
        check_not_withdrawn(case.record)
        if any(dispute.player_id == stake.player_id for dispute in case.disputes):
            again = Message("%(player)s has already disputed this round.", player=quote(stake.player))
            raise RulesError("conflict", again)
        return log.add(Dispute(round_id=round_id, player_id=stake.player_id, message=message))


def reject_dispute(
    *, dispute_id: int, reason: str, basis: int, actor: Actor, loaded: Case | None = None
) -> DisputeDecision:
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis, loaded) as (log, case):
        checks.check_decision(case, case.dispute(dispute_id), actor)
        return add_step(log, case.record.id, dispute_id, Stage.REJECTED, reason)


def uphold_dispute(
    *,
    dispute_id: int,
    correction_id: int | None,
    reason: str,
    basis: int,
    actor: Actor,
    loaded: Case | None = None,
) -> DisputeDecision:
    """Uphold a dispute with no new correction. `correction_id` is the one that put it right, if any."""
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis, loaded) as (log, case):
        checks.check_upholding(case, case.dispute(dispute_id), actor)
        if correction_id not in [None, *(correction.id for correction in case.record.corrections)]:
            raise RulesError("bad_value", Message("Choose one of this round's corrections."), "correction")
        return add_step(log, case.record.id, dispute_id, Stage.UPHELD, reason, correction_id)


def reopen_dispute(
    *, dispute_id: int, reason: str, basis: int, actor: Actor, loaded: Case | None = None
) -> DisputeDecision:
    require(actor.is_staff)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis, loaded) as (log, case):
        checks.check_reopening(case, case.dispute(dispute_id), actor)
        return add_step(log, case.record.id, dispute_id, Stage.OPEN, reason)


def correct_round(
    *,
    round_id: int,
    kind: str,
    reason: str,
    basis: int,
    actor: Actor,
    amounts: Mapping[int, int] | None = None,
    dispute_id: int | None = None,
    loaded: Case | None = None,
) -> Correction | Proposal:
    """Post a correction, or propose it where it passes the source's limit.

    `amounts` are an adjustment's hundredths by seat. `dispute_id` is the dispute that it upholds.
    """
    require(actor.is_staff)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis, loaded) as (log, case):
        plan = checks.plan_correction(case, SettlementKind(kind), actor, amounts)
        if dispute_id is not None:
            checks.check_decision(case, case.dispute(dispute_id), actor)
        return post_plans(log, [plan], reason, actor, dispute_id)[0]


def post_plans(
    log: Log, plans: Sequence[Plan], reason: str, actor: Actor, dispute_id: int | None = None
) -> list[Correction | Proposal]:
    """Post or propose corrections. Call it inside `open_cases`, with plans that were made there."""
    at_once = [plan for plan in plans if not plan.needs_approval]
    corrections = log.add_all(
        [
            new_correction(plan.case.record, plan.kind, plan.entries, reason, plan.case.basis)
            for plan in at_once
        ]
    )
    for plan, correction in zip(at_once, corrections, strict=True):
        _end_disputes(log, plan.case, correction, dispute_id)
    proposals = log.add_all(
        [
            Proposal(
                round_id=plan.case.record.id,
                kind=plan.kind.value,
                entries=[list(entry) for entry in plan.entries.items()],
                reason=reason,
                basis=plan.case.basis,
                author=actor.user,
                dispute_id=dispute_id,
            )
            for plan in plans
            if plan.needs_approval
        ]
    )
    for proposal in proposals:
        if dispute_id is not None:
            add_step(log, proposal.round_id, dispute_id, Stage.AWAITING_APPROVAL, reason)
    return [*corrections, *proposals]


def approve_proposal(*, round_id: int, basis: int, actor: Actor, loaded: Case | None = None) -> Correction:
    """Post the round's waiting proposal, exactly as it was proposed."""
    require(actor.is_auditor)
    with open_case(round_id, actor, basis, loaded) as (log, case):
        return post_approval(log, case, checks.check_approval(case, actor))


def post_approval(log: Log, case: Case, proposal: Proposal) -> Correction:
    if proposal.kind == REPLACE:
        replace_rounds(log, [(case.record, successor_in(proposal))], proposal.reason, proposal=proposal)
        return Correction.objects.get(proposal=proposal)
    entries = dict(proposal.entries)
    correction = log.add(
        new_correction(case.record, proposal.kind, entries, proposal.reason, case.basis, proposal)
    )
    _end_disputes(log, case, correction, proposal.dispute_id)
    return correction


def decline_proposal(
    *, round_id: int, reason: str, basis: int, actor: Actor, loaded: Case | None = None
) -> Decline:
    """Turn the round's waiting proposal down. Its dispute is open again."""
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis, loaded) as (log, case):
        return post_decline(log, checks.check_decline(case, actor), reason)


def post_decline(log: Log, proposal: Proposal, reason: str) -> Decline:
    decline = log.add(Decline(round_id=proposal.round_id, proposal=proposal, reason=reason))
    if proposal.dispute_id is not None:
        add_step(log, proposal.round_id, proposal.dispute_id, Stage.OPEN, reason)
    return decline


def accept_findings(
    *, round_id: int, reason: str, basis: int, actor: Actor, loaded: Case | None = None
) -> Acceptance:
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis, loaded) as (log, case):
        checks.check_acceptance(case, actor)
        return log.add(Acceptance(round_id=round_id, reason=reason))


def mark_applied(*, correction_id: int, actor: Actor) -> AppliedMark:
    """Say that the game has paid a correction out. Saying it again changes nothing."""
    correction = get_correction(actor, correction_id)
    require(actor.is_staff or actor.has_write_key)
    with open_case(correction.round_id, actor, None) as (log, case):
        checks.check_marking(case, actor)
        if mark := AppliedMark.objects.filter(correction=correction).first():
            return mark
        # This is allowed after a withdrawal too, because the game may have paid before it heard of that.
        if not any(made.owed for made in case.record.corrections if made.id == correction_id):
            raise RulesError("conflict", Message("This correction leaves the game nothing to apply."))
        return log.add(AppliedMark(round_id=correction.round_id, correction=correction))


def add_note(*, round_id: int, text: str, actor: Actor) -> StaffNote:
    require(actor.is_staff)
    case = get_case(actor, round_id)
    text = read_message(text, "text", Message("Write the note first."))
    return StaffNote.objects.create(round_id=case.record.id, by=actor.by, text=text)


def add_step(
    log: Log, round_id: int, dispute_id: int, stage: Stage, reason: str, correction_id: int | None = None
) -> DisputeDecision:
    return log.add(
        DisputeDecision(
            round_id=round_id,
            dispute_id=dispute_id,
            state=stage.value,
            reason=reason,
            correction_id=correction_id,
        )
    )


def _disputed_stake(record: RoundRecord, player: str, actor: Actor) -> Stake:
    own_ids = actor.player_ids
    own = [stake for stake in record.stakes if stake.player_id in own_ids]
    if not player:
        if len(own) == 1:
            return own[0]
        raise RulesError("missing_field", Message("Name the player who disputes the round."), "player")
    for stake in record.stakes if actor.sees_all_players else own:
        if stake.player == player:
            return stake
    # The answer is the same whoever is named, because table-mates' ids are private.
    if not actor.sees_all_players:
        raise Forbidden(Message("You can dispute a round only for yourself."))
    raise RulesError(
        "bad_value", Message("%(player)s did not sit in this round.", player=quote(player)), "player"
    )


def _end_disputes(log: Log, case: Case, correction: Correction, upheld_id: int | None) -> None:
    if correction.kind == SettlementKind.WITHDRAW:
        ended, stage = [dispute.pk for dispute in case.disputes if not dispute.stage.is_outcome], Stage.CLOSED
    else:
        ended, stage = [] if upheld_id is None else [upheld_id], Stage.UPHELD
    # The reason for correcting other bettors may name them, and the one who disputed must not read that.
    is_private = (
        case.record.shared
        and upheld_id is not None
        and stage is Stage.UPHELD
        and any(seat != case.stake_of(case.dispute(upheld_id)).seat for seat, _amount in correction.entries)
    )
    reason = _("The round has been corrected.") if is_private else correction.reason
    for dispute_id in ended:
        add_step(log, correction.round_id, dispute_id, stage, reason, correction.pk)
