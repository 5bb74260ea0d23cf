"""The demo's disputes and corrections: some in every state, and plenty left to work on."""

from django.contrib.auth.models import User

from rounds.actor import Actor
from rounds.cases.services import decide, mark_applied, open_dispute
from rounds.core.record import RoundRecord, Status
from rounds.demo.history import VISITOR
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.ledger.safeguards import set_approval_limit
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

    _decide(own, "resettle", RESETTLED, first, _dispute(own, VISITOR))
    applied = _decide(mispaid[0], "resettle", RESETTLED, first, _dispute(mispaid[0]))
    mark_applied(correction_id=applied, actor=first)
    _decide(fine[-30], "void", "The table lost its connection in the middle of the round.", first)
    _dispute(fine[-20], VISITOR)
    _decide(fine[-20], "withdraw", "A test round that reached the live table's log.", first)
    reason = "The cards were judged and paid by the rules. The replay shows each step."
    _decide(fine[-10], "reject", reason, first, _dispute(fine[-10], VISITOR))
    label_only = next(record for record in flagged if not record.at_stake)
    _decide(label_only, "accept", "Only the label was wrong. The payout was right.", first)

    # From here on, the two largest faults need a second auditor.
    admin = Actor.of_user(User.objects.get(username="admin"))
    set_approval_limit(source=source, limit=mispaid[-2].at_stake - POINT, actor=admin)
    approved, waiting = mispaid[-2:]
    _decide(approved, "resettle", RESETTLED, first, _dispute(approved))
    _decide(approved, "approve", "", second)
    _decide(waiting, "resettle", RESETTLED, first, _dispute(waiting))

    _dispute(fine[-5], VISITOR)
    for record in mispaid[1:OPEN_DISPUTES]:
        _dispute(record)


def _seated_rounds(actor: Actor, wanted: RoundFilter) -> list[RoundRecord]:
    return [record for record in all_rounds(actor, wanted) if not record.boxes]


def _complainant(record: RoundRecord) -> str:
    return max(record.stakes, key=lambda stake: (not stake.robot, stake.shortfall)).player


def _dispute(record: RoundRecord, name: str = "") -> int:
    player = Player.objects.get(source=record.source_id, name=name or _complainant(record))
    message = COMPLAINTS[record.id % len(COMPLAINTS)]
    return open_dispute(round_id=record.id, player="", message=message, actor=Actor.of_player(player)).pk


def _decide(
    record: RoundRecord, action: str, reason: str, actor: Actor, dispute_id: int | None = None
) -> int:
    return int(decide(action, round_id=record.id, reason=reason, actor=actor, dispute_id=dispute_id).pk)
