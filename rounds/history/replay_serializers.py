"""A replay as JSON."""

from typing import Annotated, Any, NotRequired, TypedDict, cast

from rounds.core.record import RoundRecord, SeatRecord
from rounds.history.replay import Replay, Step, replay_of
from rounds.history.serializers import amounts_document, bets_document, optional_amount
from rules import Outcome
from rules.engine.hand_types import KEYS
from rules.engine.messages import join_sentences
from rules.serializers import values_of


class ReplayStepDocument(TypedDict):
    number: Annotated[int, "The round page's `?step=`."]
    kind: Annotated[str, ("bets", "deal", "reveal", "compare", "payout")]
    title: str
    text: str
    seat: int | None
    type: NotRequired[Annotated[str, KEYS, "reveal"]]
    ten: NotRequired[Annotated[list[str], "reveal"]]
    rest: NotRequired[Annotated[list[str], "reveal"]]
    stand_ins: NotRequired[Annotated[dict[str, str], "reveal: the card that each wild joker stood for."]]
    outcome: NotRequired[Annotated[str, values_of(Outcome), "compare"]]
    reason: NotRequired[Annotated[str, "compare: what decided it."]]
    hands: NotRequired[
        Annotated[list[dict[str, Any]], "bets, deal, payout: each one's bet, cards or amounts."]
    ]
    bettors: NotRequired[Annotated[list[dict[str, Any]], "payout: the amounts of each that you may see."]]


class ReplayDocument(TypedDict):
    steps: list[ReplayStepDocument]


def replay_document(record: RoundRecord) -> ReplayDocument:
    replay = replay_of(record)
    steps = [
        step._asdict() | (_of_all if step.seat is None else _of_one)(step, replay) for step in replay.steps
    ]
    return {"steps": cast(list[ReplayStepDocument], steps)}


def _of_one(step: Step, replay: Replay) -> dict[str, Any]:
    hand, result, *_rest = next(replayed for replayed in replay.hands if replayed.hand.seat == step.seat)
    if step.kind == "compare" and result.duel:
        return {"outcome": hand.outcome, "reason": result.duel.reason}
    split = result.classification
    shown = {"type": hand.type.key, "ten": list(map(str, split.ten)), "rest": list(map(str, split.rest))}
    stand_ins = {str(joker): str(card) for joker, card in split.stand_ins.items()}
    return shown | {"stand_ins": stand_ins} if stand_ins else shown


def _of_all(step: Step, replay: Replay) -> dict[str, Any]:
    hands = [replayed.hand for replayed in replay.hands]
    if step.kind == "bets":
        return {"hands": [_seat(hand, banker=hand.banker, bet=optional_amount(hand.bet)) for hand in hands]}
    if step.kind == "deal":
        return {"hands": [_seat(hand, cards=str(hand.cards)) for hand in hands]}
    paid = {
        "hands": [_seat(one.hand, **amounts_document(one.hand), text=one.how_paid) for one in replay.hands]
    }
    bettors = [
        _seat(one.bettor, bets=bets_document(one.bettor), **amounts_document(one.bettor))
        | {"text": join_sentences(one.story)}
        for one in replay.bettors
    ]
    return paid | {"bettors": bettors} if any(hand.box for hand in hands) else paid


def _seat(seat: SeatRecord, **particulars: object) -> dict[str, object]:
    return {"seat": seat.seat, "player": seat.player or None, **particulars}
