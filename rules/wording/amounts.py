"""How a due came about, in words. No sentence names or shows another bettor."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from rules import Bet, Outcome, Payoff, RuleSet, SeatResult, Settlement, format_amount
from rules.engine.amounts import ANY_AMOUNT, Range
from rules.engine.commission import band_for
from rules.engine.labels import band_label, kind_label, value_label
from rules.engine.messages import join_sentences
from rules.engine.payouts import Doubt
from rules.templatetags.points import points, signed_points
from rules.wording.hands import type_name


def explain_amount(result: SeatResult, *, bid: int | None, rules: RuleSet) -> str:
    """How a hand's due came about, a sentence a step."""
    if result.bounds:
        steps = [*_stake(result, bid)] if result.doubt is Doubt.CAP and result.staked and bid else []
        steps += _doubt(result, rules), _bounds(result.bounds, before_commission=bool(rules.bands))
    elif result.duel is None:
        steps = list(_centre_steps(result, rules))
    elif result.outcome == Outcome.PUSH:
        steps = [_("A push: nothing is paid.")]
    elif not result.staked or not bid:
        steps = [_("No bet was placed, so nothing is paid.")]
    else:
        steps = [*_stake(result, bid), *_centres_cut(result, rules)]
    if result.commission:
        steps.append(_commission(result, rules))
    return join_sentences(steps)


def describe_range(amounts: Range) -> str:
    """A few words that can stand where an amount would, such as “0 to +20”."""
    low, high = (None if bound is None else signed_points(bound) for bound in amounts)
    if low and high:
        return low if low == high else _("%(low)s to %(high)s") % {"low": low, "high": high}
    if low:
        return _("%(amount)s or more") % {"amount": low}
    return _("%(amount)s or less") % {"amount": high} if high else _("unknown")


def _doubt(result: SeatResult, rules: RuleSet) -> str:
    if result.doubt is Doubt.HANDS and rules.has_banker:
        return _("The amount is unknown, because some of the banker's opponents are not in the log.")
    return {
        Doubt.STAKE: _("The log does not give the bet, so the amount is unknown."),
        Doubt.BID: _("The log does not give the bid, so the amount is unknown."),
        Doubt.CAP: _("A balance may have cut that, and the log does not show by how much."),
        Doubt.HANDS: _("The amount is unknown, because a hand that is not in the log may be the best."),
        Doubt.DUELS: _("The amount is unknown, because it depends on every other hand's."),
    }[result.doubt or Doubt.DUELS]


def _bounds(bounds: Range, *, before_commission: bool = False) -> str:
    if bounds == ANY_AMOUNT:
        return _("Any result is possible.")
    if before_commission:
        return _("Before commission, the rules allow %(range)s.") % {"range": describe_range(bounds)}
    return _("The rules allow %(range)s.") % {"range": describe_range(bounds)}


def _commission(result: SeatResult, rules: RuleSet) -> str:
    values = {"commission": points(result.commission), "due": points(result.amount - result.commission)}
    if rules.commission_rate:
        percent = value_label("commission_percent", format_amount(rules.commission_rate))
        sentence = _("The house takes %(commission)s as its %(percent)s commission, which leaves %(due)s.")
        return sentence % {**values, "percent": percent}
    band = rules.options["commission_bands"][rules.bands.index(band_for(result.amount, rules))]
    sentence = _("The commission is %(band)s, so the house takes %(commission)s, which leaves %(due)s.")
    return sentence % {**values, "band": band_label(band)}


def _stake(result: SeatResult, bid: int) -> Iterator[str]:
    assert result.duel
    winner = result.duel.player if result.outcome == Outcome.WIN else result.duel.banker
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
    yield sentence % {
        "amount": points(abs(result.full)),
        "bet": points(result.staked),
        "bid": bid,
        "multiplier": result.multiplier,
        "type": type_name(winner.type),
    }
    if result.capped != result.full:
        yield _("Their own balance caps that at %(amount)s.") % {"amount": points(abs(result.capped))}


