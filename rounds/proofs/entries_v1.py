"""Log entries, version 1, as canonical JSON (RFC 8785).

Only hashes are stored and entries are rebuilt from the rows, so what these functions write can never
change. A new field needs a new version, kept beside this one.
"""

from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from typing import Any, Protocol

import orjson

from rounds.core.record import RoundRecord
from rules import format_amount
from rules.engine.hand_types import KEYS

SALT_SIZE = 16
SHUFFLE_VERSION = 1

Fields = dict[str, Any]


class Logged(Protocol):
    log_index: int
    at: datetime
    by: str


def canonical(value: object) -> bytes:
    """The value as RFC 8785 JSON. Sorting the keys is enough, as ours are ASCII and we write no floats."""
    try:
        return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    except orjson.JSONEncodeError as error:
        # A damaged row can hold text that is not Unicode, or a number that is too large.
        raise ValueError("a value that has no canonical JSON") from error


def entry(version: int, kind: str, origin: str, logged: Logged, fields: Fields) -> bytes:
    stamp = {"index": logged.log_index, "at": timestamp(logged.at), "by": logged.by}
    return canonical({"v": version, "kind": kind, "origin": origin, **stamp, **fields})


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
