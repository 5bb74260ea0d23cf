"""Whether a round's results follow from its cards, and its cards from its seeds."""

from rounds.core.judge import amounts_of, results_of, verdict_of
from rounds.core.record import HandRecord, RoundRecord
from rounds.proofs.shuffle import deal_hands, opens
from rules import RulesError
from rules.engine.messages import Message
from rules.engine.table import round_flaws


def result_problem(record: RoundRecord) -> Message | None:
    """Judge the round again, with the engine that judged it first."""
    bid = 1 if record.bid is None and record.partial else record.bid or 0
    hands, rules, missing = record.hands, record.rules.rule_set, record.hands_missing
    try:
        for flaw in round_flaws(
            hands, rules, bid, record.bets, partial=record.partial, hands_missing=missing
        ):
            raise flaw.error
        verdicts, amounts, commission = results_of(record, record.engine)
    except RulesError as error:
        if error.code == "unsupported":
            return Message("This round cannot be checked. %(cause)s", cause=error.message)
        return Message("This round cannot have happened: %(cause)s", cause=error.message)
    for position, hand in enumerate(hands):
        if verdict_of(hand) != verdicts[position]:
            return _another_result(hand.seat)
    # In a receipt's round the totals may be sealed, or count bettors who are.
    lacks_totals = record.bettors_hidden > 0 or record.totals_hidden
    for position, seat in enumerate(record.seats):
        if amounts_of(seat) == amounts[position]:
            continue
        if isinstance(seat, HandRecord) and lacks_totals:
            # A box's total can only be held against the bets that are shown.
            if not seat.amounts_hidden and seat.stake < (amounts[position][0] or 0):
                return _another_result(seat.seat)
        elif amounts_of(seat)[:-1] != amounts[position][:-1]:
            return _another_result(seat.seat)
        else:
            return Message("The settlement of seat %(seat)s is not what was paid.", seat=seat.seat)
    if record.commission != commission and not lacks_totals:
        return Message("The rules give another commission than the recorded one.")
    return None


def _another_result(seat: int) -> Message:
    return Message("The rules give seat %(seat)s another result than the recorded one.", seat=seat)


def deal_problem(record: RoundRecord) -> Message | None:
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
