"""The amounts of a round of shared hands, in words. No sentence names or shows another bettor."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from rules import Bet, Outcome, Payoff, RuleSet, SeatResult, Settlement
from rules.engine.labels import kind_label, value_label
from rules.engine.messages import join_sentences
from rules.templatetags.points import points, signed_points
from rules.wording.amounts import describe_range, explain_amount
from rules.wording.hands import type_name


def explain_due(settlement: Settlement, position: int, rules: RuleSet) -> str:
    """How the due of one of the settlement's `seats` came about. A box has none."""
    if settlement.bettors is None:
        hand = settlement.hands[position]
        return explain_amount(hand, bet=hand.staked, bid=settlement.bid, rules=rules)
    return explain_payoff(settlement.seats[position], rules)


def explain_bet(bet: Bet, hands: Sequence[SeatResult], rules: RuleSet) -> str:
    """What one bet won or lost before commission. `hands` are the settlement's."""
    box = hands[bet.seat - 1]
    assert box.duel
    won, multiplier = box.outcome == Outcome.WIN, abs(box.pays(bet.kind, rules))
    if box.outcome == Outcome.PUSH:
        sentence = _("%(box)s is a push: nothing is paid.")
    elif bet.bet is None and won:
        sentence = _("%(box)s wins, but the log does not give the bet.")
    elif bet.bet is None:
        sentence = _("%(box)s loses, but the log does not give the bet.")
    elif won:
        sentence = _("%(box)s wins %(amount)s: bet %(bet)s × %(multiplier)s for %(type)s.")
    else:
        sentence = _("%(box)s loses %(amount)s: bet %(bet)s × %(multiplier)s for the banker's %(type)s.")
    return sentence % {
        "box": box_name(bet.seat, bet.kind),
        "amount": points((bet.bet or 0) * multiplier),
        "bet": points(bet.bet or 0),
        "multiplier": multiplier,
        "type": type_name(box.type if won else box.duel.banker.type),
    }


def box_name(seat: int, kind: str = "") -> str:
    if kind:
        return _("Seat %(seat)s (%(kind)s)") % {"seat": seat, "kind": kind_label(kind)}
    return _("Seat %(seat)s") % {"seat": seat}


def explain_payoff(payoff: Payoff, rules: RuleSet) -> str:
    """How a bettor's or the banker's bets add up to their due."""
    return join_sentences(_steps(payoff, rules))


def _steps(payoff: Payoff, rules: RuleSet) -> Iterator[str]:
    if payoff.due is None:
        yield _("The log does not give every bet, so the amount is unknown.")
        if payoff.due_range == (None, None):
            yield _("Any result is possible.")
        else:
            yield _("The rules allow %(range)s.") % {"range": describe_range(payoff.due_range)}
        return
    yield _("Won %(won)s and lost %(lost)s, which makes %(result)s.") % {
        "won": points(payoff.won),
        "lost": points(payoff.lost),
        "result": signed_points(payoff.won - payoff.lost),
    }
    if payoff.commission:
        yield _("The house takes %(commission)s as commission on %(basis)s, which leaves %(due)s.") % {
            "commission": points(payoff.commission),
            "basis": value_label("commission_on", rules.commission_on),
            "due": signed_points(payoff.due),
        }
