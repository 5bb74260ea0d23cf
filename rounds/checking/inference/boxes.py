"""Reads a log of shared hands, in which bettors put their stakes on boxes that meet the banker's hand.

Where all the boxes won, or all lost, every bettor's result is known without their bets. That shows the
scheme, the banker and the results. A stake is then an amount with a label, whose box the results show.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from rounds.checking.inference.flatten import PROBE, flatten, literal
from rounds.checking.inference.hand_table import Hands, grouped
from rounds.checking.inference.joins import join_by_position, join_lists
from rounds.checking.inference.outcomes import (
    LEAST_AGREEMENT,
    MOST_RESULTS,
    NEAR,
    Banker,
    Outcomes,
    Result,
    Signs,
    expected_signs,
    plain_types,
    possible_results,
    values_of,
)
from rounds.checking.inference.schemes import Scheme
from rounds.checking.inference.table import MOST_SEATS, NEARLY_ALL, Column, Flags, Indexes, Numbers, Table
from rounds.reading.roles.values import TRANSFORMS, items, text

# Enough bettors for a few dozen on each label alone, and the bets that they make.
MOST_BETTORS, MOST_BETS = 3000, 15_000
# So many lists, and so many amounts and labels in each, are tried.
MOST_LISTS = 12
# Up to four kinds of bet on each box.
MOST_KINDS = 4
MOST_LABELS = MOST_KINDS * MOST_SEATS
# A loss is a whole multiple of the stakes, except where kinds of bet are mixed or a cap has cut it.
LEAST_WHOLE = 0.5
# Above what any room pays for a plain type. Every loss is a whole multiple of a small enough number.
HIGHEST_MULTIPLE = 20
# A label whose bettors' results follow its box no more often than this is a side bet.
SIDE_BET = 0.75
# Fewer rows that are unlike a bettor's may be faults.
FEWEST_ODD = 3


@dataclass
class Bets:
    # The amount, and then the one or two columns that make the label.
    columns: tuple[Column, ...]
    label: str
    # Each label's box, as its place among the hands, and its kind where that is not the usual one.
    boxes: dict[str, int]
    kinds: dict[str, str]
    # Of the bettors whose boxes all won or all lost, the share whose result says the same.
    agreement: float
    # Of those who lost, the share whose loss is a whole multiple of their stakes.
    fit: float
    totals: Numbers


@dataclass
class Bettors:
    table: Table
    outcomes: Outcomes
    # For each bettor: what each hand did against the banker, and the banker's type.
    signs: Numbers
    banker_types: Numbers
    bets: Bets | None = None
    # What is true of a human banker's row, which poses as a bettor's.
    banks: str = ""


def find_bettors(
    hands: Hands, schemes: list[Scheme], bankers: list[Banker], given: Callable[[Table], dict[str, str]]
) -> Bettors | None:
    """`given` has the roles that the user gave. Bettors whose bets cannot be found are the last resort."""
    table, last_resort = hands.table, None
    places = np.arange(len(table.rounds)) - table.firsts[table.rounds]
    always = [banker for banker in bankers if np.mean(table.total(banker.rows) == 1) >= NEARLY_ALL]
    readings = []
    for scheme in schemes if always else ():
        types = plain_types(hands.symbols, scheme)
        for banker in always:
            signs = np.zeros((len(table.firsts), places.max() + 1))
            signs[table.rounds, places] = expected_signs(table, types, banker)
            sweeps = np.trunc(signs.sum(axis=1) / np.maximum(table.total(~banker.rows), 1))
            readings.append((scheme, types, banker, signs, sweeps))
    for bettors, rounds in _bettor_tables(hands) if readings else ():
        if not (results := _results(bettors, given(bettors).get("paid", ""))):
            continue
        judge = Signs(results, bettors.own_rows)
        scored = ((judge.best(reading[-1][rounds]), reading) for reading in readings)
        (agreement, duels, near), (scheme, types, banker, signs, _sweeps) = max(
            scored, key=lambda one: one[0][0]
        )
        if (outcomes := Outcomes(scheme, types, banker, near, agreement, duels)).is_convincing:
            banker_types = values_of(table, banker.rows, types)[table.firsts][rounds]
            found = Bettors(bettors, outcomes, signs[rounds], banker_types)
            if _find_bets(found):
                return found
            last_resort = last_resort or found
    return last_resort


def _bettor_tables(hands: Hands) -> Iterator[tuple[Table, Indexes]]:
    """The records themselves, and then each list in them, with their rows' rounds among the hands."""
    units = hands.units
    if len(units.firsts) != len(hands.table.firsts):
        return
    yield units, units.rounds
    once = units.rows(units.firsts)
    for path in [path for path in units.lists if path not in hands.source.cards][:MOST_LISTS]:
        bettors, owners = once.along(path, "BETTOR", MOST_BETTORS)
        if len(owners) > len(bettors.firsts):
            join_by_position(bettors, "BETTOR")
            join_lists(bettors, hands.source.cards)
            yield bettors, owners


