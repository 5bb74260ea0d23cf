"""Counts what rounds add to a source's totals and derived state. Writes and audits share it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, tzinfo
from operator import add
from types import SimpleNamespace
from typing import Any, NamedTuple

from rounds.core.record import HandRecord, RoundRecord, SeatRecord, Status
from rules import HandType
from rules.engine.payouts import WRONG_PAYOUT, WRONG_TAX, WRONG_WINNER

# These are columns, so their numbers are fixed here and change only with a migration. The cards include
# the two jokers.
TYPE_SUMS = tuple(f"type_{code}" for code in range(19))
CARD_SUMS = tuple(f"card_{index}" for index in range(54))
ROOM_SUMS = (
    *("rounds", "void", "flagged", "partly_checked", "unchecked", "bet", "net", "commission", "house"),
    *("unexplained_tax", "rounded_up", "rounded_down"),
)
DUEL_SUMS = ("duels", "banker_wins")
HEAVY_SUMS = ("heavy_duels", "heavy_losses")

TABLE_KEY = ("day", "table", "rules_id")
TABLE_SUMS = (*CARD_SUMS, *TYPE_SUMS, *ROOM_SUMS, *DUEL_SUMS, *HEAVY_SUMS)
PLAYER_KEY = ("day", "player_id", "rules_id", "robot")
PLAYER_SUMS = (
    *("rounds", "void", "wins", "bet", "net", "due", "strength"),
    *("banker_rounds", "banker_wins", "banker_net", "shared_rounds"),
)

# A hand scores its niu, and every special scores one more than niu-niu. The scale is the same under all
# rules, so that counting needs no odds; what chance would score is worked out when a report asks.
TOP_STRENGTH = HandType.NIU_NIU + 1
STRENGTHS = tuple(TOP_STRENGTH if hand_type.is_special else int(hand_type) for hand_type in HandType)

# Sums are kept in lists, which are quick to add to and go to the database as they are. This names the places.
_TABLE = SimpleNamespace(**{name: place for place, name in enumerate(TABLE_SUMS)})
_VOID_FOR_A_PLAYER = tuple(int(name == "void") for name in PLAYER_SUMS)

# The sums by their key. Its player is a name and its rules are a name and a version, as new ones have no id.
Sums = dict[tuple[Any, ...], Sequence[int]]


class DiscrepancyRow(NamedTuple):
    """What a `Discrepancy` row must hold."""

    day: date
    played_at: datetime
    round_id: int
    seat: int
    table: str
    player_id: int | None
    banker: bool
    wrong_type: int
    wrong_payout: int
    wrong_winner: int
    wrong_tax: int
    underpaid: int
    overpaid: int
    still_owed: int
    still_overpaid: int
    excess: int


class Tally:
    """The sums of some rounds of one source. A void round counts only as void; a withdrawn one, nowhere."""

    def __init__(self, zone: tzinfo, records: Iterable[RoundRecord]) -> None:
        self.tables: dict[Any, list[int]] = defaultdict(([0] * len(TABLE_SUMS)).copy)
        self.player_days: Sums = {}
        self._irregular: list[tuple[RoundRecord, date]] = []
        for record in records:
            status = record.status
            if status is Status.WITHDRAWN:
                continue
            day, rules = record.played_at.astimezone(zone).date(), record.rules[:2]
            table = self.tables[day, record.table, rules]
            if status is Status.VOID:
                table[_TABLE.void] += 1
                results = [(stake, _VOID_FOR_A_PLAYER) for stake in record.stakes]
            else:
                count_deal(record, table)
                results = _count_stakes(record, table)
            for stake, sums in results:
                if stake.player:
                    _add_to(self.player_days, (day, stake.player, rules, 1 if stake.robot else 0), sums)
            if status is Status.PARTLY_CHECKED:
                table[_TABLE.partly_checked] += 1
            elif status is not Status.OK:
                table[_TABLE.flagged] += status is Status.FLAGGED
                self._irregular.append((record, day))

    def subtract(self, other: "Tally") -> None:
        ours: Any
        for ours, theirs in ((self.tables, other.tables), (self.player_days, other.player_days)):
            for key, sums in theirs.items():
                _add_to(ours, key, [-figure for figure in sums])

    def player_months(self) -> Sums:
        """The players' daily sums added up by month, each under the month's first day."""
        months: Sums = {}
        firsts = {day: day.replace(day=1) for day, _table, _rules in self.tables}
        for (day, player, rules, robot), sums in self.player_days.items():
            _add_to(months, (firsts[day], player, rules, robot), sums)
        return months

    def discrepancies(self) -> list[DiscrepancyRow]:
        """Ask for these only once the rounds have their ids."""
        return [row for record, day in self._irregular for row in _discrepancies(record, day)]


def _add_to(rows: Sums, key: tuple[Any, ...], sums: Sequence[int]) -> None:
    rows[key] = list(map(add, rows[key], sums)) if key in rows else sums


def _count_stakes(record: RoundRecord, table: list[int]) -> list[tuple[SeatRecord, tuple[int, ...]]]:
    """Add the money to the table's sums, and return each stake with its `PLAYER_SUMS`."""
    results: list[tuple[SeatRecord, tuple[int, ...]]] = []
    all_bets = paid_out = 0
    for stake in record.stakes:
        net, due, bet = stake.net, stake.due or 0, 0 if stake.banker else stake.bet or 0
        won = 1 if due > 0 else 0
        if check := stake.check:
            due = stake.rightful(net)
            if stake.due is None:
                won = int(stake.outcome == "win" if stake.outcome else stake.original > 0)
            table[_TABLE.unexplained_tax] += check.unexplained_tax
            table[_TABLE.rounded_up if check.rounding > 0 else _TABLE.rounded_down] += abs(check.rounding)
        all_bets += bet
        paid_out += net
        strength, shared = (STRENGTHS[stake.type], 0) if isinstance(stake, HandRecord) else (0, 1)
        bank = 1 if stake.banker else 0
        results.append((stake, (1, 0, won, bet, net, due, strength, bank, bank * won, bank * net, shared)))
    table[_TABLE.bet] += all_bets
    table[_TABLE.net] += paid_out
    table[_TABLE.commission] += record.commission
    table[_TABLE.house] += _known_takings(record) if record.has_unknown_result else -paid_out
    if record.hands[0].paid is None:
        table[_TABLE.unchecked] += record.unchecked
    return results


