"""Whether a round's results follow from its cards, and its cards from its seeds."""

from rounds.core.engines import settle_with
from rounds.core.record import RoundRecord
from rounds.core.results import results_of
from rounds.proofs.shuffle import deal_hands, opens
from rules import RulesError
from rules.engine.messages import Message
from rules.engine.table import table_faults


def result_fault(record: RoundRecord) -> Message | None:
    """Judge the round again, with the engine that judged it first."""
    hands, rules = record.hands, record.rules.rule_set
    bid = 1 if record.bid is None and record.partial else record.bid or 0
    try:
        for fault in table_faults(
            hands, rules, bid, partial=record.partial, hands_missing=record.hands_missing
        ):
            raise fault
        settlement = settle_with(record.engine, hands, record)
        dues, grosses, originals, commission = results_of(hands, settlement, rules)
    except RulesError as error:
        if error.code == "unsupported":
            return Message("This round cannot be checked. %(cause)s", cause=error.message)
        return Message("This round cannot have happened: %(cause)s", cause=error.message)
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
            return Message(
                "The rules give seat %(seat)s another result than the recorded one.", seat=hand.seat
            )
    for hand, original in zip(hands, originals, strict=True):
        if hand.original != original:
            return Message("The settlement of seat %(seat)s is not what was paid.", seat=hand.seat)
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
