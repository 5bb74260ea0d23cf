"""Learns which box each of the bettors' stakes is on. A stake is an amount with a label, never parsed.

Signs alone would not do, since all the boxes meet one banker and even a wrong box is mostly right. So the
bets must give the results exactly, under the pay table that the losses show.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from rounds.checking.inference.outcomes import HIGHEST_CUT, NEAR, Result
from rounds.checking.inference.stakes import PRECISION
from rounds.checking.inference.table import Column, Flags, Indexes, Numbers, grouped
from rounds.reading.roles.values import join
from rules import HandType

# A box takes up to so many kinds of bet, and with so many boxes every order of them can be tried.
MOST_BET_KINDS = MOST_IN_ORDER = 4
# With fewer bets for each of its values, any field could be fitted as the label.
FEWEST_BETS = 8
# The bets must explain this share of the results. Wrong boxes explain a third, where all of them lost.
LEAST_FIT = 0.5
# A label whose bettors' results follow its box no more often than this is a side bet.
SIDE_BET = 0.75
# No room pays more for a plain type, and every loss is a whole multiple of a small enough number.
_MULTIPLES = np.arange(1, 21)
# What most rooms pay for each plain type, which is near enough to tell the boxes apart.
_USUAL_PAY = np.array([1] * 7 + [2] * 3 + [3])

PayTable = dict[int, float]


@dataclass
class Duels:
    """What some rows, each of a bettor, were up against, and what they got."""

    # For each row and each hand: what it surely did against the banker, and the winner's type.
    signs: Numbers
    winners: Indexes
    result: Result
    # A human banker's row poses as a bettor's, and is none.
    is_bettor: Flags

    @property
    def paid(self) -> Numbers:
        return np.where(self.is_bettor, np.nan_to_num(self.result.amounts), 0)


@dataclass
class Bets:
    amount: Column
    # The one or two columns that make the label.
    label: tuple[Column, ...]
    # Each label's box, as its place among the hands, and its kind where that is not the usual one.
    boxes: dict[str, int]
    kinds: dict[str, str]
    # The share of the bettors whose result follows from these bets, but for a commission.
    fit: float
    # For each bettor: the sure sign of the result or else 0, the last box backed, and the commission.
    expected: Numbers
    last_box: Indexes
    kept: Numbers


def lean_of(signs: Numbers) -> Numbers:
    """From -1 where all the boxes surely lost to 1 where all surely won."""
    return np.asarray(signs.sum(axis=1) / (signs.shape[1] - 1))


def find_bets(duels: Duels, amount: Column, labels: list[Column], owners: Indexes) -> Bets | None:
    """This amount under its best label. `owners` has the bettor that each of their rows belongs to."""
    totals = np.bincount(owners, np.nan_to_num(amount.numbers), len(duels.signs))
    gains = np.where(totals > 0, np.round(duels.paid / totals, 6), 0)
    # Where nearly all the boxes lost, most losses are whole multiples of the stakes.
    swept = gains[(lean_of(duels.signs) < -2 / 3) & (totals > 0) & duels.is_bettor]
    if np.isin(-swept, _MULTIPLES).sum() <= len(swept) / 3:
        return None
    labels = [one for one in labels if one is not amount and one.distinct * FEWEST_BETS <= len(owners)]
    found = (_labelled(duels, gains, owners, amount, label) for label in labels)
    best = max(filter(None, found), key=lambda bets: bets.fit, default=None)
    # The kind of a bet may be a second field, apart from its box.
    for kind in labels if best and not best.kinds else ():
        if best and kind.distinct <= MOST_BET_KINDS and kind not in best.label:
            fuller = _labelled(duels, gains, owners, amount, best.label[0], kind)
            best = fuller if fuller and fuller.kinds and fuller.fit > best.fit + NEAR else best
    return best if best and best.fit >= LEAST_FIT else None


def _labelled(duels: Duels, gains: Numbers, owners: Indexes, amount: Column, *label: Column) -> Bets | None:
    """`gains` has each bettor's result as a multiple of their stakes."""
    _codes, firsts, places = np.unique(grouped(label), return_index=True, return_inverse=True)
    stakes = np.zeros((len(gains), len(firsts)))
    np.add.at(stakes, (owners, places), np.nan_to_num(amount.numbers))
    totals, backed = stakes.sum(axis=1), stakes > 0
    shares = np.nan_to_num(stakes / totals[:, None])
    boxes = _boxes(shares, duels.signs * _USUAL_PAY[duels.winners], gains)
    if len(set(boxes)) < min(len(boxes), duels.signs.shape[1] - 1):
        return None
    signs = duels.signs[:, boxes] * backed
    expected = np.trunc(signs.sum(axis=1) / np.maximum(backed.sum(axis=1), 1)) * duels.is_bettor
    losses, banker_types = np.where(expected < 0, -gains, 0), duels.winners.min(axis=1)
    kinds = np.zeros_like(boxes)
    if len(set(boxes)) < len(boxes):
        kinds = _kinds([_pay_table(losses * (own == 1), banker_types) for own in shares.T])
    of_one_kind = (~backed[:, kinds != kind].any(axis=1) for kind in range(kinds.max() + 1))
    pays = np.array([_filled_in(_pay_table(losses * rows, banker_types)) for rows in of_one_kind])
    dues, is_flat = stakes * signs * pays[kinds, duels.winners[:, boxes]], pays.max(axis=1) == 1
    kept, slack = dues.sum(axis=1) - duels.paid, PRECISION * totals
    is_exact = (kept > -slack) & (kept < HIGHEST_CUT * np.maximum(dues, 0).sum(axis=1) + slack)
    # A side bet follows no box. It is left out, so that its rounds are refused and not misjudged.
    is_known = backed[expected * gains > 0].sum(axis=0) > SIDE_BET * backed[expected * gains != 0].sum(axis=0)
    is_sure = (backed == (signs != 0)).all(axis=1) & duels.is_bettor & ((totals > 0) | (duels.paid != 0))
    is_sure[owners.max() + 1 :] = False  # The bets of these were past the limit.
    fit = (is_exact & backed[:, is_known].any(axis=1))[is_sure].sum() / max(is_sure.sum(), 1)
    names = [join(*(one.texts[row] or "0" for one in label)) for row in firsts]
    names = names if label[1:] else [label[0].texts[row] or "0" for row in firsts]
    known = [(names[at], int(boxes[at]) + 1, kinds[at]) for at in np.flatnonzero(is_known)]
    return Bets(
        amount,
        label,
        {name: box for name, box, _kind in known},
        {name: "flat" if is_flat[kind] else f"kind {kind + 1}" for name, _box, kind in known if kind},
        # An amount that is always the loss itself is a stake only if nothing else is.
        fit * (2 / 3 if is_flat.all() else 1),
        expected,
        (backed * boxes).max(axis=1),
        np.where(is_exact & is_sure, kept, np.nan),
    )


