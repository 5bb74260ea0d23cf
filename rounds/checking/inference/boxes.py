"""Reads a log of shared hands, in which bettors put their stakes on boxes that meet the banker's hand.

Where all the boxes won, or all lost, every bettor's result is known without their bets. That shows the
scheme, the banker and the results. A stake is then an amount with a label, whose box the results show.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from rounds.checking.inference.flatten import literal
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.joins import join_by_position, join_lists
from rounds.checking.inference.outcomes import (
    LEAST_AGREEMENT,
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
from rounds.checking.inference.table import MOST_SEATS, NEARLY_ALL, Column, Indexes, Numbers, Table
from rounds.reading.roles.values import text

# Enough bettors for a few dozen on each label alone, and the bets that they make.
MOST_BETTORS, MOST_BETS = 3000, 15_000
MOST_LISTS = 12
# Up to four kinds of bet on each box.
MOST_KINDS = 4
MOST_LABELS = MOST_KINDS * MOST_SEATS
# A loss is a whole multiple of the stakes, except where kinds of bet are mixed or a cap has cut it.
LEAST_WHOLE = 0.5
# Above what any room pays for a plain type. Every loss is a whole multiple of a small enough number.
HIGHEST_MULTIPLE = 20
# So many bettors must have backed a label alone, or lost alike on it, before it counts as shown.
FEWEST_ALIKE = 3


@dataclass
class Bets:
    amount: str
    label: str
    # Each label's box, as its place among the hands, and its kind where that is not the usual one.
    boxes: dict[str, int]
    kinds: dict[str, str]
    # The share of the bettors who lost on every box, whose loss is a whole multiple of their stakes.
    fit: float
    # The share of the bettors whose boxes all won or all lost, whose result says the same.
    agreement: float
    # Each bettor's stakes, by label.
    stakes: Numbers
    columns: tuple[Column, ...]


@dataclass
class Shared:
    bettors: Table
    outcomes: Outcomes
    # For each bettor: what each box did against the banker, and the banker's type.
    signs: Numbers
    banker_types: Numbers
    bets: Bets | None = None
    # The roles that only this kind of game has.
    roles: dict[str, Any] = field(default_factory=dict)


def find_shared(hands: Hands, schemes: list[Scheme], bankers: list[Banker], paid: str) -> Shared | None:
    """`paid` is the path of the results where the user gave it."""
    table, found = hands.table, []
    places = np.arange(len(table.rounds)) - table.firsts[table.rounds]
    always = [banker for banker in bankers if np.mean(table.total(banker.rows) == 1) >= NEARLY_ALL]
    readings = []
    for scheme, banker in product(schemes, always):
        types = (
            readings[-1][1] if readings and readings[-1][0] is scheme else plain_types(hands.symbols, scheme)
        )
        signs = np.full((len(table.firsts), places.max() + 1), np.nan)
        signs[table.rounds, places] = np.where(banker.rows, np.nan, expected_signs(table, types, banker))
        readings.append((scheme, types, banker, signs))
    for bettors, rounds in _bettor_tables(hands) if readings else ():
        results, best = _results(bettors, paid), None
        judge = Signs(results) if results else None
        for scheme, types, banker, signs in readings if judge else ():
            sweeps = np.trunc(np.nansum(signs, axis=1) / np.maximum((~np.isnan(signs)).sum(axis=1), 1))
            agreement, duels, near = judge.best(sweeps[rounds])  # type: ignore[union-attr]
            if best is None or agreement > best.outcomes.agreement:
                banker_types = values_of(table, banker.rows, types)[table.firsts][rounds]
                outcomes = Outcomes(scheme, types, banker, near, agreement, duels)
                best = Shared(bettors, outcomes, np.nan_to_num(signs)[rounds], banker_types)
        if best and best.outcomes.is_convincing:
            _find_bets(best)
            found.append(best)
            if best.bets:
                break
    return max(found, key=lambda shared: shared.bets is not None, default=None)


def _bettor_tables(hands: Hands) -> Iterator[tuple[Table, Indexes]]:
    """The records themselves, and then each list in them. With each comes its rows' rounds among the hands."""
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
    if paid:
        return possible_results(bettors, bettors.column(paid))
    results = possible_results(bettors, None)
    # Some servers give only each bet's result.
    for path in _own_lists(bettors):
        bets, _owners = bettors.rows(np.arange(min(len(bettors.scopes), 100))).along(path, "BET", MOST_BETS)
        for column in bets.columns:
            if column.path.startswith(f"{path}[BET]") and np.any(column.numbers < 0):
                own = column.path.removeprefix(f"{path}[BET]").removeprefix(".")
                total = bettors.column(f"total(each({path}, {own}))" if own else f"total({path})")
                results.append(Result(total.path, total.numbers, (total, total)))
    return results


