"""Judges a draft, and tells whether it repeats a round that is already recorded."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from rounds.core.draft import Draft, DraftBettor, DraftHand, Flaw, Refused
from rounds.core.engines import Terms, settle_under
from rounds.core.record import SEALED_TOTALS, BettorRecord, HandRecord, RoundRecord, least_entry_version
from rules import HandType, Outcome, RulesError
from rules.engine import ENGINE_VERSION
from rules.engine.amounts import check_amount
from rules.engine.messages import Message, quote
from rules.engine.payouts import WRONG_TAX

# What two sendings of a round must agree on, with the field of our JSON form that says it.
_FIELD_NAMES = {
    **{name: name for name in ("played_at", "table", "partial", "bid")},
    "shared": "bettors",
    "hands_missing": "hands_dealt",
}
_SAID_OF_A_HAND = ("banker", "cards", "bet", "balance", "claimed_type", "paid", "tax")


# What the rules add to a hand, and to any seat: `HandRecord` and `Stake` say what each field means. They are
# plain tuples, because judging and the audit both make them for every seat of every round.
verdict_of = attrgetter("type", "outcome", "limit", "limit_unknown")
amounts_of = attrgetter("bet", "due", "gross_low", "gross_high", "due_low", "due_high", "original")
Verdict = tuple[HandType, str, int | None, bool]
Amounts = tuple[int | None, int | None, int | None, int | None, int | None, int | None, int]

_OUTCOMES = {None: ""} | {outcome: outcome.value for outcome in Outcome}


def results_of(round_: Terms, engine: int) -> tuple[list[Verdict], list[Amounts], int]:
    """Each hand's verdict, each seat's amounts, and as much of the commission as is known.

    Only what the game reported is read from `round_`.
    """
    rules = round_.rules.rule_set
    settlement = settle_under(rules, round_, engine)
    verdicts = [
        (hand.classification.type, _OUTCOMES[hand.outcome], hand.limit, hand.limit_unknown)
        for hand in settlement.hands
    ]
    if settlement.bettors is None:
        bets = [hand.bet for hand in round_.hands]
    else:
        bets = [None if hand.banker else hand.staked for hand in settlement.hands]
        bets += [check_amount(sum(bet.bet or 0 for bet in bettor.bets)) or None for bettor in round_.bettors]

    amounts: list[Amounts] = []
    seats, commission, overdrawn = round_.seats, settlement.commission, 0
    for position, payoff in enumerate(settlement.seats):
        seat = seats[position]
        paid, tax, due = seat.paid, seat.tax, payoff.due
        gross_low = gross_high = due_low = due_high = None
        # Nearly every seat is paid exactly its due, and needs no closer look.
        if tax is not None or due is None or (paid is not None and paid != due):
            check = payoff.check(paid, tax, rules)
            due = check.due.exact
            overdrawn += check.overdrawn
            if due is None or tax is not None:
                gross_low, gross_high = payoff.gross
            if due is None and settlement.bettors is not None:
                due_low, due_high = payoff.due_range
            if payoff.bounds and tax and rules.bands and WRONG_TAX not in check.findings:
                commission = check_amount(commission + tax)
        original = (due or 0) if paid is None else paid
        amounts.append((bets[position], due, gross_low, gross_high, due_low, due_high, original))

    # A centre whose payout was not reported is taken to have paid whatever the others got too much.
    centre = settlement.centre
    if overdrawn and seats[centre].paid is None and amounts[centre][1] is not None and not round_.house_banks:
        amounts[centre] = (*amounts[centre][:-1], check_amount(amounts[centre][-1] - overdrawn))
    return verdicts, amounts, commission


def judge(draft: Draft) -> RoundRecord | Refused:
    """Add our own types, outcomes and dues to a draft. It is refused only if an amount passes the limit."""
    try:
        verdicts, amounts, commission = results_of(draft, ENGINE_VERSION)
    except RulesError as error:
        return draft.refused(Flaw.of(error, "bettors" if draft.bettors else "hands"))
    hands = list(map(_hand, draft.hands, verdicts, amounts))
    bettors = [
        _bettor(place + 1, bettor, amounts[place]) for place, bettor in enumerate(draft.bettors, len(hands))
    ]
    return RoundRecord(
        draft.ref,
        draft.played_at,
        draft.table,
        draft.rules,
        draft.bid,
        hands,
        commission,
        ENGINE_VERSION,
        draft.dealt,
        rules_named=draft.rules_named,
        raw=draft.raw,
        partial=draft.partial,
        hands_missing=draft.hands_missing,
        entry_version=SEALED_TOTALS if bettors else least_entry_version(hands, draft),
        shared=draft.shared,
        bettors=tuple(bettors),
    )


def _hand(given: DraftHand, verdict: Verdict, amounts: Amounts) -> HandRecord:
    # Arguments by name would take twice as long. The net starts as the original entry, and the id as 0.
    said = given.player, given.display_name, given.robot, given.banker, given.balance, given.paid, given.tax
    return HandRecord(given.seat, *said, *amounts, amounts[-1], 0, given.cards, given.claimed_type, *verdict)


def _bettor(seat: int, given: DraftBettor, amounts: Amounts) -> BettorRecord:
    said = given.player, given.display_name, given.robot, False, given.balance, given.paid, given.tax
    return BettorRecord(seat, *said, *amounts, amounts[-1], 0, given.bets)


def judge_all(rounds: Iterable[Draft | RoundRecord | Refused]) -> list[RoundRecord | Refused]:
    """Judge the drafts in a batch. Refusals and rounds that are already judged pass through."""
    return [judge(round_) if isinstance(round_, Draft) else round_ for round_ in rounds]


def conflict(draft: Draft | RoundRecord, held: RoundRecord) -> Flaw | None:
    """The flaw in sending this round under the ref of `held`, or None if it is the same round again."""
    differing = _first_difference(draft, held)
    if differing is None:
        return None
    cause = Message(
        "%(ref)s is already recorded with other content (%(field)s differs). "
        "If that record is a mistake, withdraw it first.",
        ref=quote(draft.ref),
        field=differing,
    )
    return Flaw("conflict", cause, "ref")


def _first_difference(draft: Draft | RoundRecord, held: RoundRecord) -> str | None:
    for attribute, field in _FIELD_NAMES.items():
        if getattr(draft, attribute) != getattr(held, attribute):
            return field
    # An export of a dealt round comes back without its deal, and is still that round.
    if draft.dealt not in (held.dealt, None):
        return "dealt"
    if draft.rules_named and draft.rules.rule_set != held.rules.rule_set:
        return "rules"
    # Release 1.0 ignored `tax`, so a round that is stored without any may be sent again with it.
    with_tax = any(seat.tax is not None for seat in held.seats)
    new, old = _hands_said(draft, with_tax), _hands_said(held, with_tax)
    if new.keys() != old.keys():
        return "player"
    for holder, said in new.items():
        for field, ours, theirs in zip(_SAID_OF_A_HAND, said, old[holder], strict=True):
            if ours != theirs:
                return field
    if seat_order_matters(held) and list(new) != list(old):
        return "seat"
    return None if _bettors_said(draft, with_tax) == _bettors_said(held, with_tax) else "bettors"


def seat_order_matters(record: RoundRecord) -> bool:
    """Bets name their boxes by seat, and under a cap the earlier seats are paid first."""
    return bool(record.boxes) or record.rules.rule_set.cap != "none"


def _hands_said(round_: Draft | RoundRecord, with_tax: bool) -> dict[object, tuple[object, ...]]:
    """`_SAID_OF_A_HAND` for each hand, by its player or, without one, by its cards."""
    said: dict[object, tuple[object, ...]] = {}
    for hand in round_.hands:
        # For a banker, a bet of zero and no bet say the same. A box's bet is only our own sum.
        bet, tax = None if round_.shared else hand.bet or None, with_tax and hand.tax
        cards = frozenset(hand.cards)
        said[hand.player or cards] = hand.banker, cards, bet, hand.balance, hand.claimed_type, hand.paid, tax
    return said


def _bettors_said(round_: Draft | RoundRecord, with_tax: bool) -> Counter[object]:
    return Counter(
        (one.player, frozenset(Counter(one.bets).items()), one.balance, one.paid, with_tax and one.tax)
        for one in round_.bettors
    )