def count_deal(record: RoundRecord, table: list[int]) -> None:
    """Add the round, its cards and its duels to a list of `TABLE_SUMS`."""
    table[_TABLE.rounds] += 1
    first_card, first_type, lost = _TABLE.card_0, _TABLE.type_0, 0
    for hand in record.hands:
        for card in hand.cards:
            table[first_card + card] += 1
        table[first_type + hand.type] += 1
        lost += hand.outcome == "lose"
    if record.rules.rule_set.has_banker:
        table[_TABLE.duels] += len(record.hands) - 1
        table[_TABLE.banker_wins] += lost
    if (heavy_lost := heaviest_box_lost(record)) is not None:
        table[_TABLE.heavy_duels] += 1
        table[_TABLE.heavy_losses] += heavy_lost


def heaviest_box_lost(record: RoundRecord) -> bool | None:
    """Whether the box with the most points on it lost, in a shared round whose bets are all known.

    Equal types give None, because the tie rule may favour a side. The rest is a fair coin in a fair deal.
    """
    if not record.bettors or record.partial or (banker := record.banker) is None:
        return None
    heaviest = max(record.hands, key=lambda hand: hand.stake)
    return heaviest.outcome == "lose" if heaviest.stake and heaviest.type != banker.type else None


def _known_takings(record: RoundRecord) -> int:
    """What the house kept, where what the known results leave over belongs partly to unknown ones."""
    tax = sum(stake.check.unexplained_tax for stake in record.stakes if stake.check)
    return record.commission + tax + sum(correction.house for correction in record.corrections)


def _discrepancies(record: RoundRecord, day: date) -> Iterator[DiscrepancyRow]:
    void = record.status is Status.VOID
    for hand in record.seats:
        error = excess = uncorrected = 0
        if hand.is_stake:
            error = hand.original - hand.rightful(hand.original)
            if not void:
                excess, uncorrected = hand.net - hand.rightful(hand.net), hand.shortfall
        findings = hand.payout_findings
        if hand.wrong_type or findings or error or excess or uncorrected:
            yield DiscrepancyRow(
                day=day,
                played_at=record.played_at,
                round_id=record.id,
                seat=hand.seat,
                table=record.table,
                player_id=hand.player_id,
                banker=hand.banker,
                wrong_type=int(hand.wrong_type),
                wrong_payout=int(WRONG_PAYOUT in findings),
                wrong_winner=int(WRONG_WINNER in findings),
                wrong_tax=int(WRONG_TAX in findings),
                underpaid=max(-error, 0),
                overpaid=max(error, 0),
                still_owed=max(uncorrected, 0),
                still_overpaid=max(-uncorrected, 0),
                excess=excess,
            )


# The columns of `RoundState` that follow from the round alone. Its time and `last_index` are the others.
STATE = ("round_id", "source_id", "ref", "vacated", "table", "status", "types", "at_stake")


def state_of(record: RoundRecord) -> tuple[object, ...]:
    status, types = record.status, 0
    for hand in record.hands:
        types |= 1 << hand.type
    vacated = record.id if status is Status.WITHDRAWN else 0
    at_stake = 0 if status is Status.OK else record.at_stake
    return record.id, record.source_id, record.ref, vacated, record.table, str(status), types, at_stake
