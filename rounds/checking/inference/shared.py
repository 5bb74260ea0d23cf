"""Step 5 for shared hands, where bettors put their stakes on boxes that meet the banker's hand.

The more of the boxes won, the likelier a bettor won, whatever their bets. That points to the scheme, the
banker and the results. A bet is an amount with a label, which is never parsed. Signs alone cannot show a
label's box, since all the boxes meet one banker and even a wrong one is mostly right. So the bets must give
the results exactly, under the pay table that the losses show.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, permutations, product

import numpy as np

from rounds.checking.inference.cards import MOST_SEATS, NEARLY_ALL, PROBE
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import fields_of, listed, mentions
from rounds.checking.inference.guess import SURE_FIT, Guess
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.joins import join_lists, narrowest_first
from rounds.checking.inference.labels import FEWEST_TELLING, find_seat, find_tax, with_labels
from rounds.checking.inference.outcomes import (
    HIGHEST_CUT,
    NEAR,
    Outcomes,
    Result,
    best_readings,
    possible_results,
)
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.seated import PRECISION
from rounds.checking.inference.table import Column, Flags, Indexes, Numbers, Table, Test, grouped, share
from rounds.reading.roles.values import items, number
from rules import HandType

# Enough bettors for a few dozen on each label alone, and the bets that they make.
MOST_BETTORS, MOST_BETS = 2000, 10_000
# So many lists, and so many amounts and labels in each, are tried.
MOST_TRIED = 12
# Results follow what most of the boxes did at least this often. So many near the best are tried.
LEAST_FOLLOWING, MARGIN, MOST_RESULTS = 0.6, 0.1, 30
# Nearly every round has the banker's hand and two boxes. Some rooms may have more boxes than others.
FEWEST_HANDS = 3
# A box takes up to so many kinds of bet, and with so many boxes every order of them can be tried.
MOST_BET_KINDS = MOST_IN_ORDER = 4
# With fewer bets for each of its values, any field could be fitted as the label.
FEWEST_BETS = 8
# A label whose bettors' results follow its box no more often than this is a side bet.
SIDE_BET = 0.75
# No room pays more for a plain type, and every loss is a whole multiple of a small enough number.
_MULTIPLES = np.arange(1, 21)
# What most rooms pay for each plain type, which is near enough to tell the boxes apart.
_USUAL_PAY = np.array([1] * 7 + [2] * 3 + [3])


def shared_guesses(hands: Hands, readings: list[Outcomes], given: Given) -> Iterator[Guess]:
    """One for each table that could be of bettors. The `readings` are of the hands, and have no results."""
    table, seat = hands.table, find_seat(hands.table, (), by_position=False)
    places = (seat.numbers - seat.numbers.min()).astype(int) if seat else table.places
    nearly_all = NEARLY_ALL * len(table.firsts)
    # The banker's hand is always in one place, as each box is.
    readings = [one for one in readings if np.bincount(places, one.banker.rows).max() >= nearly_all]
    if not readings or np.sum(np.bincount(places) >= nearly_all) < FEWEST_HANDS:
        return

    def by_place(values: Numbers) -> Numbers:
        grid = np.zeros((len(table.firsts), places.max() + 1))
        grid[table.rounds, places] = values
        return grid

    leans, unnamed = [np.trunc(2 * _lean(by_place(one.signs))) for one in readings], []
    for bettors, rounds in _bettor_tables(hands):
        results = possible_results(given.rule_out(bettors), given.path(bettors, "paid"))
        rivals = best_readings(readings, [lean[rounds] for lean in leans], results, bettors.known, MARGIN)
        best = max(rivals, key=lambda one: one.agreement, default=readings[0])
        if best.agreement < LEAST_FOLLOWING:
            continue
        winners = by_place(np.fmax(best.types, table.spread_from(best.banker.rows, best.types))).astype(int)
        guess = _best(Guess(hands, best, bettors), by_place(best.signs)[rounds], winners[rounds], given)
        # A list of a bettor's bets can pass for one of bettors, so those without a named player wait.
        if guess and guess.is_player_named:
            yield guess
        elif guess:
            unnamed.append(guess)
    yield from unnamed


def _lean(signs: Numbers) -> Numbers:
    """From -1 where all the boxes surely lost to 1 where all surely won."""
    return np.asarray(signs.sum(axis=1) / (signs.shape[1] - 1))


def _best(start: Guess, signs: Numbers, winners: Indexes, given: Given) -> Guess | None:
    """Chooses the result with the bets, since a flag has the right signs too."""
    stakes, results = list(_possible_stakes(start.players, _lean(signs))), start.outcomes.results
    start.bets, found = [amount for _bets, amount, _labels in stakes], list[tuple[Guess, _Bettors]]()
    for result in sorted(results[:MOST_RESULTS], key=lambda one: (len(one.columns), -one.sizes)):
        bettors = _Bettors(start, result, signs, winners)
        # Without bets, only rounds in which all the boxes did the same tell anything.
        guesses = [bettors.guess(np.trunc(_lean(signs)), 0)]
        guesses += filter(None, (bettors.with_bets(*one) for one in stakes if given.allows("bet", one[1])))
        found += [(guess, bettors) for guess in guesses if guess.outcomes.is_convincing]
        if any(guess.fit >= NEARLY_ALL for guess, _bettors in found):
            break
    if not found:
        return None
    guess, bettors = max(found, key=lambda one: one[0].fit)
    return bettors.with_banker(with_labels(guess, given))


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


def _possible_stakes(bettors: Table, lean: Numbers) -> Iterator[tuple[Table, Column, list[Column]]]:
    """Tables of bets, with each amount and the labels that it could have.

    Bets are in a list of the bettor's own, in a column for each box, under their boxes, or a row each.
    """
    bare, own = Table(bettors.rows, np.arange(len(bettors.rows))), _own_lists(bettors)
    tables = [bare.along("BET", path, MOST_BETS) for path in (*own, *_columns_by_box(bettors, lean))]
    for path in [path for path in bettors.lists if path not in own][:MOST_TRIED]:
        if len({len(items(value)) for value in bettors.rows.follow(path)[:PROBE]} - {0}) == 1:
            tables.append(bets := bare.along("BET", path, MOST_BETS))
            keys = [replace(key, codes=key.codes[list(bets.rows.owners)]) for key in bettors.key_columns()]
            del bets.columns[1:]
            join_lists(bets, list(bets.lists) if keys else [], keys)
    for bets in (*tables, Table(bettors.rows.along("BET", None), bare.rounds, bettors.of_rows)):
        columns = [column for column in bets.columns if not np.any(column.numbers < 0)]
        most = min(MOST_BET_KINDS * MOST_SEATS, len(bets.rows) / FEWEST_BETS)
        labels = [column for column in columns if 1 < column.distinct <= most and column.is_full][:MOST_TRIED]
        for amount in [one for one in columns if one.is_amount and one.path != "BET"][:MOST_TRIED]:
            if others := [label for label in labels if label is not amount]:
                yield bets, amount, others


def _columns_by_box(bettors: Table, lean: Numbers) -> list[str]:
    """Such a column is often zero. Unlike one for wins or for losses, it is so whatever the boxes did."""
    worst, best = lean <= np.percentile(lean, 10), lean >= np.percentile(lean, 90)
    neighbours = defaultdict(list)
    for one in bettors.of_rows:
        is_staked = one.numbers > 0
        least, most = sorted((share(is_staked[worst]), share(is_staked[best])))
        is_plain = one.path.endswith(one.name) and not one.is_small and not np.any(one.numbers < 0)
        if is_plain and least > most / 4 and share(is_staked) < NEARLY_ALL:
            neighbours[one.path.removesuffix(one.name)].append(one.path)
    return [listed(paths) for paths in neighbours.values() if 1 < len(paths) <= MOST_BET_KINDS * MOST_SEATS]


@dataclass
class _Bettors:
    """What the rows of a table of bettors were up against, and what they got."""

    start: Guess
    result: Result
    # For each row and each hand: what it surely did against the banker, and the winner's type.
    signs: Numbers
    winners: Indexes

    def __post_init__(self) -> None:
        self.table = self.start.players
        self.banks = self._bankers_row()
        self.is_bettor = ~self.banks.rows
        self.paid = np.nan_to_num(self.result.amounts) * self.is_bettor

    def _bankers_row(self) -> Test:
        """A human banker poses as a bettor, but wins when the boxes lose, and a round has only one."""
        table, amounts = self.table, np.nan_to_num(self.result.amounts)
        against = -np.trunc(2 * _lean(self.signs)) * np.sign(amounts)

        def oddness(test: Test) -> float:
            odd, usual = np.sum(against[test.rows] > 0), np.sum(against[test.rows] < 0)
            if odd <= 2 * usual or table.total(test.rows).max() > 1 or test.column in self.result.columns:
                return 0
            # Less will do for a field that is called so.
            evidence = float(against[test.rows].sum())
            return evidence + 1 if test.is_called(BANKER_NAMES) else evidence / FEWEST_TELLING

        best = max((table.nobody, *table.flags(), *table.pointers()), key=oddness)
        return best if oddness(best) >= FEWEST_TELLING else table.nobody

    def guess(self, expected: Numbers, boxes: Indexes | int) -> Guess:
        """`expected` is the sure sign of each result, or else 0. Bettors on the same box share one duel."""
        is_told = (expected != 0) & self.is_bettor
        agreement = share((expected == np.sign(self.paid))[is_told])
        duels = len(np.unique((self.table.rounds * MOST_SEATS + boxes)[is_told]))
        outcomes = replace(self.start.outcomes, agreement=agreement, duels=duels)
        guess = Guess(self.start.hands, outcomes, self.table, self.result, bets=self.start.bets)
        guess.roles |= {"box": "BET", "banks": self.banks.path}
        guess.give("paid", *self.result.columns, path=self.result.path)
        return guess

    def with_bets(self, bets: Table, amount: Column, labels: list[Column]) -> Guess | None:
        """This amount under its best label. Wrong boxes fit a third of the results, where all boxes lost."""
        owners = np.array(bets.rows.owners)
        totals = np.bincount(owners, np.nan_to_num(amount.numbers), len(self.signs))
        gains = np.where(totals > 0, np.round(self.paid / totals, 6), 0)
        # Where nearly all the boxes lost, most losses are whole multiples of the stakes.
        swept = gains[(_lean(self.signs) < -2 / 3) & (totals > 0) & self.is_bettor]
        if share(np.isin(-swept, _MULTIPLES)) <= 1 / 3:
            return None
        found = {label: self._labelled(gains, owners, amount, label) for label in labels}
        best = found[box := max(labels, key=lambda label: found[label].fit)]
        # Rows that back the same box whenever they are in the same place are the boxes, and not bettors.
        if best.fit and grouped([place := bets.column("BETTOR"), box]).max() < place.distinct:
            return None
        # The kind of a bet may be a second field, apart from its box.
        for kind in labels if best.fit and not best.roles["kinds"] else ():
            if kind.distinct <= MOST_BET_KINDS and kind is not box:
                both = bets.column(f"join({box.as_number}, {kind.as_number})")
                fuller = self._labelled(gains, owners, amount, both)
                best = fuller if fuller.fit > best.fit + NEAR and fuller.roles["kinds"] else best
        return best if best.fit >= SURE_FIT else None

    def _labelled(self, gains: Numbers, owners: Indexes, amount: Column, label: Column) -> Guess:
        """`gains` has each bettor's result as a multiple of their stakes."""
        codes, places = np.unique(label.codes, return_inverse=True)
        stakes = np.zeros((len(gains), len(codes)))
        np.add.at(stakes, (owners, places), np.nan_to_num(amount.numbers))
        totals, backed = stakes.sum(axis=1), stakes > 0
        shares = np.nan_to_num(stakes / totals[:, None])
        boxes = _boxes(shares, self.signs * _USUAL_PAY[self.winners], gains)
        if len(set(boxes)) < min(len(boxes), self.signs.shape[1] - 1):
            return self.start
        signs = self.signs[:, boxes] * backed
        expected = np.trunc(signs.sum(axis=1) / np.maximum(backed.sum(axis=1), 1)) * self.is_bettor
        kinds, pays = _pay_tables(np.where(expected < 0, -gains, 0), self.winners.min(axis=1), shares, boxes)
        dues, is_flat = stakes * signs * pays[kinds, self.winners[:, boxes]], pays.max(axis=1) == 1
        kept, slack = dues.sum(axis=1) - self.paid, PRECISION * totals
        is_exact = (kept > -slack) & (kept < HIGHEST_CUT * np.maximum(dues, 0).sum(axis=1) + slack)
        # A side bet follows no box. It is left out, so that its rounds are refused and not misjudged.
        is_known = backed[expected * gains > 0].sum(0) > SIDE_BET * backed[expected * gains != 0].sum(0)
        is_sure = (backed == (signs != 0)).all(axis=1) & self.is_bettor & ((totals > 0) | (self.paid != 0))
        is_sure[owners.max() + 1 :] = False  # The bets of these were past the limit.

        guess = self.guess(expected, (backed * boxes).max(axis=1))
        guess.fit = share((is_exact & backed[:, is_known].any(axis=1))[is_sure])
        # An amount that is always the loss itself is a stake only if nothing else is.
        guess.fit *= 2 / 3 if is_flat.all() else 1
        guess.confirmed.add("results")
        guess.give("bet", amount)
        guess.give("box", label, path=label.as_number)
        guess.give("tax", path=find_tax(self.table, np.arange(len(kept)), kept * (is_exact & is_sure)))
        names = {label.labels[codes[at]] or "0": at for at in np.flatnonzero(is_known)}
        kind_names = ["flat" if flat else f"kind {kind}" for kind, flat in enumerate(is_flat, start=1)]
        guess.roles["boxes"] = {name: int(boxes[at]) + 1 for name, at in names.items()}
        guess.roles["kinds"] = {name: kind_names[kinds[at]] for name, at in names.items() if kinds[at]}
        is_listed = mentions(amount.path, "BET") or mentions(self.result.path, "BETTOR")
        guess.roles["one_bet_a_record"] = not is_listed
        return guess

    def with_banker(self, guess: Guess) -> Guess:
        """A human banker has a row among the bettors, or fields of the round.

        Only one whose result is what the bettors' come to counts, since a log may leave out the robots' bets.
        """
        table, banks = self.table, self.banks
        owed = -table.total(self.paid)[table.rounds]
        slack = HIGHEST_CUT * table.total(np.abs(self.paid))[table.rounds]

        def settles(paid: Numbers, rows: Flags) -> bool:
            return share((np.abs(paid - owed) <= slack)[rows]) >= NEARLY_ALL

        player = table.column(guess.roles.get("player", "None"))
        if player.distinct and settles(self.result.amounts, banks.rows):
            for role, path in (("banker_player", player.path), ("banker_paid", self.result.path)):
                guess.roles[role] = f"{path} if {banks.path} else None"
            return guess
        own = [one for one in table.of_rounds if re.search(BANKER_NAMES, one.path.lower())]
        for name, paid in permutations(own, 2):
            is_player = 2 * len(set(player.labels) & set(name.labels)) > name.distinct > 1
            also_bets = np.any((name.texts == player.texts) & self.is_bettor)
            if is_player and not also_bets and settles(paid.numbers, name.filled & (name.numbers != 0)):
                guess.roles |= {"banker_player": name.path, "banker_paid": paid.path}
                break
        return guess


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