def _boxes(shares: Numbers, pays: Numbers, gains: Numbers) -> Indexes:
    """The box of each label, so that the bettors' gains are best explained."""
    gains, places = np.clip(gains, -_USUAL_PAY[-1], _USUAL_PAY[-1]), np.flatnonzero(pays.any(axis=0))
    if shares.shape[1] == len(places) <= MOST_IN_ORDER:
        orders = map(list, permutations(places))
        return np.array(min(orders, key=lambda one: np.abs((shares * pays[:, one]).sum(1) - gains).sum()))
    # Each label in turn explains what the others leave. Three turns are enough for that to settle.
    boxes, explained = np.zeros(shares.shape[1], np.intp), np.zeros_like(shares)
    for _turn, label in product(range(3), range(len(boxes))):
        left, rivals = gains + explained[:, label], shares[:, label, None] * pays[:, places]
        best = ((left[:, None] - rivals) ** 2).sum(axis=0).argmin()
        boxes[label], explained[:, label], gains = places[best], rivals[:, best], left - rivals[:, best]
    return boxes


def _pay_table(losses: Numbers, banker_types: Indexes) -> PayTable:
    """The multiple that was mostly lost to each type. One loss alone may be a fault."""
    rows = np.isin(losses, _MULTIPLES)
    counts = Counter(zip(banker_types[rows].tolist(), losses[rows].tolist(), strict=True))
    return dict(pair for pair, count in reversed(counts.most_common()) if count > 1)


def _filled_in(table: PayTable) -> list[float]:
    is_flat = {*table.values()} == {1} and max(table) >= HandType.NIU_8
    return [table.get(at, 1 if is_flat else usual) for at, usual in enumerate(_USUAL_PAY)]


def _kinds(tables: list[PayTable]) -> Indexes:
    """Labels are of one kind if they lose the same multiples to the same types. The steepest is the first."""
    kinds, numbers = list[PayTable](), np.zeros(len(tables), np.intp)
    for label, own in sorted(enumerate(tables), key=lambda entry: -max(entry[1].values(), default=0)):
        numbers[label] = next((at for at, kind in enumerate(kinds) if kind | own == own | kind), len(kinds))
        kinds += [{}] if numbers[label] == len(kinds) else []
        kinds[numbers[label]].update(own)
    return numbers