def _own_lists(bettors: Table) -> list[str]:
    is_listed = any("BETTOR" in scope.keys for scope in bettors.scopes[:1])
    return [path for path in bettors.lists if "BETTOR" in path or not is_listed][:MOST_LISTS]


def _find_bets(shared: Shared) -> None:
    """Chooses the result with them, since a running total or a flag has the right signs too."""
    results = shared.outcomes.results
    results.sort(key=lambda result: (len(result.columns), -len(np.unique(np.abs(result.amounts)))))
    stakes = list(_possible_stakes(shared.bettors))
    for result in results[:MOST_KINDS]:
        found = [bets for stake in stakes if (bets := _bets(shared, np.nan_to_num(result.amounts), *stake))]
        if found:
            top = max(bets.agreement for bets in found)
            found = [bets for bets in found if bets.agreement >= top - NEAR]
            best = max(bets.fit for bets in found)
            # A label that also tells the kinds of bet apart is the fuller one.
            near = [bets for bets in found if bets.fit >= NEARLY_ALL * best]
            shared.bets = max(near, key=lambda bets: (bool(bets.kinds), -len(bets.columns), bets.fit))
            shared.outcomes.results = [result]
            shared.roles |= _bankers_row(shared, np.nan_to_num(result.amounts), shared.bets)
            return


def _possible_stakes(bettors: Table) -> Iterator[tuple[Column, tuple[Column, ...], Indexes]]:
    """An amount, its label, and the bettor that each of their rows belongs to."""
    # A column for each box is often zero.
    apart = [
        column.path
        for column in bettors.columns
        if np.nanmin(column.numbers, initial=0) >= 0 < np.nanmax(column.numbers, initial=0) - 1
        and 1 - NEARLY_ALL < np.mean(column.numbers > 0) < LEAST_AGREEMENT
        and not column.is_called("tax|fee|rake|comm|rev|win")
    ]
    lists = _own_lists(bettors) + ([f"({', '.join(apart)})"] if 1 < len(apart) <= MOST_SEATS else [])
    bare = Table(bettors.sample, bettors.scopes, np.arange(len(bettors.scopes)))
    for bets, owners in (*(bare.along(path, "BET", MOST_BETS) for path in lists), (bettors, bare.rounds)):
        amounts = [c for c in bets.columns if c.is_numeric and np.nanmin(c.numbers) >= 0 and c.path != "BET"]
        amounts = [c for c in amounts if bets is not bettors or bettors.varies_by_row(c)]
        labels = [c for c in bets.columns if 1 < c.distinct <= MOST_LABELS and c.filled.mean() >= NEARLY_ALL]
        kinds = [c for c in labels if c.distinct <= MOST_KINDS and bets is not bettors]
        for amount, label in product(amounts[:MOST_LABELS], labels[:MOST_LISTS]):
            for kind in (None, *kinds) if amount is not label and not amount.is_time else ():
                if kind is not label and kind is not amount:
                    yield amount, (label, kind) if kind else (label,), owners


