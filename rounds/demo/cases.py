"""The demo's disputes and corrections: some in every state, and plenty left to work on."""

from django.contrib.auth.models import User

from rounds.actor import Actor
from rounds.cases.case import get_case
from rounds.cases.services import (
    accept_findings,
    approve_proposal,
    correct_round,
    mark_applied,
    open_dispute,
    reject_dispute,
)
from rounds.core.record import RoundRecord, Status
from rounds.demo.history import VISITOR
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.ledger.limits import set_approval_limit
from rounds.models import Player, Source
from rules.engine.amounts import POINT

RESETTLED = "The payout did not follow the rules. Every net is brought to what is due."
OPEN_DISPUTES = 20
COMPLAINTS = (
    "I don't think this round was settled correctly. Please check it.",
    "这局的输赢好像算错了，麻烦核对一下。",
    "The payout does not match the pay table.",
    "结算的分数和牌型对不上，请帮我查一下。",
)


def work_cases(source: Source) -> None:
    first, second = (Actor.of_user(User.objects.get(username=name)) for name in ("auditor", "auditor2"))
    # The newest flagged round stays as it is, for the visitor to dispute.
    flagged = _seated_rounds(first, RoundFilter(status=Status.FLAGGED))[:-1]
    mispaid = sorted((record for record in flagged if record.at_stake), key=lambda record: record.at_stake)
    own = next(record for record in mispaid if _complainant(record) == VISITOR)
    mispaid.remove(own)
    fine = _seated_rounds(first, RoundFilter(player=VISITOR, status=Status.OK))

    _correct(own, "resettle", RESETTLED, first, _dispute(own, VISITOR))
    applied = _correct(mispaid[0], "resettle", RESETTLED, first, _dispute(mispaid[0]))
    mark_applied(correction_id=applied, actor=first)
    _correct(fine[-30], "void", "The table lost its connection in the middle of the round.", first)
    _dispute(fine[-20], VISITOR)
    _correct(fine[-20], "withdraw", "A test round that reached the live table's log.", first)
    reject_dispute(
        dispute_id=_dispute(fine[-10], VISITOR),
        reason="The cards were judged and paid by the rules. The replay shows each step.",
        basis=_basis(fine[-10], first),
        actor=first,
    )
    label_only = next(record for record in flagged if not record.at_stake)
    reason = "Only the label was wrong. The payout was right."
    accept_findings(round_id=label_only.id, reason=reason, basis=_basis(label_only, first), actor=first)

    # From here on, the two largest faults need a second auditor.
    admin = Actor.of_user(User.objects.get(username="admin"))
    set_approval_limit(source=source, limit=mispaid[-2].at_stake - POINT, actor=admin)
    approved, waiting = mispaid[-2:]
    _correct(approved, "resettle", RESETTLED, first, _dispute(approved))
    approve_proposal(round_id=approved.id, basis=_basis(approved, second), actor=second)
    _correct(waiting, "resettle", RESETTLED, first, _dispute(waiting))

    _dispute(fine[-5], VISITOR)
    for record in mispaid[1:OPEN_DISPUTES]:
        _dispute(record)


def _seated_rounds(actor: Actor, wanted: RoundFilter) -> list[RoundRecord]:
    return [record for record in all_rounds(actor, wanted) if not record.shared]


def _complainant(record: RoundRecord) -> str:
    return max(record.stakes, key=lambda stake: (not stake.robot, stake.shortfall)).player


def _dispute(record: RoundRecord, name: str = "") -> int:
    player = Player.objects.get(source=record.source_id, name=name or _complainant(record))
    message = COMPLAINTS[record.id % len(COMPLAINTS)]
    return open_dispute(round_id=record.id, player="", message=message, actor=Actor.of_player(player)).pk


def _correct(record: RoundRecord, kind: str, reason: str, actor: Actor, dispute_id: int | None = None) -> int:
    basis = _basis(record, actor)
    return correct_round(
        round_id=record.id, kind=kind, reason=reason, basis=basis, actor=actor, dispute_id=dispute_id
    ).pk


def _basis(record: RoundRecord, actor: Actor) -> int:
    return get_case(actor, record.id).basis
