from collections.abc import Iterator

from django.utils.translation import gettext as _

from rules import Outcome, RuleSet, SeatResult, format_amount
from rules.engine.labels import value_label
from rules.engine.messages import join_sentences
from rules.templatetags.points import points
from rules.wording.hands import type_name


def explain_amount(result: SeatResult, *, bet: int | None, bid: int, rules: RuleSet) -> str:
    """How a hand's due came about, a sentence a step. `bet` is the hand's own, in hundredths."""
    if result.duel is None:
        steps = list(_centre_steps(result, rules))
    elif result.outcome == Outcome.PUSH:
        steps = [_("A push: nothing is paid.")]
    elif not bet:
        steps = [_("No bet was placed, so nothing is paid.")]
    else:
        winner = result.duel.player if result.outcome == Outcome.WIN else result.duel.banker
        steps = [_stake(result, bet, bid, type_name(winner.type)), *_cuts(result, rules)]
    if result.commission:
        steps.append(
            _("The house takes %(commission)s as its %(percent)s commission, which leaves %(due)s.")
            % {
                "commission": points(result.commission),
                "percent": value_label("commission_percent", format_amount(rules.commission_rate)),
                "due": points(result.due),
            }
        )
    return join_sentences(steps)


def _stake(result: SeatResult, bet: int, bid: int, winning_type: str) -> str:
    if result.full > 0 and bid > 1:
        sentence = _("Wins %(amount)s: bet %(bet)s × bid %(bid)s × %(multiplier)s for %(type)s.")
    elif result.full > 0:
        sentence = _("Wins %(amount)s: bet %(bet)s × %(multiplier)s for %(type)s.")
    elif bid > 1:
        sentence = _(
            "Loses %(amount)s: bet %(bet)s × bid %(bid)s × %(multiplier)s for the winner's %(type)s."
        )
    else:
        sentence = _("Loses %(amount)s: bet %(bet)s × %(multiplier)s for the winner's %(type)s.")
    return sentence % {
        "amount": points(abs(result.full)),
        "bet": points(bet),
        "bid": bid,
        "multiplier": result.multiplier,
        "type": winning_type,
    }


def _cuts(result: SeatResult, rules: RuleSet) -> Iterator[str]:
    if result.capped != result.full:
        yield _("Their own balance caps that at %(amount)s.") % {"amount": points(abs(result.capped))}
    if result.shared == result.capped:
        return
    pro_rata = rules.cap == "pro_rata"
    if result.full > 0 and pro_rata:
        sentence = _("The banker cannot cover every win, so winners share in proportion: %(amount)s.")
    elif result.full > 0:
        sentence = _("The banker cannot cover every win, so winners are paid in seat order: %(amount)s.")
    elif pro_rata:
        sentence = _("The winner's balance caps the win, so losers pay in proportion: %(amount)s.")
    else:
        sentence = _("The winner's balance caps the win, so losers pay in seat order: %(amount)s.")
    yield sentence % {"amount": points(abs(result.shared))}


def _centre_steps(result: SeatResult, rules: RuleSet) -> Iterator[str]:
    if result.capped == 0:
        sentence = _("Neither gains nor loses against the other hands together.")
    elif not rules.has_banker:
        sentence = _("As the best hand, collects %(amount)s from the others.")
    elif result.capped > 0:
        sentence = _("Gains %(amount)s: what the losers pay, less what the winners are owed.")
    else:
        sentence = _("Loses %(amount)s: what the winners are owed, less what the losers pay.")
    yield sentence % {"amount": points(abs(result.capped))}
    if result.shared == result.capped:
        return
    values = {"limit": points(result.limit or 0), "amount": points(abs(result.shared))}
    if result.limit == abs(result.shared):
        yield _("Their own balance caps that at %(amount)s.") % values
    elif result.shared > 0:
        yield (
            _("Capped at their balance of %(limit)s, with shares rounded down, they gain %(amount)s.")
            % values
        )
    else:
        yield (
            _("Capped at their balance of %(limit)s, with shares rounded down, they lose %(amount)s.")
            % values
        )
