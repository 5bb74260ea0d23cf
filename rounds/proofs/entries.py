"""Writes a round's log entry in whichever version the round was logged, and reads a receipt's entries."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import orjson

from rounds.core.draft import Dealt
from rounds.core.record import BettorRecord, HandRecord, RoundRecord, least_entry_version
from rounds.core.seats import RANGE_FIELDS
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.proofs import entries_v1, entries_v2, entries_v3
from rounds.proofs.entries_v1 import Fields, canonical, entry
from rules import Bet, RuleSet, parse_amount, parse_hand
from rules.engine.hand_types import BY_KEY
from rules.engine.named import NamedRules

_WRITERS = {1: entries_v1.round_fields, 2: entries_v2.round_fields, 3: entries_v3.round_fields}


def round_entry(record: RoundRecord, origin: str) -> bytes:
    """Raises `ValueError` for a record that its version cannot describe, as a damaged row may be."""
    return stamped_entry(entry_fields(record), record, origin)


def entry_fields(record: RoundRecord) -> Fields:
    """The costly part of an entry. It needs the round's salt, but not yet its id or its place in the log."""
    version = record.entry_version
    # Otherwise a tax could be slipped into the rows of a version 1 round without changing its hash.
    if version not in _WRITERS or version < least_entry_version(record.hands, record):
        raise ValueError("a round that its entry does not cover")
    if record.bettors_hidden:
        raise ValueError("a player's view of a round")
    fields = _WRITERS[version](record)
    fields["hands"] = orjson.Fragment(canonical(fields["hands"]))
    return fields


def stamped_entry(fields: Fields, record: RoundRecord, origin: str) -> bytes:
    fields["round"], fields["import"] = record.id, record.import_id
    return entry(record.entry_version, "round", origin, record, fields)


def decode_round(
    fields: Fields, totals: Iterable[Fields] = (), bettors: Sequence[Fields] = ()
) -> RoundRecord:
    """A round as a receipt shows it, with those items of its sealed lists that are opened.

    Each version only adds fields or seals them, so one reader serves them all.
    """
    deal, all_bettors = fields["deal"], fields.get("bettors")
    if deal and deal["shuffle"] != entries_v1.SHUFFLE_VERSION:
        raise ValueError("an unknown shuffle")
    opened = {item["seat"]: item for item in totals}
    hands = [_hand(hand | opened.get(hand["seat"], {})) for hand in fields["hands"]]
    return RoundRecord(
        ref=fields["ref"],
        played_at=datetime.fromisoformat(fields["played_at"]),
        table=fields["table"],
        rules=NamedRules(
            fields["rules_name"], fields["rules_version"], RuleSet.from_options(fields["rules"])
        ),
        bid=fields["bid"],
        hands=hands,
        commission=parse_amount(opened.get(entries_v3.COMMISSION_SEAT, fields).get("commission", 0)),
        engine=fields["engine"],
        dealt=deal and Dealt(deal["id"], deal["commitment"], deal["server_seed"], deal["client_seeds"]),
        id=fields["round"],
        log_index=fields["index"],
        at=datetime.fromisoformat(fields["at"]),
        by=fields["by"],
        import_id=fields["import"],
        partial=fields.get("partial", False),
        hands_missing=fields.get("hands_dealt", len(hands)) - len(hands),
        entry_version=fields["v"],
        shared=all_bettors is not None,
        bettors=list(map(_bettor, bettors)),
        bettors_hidden=all_bettors["count"] - len(bettors) if all_bettors else 0,
    )


def decode_correction(fields: Fields) -> SettlementRecord:
    return SettlementRecord(
        kind=SettlementKind(fields["settlement"]),
        log_index=fields["index"],
        at=datetime.fromisoformat(fields["at"]),
        by=str(fields["by"]),
        reason=fields["reason"],
        entries={posting["seat"]: parse_amount(posting["amount"]) for posting in fields["entries"]},
        id=fields["id"],
        unfinished=fields.get("unfinished", False),
    )


def _hand(item: Fields) -> HandRecord:
    hand = HandRecord(
        **_stake(item, item["name"], item["banker"]),
        cards=parse_hand(item["cards"]),
        claimed_type=item["claimed_type"] or "",
        type=BY_KEY[item["type"]],
        outcome=item["outcome"] or "",
        limit=_amount(item, "limit"),
        limit_unknown=item.get("limit_unknown", False),
    )
    # A balance that cut no payment plays no part in the settlement.
    hand.balance = hand.public_balance
    return hand if "original" in item else hand.without_amounts()


def _bettor(item: Fields) -> BettorRecord:
    bets = tuple(Bet(bet["seat"], _amount(bet, "bet"), bet["kind"] or "") for bet in item["bets"])
    return BettorRecord(**_stake(item, item["player"], False), bets=bets)


def _stake(item: Fields, player: object, banker: bool) -> Fields:
    names = {"player": str(player or ""), "display_name": str(item.get("display_name") or ""), "player_id": 0}
    amounts = {name: _amount(item, name) for name in ("balance", "paid", "tax", "bet", "due", *RANGE_FIELDS)}
    amounts |= dict.fromkeys(("original", "net"), parse_amount(item.get("original", 0)))
    return {"seat": item["seat"], "robot": item.get("robot"), "banker": banker, **names, **amounts}


def _amount(item: Fields, name: str) -> int | None:
    return None if item.get(name) is None else parse_amount(item[name])
