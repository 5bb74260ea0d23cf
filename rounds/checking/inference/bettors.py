"""Step 5 for shared hands, where bettors put their stakes on boxes that meet the banker's hand.

The more of the boxes won, the likelier a bettor won, whatever their bets. That points to the scheme, the
banker and the results, and `boxes` then says which of the amounts that a bettor can reach are their bets.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from rounds.checking.inference.boxes import MOST_BET_KINDS, Bets, Duels, find_bets, lean_of
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import MOST_SEATS, PROBE, fields_of, listed
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.joins import join_lists, narrowest_first
from rounds.checking.inference.outcomes import Outcomes, Result, Signs, expected_signs, possible_results
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.table import NEARLY_ALL, Column, Indexes, Numbers, Table, Test
from rounds.reading.roles.values import items, number

# Enough bettors for a few dozen on each label alone, and the bets that they make.
MOST_BETTORS, MOST_BETS = 2000, 10_000
# So many lists, and so many amounts and labels in each, are tried.
MOST_TRIED = 12
# Results lean at least this far towards what most of the boxes did. So many near the best are tried.
LEAST_LEAN, MARGIN, MOST_RESULTS = 0.2, 0.1, 30
# Fewer rows that are unlike a bettor's may be faults.
FEWEST_ODD = 3

# An amount, the labels that it could have, and the bettor that each of their rows belongs to.
Stake = tuple[Column, list[Column], Indexes]


@dataclass
class Bettors:
    table: Table
    outcomes: Outcomes
    # What is true of a human banker's row.
    banks: Test
    bets: Bets | None
    # The other amounts that could be the bets.
    rivals: list[Column]


def find_bettors(
    hands: Hands, seat: Column | None, readings: list[Outcomes], given: Given
) -> Iterator[Bettors]:
    """One for each table that could be of bettors. The `readings` are of the hands, and have no results."""
    table = hands.table
    places = (seat.numbers - seat.numbers.min()).astype(int) if seat else table.places
    nearly_all = NEARLY_ALL * len(table.firsts)
    # The banker's hand is always in one place, as each box is.
    readings = [one for one in readings if np.bincount(places, one.banker.rows).max() >= nearly_all]
    if not readings or places.max() < 2 or np.bincount(places).min() < nearly_all:
        return

    def by_place(values: Numbers) -> Numbers:
        grid = np.zeros((len(table.firsts), places.max() + 1))
        grid[table.rounds, places] = values
        return grid

    signs = [by_place(expected_signs(table, one.types, one.banker)) for one in readings]
    for bettors, rounds in _bettor_tables(hands):
        judge = Signs(possible_results(bettors, given.roles(bettors).get("paid", "")), bettors.known)
        leans = [judge.leans(np.trunc(2 * lean_of(some)[rounds]))[0] for some in signs]
        at = int(np.argmax([np.abs(lean).max(initial=0) for lean in leans]))
        if np.abs(leans[at]).max(initial=0) >= LEAST_LEAN:
            types, results = readings[at].types, judge.near_best(leans[at], MARGIN)[:MOST_RESULTS]
            winners = by_place(np.fmax(types, table.spread_from(readings[at].banker.rows, types)))
            duels = Duels(signs[at][rounds], winners[rounds].astype(int), results[0], bettors.known)
            yield from _best(bettors, replace(readings[at], results=results), duels, given)


def _best(table: Table, outcomes: Outcomes, duels: Duels, given: Given) -> list[Bettors]:
    """Chooses the result with the bets, since a flag has the right signs too. Empty if none is convincing."""
    lean, found = lean_of(duels.signs), list[Bettors]()
    stakes = list(_possible_stakes(table, lean))
    rivals = [amount for amount, labels, _owners in stakes if labels]
    stakes = [stake for stake in stakes if given.allows("bet", stake[0])]
    for result in sorted(outcomes.results, key=lambda result: (len(result.columns), -result.sizes)):
        banks = _bankers_row(table, lean, result)
        duels = replace(duels, result=result, is_bettor=~banks.rows)
        for bets in (None, *filter(None, (find_bets(duels, *stake) for stake in stakes))):
            # Without bets, only rounds in which all the boxes did the same tell anything.
            expected, box = (bets.expected, bets.last_box) if bets else (np.trunc(lean) * ~banks.rows, 0)
            is_told = expected != 0
            agreement = (expected == np.sign(result.amounts))[is_told].sum() / max(is_told.sum(), 1)
            # Bettors on the same box share one duel.
            count = len(np.unique((table.rounds * MOST_SEATS + box)[is_told]))
            judged = replace(outcomes, results=[result], agreement=agreement, duels=count)
            found += [Bettors(table, judged, banks, bets, rivals)] if judged.is_convincing else []
        if any(one.bets and one.bets.fit >= NEARLY_ALL for one in found):
            break
    return sorted(found, key=lambda one: -one.bets.fit if one.bets else 0)[:1]


def _bettor_tables(hands: Hands) -> Iterator[tuple[Table, Indexes]]:
    """The records themselves and each list in them, the likeliest first, with the rounds of their rows."""
    units, boxes = hands.units, hands.place.hands
    once = units.only(units.firsts)
    once.lists += [boxes] if boxes else []
    paths = narrowest_first([path for path in units.lists if not hands.place.has(path)])[:MOST_TRIED]
    if boxes:
        paths.insert(0 if len(units.rounds) > len(units.firsts) else len(paths), "")
    for path in paths if len(units.firsts) == len(hands.table.firsts) else ():
        bettors = (once if path else units).along("BETTOR", path, MOST_BETTORS)
        if path and len(bettors.rounds) <= len(bettors.firsts):
            continue
        join_lists(bettors, [other for other in units.lists if path and other in bettors.lists])
        # Some servers give only each bet's result, or a payout that includes the sum of the stakes.
        for own in _own_lists(bettors):
            for field in fields_of([*chain(*map(items, bettors.rows.follow(own)[:PROBE]))]):
                if number(field.values[0]) is not None:
                    bettors.add(f"total({own if field.path == 'RECORD' else f'each({own}, {field.path})'})")
        yield bettors, np.array(bettors.rows.owners) if path else units.rounds


def _own_lists(bettors: Table) -> list[str]:
    is_listed = bettors.rows.follow("BETTOR")[0] is not None
    return [path for path in bettors.lists if "BETTOR" in path or not is_listed][:MOST_TRIED]


def _possible_stakes(bettors: Table, lean: Numbers) -> Iterator[Stake]:
    """Bets are in a list of the bettor's own, in a column for each box, under their boxes, or a row each."""
    bare, own = Table(bettors.rows, np.arange(len(bettors.rows))), _own_lists(bettors)
    tables = [bare.along("BET", path, MOST_BETS) for path in (*own, *_columns_by_box(bettors, lean))]
    for path in [path for path in bettors.lists if path not in own][:MOST_TRIED]:
        if len({len(items(value)) for value in bettors.rows.follow(path)[:PROBE]} - {0}) == 1:
            tables.append(bets := bare.along("BET", path, MOST_BETS))
            keys = [replace(key, codes=key.codes[list(bets.rows.owners)]) for key in bettors.key_columns()]
            del bets.columns[1:]
            join_lists(bets, list(bets.lists) if keys else [], keys)
    found = [(bets.columns, np.array(bets.rows.owners)) for bets in tables]
    for columns, owners in (*found, (list(filter(bettors.varies_by_row, bettors.columns)), bare.rounds)):
        columns = [column for column in columns if not np.any(column.numbers < 0)]
        labels = [one for one in columns if 1 < one.distinct <= MOST_BET_KINDS * MOST_SEATS and one.is_full]
        for amount in [one for one in columns if one.is_amount and one.path != "BET"][:MOST_TRIED]:
            yield amount, labels[:MOST_TRIED], owners


