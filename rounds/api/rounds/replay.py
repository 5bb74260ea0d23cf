from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.api.base import ScopedView
from rounds.api.rounds.shapes import ReplaySerializer
from rounds.queries.documents import optional_amount
from rounds.queries.replay import ReplayedHand, Step, replay_of
from rounds.queries.rounds import get_round
from rules import format_amount


class Replay(ScopedView):
    @extend_schema(operation_id="replay_round", tags=["rounds"], responses=ReplaySerializer)
    def get(self, request: Request, round_id: int) -> Response:
        """The round step by step: bets, deal, each hand turned, each comparison, the payout."""
        replay = replay_of(get_round(self.scope, round_id))
        return Response(
            {"steps": [step._asdict() | _particulars(step, replay.hands) for step in replay.steps]}
        )


def _particulars(step: Step, hands: list[ReplayedHand]) -> dict[str, Any]:
    if step.seat is None:
        return {
            "hands": [
                {"seat": each.hand.seat, "player": each.hand.player, **_at(step, each)} for each in hands
            ]
        }
    hand, result, *_rest = next(each for each in hands if each.hand.seat == step.seat)
    if step.kind == "compare" and result.duel:
        return {"outcome": hand.outcome, "reason": result.duel.reason}
    split = result.classification
    return {"type": hand.type.key, "ten": list(map(str, split.ten)), "rest": list(map(str, split.rest))}


def _at(step: Step, replayed: ReplayedHand) -> dict[str, Any]:
    hand = replayed.hand
    if step.kind == "bets":
        return {"banker": hand.banker, "bet": optional_amount(hand.bet)}
    if step.kind == "deal":
        return {"cards": str(hand.cards)}
    amounts = {
        "due": format_amount(hand.due),
        "paid": optional_amount(hand.paid),
        "net": format_amount(hand.net),
    }
    return {**amounts, "text": replayed.how_paid}
