"""A round as the rows of a table, in the order of `EXPORT_HEADER`."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

import orjson

from rounds.core.record import BettorRecord, HandRecord, RoundRecord, Status
from rounds.history.serializers import bets_document, is_incomplete, local_iso
from rounds.models import Source
from rounds.web.wording import known_net
from rules import HandType, RuleSet
from rules.engine.payouts import WRONG_TAX

# An empty cell is "".
Cell = str | int | float
_ROBOT = {None: "", True: "yes", False: "no"}
_CHINESE_OUTCOMES = {"win": "赢", "lose": "输", "push": "和", "": ""}
_TYPES = {False: [kind.key for kind in HandType], True: [kind.chinese for kind in HandType]}


def rows_of(
    record: RoundRecord,
    source: Source,
    text: Callable[[str], str],
    amount: Callable[[int | None], Cell],
    own_ids: Collection[int] = (),
    chinese: bool = False,
) -> Iterator[tuple[Cell, ...]]:
    """A row for each hand, and in a shared round one for each bettor.

    `text` guards what a user wrote against being run as a formula, and `amount` writes hundredths. `own_ids`
    are the reader's own players, whose rows are marked.
    """
    rules, status, types = record.rules.rule_set, record.status, _TYPES[chinese]
    ref, played_at, table = text(record.ref), local_iso(record.played_at, source), text(record.table)
    rules_cell, status_name, source_name = _rules_cell(rules), status.value, text(source.name)
    bid = record.bid or ""
    partial, hands_dealt = ("yes", record.hands_dealt) if is_incomplete(record) else ("", "")
    commissions, findings = _commissions(record), {} if status is Status.OK else _findings(record)
    centre = next(hand for hand in record.hands if hand.banker or _is_best(hand, rules))
    for seat in record.seats:
        hand, due, role = seat if isinstance(seat, HandRecord) else None, seat.due, seat.role
        is_box = role == "box"
        yield (
            ref,
            played_at,
            table,
            seat.seat,
            text(seat.player),
            text(seat.display_name),
            _ROBOT[seat.robot],
            role,
            str(hand.cards) if hand else "",
            # The points on a box are in a column of their own, so that summing `bet` counts each point once.
            "" if is_box else amount(seat.bet),
            bid if seat.banker else "",
            amount(seat.balance),
            text(seat.claimed_type),
            amount(seat.paid),
            rules_cell,
            types[hand.type] if hand else "",
            _CHINESE_OUTCOMES[seat.outcome] if chinese else seat.outcome,
            "" if is_box else amount(due),
            amount(known_net(seat)),
            status_name,
            source_name,
            record.id,
            "" if is_box else amount(commissions.get(seat.seat, None if due is None else 0)),
            # The centre has many duels, and so no one multiplier.
            _multiplier(hand, centre, rules) if hand and hand is not centre else "",
            findings.get(seat.seat, ""),
            bid,
            amount(seat.tax),
            partial,
            hands_dealt,
            amount(seat.due_range.low) if due is None else "",
            amount(seat.due_range.high) if due is None else "",
            _bets_cell(seat) if isinstance(seat, BettorRecord) else "",
            amount(seat.bet) if is_box else "",
            ("是" if chinese else "yes") if seat.player_id in own_ids else "",
        )


def _bets_cell(bettor: BettorRecord) -> str:
    bets = [{name: value for name, value in bet.items() if value} for bet in bets_document(bettor)]
    return orjson.dumps(bets).decode() if bets else ""


def _is_best(hand: HandRecord, rules: RuleSet) -> bool:
    return not rules.has_banker and hand.outcome in ("win", "")


def _multiplier(hand: HandRecord, centre: HandRecord, rules: RuleSet) -> int:
    """The multiplier of the hand's duel, which is the winner's."""
    winner = hand if hand.outcome == "win" else centre
    return 0 if hand.outcome == "push" else rules.multipliers[winner.type]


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
