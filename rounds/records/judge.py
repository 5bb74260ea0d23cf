from rounds.drafts.draft import Draft, Fault, Refused
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rules import RulesError
from rules.engine import ENGINE_VERSION
from rules.engine.amounts import check_amount
from rules.engine.settle import settle_checked


def judge(draft: Draft) -> RoundRecord | Refused:
    """The draft with our own types, outcomes and dues; refused only if an amount passes the limit."""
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
                    result.type,
                    result.outcome.value if result.outcome else "",
                    due,
                    result.limit,
                    original,
                    original,
                )
            )
        centre = hands[settlement.centre]
        if centre.paid is None:
            centre.original = centre.net = check_amount(centre.due - overpaid)
    except RulesError as error:
        return draft.refused(Fault.of(error, "hands"))
    return RoundRecord(
        draft.ref,
        draft.played_at,
        draft.table,
        draft.rules,
        draft.bid,
        hands,
        settlement.commission,
        ENGINE_VERSION,
        draft.dealt,
    )
