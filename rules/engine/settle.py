"""Who owes what. All amounts are hundredths of a point.

Every round is hands, and stakes on them. One hand, the centre, meets all the others, and its stake is the
other side of every bet. A seated player has one bet, on their own hand; a bettor has any number, on hands
that nobody holds. What a log leaves out makes a result a range, within which the true one always lies.
"""

from collections.abc import Sequence

from rules.engine.amounts import LARGEST_AMOUNT, Range, check_amount, exactly, other_side_of, sum_of
from rules.engine.classify import classify
from rules.engine.commission import after_commission, basis_of, commission_for
from rules.engine.compare import Winner, duel
from rules.engine.payouts import Doubt, Outcome, Payoff, SeatResult, Settlement
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.table import Bet, Seated, round_flaws

_OUTCOMES = {
    Winner.PLAYER: (Outcome.WIN, 1),
    Winner.BANKER: (Outcome.LOSE, -1),
    Winner.PUSH: (Outcome.PUSH, 0),
}
# No sum of a round's amounts reaches this, so as a balance it cuts nothing.
AMPLE_BALANCE = 100 * LARGEST_AMOUNT


def settle(seats: Sequence[Seated], rules: RuleSet = CLASSIC, bid: int = 1) -> Settlement:
    """Judge and settle a round. Without bets it is only judged, and every due is zero."""
    for flaw in round_flaws(seats, rules, bid):
        raise flaw.error
    return settle_round(seats, rules, bid)


def settle_shared(
    hands: Sequence[Seated], bettors: Sequence[Sequence[Bet]], rules: RuleSet = CLASSIC, *, house: bool = True
) -> Settlement:
    """Judge the hands and settle each bettor's bets. Unless the `house` banks, a player does."""
    for flaw in round_flaws(hands, rules, 1, bettors):
        raise flaw.error
    return settle_round(hands, rules, 1, bettors, house=house)


def settle_round(
    hands: Sequence[Seated],
    rules: RuleSet,
    bid: int | None,
    bettors: Sequence[Sequence[Bet]] | None = None,
    *,
    house: bool = False,
    partial: bool = False,
    hands_missing: int = 0,
) -> Settlement:
    """Settle a round that has no `round_flaws`. With `bettors`, the `house` or a player holds the bank.

    In a `partial` round a bet, a balance or a bid of None is unknown, and whole bettors may be missing.
    A bettor without bets may have backed any hand.
    """
    results, position = _meet_centre(hands, rules)
    centre = results[position]
    stakes: Sequence[Payoff]
    payoffs = None
    if bettors is None:
        stakes = _settle_holders(hands, results, position, rules, bid, partial, hands_missing)
        unseen = Range(None, None) if hands_missing else None
    else:
        # No cap applies, because these games refuse a bet that could not be covered.
        stakes = payoffs = [Payoff(basis=basis_of(rules), bets=bets) for bets in bettors]
        centre.basis = basis_of(rules, banker=True, house=house)
        any_bets = _bounds_of_unknown(results, 0, hands_missing)
        for payoff in payoffs:
            _place_bets(payoff, results, rules, 1)
            if not payoff.bets:
                payoff.leave_open(any_bets, Doubt.STAKE)
        check_amount(max(hand.staked for hand in results))
        check_amount(max(sum(payoff.won for payoff in payoffs), sum(payoff.lost for payoff in payoffs)))
        unseen = any_bets if partial else None
    _take_other_side(centre, stakes, unseen, Doubt.HANDS if hands_missing else Doubt.DUELS)
    commission = _take_commission(centre, stakes, results, rules) if rules.bands else 0
    return Settlement(results, position, commission, bid, payoffs)


def _meet_centre(hands: Sequence[Seated], rules: RuleSet) -> tuple[list[SeatResult], int]:
    """Each hand's type and duel, and the position of the centre: the banker, or else the best hand."""
    results, position = list[SeatResult](), 0
    for hand in hands:
        result = SeatResult(hand.banker)
        result.classification = classify(hand.cards, rules)
        if hand.banker or (
            results
            and not rules.has_banker
            and duel(results[position].classification, result.classification, rules).winner is Winner.PLAYER
        ):
            position = len(results)
        results.append(result)
    centre, multipliers = results[position].classification, rules.multipliers
    for result in results:
        if result.classification is not centre:
            result.duel = met = duel(centre, result.classification, rules)
            result.outcome, sign = _OUTCOMES[met.winner]
            result.gain = sign * multipliers[met.player.type if sign > 0 else centre.type]
    return results, position