def _results(bettors: Table, paid: str) -> list[Result]:
    results = possible_results(bettors, paid)
    # Some servers give only each bet's result.
    for path in _own_lists(bettors) if not paid else ():
        pooled = [
            item for value in bettors.sample.follow(path, bettors.scopes[:PROBE]) for item in items(value)
        ]
        for own in flatten("", pooled, 2):
            if any(text(value).startswith("-") for value in own.values):
                total = bettors.column(f"total(each({path}, {own.path}))")
                results.append(Result(total.path, total.numbers, (total, total)))
    return results


def _own_lists(bettors: Table) -> list[str]:
    is_listed = "BETTOR" in bettors.scopes[0].keys
    return [path for path in bettors.lists if "BETTOR" in path or not is_listed][:MOST_LISTS]


def _find_bets(bettors: Bettors) -> bool:
    """Chooses the result with them, since a flag has the right signs too."""
    results = bettors.outcomes.results
    results.sort(key=lambda result: (len(result.columns), -len(np.unique(np.abs(result.amounts)))))
    stakes = list(_possible_stakes(bettors.table))
    for result in results[:MOST_RESULTS]:
        paid = np.nan_to_num(result.amounts)
        if found := [bets for columns, owners in stakes if (bets := _bets(bettors, paid, columns, owners))]:
            found = [bets for bets in found if bets.agreement >= max(one.agreement for one in found) - NEAR]
            found = [bets for bets in found if bets.fit >= NEARLY_ALL * max(one.fit for one in found)]
            # A label that also tells the kinds of bet apart is the fuller one.
            bettors.bets = max(found, key=lambda bets: (bool(bets.kinds), -len(bets.columns), bets.fit))
            bettors.outcomes.results, bettors.banks = [result], _bankers_row(bettors, paid, bettors.bets)
            return True
    return False


def _possible_stakes(bettors: Table) -> Iterator[tuple[tuple[Column, ...], Indexes]]:
    """An amount with its label, and the bettor that each of their rows belongs to."""
    # A column for each box is often zero. So is one for wins or for tax, but those go by their names.
    apart = [
        column.path
        for column in bettors.columns
        if not np.any(column.numbers < 0) and 1 - NEARLY_ALL < np.mean(column.numbers > 1) < NEARLY_ALL
        if not column.is_called("tax|fee|rake|comm|rev|win")
    ]
    lists = _own_lists(bettors) + ([f"({', '.join(apart)})"] if 1 < len(apart) <= MOST_SEATS else [])
    bare = Table(bettors.sample, bettors.scopes, np.arange(len(bettors.scopes)))
    for bets, owners in (*(bare.along(path, "BET", MOST_BETS) for path in lists), (bettors, bare.rounds)):
        own = [column for column in bets.columns if bets is not bettors or bettors.varies_by_row(column)]
        amounts = [c for c in own if c.is_numeric and not np.any(c.numbers < 0) and not c.is_time]
        labels = [c for c in own if 1 < c.distinct <= MOST_LABELS and (c.filled.all() or c.means_zero)]
        # The kind of a bet may be a field apart from its box.
        pairs = [pair for pair in permutations(labels[:MOST_LISTS], 2) if pair[1].distinct <= MOST_KINDS]
        for amount, label in product(amounts[:MOST_LISTS], (*zip(labels[:MOST_LISTS]), *pairs)):
            if amount not in label and amount.path != "BET":
                yield (amount, *label), owners


