"""Judges a draft, and tells whether it repeats a round that is already recorded."""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from rounds.core.draft import Draft, DraftBettor, DraftHand, Flaw, Refused
from rounds.core.engines import Terms, settle_under
from rounds.core.record import (
    SEALED_TOTALS,
    BettorRecord,
    HandRecord,
    RoundRecord,
    SeatRecord,
    least_entry_version,
)
from rules import Outcome, RulesError, RuleSet, Settlement
from rules.engine import ENGINE_VERSION
from rules.engine.amounts import check_amount
from rules.engine.messages import Message, quote
from rules.engine.payouts import WRONG_TAX

_OUTCOMES = {None: ""} | {outcome: outcome.value for outcome in Outcome}
# What two sendings of a round must agree on, with the field of our JSON form that says it.
_FIELD_NAMES = {
    **{name: name for name in ("played_at", "table", "partial", "bid")},
    "shared": "bettors",
    "hands_missing": "hands_dealt",
}


class JudgedSeats(NamedTuple):
    hands: list[HandRecord]
    bettors: tuple[BettorRecord, ...]
    commission: int


def judge(draft: Draft) -> RoundRecord | Refused:
    """Add our own types, outcomes and dues to a draft. It is refused only if an amount passes the limit."""
    try:
        hands, bettors, commission = judge_seats(draft, ENGINE_VERSION)
    except RulesError as error:
        return draft.refused(Flaw.of(error, "bettors" if draft.bettors else "hands"))
    return RoundRecord(
        ref=draft.ref,
        played_at=draft.played_at,
        table=draft.table,
        rules=draft.rules,
        bid=draft.bid,
        hands=hands,
        commission=commission,
        engine=ENGINE_VERSION,
        dealt=draft.dealt,
        rules_named=draft.rules_named,
        raw=draft.raw,
        partial=draft.partial,
        hands_missing=draft.hands_missing,
        entry_version=SEALED_TOTALS if bettors else least_entry_version(hands, draft),
        shared=draft.shared,
        bettors=bettors,
    )


def judge_seats(round_: Terms, engine: int) -> JudgedSeats:
    """Only what the game reported is read from `round_`, so the audit judges a record again with this."""
    rules = round_.rules.rule_set
    settlement = settle_under(rules, round_, engine)
    hands = [
        HandRecord(
            hand.seat,
            hand.player,
            hand.display_name,
            hand.robot,
            hand.banker,
            hand.cards,
            hand.bet,
            hand.balance,
            hand.claimed_type,
            hand.paid,
            result.classification.type,
            _OUTCOMES[result.outcome],
            due=0,
            limit=result.limit,
            original=0,
            net=0,
            tax=hand.tax,
            limit_unknown=result.limit_unknown,
        )
        for hand, result in zip(round_.hands, settlement.hands, strict=True)
    ]
    bettors: tuple[BettorRecord, ...] = ()
    if settlement.bettors is not None:
        bettors = tuple(map(_bettor, round_.bettors, count(len(hands) + 1)))
        for hand, result in zip(hands, settlement.hands, strict=True):
            hand.bet = None if hand.banker else result.staked
    commission = _enter_amounts([*hands, *bettors], settlement, rules, round_.house_banks)
    return JudgedSeats(hands, bettors, commission)


def _bettor(given: DraftBettor | BettorRecord, seat: int) -> BettorRecord:
    return BettorRecord(
        seat=seat,
        player=given.player,
        display_name=given.display_name,
        robot=given.robot,
        bets=given.bets,
        bet=check_amount(sum(bet.bet or 0 for bet in given.bets)) or None,
        balance=given.balance,
        paid=given.paid,
        tax=given.tax,
        due=0,
        original=0,
        net=0,
    )


def _enter_amounts(seats: list[SeatRecord], settlement: Settlement, rules: RuleSet, house: bool) -> int:
    """Give each seat the amounts that `Stake` describes. Returns as much of the commission as is known."""
    commission, overdrawn = settlement.commission, 0
    for seat, payoff in zip(seats, settlement.seats, strict=True):
        paid, tax, due = seat.paid, seat.tax, payoff.due
        # Nearly every seat is paid exactly its due, and needs no closer look.
        if tax is not None or due is None or (paid is not None and paid != due):
            check = payoff.check(paid, tax, rules)
            due = check.due.exact
            overdrawn += check.overdrawn
            if due is None or tax is not None:
                seat.gross_low, seat.gross_high = payoff.gross
            if due is None and settlement.bettors is not None:
                seat.due_low, seat.due_high = payoff.due_range
            if payoff.bounds and tax and rules.bands and WRONG_TAX not in check.findings:
                commission += tax
        seat.due = due
        seat.original = seat.net = (due or 0) if paid is None else paid
    # A centre whose payout was not reported is taken to have paid whatever the others got too much.
    centre = seats[settlement.centre]
    if overdrawn and centre.paid is None and centre.due is not None and not house:
        centre.original = centre.net = check_amount(centre.original - overdrawn)
    return check_amount(commission)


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
    new = {_holder(hand): _content(hand, with_tax, held.shared) for hand in draft.hands}
    old = {_holder(hand): _content(hand, with_tax, held.shared) for hand in held.hands}
    if new.keys() != old.keys():
        return "player"
    if new != old:
        return next(
            field for player in new for field in new[player] if new[player][field] != old[player][field]
        )
    if seat_order_matters(held) and list(new) != list(old):
        return "seat"
    new_bettors = Counter(_bettor_content(bettor, with_tax) for bettor in draft.bettors)
    if new_bettors != Counter(_bettor_content(bettor, with_tax) for bettor in held.bettors):
        return "bettors"
    return None


def seat_order_matters(record: RoundRecord) -> bool:
    """Bets name their boxes by seat, and under a cap the earlier seats are paid first."""
    return bool(record.boxes) or record.rules.rule_set.cap != "none"


def _bettor_content(bettor: DraftBettor | BettorRecord, with_tax: bool) -> tuple[object, ...]:
    bets = frozenset(Counter(bettor.bets).items())
    return bettor.player, bets, bettor.balance, bettor.paid, bettor.tax if with_tax else None


def _holder(hand: DraftHand | HandRecord) -> object:
    """What tells a hand from the others in its round: its player, or without one its cards."""
    return hand.player or frozenset(hand.cards)


def _content(hand: DraftHand | HandRecord, with_tax: bool, shared: bool) -> dict[str, object]:
    return {
        "banker": hand.banker,
        "cards": frozenset(hand.cards),
        # For a banker, a bet of zero and no bet say the same. A box's bet is only our own sum.
        "bet": None if shared else hand.bet or None,
        "balance": hand.balance,
        "claimed_type": hand.claimed_type,
        "paid": hand.paid,
        "tax": hand.tax if with_tax else None,
    }
