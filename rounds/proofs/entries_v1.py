"""Log entries, version 1, as canonical JSON (RFC 8785).

Only hashes are stored and entries are rebuilt from the rows, so what these functions write can never
change. A new field needs a new version, kept beside this one.
"""

from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from typing import Any

import orjson

from rounds.core.draft import Dealt
from rounds.core.record import HandRecord, RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rules import RuleSet, format_amount, parse_amount, parse_hand
from rules.engine.hand_types import BY_KEY, KEYS
from rules.engine.named import NamedRules

VERSION = 1
SALT_SIZE = 16
SHUFFLE_VERSION = 1

Fields = dict[str, Any]


def canonical(value: object) -> bytes:
    """The value as RFC 8785 JSON. Sorting the keys is enough, as ours are ASCII and we write no floats."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError as error:
        # A damaged row can hold text that is not Unicode, or a number that is too large.
        raise ValueError("a value that has no canonical JSON") from error


def entry(
    *,
    kind: str,
    origin: str,
    index: int,
    at: datetime,
    by: str,
    fields: dict[str, Any],
    version: int = VERSION,
) -> bytes:
    return canonical(
        {
            "v": version,
            "kind": kind,
            "origin": origin,
            "index": index,
            "at": timestamp(at),
            "by": by,
            **fields,
        }
    )


# This is cached because every entry of a batch has the same `at`.
@lru_cache(maxsize=16)
def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


def sealed(salt: bytes, private: object) -> str:
    """Binds private values to an entry without showing them."""
    return sha256(salt + canonical(private)).hexdigest()


def round_fields(record: RoundRecord) -> Fields:
    dealt = record.dealt
    return {
        "round": record.id,
        "ref": record.ref,
        "played_at": timestamp(record.played_at),
        "table": record.table,
        "import": record.import_id,
        "engine": record.engine,
        "rules": orjson.Fragment(record.rules.rule_set.canonical_json),
        "rules_name": record.rules.name,
        "rules_version": record.rules.version,
        "bid": record.bid,
        "commission": format_amount(record.commission),
        "hands": [
            {
                "banker": hand.banker,
                "bet": None if hand.bet is None else format_amount(hand.bet),
                "cards": str(hand.cards),
                "claimed_type": hand.claimed_type or None,
                "due": None if hand.due is None else format_amount(hand.due),
                "limit": None if hand.limit is None else format_amount(hand.limit),
                "name": hand.display_name or hand.player,
                "original": format_amount(hand.original),
                "outcome": hand.outcome or None,
                "paid": None if hand.paid is None else format_amount(hand.paid),
                "seat": hand.seat,
                "type": KEYS[hand.type],
            }
            for hand in record.hands
        ],
        "private": sealed(
            record.salt, [(hand.player, hand.display_name, hand.robot, hand.balance) for hand in record.hands]
        ),
        "deal": dealt
        and {
            "id": dealt.deal_id,
            "commitment": dealt.commitment,
            "server_seed": dealt.server_seed,
            "client_seeds": dealt.client_seeds,
            "shuffle": SHUFFLE_VERSION,
        },
    }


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
        entries={posting["seat"]: parse_amount(posting["amount"]) for posting in entry["entries"]},
        id=entry["id"],
    )


def _hand(hand: Fields) -> HandRecord:
    bet, due, limit, paid = (
        None if hand[key] is None else parse_amount(hand[key]) for key in ("bet", "due", "limit", "paid")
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
        due=due,
        limit=limit,
        limit_unknown=False,
        tax=None,
        gross_low=None,
        gross_high=None,
        due_low=None,
        due_high=None,
        original=original,
        net=original,
        player_id=0,
    )
