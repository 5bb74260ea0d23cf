"""Jokers and extra bases."""

import json
import pickle
from collections import Counter
from itertools import combinations, product
from math import comb
from random import Random

import numpy as np
import pytest
from rest_framework.test import APIClient

from rules import HandType, RulesError, RuleSet, batch, classify, compare, parse_hand
from rules.engine.cards import DECK, JOKERS
from rules.engine.hand_types import SPECIAL_TYPES
from rules.engine.odds import count_odds
from rules.engine.type_table import type_of_ranks
from rules.tests.support import GOLDEN
from rules.wording import explain_duel, explain_hand

COUNTS = [json.loads(line) for line in (GOLDEN / "more_counts.jsonl").read_text().splitlines()]
WILD = RuleSet.from_options({"base": "crazy", "jokers": "wild"})


def random_rules(random, jokers):
    specials = [special.key for special in SPECIAL_TYPES]
    return RuleSet.from_options(
        {
            "jokers": jokers,
            "specials": random.sample(specials, random.randint(0, 8)),
            "joker_specials": random.sample(specials, random.choice([3, 8])),
            "extra_bases": random.sample(["triple", "run"], random.randint(0, 2)),
            "joker_ties": random.choice(
                ["joker_wins", "natural_wins", *["as_replaced"] * (jokers == "wild")]
            ),
            "ties": random.choice(["high_card", "all_ranks"]),
            "ace_high": random.choice(["never", "sets", "always"]),
        }
    )


def random_hand(random):
    """With a joker or two, and often with few ranks or one suit, so that specials turn up."""
    low = random.randrange(0, 44, 4)
    pool = random.choice([DECK, DECK[low : low + 12], DECK[random.randrange(4) :: 4]])
    jokers = random.sample(JOKERS, random.choice([1, 1, 1, 1, 2]))
    return [*random.sample(pool, 5 - len(jokers)), *jokers]


@pytest.mark.parametrize("reference", COUNTS, ids=["wild", "ten", "gold only", "extra bases"])
def test_reference_counts(reference):
    rules = RuleSet.from_options(reference["rules"])
    odds = count_odds(rules)
    assert odds.counts == reference["counts"]
    assert odds.duels == comb(rules.deck_size, 5) * comb(rules.deck_size - 5, 5)


def test_duels_with_jokers_against_a_direct_count():
    rules = RuleSet.from_options({**WILD.options, "ties": {"straight_flush": "push"}})
    hands = np.fromiter(combinations(range(54), 5), np.dtype((np.uint8, 5)))
    types = batch.classify(hands, rules)
    best = [set(hand) for hand in hands[types == HandType.STRAIGHT_FLUSH].tolist()]
    assert {HandType(code).key: count for code, count in Counter(types.tolist()).items()} == COUNTS[0][
        "counts"
    ]
    assert count_odds(rules).pushes == sum(first.isdisjoint(second) for first in best for second in best)


def test_a_wild_jokers_type_is_the_best_over_all_replacements():
    random = Random(1)
    for _rules in range(6):
        rules = RuleSet.from_options(
            {
                key: value
                for key, value in random_rules(random, "wild").options.items()
                if key != "joker_specials"
            }
        )
        for _hand in range(25):
            cards = random_hand(random)
            plain = [card for card in cards if not card.is_joker]

            def type_with(chosen, plain=plain, rules=rules):
                five = [*plain, *chosen]
                one_suit = len({card.suit for card in five}) == 1
                ranks = tuple(sorted(card.rank for card in five))
                return type_of_ranks(ranks, one_suit, rules.type_rules)

            best = max(map(type_with, product(DECK, repeat=5 - len(plain))), key=rules.strengths.__getitem__)
            classified = classify(cards, rules)
            assert classified.type == best == type_with(classified.stand_ins.values())


@pytest.mark.parametrize("jokers", ["wild", "ten"])
def test_order_never_matters_and_the_batch_agrees(jokers):
    random = Random(2)
    for _rules in range(3):
        rules = random_rules(random, jokers)
        hands = [random.sample(random_hand(random), 5) for _hand in range(150)]
        hands += [random.sample(DECK, 5) for _hand in range(150)]
        assert batch.classify(hands, rules).tolist() == [classify(cards, rules).type for cards in hands]
        for cards in hands:
            one, other = classify(cards, rules), classify(random.sample(cards, 5), rules)
            assert (one.type, one.ten, one.stand_ins) == (other.type, other.ten, other.stand_ins)
            assert explain_hand(one, rules) == explain_hand(other, rules)


def test_swapping_the_hands_swaps_the_winner():
    random, ties = Random(3), 0
    for _rules in range(10):
        rules = random_rules(random, random.choice(["wild", "ten"]))
        for _duel in range(150):
            first = random_hand(random)
            second = random.sample([card for card in DECK[28:] + JOKERS if card not in first], 5)
            there, back = compare(first, second, rules), compare(second, first, rules)
            assert {there.winner, back.winner} == {"banker", "player"}
            ties += there.reason != "type"
    assert ties > 100


SPELLINGS = {
    "ours": ("SJ BJ AS 10H KC", None),
    "unseparated": ("sjbjas10hkc", None),
    "Chinese": ("小王大王黑桃1红桃10梅花K", None),
    "suit first": ("小王 BJ ♠A ♥10 ♣K", None),
    "byte": ("4E4F312A1D", "byte"),
    "hundreds": ([516, 517, 401, 310, 213], "hundreds"),
    "sequence": ([53, 54, 40, 36, 26], "sequence"),
    "sequence0": ([52, 53, 39, 35, 25], "sequence0"),
    "index": ([52, 53, 3, 38, 49], "index"),
    "own": ([0, 99, 40, 36, 26], {"first": 1, "rank_step": 1, "suit_step": 13, "jokers": [0, 99]}),
}


