"""Judges a draft, and tells whether it repeats a round that is already recorded."""

from collections import Counter
from collections.abc import Iterable

from rounds.core.draft import Draft, DraftBettor, DraftHand, Flaw, Refused
from rounds.core.record import (
    SEALED_TOTALS,
    BettorRecord,
    HandRecord,
    RoundRecord,
    least_entry_version,
)
from rounds.core.results import Amounts, Verdict, results_of
from rules import RulesError
from rules.engine import ENGINE_VERSION
from rules.engine.messages import Message, quote

# What two sendings of a round must agree on, with the field of our JSON form that says it.
_FIELD_NAMES = {
    **{name: name for name in ("played_at", "table", "partial", "bid")},
    "shared": "bettors",
    "hands_missing": "hands_dealt",
}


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
    # Arguments by name would take twice as long. The last is the net, which starts as the original entry.
    who = given.seat, given.player, given.display_name, given.robot, given.banker
    said = given.cards, given.balance, given.claimed_type, given.paid, given.tax
    return HandRecord(*who, *said, *verdict, *amounts, amounts[-1])


def _bettor(seat: int, given: DraftBettor, amounts: Amounts) -> BettorRecord:
    who = seat, given.player, given.display_name, given.robot
    return BettorRecord(*who, given.bets, given.balance, given.paid, given.tax, *amounts, amounts[-1])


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
