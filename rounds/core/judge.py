"""Judges a draft, and tells whether it repeats a round that is already recorded."""

from collections.abc import Iterable

from rounds.core.draft import Draft, DraftHand, Fault, Refused
from rounds.core.record import HandRecord, RoundRecord
from rules import RulesError
from rules.engine import ENGINE_VERSION
from rules.engine.amounts import check_amount
from rules.engine.messages import Message, quote
from rules.engine.settle import settle_checked


def judge(draft: Draft) -> RoundRecord | Refused:
    """Add our own types, outcomes and dues to a draft. It is refused only if an amount passes the limit."""
    try:
        settlement = settle_checked(draft.hands, draft.rules.rule_set, draft.bid)
        hands = []
        overpaid = 0
        for hand, result in zip(draft.hands, settlement.hands, strict=True):
            due = result.due
            original = due if hand.paid is None else hand.paid
            overpaid += original - due
            hands.append(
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
                    type=result.type,
                    outcome=result.outcome.value if result.outcome else "",
                    due=due,
                    limit=result.limit,
                    original=original,
                    net=original,
                )
            )
        centre = hands[settlement.centre]
        if centre.paid is None:
            centre.original = centre.net = check_amount(centre.due - overpaid)
    except RulesError as error:
        return draft.refused(Fault.of(error, "hands"))
    return RoundRecord(
        ref=draft.ref,
        played_at=draft.played_at,
        table=draft.table,
        rules=draft.rules,
        bid=draft.bid,
        hands=hands,
        commission=settlement.commission,
        engine=ENGINE_VERSION,
        dealt=draft.dealt,
        rules_named=draft.rules_named,
        raw=draft.raw,
    )


def judge_all(rounds: Iterable[Draft | RoundRecord | Refused]) -> list[RoundRecord | Refused]:
    """Judge the drafts in a batch. Refusals and rounds that are already judged pass through."""
    return [judge(round_) if isinstance(round_, Draft) else round_ for round_ in rounds]


def conflict(draft: Draft | RoundRecord, held: RoundRecord) -> Fault | None:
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
    return Fault("conflict", cause, "ref")


def _first_difference(draft: Draft | RoundRecord, held: RoundRecord) -> str | None:
    for field in ("played_at", "table", "bid", "dealt"):
        # An export of a dealt round comes back without its deal, and is still that round.
        if getattr(draft, field) not in (getattr(held, field), None):
            return field
    if draft.rules_named and draft.rules.rule_set != held.rules.rule_set:
        return "rules"
    new = {hand.player: _content(hand) for hand in draft.hands}
    old = {hand.player: _content(hand) for hand in held.hands}
    if new.keys() != old.keys():
        return "player"
    if new != old:
        return next(
            field for player in new for field in new[player] if new[player][field] != old[player][field]
        )
    # Seat order decides who is paid first under a cap, and nothing otherwise.
    if held.rules.rule_set.cap != "none" and list(new) != list(old):
        return "seat"
    return None


def _content(hand: DraftHand | HandRecord) -> dict[str, object]:
    return {
        "banker": hand.banker,
        "cards": frozenset(hand.cards),
        # For a banker, a bet of zero and no bet say the same.
        "bet": hand.bet or None,
        "balance": hand.balance,
        "claimed_type": hand.claimed_type,
        "paid": hand.paid,
    }
