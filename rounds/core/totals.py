"""Counts what rounds add to a source's totals and derived state. Writes and audits share it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, tzinfo
from operator import add
from types import SimpleNamespace
from typing import NamedTuple

from rounds.core.record import HandRecord, RoundRecord, Status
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

# Sums are kept in lists, which are quick to add to and go to the database as they are. These name the places.
_TABLE = SimpleNamespace(**{name: place for place, name in enumerate(TABLE_SUMS)})
_PLAYER = SimpleNamespace(**{name: place for place, name in enumerate(PLAYER_SUMS)})

TableKey = tuple[date, str, int]
PlayerKey = tuple[date, int, int, bool]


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

    def __init__(self, zone: tzinfo, rules_id: Callable[[str, int], int]) -> None:
        """`rules_id` gives the stored id for a rule set's name and version."""
        self._zone, self._rules_id = zone, rules_id
        self.tables: dict[TableKey, list[int]] = defaultdict(([0] * len(TABLE_SUMS)).copy)
        self.player_days: dict[PlayerKey, list[int]] = defaultdict(([0] * len(PLAYER_SUMS)).copy)
        self.discrepancies: list[DiscrepancyRow] = []

    def add(self, records: Iterable[RoundRecord]) -> None:
        for record in records:
            status = record.status
            if status is Status.WITHDRAWN:
                continue
            day = record.played_at.astimezone(self._zone).date()
            rules = self._rules_id(record.rules.name, record.rules.version)
            table = self.tables[day, record.table, rules]
            if status is Status.VOID:
                table[_TABLE.void] += 1
                for stake in record.stakes:
                    if stake.player_id is not None:
                        self.player_days[day, stake.player_id, rules, bool(stake.robot)][_PLAYER.void] += 1
            else:
                self._count(record, table, day, rules)
            if status is Status.PARTLY_CHECKED:
                table[_TABLE.partly_checked] += 1
            elif status is not Status.OK:
                table[_TABLE.flagged] += status is Status.FLAGGED
                self.discrepancies += _discrepancies(record, day, void=status is Status.VOID)

    def reverse(self) -> None:
        """Negate the sums so far, so that storing them takes those rounds out of the totals."""
        for sums in (*self.tables.values(), *self.player_days.values()):
            sums[:] = [-figure for figure in sums]
        self.discrepancies.clear()

    def player_months(self) -> dict[PlayerKey, list[int]]:
        """The players' daily sums added up by month, each under the month's first day."""
        months: dict[PlayerKey, list[int]] = {}
        firsts = {day: day.replace(day=1) for day, _table, _rules in self.tables}
        for (day, player, rules, robot), sums in self.player_days.items():
            key = firsts[day], player, rules, robot
            months[key] = list(map(add, months[key], sums)) if key in months else sums
        return months

    def _count(self, record: RoundRecord, table: list[int], day: date, rules: int) -> None:
        _count_cards(record, table)
        days = self.player_days
        all_bets = paid_out = 0
        for stake in record.stakes:
            net, due = stake.net, stake.due or 0
            won = due > 0
            paid_out += net
            if check := stake.check:
                due = stake.rightful(net)
                if stake.due is None:
                    won = stake.outcome == "win" if stake.outcome else stake.original > 0
                table[_TABLE.unexplained_tax] += check.unexplained_tax
                table[_TABLE.rounded_up if check.rounding > 0 else _TABLE.rounded_down] += abs(check.rounding)
            bet = 0 if stake.banker else stake.bet or 0
            all_bets += bet
            if stake.player_id is None:
                continue
            player = days[day, stake.player_id, rules, stake.robot is True]
            player[_PLAYER.rounds] += 1
            player[_PLAYER.wins] += won
            player[_PLAYER.bet] += bet
            player[_PLAYER.net] += net
            player[_PLAYER.due] += due
            if isinstance(stake, HandRecord):
                player[_PLAYER.strength] += STRENGTHS[stake.type]
            else:
                player[_PLAYER.shared_rounds] += 1
            if stake.banker:
                player[_PLAYER.banker_rounds] += 1
                player[_PLAYER.banker_wins] += won
                player[_PLAYER.banker_net] += net
        table[_TABLE.rounds] += 1
        table[_TABLE.bet] += all_bets
        table[_TABLE.net] += paid_out
        table[_TABLE.commission] += record.commission
        table[_TABLE.house] += _known_takings(record) if record.has_unknown_result else -paid_out
        if record.hands[0].paid is None:
            table[_TABLE.unchecked] += record.unchecked


def _count_cards(record: RoundRecord, table: list[int]) -> None:
    first_card, first_type, lost = _TABLE.card_0, _TABLE.type_0, 0
    for hand in record.hands:
        for card in hand.cards:
            table[first_card + card] += 1
        table[first_type + hand.type] += 1
        lost += hand.outcome == "lose"
    if record.rules.rule_set.has_banker:
        table[_TABLE.duels] += len(record.hands) - 1
        table[_TABLE.banker_wins] += lost
    if record.bettors and (heavy_lost := heaviest_box_lost(record)) is not None:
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


def _discrepancies(record: RoundRecord, day: date, *, void: bool) -> Iterator[DiscrepancyRow]:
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


class State(NamedTuple):
    """What a round's `RoundState` row must hold, apart from `last_index`."""

    round_id: int
    source_id: int
    ref: str
    vacated: int
    table: str
    status: str
    types: int
    at_stake: int
    played_at: datetime


def state_of(record: RoundRecord) -> State:
    status = record.status
    types = 0
    for hand in record.hands:
        types |= 1 << hand.type
    vacated = record.id if status is Status.WITHDRAWN else 0
    at_stake = 0 if status is Status.OK else record.at_stake
    where = record.id, record.source_id, record.ref, vacated, record.table
    return State(*where, str(status), types, at_stake, record.played_at)
