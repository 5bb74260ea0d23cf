"""The tails of the distributions that the tests of the deal need, which spare us SciPy."""

from math import cbrt, erfc, exp, lgamma, log, sqrt

# Counts that are this many standard deviations further out add nothing that a float would show.
REACH = 10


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
