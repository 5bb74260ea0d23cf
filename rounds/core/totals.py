"""Counts what rounds add to a source's totals and derived state. Writes and audits share it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, tzinfo
from operator import add
from types import SimpleNamespace
from typing import NamedTuple

from rounds.core.record import RoundRecord, Status
from rules import HandType
from rules.engine.payouts import WRONG_PAYOUT, WRONG_TAX, WRONG_WINNER

# These are columns, so their numbers are fixed here and change only with a migration. The cards include
# the two jokers.
TYPE_SUMS = tuple(f"type_{code}" for code in range(19))
CARD_SUMS = tuple(f"card_{index}" for index in range(54))
ROOM_SUMS = (
    *("rounds", "void", "flagged", "partly_checked", "unchecked", "bet", "commission", "house"),
    *("unexplained_tax", "rounded_up", "rounded_down"),
)
DUEL_SUMS = ("duels", "banker_wins")

TABLE_KEY = ("day", "table", "rules_id")
TABLE_SUMS = (*CARD_SUMS, *TYPE_SUMS, *ROOM_SUMS, *DUEL_SUMS)
PLAYER_KEY = ("day", "player_id", "rules_id", "robot")
PLAYER_SUMS = (
    *("rounds", "void", "wins", "bet", "net", "due", "strength"),
    *("banker_rounds", "banker_wins", "banker_net"),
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


class Mismatch(NamedTuple):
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
        self.tables: dict[TableKey, list[int]] = defaultdict(lambda: [0] * len(TABLE_SUMS))
        self.player_days: dict[PlayerKey, list[int]] = defaultdict(lambda: [0] * len(PLAYER_SUMS))
        self.mismatches: list[Mismatch] = []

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
                for hand in record.hands:
                    if hand.player_id is not None:
                        self.player_days[day, hand.player_id, rules, bool(hand.robot)][_PLAYER.void] += 1
            else:
                self._count(record, table, day, rules)
            if status is Status.PARTLY_CHECKED:
                table[_TABLE.partly_checked] += 1
            elif status is not Status.OK:
                table[_TABLE.flagged] += status is Status.FLAGGED
                self.mismatches += _mismatches(record, day, void=status is Status.VOID)

    def reverse(self) -> None:
        """Negate the sums so far, so that storing them takes those rounds out of the totals."""
        for sums in (*self.tables.values(), *self.player_days.values()):
            sums[:] = [-figure for figure in sums]
        self.mismatches.clear()

    def player_months(self) -> dict[PlayerKey, list[int]]:
        """The players' daily sums added up by month, each under the month's first day."""
        months: dict[PlayerKey, list[int]] = {}
        firsts = {day: day.replace(day=1) for day, _table, _rules in self.tables}
        for (day, player, rules, robot), sums in self.player_days.items():
            key = firsts[day], player, rules, robot
            months[key] = list(map(add, months[key], sums)) if key in months else sums
        return months

    def _count(self, record: RoundRecord, table: list[int], day: date, rules: int) -> None:
        days = self.player_days
        bet = paid_out = lost = 0
        for hand in record.hands:
            for card in hand.cards:
                table[_TABLE.card_0 + card] += 1
            table[_TABLE.type_0 + hand.type] += 1
            net, due = hand.net, hand.due or 0
            won = due > 0
            paid_out += net
            if check := hand.check:
                due = hand.rightful(net)
                if hand.due is None:
                    won = hand.outcome == "win" if hand.outcome else hand.original > 0
                table[_TABLE.unexplained_tax] += check.unexplained_tax
                table[_TABLE.rounded_up if check.rounding > 0 else _TABLE.rounded_down] += abs(check.rounding)
            stake = 0
            if not hand.banker:
                stake = hand.bet or 0
                bet += stake
                lost += hand.outcome == "lose"
            if hand.player_id is None:
                continue
            player = days[day, hand.player_id, rules, hand.robot is True]
            player[_PLAYER.rounds] += 1
            player[_PLAYER.wins] += won
            player[_PLAYER.bet] += stake
            player[_PLAYER.net] += net
            player[_PLAYER.due] += due
            player[_PLAYER.strength] += STRENGTHS[hand.type]
            if hand.banker:
                player[_PLAYER.banker_rounds] += 1
                player[_PLAYER.banker_wins] += won
                player[_PLAYER.banker_net] += net
        table[_TABLE.rounds] += 1
        table[_TABLE.bet] += bet
        table[_TABLE.commission] += record.commission
        table[_TABLE.house] += _known_takings(record) if record.has_unknown_result else -paid_out
        if record.hands[0].paid is None:
            table[_TABLE.unchecked] += record.unchecked
        if record.rules.rule_set.has_banker:
            table[_TABLE.duels] += len(record.hands) - 1
            table[_TABLE.banker_wins] += lost


def _known_takings(record: RoundRecord) -> int:
    """What the house kept, where what the known results leave over belongs partly to unknown ones."""
    tax = sum(stake.check.unexplained_tax for stake in record.stakes if stake.check)
    return record.commission + tax + sum(correction.house for correction in record.corrections)


def _mismatches(record: RoundRecord, day: date, *, void: bool) -> Iterator[Mismatch]:
    for hand in record.hands:
        error = hand.original - hand.rightful(hand.original)
        excess = 0 if void else -hand.shortfall
        findings = hand.payout_findings
        if hand.wrong_type or findings or error or excess:
            underpaid, overpaid = max(-error, 0), max(error, 0)
            # What an auditor chose to add or take beyond the game's error is nobody's debt.
            still_owed, still_overpaid = min(underpaid, max(-excess, 0)), min(overpaid, max(excess, 0))
            yield Mismatch(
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
                underpaid=underpaid,
                overpaid=overpaid,
                still_owed=still_owed,
                still_overpaid=still_overpaid,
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
    return State(
        round_id=record.id,
        source_id=record.source_id,
        ref=record.ref,
        vacated=record.id if status is Status.WITHDRAWN else 0,
        table=record.table,
        status=status.value,
        types=types,
        at_stake=0 if status is Status.OK else record.at_stake,
        played_at=record.played_at,
    )
