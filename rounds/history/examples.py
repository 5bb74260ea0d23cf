"""The examples in the OpenAPI document. A test sends the first and compares the answer with the second."""

from typing import Any

NEW_ROUND = {
    "ref": "R1001",
    "played_at": "2026-03-01T20:15:00+08:00",
    "table": "T1",
    "hands": [
        {"player": "alice", "banker": True, "cards": "AD 2S 3C 5D KH", "claimed_type": "牛一", "paid": 10},
        {"player": "bob", "cards": "4S 5S 8S 9C JH", "bet": 10, "paid": -20},
    ],
}

_UNSTATED = dict.fromkeys(("display_name", "robot", "balance", "tax", "due_range", "staked"))
STORED_ROUND: dict[str, Any] = {
    "id": 7,
    "source": "default",
    "ref": "R1001",
    "played_at": "2026-03-01T12:15:00+00:00",
    "table": "T1",
    "rules": "classic",
    "rules_version": 1,
    "rules_options": {},
    "bid": 1,
    "partial": False,
    "hands_dealt": None,
    "status": "flagged",
    "unchecked": False,
    "commission": "0.00",
    "hands": [
        {"seat": 1, "player": "alice", "banker": True, "cards": "AD 2S 3C 5D KH", "bet": None, **_UNSTATED}
        | {
            "type": "niu_1",
            "outcome": None,
            "due": "10.00",
            "claimed_type": "niu_1",
            "paid": "10.00",
            "net": "10.00",
        },
        {"seat": 2, "player": "bob", "banker": False, "cards": "4S 5S 8S 9C JH", "bet": "10.00", **_UNSTATED}
        | {
            "type": "no_niu",
            "outcome": "lose",
            "due": "-10.00",
            "claimed_type": None,
            "paid": "-20.00",
            "net": "-20.00",
        },
    ],
    "bettors": None,
    "bettor_count": None,
    "findings": [
        {"code": "wrong_payout", "seat": 2, "detail": "The game paid bob −20, but the rules say −10."}
    ],
    "settlements": [
        {
            "id": None,
            "kind": "original",
            "at": "2026-03-01T12:15:02+00:00",
            "by": "key:game server",
            "proposed_by": None,
            "reason": "",
            "owed": False,
            "applied_at": None,
            "applied_seats": [],
            "house": "10.00",
            "entries": [
                {"seat": 1, "player": "alice", "amount": "10.00"},
                {"seat": 2, "player": "bob", "amount": "-20.00"},
            ],
        }
    ],
    "log_index": 0,
    "replaces": None,
    "replaced_by": None,
    "import": None,
    "deal": None,
}
