"""The p-values of the tests that count cards and hands, and the tails of the distributions that we need."""

from collections import defaultdict
from collections.abc import Sequence
from math import cbrt, erfc, exp, lgamma, log, sqrt

from rounds.checking.fairness.evidence import Dealing, Luck, expected_types, specials_among
from rules.engine.cards import SUITS

# Below this, the chi-squared distribution is a poor guide to a cell.
LEAST_EXPECTED = 5
# Counts that are this many standard deviations further out add nothing that a float would show.
REACH = 10


def of_hand_types(dealt: Sequence[Dealing]) -> float:
    """Pearson's test. The rarest types are pooled until the pool is large enough to count on."""
    expected = expected_types(dealt)
    cells: list[tuple[int, float]] = []
    for kind in sorted(expected, key=expected.__getitem__):
        seen, wanted = cells.pop() if cells and cells[-1][1] < LEAST_EXPECTED else (0, 0)
        cells.append((seen + sum(dealing.types[kind] for dealing in dealt), wanted + expected[kind]))
    statistic = sum((seen - wanted) ** 2 / wanted for seen, wanted in cells)
    return chi_squared_tail(statistic, len(cells) - 1)


def of_specials(dealt: Sequence[Dealing]) -> float | None:
    """An exact binomial test, since pooling would hide a few planted bombs among common hands."""
    hands = sum(dealing.hands for dealing in dealt)
    seen, expected = specials_among(dealt)
    return binomial_test(seen, hands, expected / hands) if expected else None


def of_cards(dealt: Sequence[Dealing]) -> float | None:
    """The stranger of two views of the deck, doubled for having looked twice.

    A poor shuffle tends to shift the four cards of a rank together, and that shows much sooner by rank.
    """
    by_card, by_rank = of_card_groups(dealt, 1), of_card_groups(dealt, len(SUITS))
    return None if by_card is None or by_rank is None else min(1, 2 * min(by_card, by_rank))


def of_card_groups(dealt: Sequence[Dealing], together: int) -> float | None:
    """Pearson's test on groups of neighbouring cards, for each size of deck.

    It allows for a round's cards being drawn without replacement. Without that, five hands a round would
    halve the statistic. Taking the average size of a round overstates the variance a little where sizes
    differ, which errs towards calling a deck honest.
    """
    decks = defaultdict(list)
    for dealing in dealt:
        if dealing.rounds:
            decks[dealing.rules.deck_size].append(dealing)
    statistic, freedom = 0.0, 0
    for size, alike in decks.items():
        variance = sum(deal.rounds * deal.drawn * (1 - deal.drawn) for deal in alike) * size / (size - 1)
        if variance >= LEAST_EXPECTED:
            seen = [sum(dealing.cards[card] for dealing in alike) for card in range(size)]
            groups, mean = [seen[at : at + together] for at in range(0, size, together)], sum(seen) / size
            statistic += (
                sum((sum(group) - mean * len(group)) ** 2 / len(group) for group in groups) / variance
            )
            freedom += len(groups) - 1
    return chi_squared_tail(statistic, freedom) if freedom else None


def of_luck(luck: Luck) -> float:
    # Half a step of strength is the continuity correction.
    surplus = luck.surplus - min(max(luck.surplus, -0.5), 0.5)
    return skewed_tails(surplus, luck.variance, luck.third_cumulant)


def of_difference(one: Luck, other: Luck) -> float:
    """The p-value of the gap between two groups' average strengths, each against its own rules."""
    gap = one.surplus / one.hands - other.surplus / other.hands
    variance = one.variance / one.hands**2 + other.variance / other.hands**2
    third = one.third_cumulant / one.hands**3 - other.third_cumulant / other.hands**3
    return skewed_tails(gap, variance, third)


def normal_tail(score: float) -> float:
    return erfc(score / sqrt(2)) / 2


def skewed_tails(surplus: float, variance: float, third_cumulant: float) -> float:
    """Both tails of Pearson's type III curve, by Wilson and Hilferty's cube root.

    Strength is skewed, and a normal curve would accuse too readily.
    """
    score, skew = surplus / sqrt(variance), third_cumulant / variance**1.5
    root = cbrt(max(1 + skew * score / 2, 0))
    return 2 * normal_tail(abs(3 * score / (root**2 + root + 1) + skew / 6))


def chi_squared_tail(statistic: float, freedom: int) -> float:
    """For whole degrees of freedom it is a finite sum of Poisson's terms."""
    terms = (_poisson(twice / 2, statistic / 2) for twice in range(freedom % 2, freedom, 2))
    return min(1, sum(terms) + freedom % 2 * erfc(sqrt(statistic / 2))) if statistic else 1


def poisson_tail(seen: int, mean: float) -> float:
    """The chance of at least so many."""
    return min(1, sum(_poisson(count, mean) for count in _around(seen, mean) if count >= seen))


def binomial_test(seen: int, tries: int, chance: float, *, only_more: bool = False) -> float:
    """The chance of at least so many, or else of any count that is no likelier than this one."""

    def exactly(count: int) -> float:
        ways = lgamma(tries + 1) - lgamma(count + 1) - lgamma(tries - count + 1)
        return exp(ways + count * log(chance) + (tries - count) * log(1 - chance))

    # The margin keeps rounding from parting two counts that are equally likely.
    limit, counts = exactly(seen) * (1 + 1e-7), [n for n in _around(seen, tries * chance) if n <= tries]
    return min(1, sum(exactly(n) for n in counts if (n >= seen if only_more else exactly(n) <= limit)))


def _poisson(count: float, mean: float) -> float:
    return exp(count * log(mean) - mean - lgamma(count + 1))


def _around(seen: int, mean: float) -> range:
    reach = REACH * (sqrt(mean) + 2)
    return range(max(int(min(seen, mean) - reach), 0), int(max(seen, mean) + reach))
