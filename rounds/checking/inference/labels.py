"""Finds the fields beside the duels: the claimed type, the time, the player, the seat and so on."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC
from itertools import permutations, product
from statistics import median, median_high

import numpy as np

from rounds.checking.inference.cards import MOST_KINDS, MOST_SEATS, MOSTLY, NEARLY_ALL, spread
from rounds.checking.inference.choices import Given
from rounds.checking.inference.flatten import listed, mentions
from rounds.checking.inference.guess import SURE_FIT, Guess
from rounds.checking.inference.outcomes import DUST, MOST_AMOUNTS, Outcomes, Result
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.table import Column, Indexes, Numbers, Table, grouped, share
from rounds.checking.inference.texts import as_time
from rounds.reading.roles.mapping import OWN_FIELDS
from rounds.reading.roles.paths import AXES
from rules.engine.hand_types import TYPES

# Most hands of one type have the same code, though some are specials or faults.
LEAST_PURITY = 0.85
# A sample shows at least so many of the eleven plain types, in enough hands for each to recur.
FEWEST_TYPES, FEWEST_CLAIMS = 6, 30
# Where robots have no names, the field of the players is filled in at least this share of the seats.
LEAST_NAMED = 0.15
# Fewer taxes, losses that stop at a balance, or rows unlike a bettor's could be a coincidence.
FEWEST_TELLING = 3
# People come and go, so a table sees up to so many times the players of one round.
TURNOVER = 1.5
# So many other fields of a round are passed on. Each costs a little time and space in every round.
MOST_FIELDS = 8
# Clocks of one server are this many hours apart, after any whole ones between their zones, in so many rows.
SAME_INSTANT, ROWS_COMPARED = 2 / 60, 20

_PLAYER_NAMES = "uid|user|player|account|member|玩家|用户|账号"
_OTHER_NAMES = "ping|latency|level|ip$|avatar|url|time|score|coin|gold|money|balance|amount|room|table|card"
_ROBOT_NAMES = "robot|android|^(is_?)?(bot|ai|npc)$|机器"
_TABLE_NAMES = ("table|desk|^tid$|桌", "room|房")
_MODE_NAMES = "status|state|mode|rule|状态"
_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?")
# A field that the user has given another role does not keep one of these.
_LESSER = ("bet", "base", "bid", "seat", "display_name", "tax", "balance")


def with_labels(guess: Guess, given: Given) -> Guess:
    """Completes a guess that has its results and stakes."""
    hands, outcomes, table, cards = guess.hands, guess.outcomes, guess.players, guess.hands.place.cards
    is_seated = table is hands.table
    guess.roles |= {"cards": cards, "where": hands.place.where}
    if guess.fit >= SURE_FIT:
        guess.confirmed.add("stakes")
    # Amounts that follow the winner's type bear out the duels, even where many of those are faulty.
    if outcomes.is_convincing and (outcomes.agreement >= NEARLY_ALL or guess.fit >= SURE_FIT):
        guess.confirmed |= {"cards", "banker"}
    if claim := find_type(outcomes)[1]:
        guess.give("claimed_type", claim, path=claim.as_number)
        guess.confirmed.add("cards")
    guess.give("played_at", time := _find_time(hands.table, cards))
    key = [column.path for column in hands.key] or [f"join({time.path if time else 0}, {cards})"]
    guess.give("round", *hands.key, path=listed(key) if key[1:] else key[0])
    guess.taken |= {one.path for one in table.columns if hands.place.is_made_of(one.path)}
    player = _give_player(guess, given.path(table, "player"))
    guess.give("robot", path=_find_robot(table))
    guess.give("balance", path=_find_balance(table, guess.result, player) if guess.result else "")
    # Base stakes that the log lacks are worked out for each table, so that stays the field that they go by.
    if not (guess.roles.get("base") == "None" and "table" in guess.roles):
        guess.give("table", _find_table(hands.table, guess.taken, player if is_seated else None))
    has_all = is_seated and (len(hands.units.rounds) == len(table.firsts) or table.has_own_records)
    if seat := find_seat(hands.table, guess.taken if is_seated else (), by_position=has_all):
        guess.give("seat", seat, path=seat.as_number + (" + 1" if np.nanmin(seat.numbers) == 0 else ""))
    guess.give("banker", outcomes.banker.column, path=outcomes.banker.path)
    guess.roles["fields"] = _find_fields(table if is_seated else hands.units, guess)
    # The bets of shared hands have been found with their boxes, among those that the user allows.
    chosen = given.roles(table) | ({"bet": guess.roles.get("bet", "")} if guess.bets else {})
    lost = [role for role in _LESSER if guess.roles.get(role) in chosen.values()]
    guess.roles |= dict.fromkeys([*lost, *given.absent]) | chosen
    return guess


def find_type(outcomes: Outcomes) -> tuple[float, Column | None]:
    """The column that the cards determine, and that in turn tells the types apart, with its purity."""
    best: tuple[float, Column | None] = 0, None
    for column in (one for one in outcomes.table.of_rows if FEWEST_TYPES <= one.distinct <= 2 * len(TYPES)):
        rows = (outcomes.types >= 0) & (column.filled | column.means_zero)
        pairs = Counter(zip(outcomes.types[rows].tolist(), column.codes[rows].tolist(), strict=True))
        usual = dict(pair for pair, _count in reversed(pairs.most_common()))
        purity = sum(pairs[pair] for pair in usual.items()) / max(pairs.total(), 1)
        # A multiplier is determined by the cards too, but gives at least no niu and niu 1 the same.
        is_telling = len(set(usual.values())) == len(usual) >= FEWEST_TYPES and pairs.total() >= FEWEST_CLAIMS
        if is_telling and purity >= LEAST_PURITY and purity > best[0]:
            best = purity, column
    return best


def _give_player(guess: Guess, given: str) -> Column | None:
    """Nobody sits twice in a round, and players recur where pings only collide."""

    def could_be(column: Column) -> bool:
        is_apart = column in own and (may_repeat or table.once_a_round(column) >= NEARLY_ALL)
        if column.is_called(f"({_PLAYER_NAMES})_?(id|name)$|^uid$") and not column.is_called(BANKER_NAMES):
            # A record's one player may have a row for each of their bets.
            return may_repeat or is_apart
        # A row's own number counts up, in its table or in its list.
        counts_up = max(share(np.diff(column.numbers) > 0), share(column.numbers == table.places + 1))
        is_other = column.path not in AXES and column.is_called(f"({_OTHER_NAMES})(?!.*({_PLAYER_NAMES}))")
        recurs = column.distinct < NEARLY_ALL * column.filled.sum() or column.is_called(_PLAYER_NAMES)
        return is_apart and recurs and not (column.is_small or counts_up >= NEARLY_ALL or is_other)

    def rank(column: Column) -> tuple[object, ...]:
        texts, is_named = column.texts[column.filled], column.is_called(_PLAYER_NAMES)
        return (
            is_named or median(map(len, texts)) > 2 or column.is_called("id$"),
            is_named or round(table.once_a_round(column), 2) == 1,
            is_named or column.distinct < MOSTLY * len(texts),
            not column.per_round,
            round(share(column.filled), 1),
            is_named and not column.is_called("nick|name$"),
            column.is_called("id$"),
            "(" not in column.path.lstrip("("),
            all(text.isascii() for text in texts),
            column.is_numeric,
            -column.distinct,
        )

    table, own = guess.players, set(guess.players.of_rows)
    may_repeat = "boxes" in guess.roles and not mentions(guess.roles["bet"], "BET")
    free = (one for one in table.columns if one.path not in guess.taken and share(one.filled) >= LEAST_NAMED)
    found = sorted((one for one in free if one.may_be_id and could_be(one)), key=rank, reverse=True)
    if not (given or found):
        return None
    guess.give("player", player := table.column(given) if given else found.pop(0))
    guess.is_player_named = player.is_called(_PLAYER_NAMES) and not player.is_called(BANKER_NAMES)
    if given or guess.is_player_named or player.distinct < MOSTLY * player.filled.sum():
        guess.confirmed.add("players")
    for column in found:
        # A nickname is text that goes with the player's id.
        is_name = column.is_called("name|nick|account|称") or not all(map(str.isascii, column.labels))
        if (
            is_name
            and not column.is_numeric
            and grouped([player, column]).max() * NEARLY_ALL <= player.distinct
        ):
            guess.give("display_name", column)
            break
    return player


def find_seat(table: Table, taken: Collection[str], *, by_position: bool) -> Column | None:
    """A place in a list serves only where the log has no seat of its own, and the list has all the hands."""
    seats = [
        column
        for column in table.key_columns()
        if column.is_small and column.path not in taken and (by_position or column.path not in AXES)
        if np.all(column.numbers >= 0) and table.once_a_round(column) > (1 + NEARLY_ALL) / 2
    ]
    return min(seats, key=lambda column: (column.path in AXES, len(column.path)), default=None)


def _find_table(table: Table, taken: Collection[str], player: Column | None) -> Column | None:
    """By its name, or else as the field within whose values the same players stay together."""
    columns = [one for one in table.of_rounds if one.distinct < MOSTLY * len(table.firsts) and one.is_full]
    columns = [one for one in columns if not (one.is_time or one.is_called("type|count|num$|fee|mode"))]
    for pattern in _TABLE_NAMES:
        if named := [column for column in columns if column.is_called(pattern)]:
            return max(named, key=lambda c: (c.distinct > 1, "(" not in c.path, c.is_called("id|no$")))
    turnovers = {
        one: (grouped([one, player]).max() + 1) / one.distinct * len(table.firsts) / len(table.rounds)
        for one in columns
        if player and 1 < one.distinct <= len(table.firsts) / 3 and one.path not in taken
    }
    rooms = [column for column, turnover in turnovers.items() if turnover < TURNOVER]
    return min(rooms, key=lambda column: ("(" in column.path, turnovers[column]), default=None)


def _find_fields(table: Table, guess: Guess) -> dict[str, str]:
    """The other fields of a round that have few values. Its rules, or its being cancelled, may go by them."""
    hands, taken = guess.hands.place.hands, {*guess.taken, guess.roles.get("table")}
    columns = [
        one
        for one in table.of_rounds
        if one.distinct <= MOST_KINDS and one.path not in taken and not one.is_time
        if one.is_called(_MODE_NAMES) or (one.distinct > 1 and share(one.filled) > MOSTLY)
        if one.path.endswith(one.name) and not (hands and one.path.startswith(hands))
    ]
    columns = sorted(columns, key=lambda column: not column.is_called(_MODE_NAMES))[:MOST_FIELDS]
    return {f"own_{one.name}" if one.name in OWN_FIELDS else one.name: one.path for one in reversed(columns)}


def _find_robot(table: Table) -> str:
    for column in (one for one in table.columns if one.is_called(_ROBOT_NAMES)):
        values = set(column.labels) - {"", "0", "\0", "false", "False", "N", "no"}
        if len(values) < 2 and not (table.has_own_records and column.per_round):
            test = f"{column.path} == {min(values, default='true')!r}"
            # Another player's record does not say what this one is.
            return f"({test} if {column.path} != '' else None)" if table.has_own_records else test
    return ""


def find_tax(table: Table, groups: Indexes, kept: Numbers) -> str:
    """The path of the column that sums, in each group of rows, to what the house is known to have kept."""
    for column in table.of_rows if np.sum(kept > DUST) >= FEWEST_TELLING else ():
        taxes = np.bincount(groups, np.abs(np.nan_to_num(column.numbers)), len(kept))
        if share(np.abs(taxes - kept)[kept > DUST] <= MOST_SEATS * DUST) >= MOSTLY:
            return f"abs({column.path})" if np.any(column.numbers < 0) else column.path
    return ""


def _find_balance(table: Table, result: Result, player: Column | None) -> str:
    """The path of the balance before the round.

    Two columns that differ by the result are the balances. One alone follows on from the player's last round,
    or shows where losses stop at it. A running total does the first too, but goes below zero.
    """
    amounts, known, lost = result.amounts, ~np.isnan(result.amounts), result.amounts < 0
    columns = [
        one
        for one in sorted(table.columns, key=lambda column: column not in result.columns)
        if one.distinct > 2 * MOST_SEATS and share(one.numbers[known] >= 0) >= NEARLY_ALL
        if one is not player and not one.is_total and not one.is_time
    ][:MOST_AMOUNTS]
    for before, after in permutations(columns, 2):
        # A stake, and a payout that includes it, differ by the result too. But it is all lost in most losses.
        is_stake = share((before.numbers + amounts)[lost] <= 0) > 1 / 2
        if share(np.abs(after.numbers - before.numbers - amounts)[known] < DUST) >= MOSTLY and not is_stake:
            return before.as_number
    order = np.argsort(player.codes, kind="stable") if player else np.arange(0)
    again = (np.diff(player.codes[order]) == 0) & known[order][1:] if player else np.zeros(0, bool)
    for column, is_after in product(columns, (False, True)):
        start = column.numbers - amounts * is_after
        emptied = np.sum(np.abs((start + amounts)[lost]) < DUST)
        overdrawn = np.sum(np.minimum(start, start + amounts) < -DUST)
        stops_losses = FEWEST_TELLING <= emptied <= (1 - MOSTLY) * lost.sum() and overdrawn <= emptied / 3
        if stops_losses or share(np.abs(np.diff(start[order]) - amounts[order][:-1])[again] < DUST) >= MOSTLY:
            return f"{column.as_number} - ({result.path})" if is_after else column.as_number
    return next((column.as_number for column in columns if column.is_called("before")), "")


def _find_time(table: Table, cards: str) -> Column | None:
    """The game's own: it stands with the cards and not in a shipper's envelope, and is the earliest."""
    times = [column for column in table.columns if column.is_time]
    clocks = [column for column in table.columns if _CLOCK.fullmatch(column.texts[0])]
    times += [table.column(f"join({day.path}, {at.path})") for day, at in product(times[:2], clocks[:2])]
    counts = {one: len(np.unique(one.codes[table.firsts])) for one in times if _is_no_id(table, one)}

    def rank(column: Column) -> tuple[int, ...]:
        return (
            # A day, or the time at which a room was opened, is the same for many rounds.
            counts[column] >= max(counts.values()) / 2,
            int(column.filled.sum()),
            not column.path.startswith(("split(", "part(")),
            not column.name.startswith(("@", "_")) and "PREFIX" not in column.path,
            sum(column.path[: step.end()] in cards for step in re.finditer(r"[.\[]", column.path)),
        )

    best = max(counts, key=rank, default=None)
    for column in counts:
        best = column if best and rank(column) == rank(best) and _is_before(column, best) else best
    return best


def _is_no_id(table: Table, column: Column) -> bool:
    """An id with ten digits can pass for a time, but it counts by one or else jumps about."""
    if not column.is_numeric or len(table.firsts) < 2:
        return column.is_time
    steps = np.diff(column.numbers[table.firsts])
    is_ordered = max(share(steps >= 0), share(steps <= 0)) >= MOSTLY
    return bool(np.median(np.abs(steps)) != 1 and (is_ordered or column.is_called("time|date|at$|ts|时")))


def _is_before(one: Column, other: Column) -> bool:
    """Of two that are always whole hours apart, and so one instant, the one that says its zone is better."""
    rows = spread(range(len(one.codes)), ROWS_COMPARED)
    pairs = [(as_time(one.values[one.codes[row]]), as_time(other.values[other.codes[row]])) for row in rows]
    both = [(mine, theirs) for mine, theirs in pairs if mine and theirs]
    gaps = [a.replace(tzinfo=a.tzinfo or UTC) - b.replace(tzinfo=b.tzinfo or UTC) for a, b in both]
    hours = [gap.total_seconds() / 3600 for gap in gaps]
    usual = median_high(hours or [0])
    if not round(usual) or any(abs(gap - round(usual)) > SAME_INSTANT for gap in hours):
        return usual < 0
    mine, theirs = (moment.tzinfo is not None for moment in both[0])
    is_local = usual > 0 if mine == theirs else mine
    return other.is_called("utc|gmt") or (is_local and not one.is_called("utc|gmt"))
