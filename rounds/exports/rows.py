"""A round as the rows of a table, in the order of `EXPORT_HEADER`."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

import orjson

from rounds.core.record import BettorRecord, HandRecord, RoundRecord, Status
from rounds.history.serializers import bets_document, has_stake, is_incomplete, local_iso
from rounds.models import Source
from rounds.web.wording import known_net
from rules import RuleSet

Cell = str | int | float | None
_ROBOT = {None: None, True: "yes", False: "no"}
_CHINESE_OUTCOMES = {"win": "赢", "lose": "输", "push": "和", "": ""}


def rows_of(
    record: RoundRecord,
    source: Source,
    text: Callable[[str], str],
    amount: Callable[[int], Cell],
    own_ids: Collection[int] = (),
    chinese: bool = False,
) -> Iterator[tuple[Cell, ...]]:
    """A row for each hand, and in a shared round one for each bettor.

    `text` guards whatever a user wrote against being run as a formula, and `amount` spells hundredths.
    `own_ids` are the reader's own players, whose rows are marked.
    """

    def known(hundredths: int | None) -> Cell:
        return None if hundredths is None else amount(hundredths)

    ref, played_at, table = text(record.ref), local_iso(record.played_at, source), text(record.table)
    rules, status, source_name = _rules_cell(record.rules.rule_set), record.status, text(source.name)
    partial, hands_dealt = ("yes", record.hands_dealt) if is_incomplete(record) else (None, None)
    commissions, findings = _commissions(record), {} if status is Status.OK else _findings(record)
    status_name, shared = status.value, record.shared
    centre = next(hand for hand in record.hands if hand.banker or _is_best(hand, record))
    for seat in record.seats:
        hand = seat if isinstance(seat, HandRecord) else None
        role = "banker" if seat.banker else "player" if not shared else "box" if hand else "bettor"
        # The points on a box are in a column of their own, so that summing `bet` counts each point once.
        bet, box_total = (None, seat.stake) if role == "box" else (seat.bet, None)
        low, high = seat.due_range if seat.due is None else (None, None)
        yield (
            ref,
            played_at,
            table,
            seat.seat,
            text(seat.player),
            text(seat.display_name),
            _ROBOT[seat.robot],
            role,
            str(hand.cards) if hand else None,
            known(bet),
            record.bid if seat.banker else None,
            known(seat.balance),
            text(seat.claimed_type),
            known(seat.paid),
            rules,
            (hand.type.chinese if chinese else hand.type.key) if hand else None,
            _CHINESE_OUTCOMES[seat.outcome] if chinese else seat.outcome,
            None if role == "box" else known(seat.due),
            known(known_net(seat)) if not shared or has_stake(seat, record) else None,
            status_name,
            source_name,
            record.id,
            None if seat.due is None or role == "box" else known(commissions.get(seat.seat, 0)),
            _multiplier(hand, centre, record.rules.rule_set) if hand else None,
            findings.get(seat.seat),
            record.bid,
            known(seat.tax),
            partial,
            hands_dealt,
            known(low),
            known(high),
            None if isinstance(seat, HandRecord) else _bets_cell(seat),
            known(box_total),
            ("是" if chinese else "yes") if seat.player_id in own_ids else None,
        )


def _bets_cell(bettor: BettorRecord) -> str | None:
    bets = [{name: value for name, value in bet.items() if value} for bet in bets_document(bettor)]
    return orjson.dumps(bets).decode() if bets else None


def _is_best(hand: HandRecord, record: RoundRecord) -> bool:
    return not record.rules.rule_set.has_banker and hand.outcome in ("win", "")


def _multiplier(hand: HandRecord, centre: HandRecord, rules: RuleSet) -> int | None:
    """The multiplier of the hand's duel, which is the winner's. The centre has many duels, and so none."""
    if hand is centre:
        return None
    if hand.outcome == "push":
        return 0
    return rules.multipliers[hand.type if hand.outcome == "win" else centre.type]


def _commissions(record: RoundRecord) -> dict[int, int | None]:
    """What the rules take from each seat. Only the total is stored, so the round is settled again."""
    if not record.commission:
        return {}
    if record.shared:
        settlement = record.explained_bets()
        taken: dict[int, int | None] = {
            bettor.seat: payoff.commission
            for bettor, payoff in zip(record.bettors, settlement.bettors, strict=True)
        }
        unknown = record.bettors_hidden and not record.house_banks
        taken[record.hands[settlement.centre].seat] = None if unknown else settlement.banker.commission
        return taken
    results = record.explained().hands
    return {hand.seat: result.commission for hand, result in zip(record.hands, results, strict=True)}


def _findings(record: RoundRecord) -> dict[int, str]:
    codes: dict[int, str] = {}
    for code, hand in record.findings:
        codes[hand.seat] = f"{codes.get(hand.seat, '')} {code}".lstrip()
    return codes


@lru_cache(maxsize=64)
def _rules_cell(rules: RuleSet) -> str:
    """A preset's name, or else the options: a stored name could mean other rules elsewhere, or later."""
    return rules.preset_name or rules.canonical_json
