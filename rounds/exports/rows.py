"""A round as the rows of a table, in the order of `EXPORT_HEADER`."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

import orjson

from rounds.core.record import BettorRecord, HandRecord, RoundRecord, Status
from rounds.history.serializers import bets_document, is_incomplete, local_iso
from rounds.models import Source
from rounds.web.wording import known_net
from rules import HandType, RuleSet
from rules.engine.payouts import WRONG_TAX

Cell = str | int | float | None
C = TypeVar("C")
_ROBOT = {None: None, True: "yes", False: "no"}
_CHINESE_OUTCOMES = {"win": "赢", "lose": "输", "push": "和", "": ""}
_TYPES = {False: [kind.key for kind in HandType], True: [kind.chinese for kind in HandType]}


class Spelling(NamedTuple, Generic[C]):
    """How a format writes each kind of cell. None, for a value that is missing, gives an empty cell."""

    # What a user wrote, which must be guarded against being run as a formula.
    text: Callable[[str], str]
    # Other text that may hold any character.
    own_text: Callable[[str | None], C]
    number: Callable[[int | None], C]
    # From hundredths.
    amount: Callable[[int | None], C]


def rows_of(
    record: RoundRecord,
    source: Source,
    text: Callable[[str], str],
    amount: Callable[[int], Cell],
    own_ids: Collection[int] = (),
    chinese: bool = False,
) -> Iterator[tuple[Cell, ...]]:
    """`spelt_rows`, with whole numbers as they are and None in an empty cell."""
    spelling = Spelling[Cell](text, _same, _same, lambda value: None if value is None else amount(value))
    return spelt_rows(record, source, spelling, own_ids, chinese)


def spelt_rows(
    record: RoundRecord, source: Source, spelling: Spelling[C], own_ids: Collection[int], chinese: bool
) -> Iterator[tuple[C | str, ...]]:
    """A row for each hand, and in a shared round one for each bettor.

    `own_ids` are the reader's own players, whose rows are marked.
    """
    text, own_text, number, amount = spelling
    empty, rules = number(None), record.rules.rule_set
    ref, played_at, table = text(record.ref), local_iso(record.played_at, source), text(record.table)
    rules_cell, status, source_name = own_text(_rules_cell(rules)), record.status, text(source.name)
    partial, hands_dealt = ("yes", number(record.hands_dealt)) if is_incomplete(record) else (empty, empty)
    commissions, findings = _commissions(record), {} if status is Status.OK else _findings(record)
    status_name, round_id, bid = status.value, number(record.id), number(record.bid)
    centre = next(hand for hand in record.hands if hand.banker or _is_best(hand, rules))
    types = _TYPES[chinese]
    for seat in record.seats:
        hand, due = seat if isinstance(seat, HandRecord) else None, seat.due
        role = seat.role
        is_box = role == "box"
        yield (
            ref,
            played_at,
            table,
            number(seat.seat),
            text(seat.player),
            text(seat.display_name),
            _ROBOT[seat.robot] or empty,
            role,
            str(hand.cards) if hand else empty,
            # The points on a box are in a column of their own, so that summing `bet` counts each point once.
            empty if is_box else amount(seat.bet),
            bid if seat.banker else empty,
            amount(seat.balance),
            text(seat.claimed_type),
            amount(seat.paid),
            rules_cell,
            types[hand.type] if hand else empty,
            _CHINESE_OUTCOMES[seat.outcome] if chinese else own_text(seat.outcome),
            empty if is_box else amount(due),
            amount(known_net(seat)),
            status_name,
            source_name,
            round_id,
            amount(None if is_box else commissions.get(seat.seat, None if due is None else 0)),
            number(_multiplier(hand, centre, rules)) if hand else empty,
            findings.get(seat.seat, empty),
            bid,
            amount(seat.tax),
            partial,
            hands_dealt,
            amount(seat.due_range.low) if due is None else empty,
            amount(seat.due_range.high) if due is None else empty,
            empty if isinstance(seat, HandRecord) else own_text(_bets_cell(seat)),
            amount(seat.bet) if is_box else empty,
            ("是" if chinese else "yes") if seat.player_id in own_ids else empty,
        )


def _same(cell: Cell) -> Cell:
    return cell


def _bets_cell(bettor: BettorRecord) -> str | None:
    bets = [{name: value for name, value in bet.items() if value} for bet in bets_document(bettor)]
    return orjson.dumps(bets).decode() if bets else None


def _is_best(hand: HandRecord, rules: RuleSet) -> bool:
    return not rules.has_banker and hand.outcome in ("win", "")


def _multiplier(hand: HandRecord, centre: HandRecord, rules: RuleSet) -> int | None:
    """The multiplier of the hand's duel, which is the winner's. The centre has many duels, and so none."""
    if hand is centre:
        return None
    if hand.outcome == "push":
        return 0
    return rules.multipliers[hand.type if hand.outcome == "win" else centre.type]


def _commissions(record: RoundRecord) -> dict[int, int | None]:
    """What the rules take from each seat. Only the total is stored, so the round is settled again."""
    if not record.commission and not record.totals_hidden:
        return {}
    taken: dict[int, int | None] = {}
    for seat, payoff in zip(record.seats, record.explained().seats, strict=True):
        if not payoff.bounds:
            taken[seat.seat] = payoff.commission
        elif seat.tax is not None and WRONG_TAX not in seat.payout_findings:
            # Where the rules cannot say, the round's commission counts the tax that the game logged.
            taken[seat.seat] = seat.tax
    if record.bettors_hidden and (banker := record.banker) and banker.is_stake:
        taken[banker.seat] = None
    return taken


def _findings(record: RoundRecord) -> dict[int, str]:
    codes: dict[int, str] = {}
    for code, hand in record.findings:
        codes[hand.seat] = f"{codes.get(hand.seat, '')} {code}".lstrip()
    return codes


@lru_cache(maxsize=64)
def _rules_cell(rules: RuleSet) -> str:
    """A preset's name, or else the options: a stored name could mean other rules elsewhere, or later."""
    return rules.preset_name or rules.canonical_json
