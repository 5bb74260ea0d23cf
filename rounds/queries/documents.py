"""A stored round as JSON: what the API answers and what an export writes. It imports again as it is."""

from datetime import datetime
from typing import Any

from rounds.models import Source
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rounds.records.settlements import SettlementRecord
from rounds.wording import describe_finding
from rules import format_amount


def round_document(record: RoundRecord, source: Source) -> dict[str, Any]:
    dealt = record.dealt
    return {
        "id": record.id,
        "source": source.name,
        "ref": record.ref,
        "played_at": local_time(record.played_at, source),
        "table": record.table,
        "rules": record.rules.name,
        "rules_version": record.rules.version,
        "rules_options": record.rules.rule_set.options,
        "bid": record.bid,
        "status": record.status.value,
        "unchecked": record.unchecked,
        "commission": format_amount(record.commission),
        "hands": [_hand(hand) for hand in record.hands],
        "findings": [
            {"code": finding.code, "seat": finding.hand.seat, "detail": describe_finding(finding)}
            for finding in record.findings
        ],
        "settlements": [_settlement(each, record, source) for each in record.settlements],
        "log_index": record.log_index,
        "import": record.import_id,
        "deal": dealt
        and {
            "commitment": dealt.commitment,
            "server_seed": dealt.server_seed,
            "client_seeds": dealt.client_seeds,
        },
    }


def local_time(moment: datetime, source: Source) -> str:
    return moment.astimezone(source.zone).isoformat()


def optional_amount(hundredths: int | None) -> str | None:
    return None if hundredths is None else format_amount(hundredths)


def _hand(hand: HandRecord) -> dict[str, Any]:
    return {
        "seat": hand.seat,
        "player": hand.player,
        "display_name": hand.display_name or None,
        "robot": hand.robot,
        "banker": hand.banker,
        "cards": str(hand.cards),
        "bet": optional_amount(hand.bet),
        "balance": optional_amount(hand.balance),
        "type": hand.type.key,
        "outcome": hand.outcome or None,
        "due": format_amount(hand.due),
        "claimed_type": hand.claimed_type or None,
        "paid": optional_amount(hand.paid),
        "net": format_amount(hand.net),
    }


def _settlement(settlement: SettlementRecord, record: RoundRecord, source: Source) -> dict[str, Any]:
    return {
        "id": settlement.id,
        "kind": settlement.kind.value,
        "at": local_time(settlement.at, source),
        "by": settlement.by,
        "proposed_by": settlement.proposed_by or None,
        "reason": settlement.reason,
        "owed": settlement.owed,
        "applied_at": settlement.applied_at and local_time(settlement.applied_at, source),
        "house": format_amount(settlement.house),
        "entries": [
            {"seat": hand.seat, "player": hand.player, "amount": format_amount(settlement.entries[hand.seat])}
            for hand in record.hands
            if hand.seat in settlement.entries
        ],
    }
