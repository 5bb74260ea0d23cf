"""Whether a round's results follow from its cards, and its cards from its seeds."""

from operator import attrgetter

from rounds.core.engines import settle_with
from rounds.core.record import RoundRecord
from rounds.core.results import results_of
from rounds.core.shared import judge_shared
from rounds.proofs.shuffle import deal_hands, opens
from rules import RulesError, Seat
from rules.engine.bettors import bet_faults
from rules.engine.messages import Message
from rules.engine.table import table_faults

_STAKE_RESULTS = attrgetter("bet", "due", "gross_low", "gross_high", "due_low", "due_high", "original")


def result_fault(record: RoundRecord) -> Message | None:
    """Judge the round again, with the engine that judged it first."""
    bid = 1 if record.bid is None and record.partial else record.bid or 0
    # The bet on a box is our own sum, and may be zero.
    seats = [Seat(hand.cards, hand.banker) for hand in record.hands] if record.shared else record.hands
    try:
        for fault in table_faults(
            seats, record.rules.rule_set, bid, partial=record.partial, hands_missing=record.hands_missing
        ):
            raise fault
        return _shared_fault(record) if record.shared else _table_fault(record)
    except RulesError as error:
        if error.code == "unsupported":
            return Message("This round cannot be checked. %(cause)s", cause=error.message)
        return Message("This round cannot have happened: %(cause)s", cause=error.message)


def _shared_fault(record: RoundRecord) -> Message | None:
    """Where bettors are hidden, only the cards and the bettors who are shown can be checked."""
    bankers = [hand.banker for hand in record.hands]
    for bettor in record.bettors:
        for bet in bettor.bets:
            for fault in bet_faults(bet, bankers, record.rules.rule_set):
                raise RulesError(fault.code, fault.cause)
    hands, bettors, commission = judge_shared(record, record.engine)
    for hand, again in zip(record.hands, hands, strict=True):
        if record.bettors_hidden:
            amounts_hold = hand.stake >= again.stake
        else:
            amounts_hold = _STAKE_RESULTS(hand) == _STAKE_RESULTS(again)
        if not amounts_hold or (hand.type, hand.outcome) != (again.type, again.outcome):
            return _another_result(hand.seat)
    for bettor, bettor_again in zip(record.bettors, bettors, strict=True):
        if _STAKE_RESULTS(bettor) != _STAKE_RESULTS(bettor_again):
            return _another_result(bettor.seat)
    return None if record.bettors_hidden else _commission_fault(record, commission)


def _table_fault(record: RoundRecord) -> Message | None:
    hands = record.hands
    settlement = settle_with(record.engine, hands, record)
    dues, grosses, originals, commission = results_of(hands, settlement, record.rules.rule_set)
    for hand, result, due, (low, high) in zip(hands, settlement.hands, dues, grosses, strict=True):
        if (
            hand.due != due
            or hand.type != result.classification.type
            or hand.outcome != (result.outcome or "")
            or hand.limit != result.limit
            or hand.limit_unknown != result.limit_unknown
            or hand.gross_low != low
            or hand.gross_high != high
        ):
            return _another_result(hand.seat)
    for hand, original in zip(hands, originals, strict=True):
        if hand.original != original:
            return Message("The settlement of seat %(seat)s is not what was paid.", seat=hand.seat)
    return _commission_fault(record, commission)


def _another_result(seat: int) -> Message:
    return Message("The rules give seat %(seat)s another result than the recorded one.", seat=seat)


def _commission_fault(record: RoundRecord, commission: int) -> Message | None:
    if record.commission != commission:
        return Message("The rules give another commission than the recorded one.")
    return None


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
