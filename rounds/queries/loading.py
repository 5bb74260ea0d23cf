"""Rows to records, in a fixed number of queries. This sees everything: show rounds through `rounds.py`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from rounds.drafts.draft import Dealt
from rounds.models import Acceptance, Correction, Hand, Round
from rounds.proofs.errors import LogUnavailable
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rounds.records.settlements import AcceptanceRecord, SettlementKind, SettlementRecord
from rules import Hand as Cards
from rules import HandType
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.models import RuleVersion

# What garbage in a column can raise on its way into a record or an entry.
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError)
_TYPES = {int(hand_type): hand_type for hand_type in HandType}
_ROUND_COLUMNS = (
    *("id", "ref", "played_at", "table", "rules_id", "bid", "commission", "engine"),
    *("deal_id", "deal__commitment", "deal__server_seed", "client_seeds"),
    *("source_id", "log_index", "at", "by", "imported_id", "salt"),
)
_HAND_COLUMNS = (
    *("round_id", "seat", "player__name", "display_name", "robot", "banker", "cards", "bet", "balance"),
    *("claimed_type", "paid", "type", "outcome", "due", "limit", "original", "player_id"),
)


class RoundDamaged(LogUnavailable):
    def __init__(self, round_id: int) -> None:
        super().__init__(
            Message(
                "The rows of round %(round)s differ from the signed log. Run the audit command.",
                round=round_id,
            )
        )


def load_rounds(ids: Sequence[int]) -> list[RoundRecord]:
    """The rounds with these ids that exist, in the order given."""
    if not ids:
        return []
    rows = list(Round.objects.filter(pk__in=ids).values_list(*_ROUND_COLUMNS))
    rules = RuleVersion.objects.in_bulk({row[4] for row in rows})
    hands = _by_round(
        Hand.objects.filter(round__in=ids).order_by("round_id", "seat").values_list(*_HAND_COLUMNS)
    )
    corrections = _by_round(
        Correction.objects.filter(round__in=ids)
        .order_by("log_index")
        .values_list(
            "round_id",
            "kind",
            "log_index",
            "at",
            "by",
            "reason",
            "entries",
            "id",
            "proposal__by",
            "applied__at",
        )
    )
    acceptances = _by_round(
        Acceptance.objects.filter(round__in=ids)
        .order_by("log_index")
        .values_list("round_id", "log_index", "at", "by", "reason")
    )
    records = {}
    for row in rows:
        round_id = row[0]
        try:
            records[round_id] = record = _round(row, rules[row[4]].named, hands[round_id])
            if round_id in corrections:
                _correct(record, corrections[round_id])
        except UNREADABLE as error:
            raise RoundDamaged(round_id) from error
        if round_id in acceptances:
            record.acceptances = [AcceptanceRecord(*each[1:]) for each in acceptances[round_id]]
    return [records[round_id] for round_id in ids if round_id in records]


def _by_round(rows: Collection[tuple[Any, ...]]) -> dict[int, list[tuple[Any, ...]]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[0]].append(row)
    return grouped


def _round(row: tuple[Any, ...], rules: NamedRules, hands: list[tuple[Any, ...]]) -> RoundRecord:
    round_id, ref, played_at, table, _rules, bid, commission, engine, deal_id, commitment, seed, seeds = row[
        :12
    ]
    source_id, log_index, at, by, import_id, salt = row[12:]
    dealt = None if deal_id is None and seeds is None else Dealt(deal_id, commitment, seed, seeds)
    return RoundRecord(
        *(ref, played_at, table, rules, bid, [_hand(hand) for hand in hands], commission, engine, dealt),
        *(round_id, source_id, log_index, at, by, import_id, bytes(salt)),
    )


def _hand(row: tuple[Any, ...]) -> HandRecord:
    (
        _,
        seat,
        player,
        shown,
        robot,
        banker,
        text,
        bet,
        balance,
        claim,
        paid,
        code,
        outcome,
        due,
        limit,
        original,
        pk,
    ) = row
    cards = Cards.from_canonical(text)
    if cards is None:
        raise ValueError(text)
    return HandRecord(
        *(seat, player, shown, robot, banker, cards, bet, balance, claim, paid),
        *(_TYPES[code], outcome, due, limit, original, original, pk),
    )


def _correct(record: RoundRecord, rows: list[tuple[Any, ...]]) -> None:
    record.corrections = [
        SettlementRecord(
            SettlementKind(kind), index, at, by, reason, dict(entries), pk, proposer or "", applied_at
        )
        for _, kind, index, at, by, reason, entries, pk, proposer, applied_at in rows
    ]
    for hand in record.hands:
        hand.net += sum(correction.entries.get(hand.seat, 0) for correction in record.corrections)