def _settle_holders(
    hands: Sequence[Seated],
    results: list[SeatResult],
    position: int,
    rules: RuleSet,
    bid: int | None,
    partial: bool,
    hands_missing: int,
) -> list[SeatResult]:
    """Settle each player's bet on their own hand, up to the commission. Returns all but the centre."""
    centre, others = results[position], results[:position] + results[position + 1 :]
    # What a partial round does not give is unknown. A whole round has no such bet, and no such limit.
    no_bet, no_balance = (None, None) if partial else (0, AMPLE_BALANCE)
    capped = rules.cap != "none"
    winner_may_be_missing = hands_missing and not rules.has_banker
    if not rules.has_banker and not hands_missing:
        centre.outcome = Outcome.WIN
    for seat, hand in enumerate(hands, 1):
        result = results[seat - 1]
        if result is centre:
            continue
        result.bets = ((seat, hand.bet or no_bet, ""),)
        _place_bets(result, results, rules, bid)
        if result.bounds:
            continue
        if winner_may_be_missing and result.outcome is not Outcome.PUSH:
            result.leave_open(_loss_to_a_hand_from(centre, result.staked, rules), Doubt.HANDS)
        elif capped:
            _cap_by_own_balance(result, no_balance if hand.balance is None else hand.balance, rules)
    if capped:
        balance = no_balance if hands[position].balance is None else hands[position].balance
        # What the missing hands took of the centre's balance is unknown.
        _cap_by_centre(centre, others, None if hands_missing else balance, rules)
    return others


def _place_bets(stake: Payoff, hands: list[SeatResult], rules: RuleSet, bid: int | None) -> None:
    unknown = []
    for seat, points, kind in stake.bets:
        hand = hands[seat - 1]
        hand.staked += points or 0
        if points is None or bid is None:
            unknown.append(hand)
            continue
        amount = points * bid * (hand.pays(kind, rules) if kind else hand.gain)
        if amount > 0:
            stake.won += amount
        else:
            stake.lost -= amount
    check_amount(stake.won if stake.won > stake.lost else stake.lost)
    stake.full = stake.capped = stake.amount = stake.won - stake.lost
    if unknown:
        doubt = Doubt.STAKE if any(points is None for _seat, points, _kind in stake.bets) else Doubt.BID
        stake.leave_open(_bounds_of_unknown(unknown, stake.amount), doubt)


def _bounds_of_unknown(backed: list[SeatResult], known: int, hands_missing: int = 0) -> Range:
    """A `known` amount, with what unknown bets on these hands, and on any that are missing, may add."""
    outcomes = {hand.outcome for hand in backed}
    return Range(
        None if hands_missing or Outcome.LOSE in outcomes else known,
        None if hands_missing or Outcome.WIN in outcomes else known,
    )


def _loss_to_a_hand_from(best_seen: SeatResult, bet: int, rules: RuleSet) -> Range:
    """What a bet loses to the best hand of the table, which is at least as good as the best one seen."""
    possible = rules.ladder[rules.strengths[best_seen.type] :]
    multipliers = [rules.multipliers[hand_type] for hand_type in possible]
    loss = Range(-bet * max(multipliers), -bet * min(multipliers))
    return loss if rules.cap == "none" else loss.reaching_zero()


def _take_other_side(centre: Payoff, stakes: Sequence[Payoff], unseen: Range | None, doubt: Doubt) -> None:
    """The centre pays what the others win, and collects what they lose. `unseen` is for those left out."""
    is_open = unseen is not None
    for stake in stakes:
        centre.won += stake.lost
        centre.lost += stake.won
        centre.full -= stake.full
        centre.amount -= stake.amount
        if stake.bounds:
            is_open = True
    centre.capped = centre.won - centre.lost
    if is_open:
        bounds = other_side_of([unseen or exactly(0), *(stake.gross for stake in stakes)])
        centre.leave_open(bounds, doubt)
    check_amount(centre.amount)


def _take_commission(
    centre: Payoff, stakes: Sequence[Payoff], hands: list[SeatResult], rules: RuleSet
) -> int:
    total = 0
    for stake in (centre, *stakes):
        if stake.basis == "each":
            # The centre wins the bets that the others lose.
            sign, holders = (-1, stakes) if stake is centre else (1, [stake])
            bets = (bet for holder in holders for bet in holder.bets)
            amounts = [(points or 0) * hands[seat - 1].pays(kind, rules) for seat, points, kind in bets]
            taken = sum(commission_for(sign * amount, stake.banker, rules) for amount in amounts)
        else:
            win = stake.amount if stake.basis == "net" else stake.won if stake.basis == "wins" else 0
            taken = commission_for(win, stake.banker, rules) if win > 0 else 0
        if stake.bounds:
            stake.due_bounds = _due_bounds(stake, stake.bounds, taken, rules)
        else:
            stake.commission = taken
            total += taken
    return check_amount(total)