@pytest.mark.parametrize(("cards", "codes"), SPELLINGS.values(), ids=SPELLINGS)
def test_spellings(cards, codes):
    assert str(parse_hand(cards, codes)) == "SJ BJ AS 10H KC"


@pytest.mark.parametrize("cards", ["SJ SQ SK SA H2", "SJSQSKSAH2"])
def test_where_the_suit_comes_first_sj_is_still_the_jack_of_spades(cards):
    assert str(parse_hand(cards)) == "JS QS KS AS 2H"


@pytest.mark.parametrize("options", [{}, {"deck": "no_faces"}], ids=["52 cards", "40 cards"])
def test_rules_without_jokers_refuse_them(options):
    rules = RuleSet.from_options(options)
    for judge in (
        lambda: classify("AS 10H 2C 3D 大王", rules),
        lambda: batch.classify([[0, 1, 2, 3, 53]], rules),
    ):
        with pytest.raises(RulesError, match="大王") as refused:
            judge()
        assert refused.value.code == "unsupported"
    hands = [{"cards": "AS 10H 2C 3D SJ", "banker": True}, {"cards": "4S 5S 8S 9C 7H"}]
    (error,) = APIClient().post("/api/v1/settle/", {"hands": hands, "rules": options}).json()["errors"]
    assert (error["code"], error["attr"]) == ("unsupported", "hands.0.cards")


@pytest.mark.parametrize(
    ("options", "attr"),
    [
        ({"jokers": "wild", "deck": "no_faces"}, "jokers"),
        ({"jokers": "ten", "joker_ties": "as_replaced"}, "joker_ties"),
        ({"joker_specials": ["niu_1"]}, "joker_specials"),
        ({"extra_bases": "run"}, "extra_bases"),
    ],
    ids=["short deck", "ten as replaced", "not a special", "not a list"],
)
def test_options_that_make_no_sense(options, attr):
    with pytest.raises(RulesError) as refused:
        RuleSet.from_options(options)
    assert refused.value.attr == attr


TYPES = {
    "five of a rank is no full house": (
        {"jokers": "wild", "specials": ["bomb", "full_house"]},
        "9D 9C 9H 9S BJ",
        "bomb",
    ),
    "four plain cards": ({"jokers": "wild", "joker_specials": []}, "9D 9C 9H 9S BJ", "bomb"),
    "a joker that may not help": ({"jokers": "wild", "joker_specials": []}, "9D 9C 9H 2S BJ", "niu_niu"),
    "ten as a face": ({"jokers": "ten"}, "10D JC QH SJ BJ", "silver"),
    "ten in no run": ({"jokers": "ten", "extra_bases": ["run"]}, "2D 2C 3H 4S BJ", "niu_2"),
    "queen king ace": ({"extra_bases": ["run"]}, "QD KC AH 3S 4D", "niu_7"),
    "no run round the corner": ({"extra_bases": ["run"]}, "KC AH 2S 5D 6D", "no_niu"),
}


@pytest.mark.parametrize(("options", "cards", "key"), TYPES.values(), ids=TYPES)
def test_types(options, cards, key):
    assert classify(cards, RuleSet.from_options(options)).type.key == key


def test_the_explanation_says_what_a_joker_stood_for():
    answer = APIClient().post("/api/v1/classify/", {"cards": "9D 9C 9S 2S BJ", "rules": "wild_jokers"}).json()
    assert answer["jokers"] == {"BJ": "9H"}
    assert answer["explanation"] == "The big joker stands for ♥9. Four cards of one rank."


def test_the_explanation_names_an_extra_base():
    rules = RuleSet.from_options({"extra_bases": ["triple"]})
    classified = pickle.loads(pickle.dumps(classify("3D 3C 3H 4S 5S", rules)))
    assert (
        explain_hand(classified, rules)
        == "♥3 ♣3 ♦3 count as three of a rank, and ♠5 + ♠4 make 9, which gives Niu 9."
    )


@pytest.mark.parametrize(
    ("joker_ties", "player", "ending"),
    [
        (
            "joker_wins",
            "KS QS 10D 4H 6H",
            "The banker wins: both have Niu-niu, and that tie goes to the hand with a joker.",
        ),
        (
            "natural_wins",
            "KS QS 10D 4H 6H",
            "The player wins: both have Niu-niu, and that tie goes to the hand without a joker.",
        ),
        (
            "natural_wins",
            "KS QS 10D 4H BJ",
            "The player wins: both have Niu-niu and a joker, and the big joker beats the small.",
        ),
        (
            "as_replaced",
            "KH QS 10D 4H 6H",
            "The banker wins: both have Niu-niu and top cards of one rank, and ♠K beats ♥K by suit.",
        ),
        (
            "as_replaced",
            "KS QS 10D 4H 6H",
            "The player wins: both have Niu-niu, and that tie goes to the hand without a joker.",
        ),
    ],
    ids=["joker wins", "natural wins", "big joker", "as replaced", "replaced by a copy"],
)
def test_ties(joker_ties, player, ending):
    rules = RuleSet.from_options({"jokers": "wild", "joker_ties": joker_ties})
    assert explain_duel(compare("2D 8D 3C 7C SJ", player, rules), rules) == ending