def _bets(
    shared: Shared, paid: Numbers, amount: Column, label: tuple[Column, ...], owners: Indexes
) -> Bets | None:
    codes = label[0].codes * (len(label[-1].values) if label[1:] else 1) + (
        label[-1].codes if label[1:] else 0
    )
    _codes, firsts, columns = np.unique(codes, return_index=True, return_inverse=True)
    stakes = np.zeros((len(paid), len(firsts)))
    np.add.at(stakes, (owners, columns), np.nan_to_num(amount.numbers))
    totals = stakes.sum(axis=1)
    shares = stakes / np.where(totals > 0, totals, 1)[:, None]
    # The more of a bettor's stakes are on one label, the more their result says of its box.
    boxes = ((shares**2).T @ (shared.signs * np.sign(paid)[:, None])).argmax(axis=1)
    backed, outcomes = stakes > 0, shared.signs[:, boxes]
    expected = np.trunc((backed * outcomes).sum(axis=1) / np.maximum(backed.sum(axis=1), 1))
    agrees, is_told = expected == np.sign(paid), expected != 0
    lost = agrees & (expected < 0)
    if not lost.any() or agrees[is_told].mean() < LEAST_AGREEMENT or len(set(boxes)) < 2:
        return None
    ratios = -paid / np.where(totals > 0, totals, 1)
    fit = float(
        np.mean(
            np.isclose(ratios, np.round(ratios))[lost]
            & (ratios[lost] >= 1)
            & (ratios[lost] <= HIGHEST_MULTIPLE)
        )
    )
    if fit < LEAST_WHOLE:
        return None
    names = ["_".join("_".join(text(column.texts[row]).split()) for column in label) for row in firsts]
    names = names if label[1:] else list(label[0].texts[firsts])
    # A side bet follows no box. It is left out, so that its rounds are refused and not misjudged.
    known = [
        at
        for at in range(len(names))
        if agrees[is_told & backed[:, at]].sum() >= LEAST_WHOLE * 1.5 * (is_told & backed[:, at]).sum()
        and backed[:, at].any()
    ]
    alone = {names[at]: lost & (shares[:, at] == 1) for at in known}
    path = f"join({label[0].path}, {label[1].path})" if label[1:] else label[0].as_number
    places = {names[at] or "0": int(boxes[at]) + 1 for at in known}
    kinds = _kinds(alone, ratios, shared.banker_types) if len(set(places.values())) < len(places) else {}
    # An amount that is always the loss itself is no stake.
    is_the_loss = np.mean(ratios[lost] == 1) >= NEARLY_ALL
    return Bets(
        amount.path,
        path,
        places,
        kinds,
        fit / 2 if is_the_loss else fit,
        agrees[is_told].mean(),
        stakes,
        (amount, *label),
    )


def _kinds(alone: dict[str, Any], ratios: Numbers, banker_types: Numbers) -> dict[str, str]:
    """Labels are of one kind if they lose the same multiples to the same types. The steepest is the usual."""
    kinds: list[tuple[dict[float, float], list[str]]] = []
    tables = {}
    for name, rows in alone.items():
        counts = Counter(zip(banker_types[rows].tolist(), np.round(ratios[rows], 2).tolist(), strict=True))
        tables[name] = dict(pair for pair, count in reversed(counts.most_common()) if count > 1)
    for name in sorted(tables, key=lambda name: -max(tables[name].values(), default=0)):
        table = tables[name]
        same = [
            kind for kind in kinds if all(kind[0].get(key, ratio) == ratio for key, ratio in table.items())
        ]
        kinds += [] if same else [({}, [])]
        merged, names = (same or kinds)[-1]
        merged.update(table)
        names.append(name)
    return {
        name: "flat" if set(table.values()) == {1} else f"kind {number}"
        for number, (table, names) in enumerate(kinds[1:], start=2)
        for name in names
    }


def _bankers_row(shared: Shared, paid: Numbers, bets: Bets) -> dict[str, str]:
    """A human banker's row poses as a bettor's. It has no bets, or wins when the boxes all lose."""
    sweeps = np.trunc(shared.signs.sum(axis=1) / (shared.signs.shape[1] - 1))
    is_odd = (sweeps * paid < 0) | ((bets.stakes.sum(axis=1) == 0) & (paid != 0))
    is_usual = (sweeps * paid > 0) & ~is_odd
    for column in shared.bettors.columns if is_odd.sum() >= FEWEST_ALIKE else ():
        for value in set(column.texts[is_odd]) if column.distinct <= MOST_KINDS else ():
            rows = column.texts == value
            if (rows & is_odd).sum() >= FEWEST_ALIKE and (rows & is_usual).sum() <= (1 - NEARLY_ALL) * (
                rows & is_odd
            ).sum():
                return {"banks": f"{column.path} == {literal(value)}"}
    return {}
