"""Opening and deciding disputes. To uphold one with a new correction, see `correct_round`."""

from rounds.models import Dispute, DisputeDecision
from rounds.models.disputes import Stage
from rounds.queries.disputes import get_dispute
from rounds.queries.scope import Scope
from rounds.records.corrections import check_not_withdrawn
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rounds.services import checks
from rounds.services.cases import open_case, read_reason, read_words
from rounds.services.errors import Forbidden, require
from rounds.services.log import Log
from rules import RulesError
from rules.engine.messages import Message, quote


def open_dispute(*, round_id: int, player: str, message: str, actor: Scope) -> Dispute:
    """`player` is the game's id. Players may leave it empty when they mean themselves."""
    require(actor.key is None or actor.has_write_key)
    message = read_words(message, "message", Message("Say what you think went wrong."))
    with open_case(round_id, actor, None) as (log, case):
        hand = _disputed_hand(case.record, player, actor)
        check_not_withdrawn(case.record)
        if any(dispute.player_id == hand.player_id for dispute in case.disputes):
            again = Message("%(player)s has already disputed this round.", player=quote(hand.player))
            raise RulesError("conflict", again)
        return log.add(Dispute(round_id=round_id, player_id=hand.player_id, message=message))


def reject_dispute(*, dispute_id: int, reason: str, basis: int, actor: Scope) -> DisputeDecision:
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis) as (log, case):
        checks.check_decision(case, case.dispute(dispute_id), actor)
        return add_step(log, case.record.id, dispute_id, Stage.REJECTED, reason)


def uphold_dispute(
    *, dispute_id: int, correction_id: int, reason: str, basis: int, actor: Scope
) -> DisputeDecision:
    """Point to the correction that already put the round right."""
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis) as (log, case):
        checks.check_decision(case, case.dispute(dispute_id), actor)
        if correction_id not in [correction.id for correction in case.record.corrections]:
            raise RulesError("bad_value", Message("Choose one of this round's corrections."), "correction")
        return add_step(log, case.record.id, dispute_id, Stage.UPHELD, reason, correction_id)


def reopen_dispute(*, dispute_id: int, reason: str, basis: int, actor: Scope) -> DisputeDecision:
    require(actor.is_staff)
    reason = read_reason(reason)
    with open_case(get_dispute(actor, dispute_id).round_id, actor, basis) as (log, case):
        checks.check_reopening(case, case.dispute(dispute_id), actor)
        return add_step(log, case.record.id, dispute_id, Stage.OPEN, reason)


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


def _disputed_hand(record: RoundRecord, player: str, actor: Scope) -> HandRecord:
    own = [hand for hand in record.hands if hand.player_id in actor.player_ids]
    if not player:
        if len(own) == 1:
            return own[0]
        raise RulesError("missing_field", Message("Name the player who disputes the round."), "player")
    for hand in record.hands if actor.sees_all_players else own:
        if hand.player == player:
            return hand
    # The same answer whoever is named, since table-mates' ids are private.
    if not actor.sees_all_players:
        raise Forbidden(Message("You can dispute a round only for yourself."))
    raise RulesError(
        "bad_value", Message("%(player)s did not sit in this round.", player=quote(player)), "player"
    )
