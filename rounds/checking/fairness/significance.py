"""The p-values. SciPy takes a second to load, so import this module only when it is needed."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from rounds.checking.fairness.evidence import Dealing, Luck, expected_types, specials_among
from rules.engine.cards import SUITS

# Below this, the chi-squared distribution is a poor guide to a cell.
LEAST_EXPECTED = 5


def of_hand_types(dealt: Sequence[Dealing]) -> float:
    """Pearson's test. The rarest types are pooled until the pool is large enough to count on."""
    expected = expected_types(dealt)
    cells: list[tuple[int, float]] = []
    for kind in sorted(expected, key=expected.__getitem__):
        seen, wanted = cells.pop() if cells and cells[-1][1] < LEAST_EXPECTED else (0, 0)
        cells.append((seen + sum(dealing.types[kind] for dealing in dealt), wanted + expected[kind]))
    statistic = sum((seen - wanted) ** 2 / wanted for seen, wanted in cells)
    return float(stats.chi2.sf(statistic, len(cells) - 1))


def of_specials(dealt: Sequence[Dealing]) -> float | None:
    """An exact binomial test, since pooling would hide a few planted bombs among common hands."""
    hands = sum(dealing.hands for dealing in dealt)
    seen, expected = specials_among(dealt)
    return float(stats.binomtest(seen, hands, expected / hands).pvalue) if expected else None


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
            seen = np.sum([dealing.cards[:size] for dealing in alike], axis=0)
            groups = np.split(seen - seen.mean(), range(together, size, together))
            statistic += sum(float(gaps.sum()) ** 2 / len(gaps) for gaps in groups) / variance
            freedom += len(groups) - 1
    return float(stats.chi2.sf(statistic, freedom)) if freedom else None


def of_heavy_boxes(losses: int, duels: int) -> float:
    """An exact one-sided test. Two hands of different types are equally likely to be either way round."""
    return float(stats.binomtest(losses, duels, 0.5, alternative="greater").pvalue)


def of_each(lucks: Sequence[Luck]) -> list[float]:
    # Half a step of strength is the continuity correction.
    surplus = np.array([luck.surplus for luck in lucks])
    surplus -= np.clip(surplus, -0.5, 0.5)
    return _two_sided(surplus, [luck.variance for luck in lucks], [luck.third_cumulant for luck in lucks])


def of_difference(one: Luck, other: Luck) -> float:
    """The p-value of the gap between two groups' average strengths, each against its own rules."""
    gap = one.surplus / one.hands - other.surplus / other.hands
    variance = one.variance / one.hands**2 + other.variance / other.hands**2
    third = one.third_cumulant / one.hands**3 - other.third_cumulant / other.hands**3
    return _two_sided([gap], [variance], [third])[0]


def _two_sided(surplus: ArrayLike, variance: ArrayLike, third_cumulant: ArrayLike) -> list[float]:
    """Pearson's type III curve: strength is skewed, and a normal one would accuse too readily."""
    spread = np.sqrt(variance)
    score, skew = np.divide(surplus, spread), np.divide(third_cumulant, spread**3)
    tail = np.minimum(stats.pearson3.sf(score, skew), stats.pearson3.cdf(score, skew))
    p_values: list[float] = np.minimum(1, 2 * tail).tolist()
    return p_values
