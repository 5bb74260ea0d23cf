"""The examples in the OpenAPI document. A test records their rounds and compares the answers."""

from typing import Any

_ROOM = {
    **{"rounds": 1, "bet": "10.00", "net": "-10.00", "commission": "0.00", "house": "10.00"},
    **{"unexplained": "10.00", "flagged": 1, "void": 0, "unchecked": 0},
}
_FINDINGS = {
    **{"wrong_type": 0, "wrong_payout": 1, "underpaid": "10.00", "overpaid": "0.00"},
    **{"still_owed": "10.00", "still_overpaid": "0.00"},
}

# The first row of each report, after the example of POST rounds/ and a dispute of it.
ROWS: dict[str, dict[str, Any]] = {
    "players": {
        **{"player": "alice", "rounds": 1, "wins": 1, "win_rate": 1.0, "bet": "0.00", "net": "10.00"},
        **{"due": "10.00", "void": 0},
        **{"banker_rounds": 1, "banker_wins": 1, "banker_win_rate": 1.0, "banker_net": "10.00"},
        **{"player_rounds": 0, "player_wins": 0, "player_win_rate": None, "player_net": "0.00"},
    },
    "daily": {"day": "2026-03-01", **_ROOM},
    "tables": {"table": "T1", **_ROOM},
    "hand-types": {"type": "no_niu", "seen": 1, "expected": 0.6702, "share": 0.5, "chance": 0.33510327},
    "cards": {"card": "AD", "seen": 1, "expected": 0.1923, "share": 0.1, "chance": 0.01923077},
    "findings": {"player": "bob", **_FINDINGS},
    "findings/daily": {"day": "2026-03-01", **_FINDINGS},
    "disputes": {
        "state": "open",
        "disputes": 1,
        "under_a_day": 1,
        "under_a_week": 0,
        "under_30_days": 0,
        "older": 0,
    },
    # This and the next need more rounds: they are of a generated history.
    "fairness/players": {
        "player": "p40",
        "rounds": 38,
        "strength": 2.4737,
        "expected": 3.6978,
        "p_value": 0.0312,
        "corrected_p_value": 1,
    },
}

FAIRNESS: dict[str, Any] = {
    "verdict": "consistent",
    "rounds": 600,
    "threshold": 0.002,
    "tests": [
        {"test": "hand_types", "p_value": 0.3357, "result": "consistent"},
        {"test": "specials", "p_value": 0.7984, "result": "consistent"},
        {"test": "cards", "p_value": 0.8449, "result": "consistent"},
        {"test": "players", "p_value": 1, "result": "consistent"},
        {"test": "robots", "p_value": 0.2787, "result": "consistent"},
    ],
    "suspects": [],
    "too_weak": [],
    "players_tested": 56,
    "robot_strength": 3.5308,
    "human_strength": 3.711,
    "banker_win_rate": 0.7395,
    "banker_chance": 0.5193,
    "void": 0,
    "unplayed_deals": 0,
}
