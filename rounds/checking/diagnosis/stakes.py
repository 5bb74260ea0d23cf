"""Finds each table's base stake, for a log that gives bets only as multiples of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import gcd

from rounds.checking.diagnosis.affected import possible_types
from rounds.core.draft import Draft
from rules import HandType
from rules.engine.amounts import POINT

# So many of a table's payouts show its base.
PAYOUTS_A_TABLE = 200
# A base must divide this share of them. Caps and faults account for the rest.
SHARE_DIVIDED = 0.75
# Half of it is the base if this share of them, and more than a fault or two, are odd multiples of that half.
SHARE_ODD = 0.1
# Bases are sought among so many of a table's commonest amounts, and what divides two of those.
COMMON_AMOUNTS = 6
# A table shows its base by itself if weak hands, which pay ×1 everywhere, were paid that much so often.
LEAST_SHOWINGS = 2

# The number of payouts by the winner's type and by the hundredths paid for each multiple that was bet.
Payouts = Counter[tuple[HandType, int]]


def base_stakes(drafts: Iterable[Draft]) -> dict[str, int]:
    """In hundredths, for drafts that were read with a base of one point. A table in doubt is left out."""
    tables: defaultdict[str, Payouts] = defaultdict(Counter)
    for draft in drafts:
        if (payouts := tables[draft.table]).total() < PAYOUTS_A_TABLE:
            payouts.update(_payouts(draft))
    largest = {table: base for table, payouts in tables.items() if (base := _largest_divisor(payouts))}
    sure = {
        table: base
        for table, base in largest.items()
        if tables[table][HandType.NO_NIU, base] + tables[table][HandType.NIU_1, base] >= LEAST_SHOWINGS
    }
    # A short room may show only doubled amounts, and a wrong stake would found a false pay table. So any
    # other table gets the base under which it pays as the sure ones do.
    known = {pays for table, base in sure.items() for pays in _multiples(tables[table], base)}
    usual, bases = Counter(sure.values()), dict(sure)
    for table in tables.keys() - sure.keys():
        payouts, likely = tables[table], [*dict(usual.most_common()), *filter(None, [largest.get(table)])]
        agreeing = {base: sum(map(_multiples(payouts, base).__getitem__, known)) for base in likely}
        best = max(agreeing, key=agreeing.__getitem__, default=None)
        if best and (agreeing[best] or len(usual) == 1 or (not usual and len(payouts) >= COMMON_AMOUNTS)):
            bases[table] = best
    return bases


def _payouts(draft: Draft) -> Iterator[tuple[HandType, int]]:
    """Those that no commission blurs, in duels whose winner has the same type under any rules."""
    types = [possible_types(hand.cards) for hand in draft.hands]
    bankers = [own for hand, own in zip(draft.hands, types, strict=True) if hand.banker]
    if draft.bid is None or (draft.hands_missing and not bankers):
        return
    centre = max(bankers or types, key=max)
    for hand, own in zip(draft.hands, types, strict=True):
        shows_tax = bool(bankers) and hand.tax is not None
        if hand.paid and hand.bet and not hand.banker and (hand.paid < 0 or shows_tax):
            gross, winner = abs(hand.paid + (hand.tax or 0)), centre if hand.paid < 0 else own
            amount, rest = divmod(gross * POINT, hand.bet * draft.bid)
            if amount and not rest and not max(winner).is_special and gross != hand.balance:
                yield winner[0], amount


def _multiples(payouts: Payouts, base: int) -> Payouts:
    """Those that the base divides, by the multiplier that they would then have."""
    return Counter({(won, amount // base): n for (won, amount), n in payouts.items() if amount % base == 0})


def _largest_divisor(payouts: Payouts) -> int | None:
    amounts = Counter(amount for _winner, amount in payouts.elements())
    common = [amount for amount, _count in amounts.most_common(COMMON_AMOUNTS)]
    for base in sorted({*common, *(gcd(*pair) for pair in combinations(common, 2))}, reverse=True):
        if _multiples(payouts, base).total() >= SHARE_DIVIDED * payouts.total():
            # Where strong hands win most duels, most multipliers are even. The odd ones give that away.
            odd = sum(count for amount, count in amounts.items() if 2 * (amount % base) == base)
            return base // 2 if odd >= max(SHARE_ODD * payouts.total(), LEAST_SHOWINGS + 1) else base
    return None
