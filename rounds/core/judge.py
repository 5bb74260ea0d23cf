"""Judges a draft, and tells whether it repeats a round that is already recorded."""

from collections import Counter
from collections.abc import Iterable

from rounds.core.draft import Draft, DraftBettor, DraftHand, Flaw, Refused
from rounds.core.engines import settle_with
from rounds.core.record import BettorRecord, HandRecord, RoundRecord, least_entry_version
from rounds.core.results import results_of
from rounds.core.shared import JudgedSeats, judge_shared
from rules import RulesError
from rules.engine import ENGINE_VERSION
from rules.engine.messages import Message, quote
from rules.engine.settle import Outcome

_OUTCOMES = {None: ""} | {outcome: outcome.value for outcome in Outcome}


def judge(draft: Draft) -> RoundRecord | Refused:
    """Add our own types, outcomes and dues to a draft. It is refused only if an amount passes the limit."""
    try:
        hands, bettors, commission = (
            judge_shared(draft, ENGINE_VERSION) if draft.shared else _judge_table(draft)
        )
    except RulesError as error:
        return draft.refused(Flaw.of(error, "bettors" if draft.shared else "hands"))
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
        entry_version=least_entry_version(hands, draft),
        shared=draft.shared,
        bettors=bettors,
    )


def _judge_table(draft: Draft) -> JudgedSeats:
    settlement = settle_with(ENGINE_VERSION, draft.hands, draft)
    dues, grosses, originals, commission = results_of(draft.hands, settlement, draft.rules.rule_set)
    hands = [
        HandRecord(
            seat=hand.seat,
            player=hand.player,
            display_name=hand.display_name,
            robot=hand.robot,
            banker=hand.banker,
            cards=hand.cards,
            bet=hand.bet,
            balance=hand.balance,
            claimed_type=hand.claimed_type,
            paid=hand.paid,
            tax=hand.tax,
            type=result.type,
            outcome=_OUTCOMES[result.outcome],
            due=due,
            gross_low=gross.low,
            gross_high=gross.high,
            limit=result.limit,
            limit_unknown=result.limit_unknown,
            original=original,
            net=original,
        )
        for hand, result, due, gross, original in zip(
            draft.hands, settlement.hands, dues, grosses, originals, strict=True
        )
    ]
    return JudgedSeats(hands, (), commission)


def judge_all(rounds: Iterable[Draft | RoundRecord | Refused]) -> list[RoundRecord | Refused]:
    """Judge the drafts in a batch. Refusals and rounds that are already judged pass through."""
    return [judge(round_) if isinstance(round_, Draft) else round_ for round_ in rounds]


def conflict(draft: Draft | RoundRecord, held: RoundRecord) -> Flaw | None:
    """The fault in sending this round under the ref of `held`, or None if it is the same round again."""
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
    for field in ("played_at", "table", "partial", "bid"):
        if getattr(draft, field) != getattr(held, field):
            return field
    if draft.shared != held.shared:
        return "bettors"
    if draft.hands_missing != held.hands_missing:
        return "hands_dealt"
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
    return record.shared or record.rules.rule_set.cap != "none"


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