def _bets(bettors: Bettors, paid: Numbers, columns: tuple[Column, ...], owners: Indexes) -> Bets | None:
    amount, *label = columns
    _codes, firsts, places = np.unique(grouped(label), return_index=True, return_inverse=True)
    stakes = np.zeros((len(paid), len(firsts)))
    np.add.at(stakes, (owners, places), np.nan_to_num(amount.numbers))
    totals, backed = stakes.sum(axis=1), stakes > 0
    shares = np.nan_to_num(stakes / totals[:, None])
    # The more of a bettor's stakes are on one label, the more their result says of its box.
    boxes = ((shares**2).T @ (bettors.signs * np.sign(paid)[:, None])).argmax(axis=1)
    expected = np.trunc((backed * bettors.signs[:, boxes]).sum(axis=1) / np.maximum(backed.sum(axis=1), 1))
    agrees, is_told, ratios = expected == np.sign(paid), expected != 0, np.round(-paid / totals, 4)
    lost = agrees & (expected < 0)
    if not lost.any() or agrees[is_told].mean() < LEAST_AGREEMENT or len(set(boxes)) < 2:
        return None
    fit = float(np.isin(ratios[lost], range(1, HIGHEST_MULTIPLE + 1)).mean())
    if fit < LEAST_WHOLE:
        return None
    names = [
        TRANSFORMS["join"](*(c.texts[row] for c in label)) if label[1:] else label[0].texts[row]
        for row in firsts
    ]
    # A side bet follows no box. It is left out, so that its rounds are refused and not misjudged.
    known = np.flatnonzero(backed[agrees & is_told].sum(axis=0) > SIDE_BET * backed[is_told].sum(axis=0))
    found = {names[at] or "0": int(boxes[at]) + 1 for at in known}
    alone = {names[at]: lost & (shares[:, at] == 1) for at in known}
    kinds = _kinds(alone, ratios, bettors.banker_types) if len(set(found.values())) < len(found) else {}
    path = f"join({label[0].path}, {label[1].path})" if label[1:] else label[0].as_number
    # An amount that is always the loss itself is a stake only if nothing else is.
    fit /= 2 if np.mean(ratios[lost] == 1) >= NEARLY_ALL else 1
    return Bets(columns, path, found, kinds, float(agrees[is_told].mean()), fit, totals)


def _kinds(alone: dict[str, Flags], ratios: Numbers, banker_types: Numbers) -> dict[str, str]:
    """Labels are of one kind if they lose the same multiples to the same types. The steepest is the usual."""
    tables = {}
    for name, rows in alone.items():
        counts = Counter(zip(banker_types[rows].tolist(), ratios[rows].tolist(), strict=True))
        # One loss alone may be a fault.
        tables[name] = dict(
            pair for pair, count in reversed(counts.most_common()) if count > 1 and pair[0] >= 0
        )
    kinds: list[dict[float, float]] = []
    numbers = {}
    for name in sorted(tables, key=lambda name: -max(tables[name].values(), default=0)):
        fitting = (at for at, kind in enumerate(kinds) if kind | tables[name] == tables[name] | kind)
        numbers[name] = next(fitting, len(kinds))
        kinds += [{}] * (numbers[name] == len(kinds))
        kinds[numbers[name]].update(tables[name])
    return {
        name: "flat" if {*kinds[at].values()} == {1} else f"kind {at + 1}"
        for name, at in numbers.items()
        if at
    }


def _bankers_row(bettors: Bettors, paid: Numbers, bets: Bets) -> str:
    """It has no bets, or wins when the boxes all lose."""
    sweeps = np.trunc(bettors.signs.sum(axis=1) / (bettors.signs.shape[1] - 1))
    is_odd = (sweeps * paid < 0) | ((bets.totals == 0) & (paid != 0))
    is_usual = (sweeps * paid > 0) & ~is_odd
    for column in bettors.table.columns:
        for value in sorted(set(column.texts[is_odd])) if column.distinct <= MOST_KINDS else ():
            odd, usual = (np.sum(column.texts[rows] == value) for rows in (is_odd, is_usual))
            if odd >= FEWEST_ODD and usual <= (1 - NEARLY_ALL) * odd:
                return f"{column.path} == {literal(value)}"
    return ""
