"""Entries back to records, for a verifier that has no database. Private fields come back empty."""

from datetime import datetime
from typing import Any

from rounds.drafts.draft import Dealt
from rounds.proofs.entries import SHUFFLE_VERSION
from rounds.records.hand import HandRecord
from rounds.records.round import RoundRecord
from rounds.records.settlements import SettlementKind, SettlementRecord
from rules import RuleSet, parse_amount, parse_hand
from rules.engine.hand_types import BY_KEY
from rules.engine.named import NamedRules

Fields = dict[str, Any]


def decode_round(entry: Fields) -> RoundRecord:
    deal = entry["deal"]
    if deal and deal["shuffle"] != SHUFFLE_VERSION:
        raise ValueError("an unknown shuffle")
    return RoundRecord(
        ref=entry["ref"],
        played_at=datetime.fromisoformat(entry["played_at"]),
        table=entry["table"],
        rules=NamedRules(entry["rules_name"], entry["rules_version"], RuleSet.from_options(entry["rules"])),
        bid=entry["bid"],
        hands=[_hand(hand) for hand in entry["hands"]],
        commission=parse_amount(entry["commission"]),
        engine=entry["engine"],
        dealt=Dealt(deal["id"], deal["commitment"], deal["server_seed"], deal["client_seeds"])
        if deal
        else None,
        id=entry["round"],
        log_index=entry["index"],
        at=datetime.fromisoformat(entry["at"]),
        by=entry["by"],
        import_id=entry["import"],
    )


def decode_correction(entry: Fields) -> SettlementRecord:
    return SettlementRecord(
        kind=SettlementKind(entry["settlement"]),
        log_index=entry["index"],
        at=datetime.fromisoformat(entry["at"]),
        by=str(entry["by"]),
        reason=entry["reason"],
        entries={each["seat"]: parse_amount(each["amount"]) for each in entry["entries"]},
        id=entry["id"],
    )


def _hand(hand: Fields) -> HandRecord:
    bet, limit, paid = (
        None if hand[key] is None else parse_amount(hand[key]) for key in ("bet", "limit", "paid")
    )
    original = parse_amount(hand["original"])
    return HandRecord(
        seat=hand["seat"],
        player=str(hand["name"]),
        display_name="",
        robot=None,
        banker=hand["banker"],
        cards=parse_hand(hand["cards"]),
        bet=bet,
        # A balance that cut no payment plays no part in the settlement.
        balance=limit,
        claimed_type=hand["claimed_type"] or "",
        paid=paid,
        type=BY_KEY[hand["type"]],
        outcome=hand["outcome"] or "",
        due=parse_amount(hand["due"]),
        limit=limit,
        original=original,
        net=original,
    )
