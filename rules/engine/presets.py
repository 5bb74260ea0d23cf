"""The presets, as options. They are frozen for good: stored rounds and fingerprints depend on them."""

from typing import Any

# The types that the presets were written for. A type that is added later must change none of them.
_FIRST_TYPES = (
    *("no_niu", "niu_1", "niu_2", "niu_3", "niu_4", "niu_5", "niu_6", "niu_7", "niu_8", "niu_9", "niu_niu"),
    *("silver", "gold", "bomb", "five_small", "straight", "flush", "full_house", "straight_flush"),
)

# Every option, in normal form. A new option's default here must leave all results as they were.
CLASSIC_OPTIONS: dict[str, Any] = {
    "specials": ["silver", "gold", "bomb", "five_small"],
    "five_small_total": 10,
    "five_small_card": 10,
    "silver_tens": "one",
    "gold_tens": False,
    "ace_high_straight": True,
    "ace_high": "never",
    "suit_order": "DCHS",
    "deck": "full",
    "ties": {
        "no_niu": "high_card",
        "niu": "banker",
        "niu_niu": "high_card",
        "silver": "high_card",
        "gold": "high_card",
        "bomb": "set_rank",
        "five_small": "banker",
        "straight": "high_card",
        "flush": "high_card",
        "full_house": "set_rank",
        "straight_flush": "high_card",
    },
    "multipliers": dict(
        zip(_FIRST_TYPES, [1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4, 5, 6, 7, 4, 4, 4, 8], strict=True)
    ),
    "play": "banker",
    "commission_percent": "0.00",
    "commission_bands": [],
    "commission_from": "players",
    "unit": "1.00",
    "cap": "none",
    "cap_wins": False,
    "banker_cap": "net",
    "remainder": "seat_order",
    "tolerance": "0.00",
    "commission_on": "net",
    "bet_kinds": {},
    "extra_bases": [],
    "jokers": "none",
    "joker_specials": list(_FIRST_TYPES[11:]),
    "joker_ties": "joker_wins",
    "specials_need_niu": [],
}

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "club": {
        "specials": ["bomb", "gold", "five_small"],
        "five_small_card": 4,
        "ties": "high_card",
        "multipliers": {"niu_9": 3, "niu_niu": 4, "bomb": 5, "gold": 6, "five_small": 8},
    },
    "crazy": {
        "specials": ["straight", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush"],
        "five_small_total": 9,
        "five_small_card": 4,
        "ace_high": "sets",
        "ties": "high_card",
        "multipliers": {
            **{f"niu_{number}": number for number in range(1, 10)},
            "niu_niu": 10,
            "straight": 11,
            "gold": 11,
            "flush": 12,
            "full_house": 13,
            "bomb": 14,
            "five_small": 15,
            "straight_flush": 15,
        },
    },
    "casino": {"specials": ["gold"], "ties": "high_card", "commission_percent": 5, "unit": "0.01"},
    "casino_equal": {"base": "casino", "multipliers": dict.fromkeys(_FIRST_TYPES, 1)},
    "showdown": {"base": "club", "play": "best_hand"},
    "wild_jokers": {"base": "club", "jokers": "wild"},
    "hundred_players": {
        "base": "club",
        "commission_percent": 5,
        "commission_from": "winners",
        "commission_on": "wins",
        "unit": "0.01",
    },
    "bull_bull": {
        "base": "casino",
        "commission_on": "each",
        "bet_kinds": {"equal": dict.fromkeys(_FIRST_TYPES, 1), "double": {}},
    },
}

# Release 1.0 let a room store its own rules under these names. Where one did, the name still means those.
LATER_PRESETS = ("wild_jokers", "hundred_players", "bull_bull")
