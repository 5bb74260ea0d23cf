"""Opens disputes, takes decisions in one case or in many, and marks corrections as applied."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from rounds import models
from rounds.actor import Actor, Forbidden, require
from rounds.cases.actions import ACTIONS
from rounds.cases.bulk import BulkResult, batches_by_source
from rounds.cases.case import Case, get_case, load_cases
from rounds.core.corrections import check_not_withdrawn
from rounds.core.record import RoundRecord, Status
from rounds.core.seats import Stake
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.history.queries import stake_named
from rounds.ledger.carry import carry_forward
from rounds.ledger.derived import derive_changes
from rounds.ledger.holdings import held_by_others
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.sql import any_of
from rounds.models import AppliedEntry, AppliedMark, Correction, Dispute, Fact, Import, Round, Source
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.engine.values import read_message, read_reason, read_text

NOTHING_TO_APPLY = Message("This correction leaves the game nothing to apply.")


@contextmanager
def open_cases(source: Source, ids: Sequence[int], actor: Actor) -> Iterator[tuple[Log, list[Case]]]:
    """Lock a source's log and yield the verified cases of these rounds. Derived rows are updated on exit."""
    with open_log(source, actor.by) as log:
        cases = load_cases(ids)
        before, first_index = [case.record for case in cases], log.size
        check_rounds(before, source.pk, log.head)
        yield log, cases
        if models.Replacement.entry_kind in log.kinds:
            # A replacement has seen to its own derived rows.
            replacements = models.Replacement.objects.filter(source=source, log_index__gte=first_index)
            replaced = set(replacements.values_list("replaced_id", flat=True))
            before = [record for record in before if record.id not in replaced]
        derive_changes(log, before)
        if log.kinds & {AppliedMark.entry_kind, AppliedEntry.entry_kind}:
            carry_forward(log, before)


@contextmanager
def open_case(round_id: int, actor: Actor) -> Iterator[tuple[Log, Case]]:
    """`open_cases` for one round, which the actor must be allowed to see."""
    # Its other columns may be damaged, which loading the case then reports.
    rounds = Round.objects.filter(source__in=actor.sources()).select_related("source").only("source")
    with open_cases(get_object_or_404(rounds, pk=round_id).source, [round_id], actor) as (log, cases):
        if not cases or not actor.view_of(cases[0].record):
            raise Http404
        yield log, cases[0]


def decide(
    action: str,
    *,
    round_id: int,
    basis: int | None = None,
    actor: Actor,
    reason: str = "",
    dispute_id: int | None = None,
    **choices: Any,
) -> Fact:
    """Take one of `ACTIONS`, unless the case has moved on from the `basis` that the actor saw, if any.

    `dispute_id` is the dispute to decide, or for a correction to uphold. `choices` are the `Action`'s.
    A correction gives a `Correction`, or past the source's limit a `Proposal`.
    """
    require(actor.is_staff)
    taken = ACTIONS[action]
    reason = read_reason(reason) if taken.takes_reason else ""
    with open_case(round_id, actor) as (log, case):
        case.check_basis(basis)
        checked = taken(case, actor, case.dispute(dispute_id) if dispute_id else None, **choices)
        return taken.post(log, [checked], reason)[0]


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
            proposed = sum(isinstance(fact, models.Proposal) for fact in taken.post(log, checked, reason))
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


def open_dispute(*, round_id: int, player: str, message: str, actor: Actor) -> Dispute:
    """Open a dispute. `player` is the game's id, which players may leave empty to mean themselves."""
    require(actor.key is None or actor.has_write_key)
    message = read_message(message, "message", Message("Say what you think went wrong."))
    with open_case(round_id, actor) as (log, case):
        stake = _disputed_stake(case.record, player, actor)
        check_not_withdrawn(case.record)
        if any(dispute.player_id == stake.player_id for dispute in case.disputes):
            again = Message("%(player)s has already disputed this round.", player=quote(stake.player))
            raise RulesError("conflict", again)
        return log.add(Dispute(round_id=round_id, player_id=stake.player_id, message=message))


def mark_applied(*, correction_id: int, actor: Actor, player: str = "") -> None:
    """Say that the game has booked a correction, or one player's entry. Saying it again changes nothing."""
    corrections = actor.narrow(Correction.objects.distinct(), player="round__hands__player")
    with open_case(get_object_or_404(corrections, pk=correction_id).round_id, actor) as (log, case):
        case.check_marking(actor)
        player = read_text(player)
        [correction] = (made for made in case.record.corrections if made.id == correction_id)
        if not correction.to_book:
            raise RulesError("conflict", NOTHING_TO_APPLY)
        if player and case.seat_of(player) not in correction.entries:
            message = Message("This correction has no entry for %(player)s.", player=quote(player))
            raise RulesError("bad_value", message, "player")
        # A correction that has lapsed is marked too, because the game may have paid before it heard of that.
        _post_marks(log, [(case, correction)], player)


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
            marked += _post_marks(log, owed, player)
    return marked


def _post_marks(log: Log, corrections: Sequence[tuple[Case, SettlementRecord]], player: str) -> int:
    """Mark these corrections, or only the player's entries in them. Returns how many that changed."""
    whole, single = [], []
    for case, correction in corrections:
        unmarked, seat = correction.unmarked.keys(), case.seat_of(player)
        about = {"round_id": case.record.id, "correction_id": correction.id}
        if unmarked and (not player or unmarked == {seat}):
            whole.append(AppliedMark(**about))
        elif seat in unmarked:
            single.append(AppliedEntry(**about, seat=seat))
    return len(log.add_all(whole)) + len(log.add_all(single))


def add_note(*, round_id: int, text: str, actor: Actor) -> models.StaffNote:
    case, text = get_case(actor, round_id), read_message(text, "text", Message("Write the note first."))
    return models.StaffNote.objects.create(round_id=case.record.id, by=actor.by, text=text)


def _disputed_stake(record: RoundRecord, player: str, actor: Actor) -> Stake:
    own = [stake for stake in record.stakes if stake.player_id in actor.player_ids]
    if not player:
        if len(own) == 1:
            return own[0]
        raise RulesError("missing_field", Message("Name the player who disputes the round."), "player")
    if actor.sees_all_players:
        return stake_named(record, player)
    for stake in own:
        if stake.player == player:
            return stake
    # The answer is the same whoever is named, because table-mates' ids are private.
    raise Forbidden(Message("You can dispute a round only for yourself."))
