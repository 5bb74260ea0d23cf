"""Rows to records, in a fixed number of queries. This sees everything: show rounds through `rounds.py`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rounds.core.draft import Dealt
from rounds.core.record import AcceptanceRecord, HandRecord, RoundRecord, SettlementKind, SettlementRecord
from rounds.ledger.sql import UNREADABLE, DbRow, any_of, blob, in_utc, plain_rows
from rounds.models import Acceptance, Correction, Hand, Round
from rounds.proofs.errors import LogUnavailable
from rules import Hand as Cards
from rules import HandType
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.models import RuleVersion

_TYPES = {int(hand_type): hand_type for hand_type in HandType}
_ROUND_COLUMNS = (
    *("id", "rules_id", "ref", "played_at", "table", "bid", "commission", "engine"),
    *("source_id", "log_index", "at", "by", "imported_id", "salt"),
    *("deal_id", "deal__commitment", "deal__server_seed", "client_seeds"),
)
_HAND_COLUMNS = (
    *("round_id", "seat", "player__name", "display_name", "robot", "banker", "cards", "bet", "balance"),
    *("claimed_type", "paid", "type", "outcome", "due", "limit", "original", "player_id"),
)
_CORRECTION_COLUMNS = (
    *("round_id", "kind", "log_index", "at", "by", "reason", "entries", "id", "proposal__by", "applied__at"),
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
    try:
        records = _load(ids)
    except UNREADABLE as error:
        if len(ids) == 1:
            raise RoundDamaged(ids[0]) from error
        # The driver itself may have failed on a value, and does not say in which row.
        return load_rounds(ids[: len(ids) // 2]) + load_rounds(ids[len(ids) // 2 :])
    return [records[round_id] for round_id in ids if round_id in records]


def _load(ids: Sequence[int]) -> dict[int, RoundRecord]:
    wanted = any_of(ids)
    rows = plain_rows(Round.objects.filter(pk__in=wanted), *_ROUND_COLUMNS)
    rules = RuleVersion.objects.in_bulk({row[1] for row in rows})
    hands = _hands(
        plain_rows(Hand.objects.filter(round__in=wanted).order_by("round_id", "seat"), *_HAND_COLUMNS)
    )
    records = {row[0]: _round(row, rules[row[1]].named, hands[row[0]]) for row in rows}

    corrections = Correction.objects.filter(round__in=wanted).order_by("log_index")
    for row in corrections.values_list(*_CORRECTION_COLUMNS):
        _correct(records[row[0]], row)
    acceptances = Acceptance.objects.filter(round__in=wanted).order_by("log_index")
    for round_id, index, at, by, reason in acceptances.values_list(
        "round", "log_index", "at", "by", "reason"
    ):
        record = records[round_id]
        record.acceptances = [*record.acceptances, AcceptanceRecord(index, at, by, reason)]
    return records


# The names follow the columns above. One to a line, they would hide that.
# fmt: off
def _round(row: DbRow, rules: NamedRules, hands: list[HandRecord]) -> RoundRecord:
    (round_id, _rules, ref, played_at, table, bid, commission, engine,
     source_id, log_index, at, by, import_id, salt,
     deal_id, commitment, seed, seeds) = row
    if not hands:
        raise ValueError("no hands")
    dealt = None if deal_id is None and seeds is None else Dealt(deal_id, commitment, seed, json.loads(seeds))
    return RoundRecord(
        ref, in_utc(played_at), table, rules, bid, hands, commission, engine, dealt,
        round_id, source_id, log_index, in_utc(at), by, import_id, blob(salt),
    )



def _hands(rows: Iterable[DbRow]) -> dict[int, list[HandRecord]]:
    hands = defaultdict(list)
    for (round_id, seat, player, shown, robot, banker, text, bet, balance,
         claim, paid, code, outcome, due, limit, original, player_id) in rows:
        cards = Cards.from_canonical(text)
        if cards is None:
            raise ValueError(text)
        hands[round_id].append(HandRecord(
            seat, player, shown, robot, banker, cards, bet, balance,
            claim, paid, _TYPES[code], outcome, due, limit, original, original, player_id,
        ))
    return hands

# fmt: on


def _correct(record: RoundRecord, row: DbRow) -> None:
    _round_id, kind, index, at, by, reason, entries, pk, proposer, applied_at = row
    correction = SettlementRecord(
        SettlementKind(kind), index, at, by, reason, dict(entries), pk, proposer or "", applied_at
    )
    record.corrections = [*record.corrections, correction]
    for hand in record.hands:
        hand.net += correction.entries.get(hand.seat, 0)
