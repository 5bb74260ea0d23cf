"""Step 6: gives each role its path, for one way of reading the hands."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rounds.checking.inference import labels
from rounds.checking.inference.bettors import Bettors
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import listed
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.outcomes import Outcomes, Result, balanced_share
from rounds.checking.inference.places import BANKER_NAMES, mentions
from rounds.checking.inference.stakes import Stakes, find_stakes
from rounds.checking.inference.table import MOSTLY, NEARLY_ALL, Column, Flags, Table
from rounds.checking.inference.times import find_time
from rounds.reading.roles.mapping import KEYS

# A fit that confirms the stakes. Wrong ones stay far below it, even where many rounds are capped or faulty.
SURE_FIT = 0.5
# A likelier result is kept unless another's stakes fit this much better.
BETTER_FIT = 0.25

_LESSER = ("bet", "base", "bid", "seat", "display_name", "tax", "balance")


@dataclass
class Guess:
    """One way of reading a log, with the evidence for it."""

    hands: Hands
    outcomes: Outcomes
    # The table whose rows have the players and their results: that of the hands, or of the bettors.
    players: Table
    # How well the amounts follow from the stakes, from 0 to 1.
    fit: float = 0
    # For shared hands, the amounts that could be the bets.
    bets: list[Column] = field(default_factory=list)
    is_player_named: bool = False
    roles: dict[str, Any] = field(default_factory=dict)
    # The paths of the columns that have a role.
    taken: set[str] = field(default_factory=set)
    confirmed: set[str] = field(default_factory=set)

    def give(self, role: str, *columns: Column | None, path: str = "") -> None:
        found = [column.path for column in columns if column]
        if found or path:
            self.roles[role] = path or found[0]
            self.taken.update(found)

    @property
    def worth(self) -> tuple[float, ...]:
        """Cards may be logged twice, as dealt and as shown, and more may be joined to one than the other."""
        extras = self.roles.keys() & {"claimed_type", "played_at"}
        return len(self.confirmed), round(self.fit, 1), self.is_player_named, len(extras)


def seated_guess(hands: Hands, outcomes: Outcomes, given: Given) -> Guess:
    table, banks, guess = hands.table, outcomes.banker.rows, Guess(hands, outcomes, hands.table)
    result, stakes = _result_and_stakes(table, outcomes)
    if stakes:
        guess.fit, bet = stakes.fit, stakes.bet + (stakes.base if stakes.lacks_base else [])
        guess.give("bet", *bet, path=_product(table, bet, ~banks) or "1")
        guess.give("bid", *stakes.bid, path=_product(table, stakes.bid, banks))
        base = "None" if stakes.lacks_base else _product(table, stakes.base, ~banks)
        guess.give("base", *stakes.base, path=base)
    if result:
        # A house that banks may have no result at all, which is not a result of zero.
        first, *others = result.columns
        is_house = not others and first.filled[banks].sum() < banks.sum() / 2
        paid = result.path.replace(first.as_number, first.path) if is_house else result.path
        guess.give("paid", first, *others, path=paid)
        # What a round's results lack is its tax.
        kept = np.where(table.total(np.isnan(result.amounts)) == 0, -table.total(result.amounts), np.nan)
        guess.give("tax", path=labels.find_tax(table, table.rounds, kept))
        # Hands that often have no result may be the rest of the deck.
        has_results = np.mean(~np.isnan(result.amounts[table.known & ~banks])) >= MOSTLY
        if has_results and (guess.fit >= SURE_FIT or balanced_share(table, result) >= MOSTLY):
            guess.confirmed.add("results")
    _give_labels(guess, result, given, may_repeat=False)
    has_all = len(hands.units.rounds) == len(table.firsts) or table.own is not None
    if stakes and stakes.rooms and (stakes.lacks_base or "table" not in guess.roles):
        guess.give("table", stakes.rooms)
    return _finished(guess, labels.find_seat(table, guess.taken, by_position=has_all), given)


def shared_guess(hands: Hands, seat: Column | None, bettors: Bettors, given: Given) -> Guess:
    table, [result], is_listed = bettors.table, bettors.outcomes.results, True
    guess = Guess(hands, bettors.outcomes, table, bets=bettors.rivals, roles={"box": "BET"})
    guess.give("paid", *result.columns, path=result.path)
    guess.give("banks", path=bettors.banks.path)
    if bets := bettors.bets:
        label = [column.as_number for column in bets.label]
        guess.give("bet", bets.amount)
        guess.give("box", *bets.label, path=f"join{listed(label)}" if label[1:] else label[0])
        guess.give("tax", path=labels.find_tax(table, np.arange(len(table.rounds)), bets.kept))
        guess.fit, guess.confirmed, is_listed = bets.fit, {"results"}, mentions(bets.amount.path, "BET")
        is_in_pieces = not is_listed and not mentions(result.path, "BETTOR")
        guess.roles |= {"boxes": bets.boxes, "kinds": bets.kinds, "one_bet_a_record": is_in_pieces}
    if player := _give_labels(guess, result, given, may_repeat=not is_listed):
        guess.roles |= labels.find_human_banker(table, player, result, bettors.banks)
    return _finished(guess, seat, given)


def _result_and_stakes(table: Table, outcomes: Outcomes) -> tuple[Result | None, Stakes | None]:
    """A log may have its results both in points and in money, of which only one follows from its stakes."""
    staked: list[tuple[Result | None, Stakes | None, float]] = []
    for result in outcomes.results:
        stakes = find_stakes(table, outcomes, result)
        staked.append((result, stakes, stakes.fit - stakes.lacks_base * 2 * BETTER_FIT if stakes else -1))
        if staked[-1][2] >= 1 - BETTER_FIT:
            break
    best = max((worth for _result, _stakes, worth in staked), default=0)
    return next((one[:2] for one in staked if one[2] >= best - BETTER_FIT), (None, None))


def _product(table: Table, columns: Sequence[Column], rows: Flags) -> str:
    """A factor that is zero, or often blank, in these rows counts as 1, as a bid that nobody made does."""
    factors = []
    for column in columns:
        is_blank = table.own is None and column.filled[rows].sum() < NEARLY_ALL * rows.sum()
        path = f"({column.path} or 1)" if is_blank else column.path
        factors.append(f"max({path}, 1)" if np.any(column.numbers[rows & column.filled] <= 0) else path)
    return " * ".join(factors)


def _give_labels(guess: Guess, result: Result | None, given: Given, *, may_repeat: bool) -> Column | None:
    """Returns the column of the players."""
    hands, table, cards = guess.hands, guess.players, guess.hands.place.cards
    guess.roles |= {"cards": cards, "banker": guess.outcomes.banker.path, "where": hands.place.where}
    if claim := labels.find_type(hands.table, guess.outcomes.types)[1]:
        guess.give("claimed_type", claim, path=claim.as_number)
        guess.confirmed.add("cards")
    guess.give("played_at", time := find_time(hands.table, cards))
    key = [column.path for column in hands.key] or [f"join({time.path if time else 0}, {cards})"]
    guess.give("round", *hands.key, path=listed(key) if key[1:] else key[0])
    # The text that the cards were taken from names nobody.
    guess.taken |= {one.path for one in table.columns if one.path != "HAND" and mentions(cards, one.path)}
    players = labels.find_players(table, guess.taken, may_repeat=may_repeat)
    players = [table.column(path), *players] if (path := given.roles(table).get("player")) else players
    guess.give("player", player := players[0] if players else None)
    guess.give("display_name", labels.find_nickname(players))
    guess.give("robot", path=labels.find_robot(table))
    guess.give("balance", path=labels.find_balance(table, result, player) if result else "")
    guess.give("table", labels.find_table(hands.table, guess.taken, player if table is hands.table else None))
    if player:
        guess.is_player_named = player.is_called(labels.PLAYER_NAMES) and not player.is_called(BANKER_NAMES)
        if path or guess.is_player_named or player.distinct < MOSTLY * player.filled.sum():
            guess.confirmed.add("players")
    return player


def _finished(guess: Guess, seat: Column | None, given: Given) -> Guess:
    hands, outcomes, is_staked = guess.hands, guess.outcomes, guess.fit >= SURE_FIT
    if seat:
        guess.give("seat", seat, path=seat.as_number + (" + 1" if np.nanmin(seat.numbers) == 0 else ""))
    guess.confirmed |= {"stakes"} if is_staked else set()
    # Amounts that follow the winner's type bear out the duels, even where many of those are faulty.
    if outcomes.is_convincing and (outcomes.agreement >= NEARLY_ALL or is_staked):
        guess.confirmed |= {"cards", "banker"}
    guess.taken |= {outcomes.banker.column.path} if outcomes.banker.column else set()
    of_rounds = hands.table if guess.players is hands.table else hands.units
    guess.roles["fields"] = labels.find_fields(of_rounds, guess.taken, hands.place.hands)
    # The bets of shared hands have been found with their boxes, among those that the user allows.
    chosen = given.roles(guess.players) | ({"bet": guess.roles.get("bet", "")} if guess.bets else {})
    # A field that the user has given one role does not keep a lesser one.
    lost = [role for role in _LESSER if guess.roles.get(role) in chosen.values()]
    roles = guess.roles | dict.fromkeys([*lost, *set(given.absent) - {"round", "cards"}]) | chosen
    guess.roles = {role: roles[role] for role in KEYS if roles.get(role)}
    return guess