def _centres_cut(result: SeatResult, rules: RuleSet) -> Iterator[str]:
    if result.amount == result.capped:
        return
    if result.full > 0:
        pro_rata = _("The banker cannot cover every win, so winners share in proportion: %(amount)s.")
        in_order = _("The banker cannot cover every win, so winners are paid in seat order: %(amount)s.")
    elif rules.caps_takings:
        pro_rata = _(
            "The banker may collect no more than their balance, so losers pay in proportion: %(amount)s."
        )
        in_order = _(
            "The banker may collect no more than their balance, so losers pay in seat order: %(amount)s."
        )
    else:
        pro_rata = _("The winner's balance caps the win, so losers pay in proportion: %(amount)s.")
        in_order = _("The winner's balance caps the win, so losers pay in seat order: %(amount)s.")
    yield (pro_rata if rules.cap == "pro_rata" else in_order) % {"amount": points(abs(result.amount))}


def _centre_steps(result: SeatResult, rules: RuleSet) -> Iterator[str]:
    if not result.won and not result.lost:
        sentence = _("Neither gains nor loses against the other hands together.")
    elif not rules.has_banker:
        sentence = _("As the best hand, collects %(amount)s from the others.")
    elif not result.lost:
        sentence = _("Gains %(amount)s from the losers, and has no winner to pay.")
    elif not result.won:
        sentence = _("Loses %(amount)s to the winners, and has no loser to collect from.")
    elif result.capped > 0:
        sentence = _("Gains %(amount)s: %(takings)s from the losers, less %(claims)s to the winners.")
    elif result.capped < 0:
        sentence = _("Loses %(amount)s: %(claims)s to the winners, less %(takings)s from the losers.")
    else:
        sentence = _("Comes out even: %(takings)s from the losers, and %(claims)s to the winners.")
    sides = {"takings": points(result.won), "claims": points(result.lost)}
    yield sentence % {"amount": points(abs(result.capped)), **sides}
    if result.amount == result.capped:
        return
    values = {"limit": points(result.limit or 0), "amount": points(abs(result.amount))}
    if rules.caps_takings:
        yield _(
            "Their balance of %(limit)s caps both what they collect and what they lose, "
            "which makes their result %(result)s."
        ) % {**values, "result": signed_points(result.amount)}
    elif result.limit == abs(result.amount):
        yield _("Their own balance caps that at %(amount)s.") % values
    else:
        gain = _("Capped at their balance of %(limit)s, with shares rounded down, they gain %(amount)s.")
        loss = _("Capped at their balance of %(limit)s, with shares rounded down, they lose %(amount)s.")
        yield (gain if result.amount > 0 else loss) % values


def explain_due(settlement: Settlement, position: int, rules: RuleSet) -> str:
    """How the due of one of the settlement's `seats` came about. A box has none."""
    if settlement.bettors is None:
        return explain_amount(settlement.hands[position], bid=settlement.bid, rules=rules)
    return explain_payoff(settlement.seats[position], rules)


def explain_bet(bet: Bet, box: SeatResult, rules: RuleSet) -> str:
    """What one bet on this box won or lost before commission."""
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
    if payoff.due is None:
        unknown = _("The log does not give every bet, so the amount is unknown.")
        return join_sentences([unknown, _bounds(payoff.due_range)])
    sentences = [_("Won %(won)s and lost %(lost)s, which makes %(result)s.")]
    if payoff.commission:
        sentences.append(
            _("The house takes %(commission)s as commission on %(basis)s, which leaves %(due)s.")
        )
    return join_sentences(sentences) % {
        "won": points(payoff.won),
        "lost": points(payoff.lost),
        "result": signed_points(payoff.won - payoff.lost),
        "commission": points(payoff.commission),
        "basis": value_label("commission_on", rules.commission_on),
        "due": signed_points(payoff.due),
    }
