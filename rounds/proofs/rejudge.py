"""Whether a round's results follow from its cards, and its cards from its seeds."""

from operator import attrgetter

from rounds.core.judge import judge_seats
from rounds.core.record import RoundRecord, SeatRecord
from rounds.proofs.shuffle import deal_hands, opens
from rules import RulesError
from rules.engine.messages import Message
from rules.engine.settle import check_round

_VERDICT = attrgetter("type", "outcome", "limit", "limit_unknown")
_AMOUNTS = attrgetter("bet", "due", "gross_low", "gross_high", "due_low", "due_high")


def result_fault(record: RoundRecord) -> Message | None:
    """Judge the round again, with the engine that judged it first."""
    bid = 1 if record.bid is None and record.partial else record.bid or 0
    try:
        check_round(
            record.hands,
            record.rules.rule_set,
            bid,
            record.bets,
            partial=record.partial,
            hands_missing=record.hands_missing,
        )
        hands, bettors, commission = judge_seats(record, record.engine)
    except RulesError as error:
        if error.code == "unsupported":
            return Message("This round cannot be checked. %(cause)s", cause=error.message)
        return Message("This round cannot have happened: %(cause)s", cause=error.message)
    # Where bettors are hidden, the hands' amounts are totals that can only be held against those shown.
    hidden = record.bettors_hidden or record.totals_hidden
    for hand, again in zip(record.hands, hands, strict=True):
        if _VERDICT(hand) != _VERDICT(again) or (hand.stake < again.stake and not hand.amounts_hidden):
            return _another_result(hand.seat)
    pairs: list[tuple[SeatRecord, SeatRecord]] = [] if hidden else list(zip(record.hands, hands, strict=True))
    pairs += zip(record.bettors, bettors, strict=True)
    for seat, judged in pairs:
        if _AMOUNTS(seat) != _AMOUNTS(judged):
            return _another_result(seat.seat)
        if seat.original != judged.original:
            return Message("The settlement of seat %(seat)s is not what was paid.", seat=seat.seat)
    if record.commission != commission and not hidden:
        return Message("The rules give another commission than the recorded one.")
    return None


def _another_result(seat: int) -> Message:
    return Message("The rules give seat %(seat)s another result than the recorded one.", seat=seat)


def deal_fault(record: RoundRecord) -> Message | None:
    if record.dealt is None:
        return None
    _id, commitment, server_seed, client_seeds = record.dealt
    if not opens(commitment, server_seed):
        return Message("The server seed is not the one that was committed to.")
    if len(client_seeds) != len(record.hands) or [hand.cards for hand in record.hands] != deal_hands(
        server_seed, client_seeds, record.rules.rule_set.deck_size
    ):
        return Message("The cards are not the ones that these seeds deal.")
    return None
