"""Whether a round's results follow from its cards, and its cards from its seeds."""

from rounds.core.record import RoundRecord
from rounds.proofs.shuffle import deal_hands, opens
from rules import RulesError, settle
from rules.engine.messages import Message


def result_fault(record: RoundRecord) -> Message | None:
    try:
        settlement = settle(record.hands, record.rules.rule_set, record.bid)
    except RulesError as error:
        return Message("This round cannot have happened: %(cause)s", cause=error.message)
    # The centre, unless its own payout was reported, took the other side of what the rest were overpaid.
    centre = record.hands[settlement.centre]
    overpaid = 0
    for hand, result in zip(record.hands, settlement.hands, strict=True):
        due = result.due
        if (
            hand.due != due
            or hand.type != result.classification.type
            or hand.outcome != (result.outcome or "")
            or hand.limit != result.limit
        ):
            return Message(
                "The rules give seat %(seat)s another result than the recorded one.", seat=hand.seat
            )
        if hand.paid is not None:
            overpaid += hand.paid - due
    for hand in record.hands:
        original = hand.paid
        if original is None:
            original = hand.due - overpaid if hand is centre else hand.due
        if hand.original != original:
            return Message("The settlement of seat %(seat)s is not what was paid.", seat=hand.seat)
    if record.commission != settlement.commission:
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
