"""Whether a round that arrives under a ref we hold is the same round again."""

from rounds.drafts.draft import Draft, DraftHand, Fault
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rules.engine.messages import Message, quote


def conflict(draft: Draft, held: RoundRecord) -> Fault | None:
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


def _first_difference(draft: Draft, held: RoundRecord) -> str | None:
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