def _due_bounds(stake: Payoff, gross: Range, taken: int, rules: RuleSet) -> Range:
    """What commission leaves of an unknown result. `taken` is the commission on the bets that are known."""
    if stake.basis == "net":
        return after_commission(gross, stake.banker, rules)
    if stake.basis == "wins" and gross.high is None:
        losses = Range(None if gross.low is None else -stake.lost, -stake.lost)
        return sum_of(after_commission(Range(stake.won, None), stake.banker, rules), losses)
    return sum_of(gross, exactly(-taken))


def _cap_by_own_balance(hand: SeatResult, balance: int | None, rules: RuleSet) -> None:
    """Here and below, a balance of None is unknown."""
    if balance is not None:
        hand.limit = _limit(hand.full, balance, rules)
        if hand.limit is not None:
            hand.capped = hand.amount = hand.limit if hand.full > 0 else -hand.limit
            hand.won, hand.lost = max(hand.capped, 0), max(-hand.capped, 0)
    elif hand.outcome is not Outcome.PUSH and (hand.full < 0 or rules.cap_wins):
        hand.limit_unknown = True
        hand.leave_open(hand.gross.reaching_zero(), Doubt.CAP)


def _cap_by_centre(centre: SeatResult, others: list[SeatResult], balance: int | None, rules: RuleSet) -> None:
    """Cut what the others win or lose."""
    if balance is not None and not any(hand.bounds for hand in others):
        _cut_to(balance, centre, others, rules)
    elif balance is None or not _covers(max(balance, 0), others, rules):
        # Every payment that some balance could cut is left open. Narrower ranges would tell table-mates
        # about a balance that may have cut nothing.
        centre.limit_unknown = True
        for hand in others:
            if hand.outcome is Outcome.WIN or rules.cap_wins:
                hand.leave_open(hand.gross.reaching_zero(), Doubt.CAP)


def _cut_to(balance: int, centre: SeatResult, others: Sequence[SeatResult], rules: RuleSet) -> None:
    winners, losers = [hand for hand in others if hand.won], [hand for hand in others if hand.lost]
    claims, takings = sum(hand.won for hand in winners), sum(hand.lost for hand in losers)
    if rules.caps_takings and (limit := _limit(takings, balance, rules)) is not None:
        centre.limit = limit
        takings = _cut(losers, limit, rules)
    if (limit := _limit(takings - claims, balance, rules)) is not None:
        centre.limit = limit
        if claims > takings:
            _cut(winners, limit + takings, rules)
        else:
            _cut(losers, limit + claims, rules)


def _covers(balance: int, others: Sequence[SeatResult], rules: RuleSet) -> bool:
    """Whether the centre's balance cuts nothing, whatever the unknown amounts were."""
    low, high = other_side_of(hand.gross for hand in others)
    if low is None or -low > balance:
        return False
    if not rules.cap_wins:
        return True
    if rules.caps_takings:
        high = other_side_of(hand.gross for hand in others if hand.outcome is Outcome.LOSE).high
    return high is not None and high <= balance


def _cut(side: list[SeatResult], total: int, rules: RuleSet) -> int:
    """Have the winners, or the losers, share this total. Returns what their shares come to."""
    claims, in_proportion = [abs(hand.amount) for hand in side], rules.cap == "pro_rata"
    step = sum(claims) * rules.unit
    shares = [total * claim // step * rules.unit if in_proportion else 0 for claim in claims]
    left = 0 if in_proportion and rules.remainder == "kept" else total - sum(shares)
    for hand, claim, share in zip(side, claims, shares, strict=True):
        extra = min(left, claim - share)
        hand.amount, left = (share + extra) * (1 if hand.capped > 0 else -1), left - extra
    return sum(abs(hand.amount) for hand in side)


def _limit(amount: int, balance: int, rules: RuleSet) -> int | None:
    """The balance, if it cuts this amount."""
    if amount > 0 and not rules.cap_wins:
        return None
    limit = max(balance, 0)
    return limit if abs(amount) > limit else None