def _columns_by_box(bettors: Table, lean: Numbers) -> list[str]:
    """Such a column is often zero. Unlike one for wins or for losses, it is so whatever the boxes did."""
    worst, best = lean <= np.percentile(lean, 10), lean >= np.percentile(lean, 90)
    neighbours = defaultdict(list)
    for one in filter(bettors.varies_by_row, bettors.columns):
        is_staked = one.numbers > 0
        least, most = sorted((is_staked[worst].mean(), is_staked[best].mean()))
        is_plain = one.path.endswith(one.name) and not one.is_small and not np.any(one.numbers < 0)
        if is_plain and least > most / 4 and is_staked.mean() < NEARLY_ALL:
            neighbours[one.path.removesuffix(one.name)].append(one.path)
    return [listed(paths) for paths in neighbours.values() if 1 < len(paths) <= MOST_BET_KINDS * MOST_SEATS]


def _bankers_row(bettors: Table, lean: Numbers, result: Result) -> Test:
    """It wins when the boxes lose, and a round has only one. Less will do for a field that is called so."""
    against = -np.trunc(2 * lean) * np.sign(np.nan_to_num(result.amounts))

    def oddness(test: Test) -> float:
        odd, usual = np.sum(against[test.rows] > 0), np.sum(against[test.rows] < 0)
        if odd <= 2 * usual or bettors.total(test.rows).max() > 1 or test.column in result.columns:
            return 0
        evidence = float(against[test.rows].sum())
        return evidence + 1 if test.is_called(BANKER_NAMES) else evidence / FEWEST_ODD

    best = max((*bettors.flags(), *bettors.pointers()), key=oddness, default=None)
    return best if best and oddness(best) >= FEWEST_ODD else Test("", np.zeros(len(lean), bool))
