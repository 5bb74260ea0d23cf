"""Random rule sets and tables, for the benchmarks and the property tests."""

from random import Random

from rules import Hand, RuleSet, Seat
from rules.engine.hand_types import KEYS, SPECIAL_TYPES
from rules.engine.options import CHOICES, EXTRA_BASES, TYPES_WITH_SETS
from rules.engine.presets import CLASSIC_OPTIONS

# Shared hands and jokers are asked for by name.
_APART = ("commission_on", "jokers", "joker_ties")


def random_rules(random: Random, **fixed: object) -> RuleSet:
    """Every option of a seated table without jokers is drawn, so nearly nothing is as in classic."""
    play = fixed.get("play") or random.choice(["banker", "banker", "banker", "best_hand"])
    ties = ["high_card", "all_ranks", *(["banker", "push"] if play == "banker" else [])]
    options: dict[str, object] = {
        **{option: random.choice(choices) for option, choices in CHOICES.items() if option not in _APART},
        **{option: random.random() < 0.5 for option in ("gold_tens", "ace_high_straight", "cap_wins")},
        "play": play,
        "deck": random.choice(["full", "full", "no_faces"]),
        "specials": random.sample([special.key for special in SPECIAL_TYPES], random.randint(0, 8)),
        "five_small_total": random.randint(5, 15),
        "five_small_card": random.randint(2, 10),
        "suit_order": "".join(random.sample("DCHS", 4)),
        "ties": {
            key: random.choice([*ties, "set_rank"] if key in TYPES_WITH_SETS else ties)
            for key in CLASSIC_OPTIONS["ties"]
        },
        "multipliers": {key: random.randint(1, 2 + code) for code, key in enumerate(KEYS)},
        "commission_percent": random.choice(["0", "0", "2.5", "3", "5", f"{random.uniform(0, 50):.2f}"]),
        "unit": random.choice(["1", "0.01"]),
    }
    if options["commission_percent"] == "0" and "commission_percent" not in fixed and random.random() < 0.5:
        options["commission_bands"] = [
            {"over": over, "percent": random.choice([0, 3, 5]), "fixed": random.choice([0, 2])}
            for over in sorted(random.sample([0, 50, 200, 1000], 2))
        ]
    return RuleSet.from_options(options | fixed)


def random_jokers(random: Random) -> dict[str, object]:
    """Options for `random_rules` that add jokers, and often extra bases."""
    jokers = random.choice(["wild", "wild", "ten"])
    return {
        "deck": "full",
        "jokers": jokers,
        "joker_specials": random.sample([special.key for special in SPECIAL_TYPES], random.choice([3, 8])),
        "joker_ties": random.choice(CHOICES["joker_ties"][: 3 if jokers == "wild" else 2]),
        "extra_bases": random.sample(EXTRA_BASES, random.randint(0, 2)),
    }


def deal(random: Random, rules: RuleSet, count: int) -> list[Hand]:
    cards = random.sample(range(rules.deck_size), 5 * count)
    return [Hand(cards[start : start + 5]) for start in range(0, len(cards), 5)]


def random_table(random: Random, rules: RuleSet) -> tuple[list[Seat], int]:
    """Seats and a bid. Balances are often short, missing or below zero."""
    hands = deal(random, rules, random.randint(2, 6))
    banker = random.randrange(len(hands)) if rules.has_banker else None
    seats = [
        Seat(
            cards,
            position == banker,
            None if position == banker else random.choice([50, 700, 1000, 1234, 2500, 10_000, 33_300]),
            random.choice([None, -2000, 0, 10_100, 55_555, 500_000, 500_000, 10_000_000]),
        )
        for position, cards in enumerate(hands)
    ]
    return seats, random.randint(1, 4) if rules.has_banker else 1
