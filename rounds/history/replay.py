"""Tells a round as a series of steps, which the replay page and the API share."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rounds.core.record import HandRecord, RoundRecord
from rules import SeatResult
from rules.templatetags.points import points, signed_points
from rules.wording import explain_amount, explain_duel, explain_hand, type_name


class Step(NamedTuple):
    # Counted from 1, as in the page's `?step=`.
    number: int
    kind: str
    title: str
    text: str
    # The hand that is turned or compared.
    seat: int | None = None


class ReplayedHand(NamedTuple):
    hand: HandRecord
    result: SeatResult
    # The banker, or the best hand: the one that meets all the others.
    is_centre: bool
    how_paid: str
    turned_at: int
    # The step that compares it with the centre; 0 for the centre itself.
    compared_at: int


class Replay(NamedTuple):
    steps: list[Step]
    hands: list[ReplayedHand]

    def story_of(self, replayed: ReplayedHand) -> list[str]:
        """The sentences about one hand: what it is, how it compared, and what it was paid."""
        numbers = replayed.turned_at, replayed.compared_at
        return [*(self.steps[number - 1].text for number in numbers if number), replayed.how_paid]


def replay_of(record: RoundRecord) -> Replay:
    rules = record.rules.rule_set
    settlement = record.explained()
    results = {hand.seat: result for hand, result in zip(record.hands, settlement.hands, strict=True)}
    centre = record.hands[settlement.centre]
    steps: list[Step] = []

    def add(kind: str, title: str, text: str, seat: int | None = None) -> int:
        steps.append(Step(len(steps) + 1, kind, title, text, seat))
        return len(steps)

    add("bets", _("Bets"), _bets(record, centre))
    add("deal", _("Deal"), _("Five cards each, face down."))
    turned, compared = {}, {}
    # As at a real table, the banker shows last.
    for hand in sorted(record.hands, key=lambda hand: hand.banker):
        title = _("%(player)s shows %(type)s") % {"player": hand.name, "type": type_name(hand.type)}
        turned[hand.seat] = add(
            "reveal", title, explain_hand(results[hand.seat].classification, rules), hand.seat
        )
    for hand in record.hands:
        if duel := results[hand.seat].duel:
            title = _("%(player)s against %(banker)s") % {"player": hand.name, "banker": centre.name}
            reason = explain_duel(duel, rules, banker=centre.name, player=hand.name)
            compared[hand.seat] = add("compare", title, reason, hand.seat)
    add("payout", pgettext("replay step", "Payout"), _payout(record))

    hands = [
        ReplayedHand(
            hand,
            results[hand.seat],
            hand is centre,
            explain_amount(results[hand.seat], bet=hand.bet, bid=record.bid, rules=rules),
            turned[hand.seat],
            compared.get(hand.seat, 0),
        )
        for hand in record.hands
    ]
    return Replay(steps, hands)


def _bets(record: RoundRecord, centre: HandRecord) -> str:
    staked = sum(hand.stake for hand in record.hands)
    if not staked:
        return _("No bets were recorded, so this round is only judged.")
    if not centre.banker:
        return _("There is no banker: the best hand beats all the rest. %(total)s points are bet.") % {
            "total": points(staked)
        }
    return _("%(banker)s holds the bank at ×%(bid)s. The players bet %(total)s points in all.") % {
        "banker": centre.name,
        "bid": record.bid,
        "total": points(staked),
    }


def _payout(record: RoundRecord) -> str:
    values = {
        "dues": _(", ").join(f"{hand.name} {signed_points(hand.due)}" for hand in record.hands),
        "commission": points(record.commission),
    }
    if record.commission:
        return _("By the rules: %(dues)s, after %(commission)s in commission.") % values
    return _("By the rules: %(dues)s.") % values