def _pay_tables(losses: Numbers, types: Indexes, shares: Numbers, boxes: Indexes) -> tuple[Indexes, Numbers]:
    """Each label's kind of bet and each kind's pay table, from the multiples lost to these types."""

    def shown(rows: Flags) -> dict[int, float]:
        """The multiple that was mostly lost to each type. One loss alone may be a fault."""
        rows = rows & np.isin(losses, _MULTIPLES)
        counts = Counter(zip(types[rows].tolist(), losses[rows].tolist(), strict=True))
        return dict(pair for pair, count in reversed(counts.most_common()) if count > 1)

    # Where labels share a box, those that lose the same multiples are of one kind. The steepest is the first.
    alone = [shown(own == 1) for own in shares.T if len(set(boxes)) < len(boxes)]
    kinds, tables, pays = np.zeros_like(boxes), list[dict[int, float]](), []
    for label, own in sorted(enumerate(alone), key=lambda entry: -max(entry[1].values(), default=0)):
        kinds[label] = next((at for at, kind in enumerate(tables) if kind | own == own | kind), len(tables))
        if kinds[label] == len(tables):
            tables.append({})
        tables[kinds[label]].update(own)
    for table in (shown(shares[:, kinds != kind].sum(axis=1) == 0) for kind in range(kinds.max() + 1)):
        is_flat = {*table.values()} == {1} and max(table) >= HandType.NIU_8
        pays.append([table.get(at, 1 if is_flat else usual) for at, usual in enumerate(_USUAL_PAY)])
    return kinds, np.array(pays)
