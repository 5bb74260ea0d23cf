import hashlib
from itertools import combinations

import pytest

from rules import HandType, RulesError, RuleSet, classify
from rules.engine.cards import DECK
from rules.engine.classify import type_of
from rules.engine.hand_types import chinese_name
from rules.engine.presets import PRESETS
from rules.engine.rule_set import CLASSIC
from rules.pages.rule_sets import example_hands

CLASSIC_DIGEST = "d9a0400a1563f27b0a413c9f984eef2666782411ed37b2c4ffcd2f086d7eb637"


def type_key(cards, **options):
    return classify(cards, RuleSet.from_options(options)).type.key


def test_every_hand_has_the_reference_type():
    codes = bytes(type_of(hand, CLASSIC) for hand in combinations(DECK, 5))
    assert len(codes) == 2_598_960
    assert hashlib.sha256(codes).hexdigest() == CLASSIC_DIGEST


@pytest.mark.parametrize(
    ("cards", "chinese"),
    [
        ("梅花3方块8方块9黑桃J红桃K", "牛牛"),
        ("黑桃6红桃9方块10梅花J方块K", "牛五"),
        ("方块1黑桃2梅花3方块5红桃K", "牛一"),
        ("黑桃4黑桃5黑桃8梅花9红桃J", "没牛"),
        ("AD AC AH AS 2D", "五小牛"),
    ],
)
def test_worked_examples(cards, chinese):
    assert classify(cards).type.chinese == chinese


def test_points():
    assert [card.points for card in DECK[::4]] == [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10]


def test_a_niu_names_its_three_cards():
    split = classify("6S 9H 10D JC KD")
    assert [str(card) for card in split.ten] == ["KD", "JC", "10D"]
    assert [str(card) for card in split.rest] == ["9H", "6S"]
    assert classify("4S 5S 8S 9C JH").ten == ()


@pytest.mark.parametrize(
    ("cards", "key"),
    [
        ("10D JC JH QS KD", "silver"),
        ("10D 10C JH QS KD", "niu_niu"),
        ("JD JC QH QS KD", "gold"),
        ("9D 9C 9H 9S 5D", "bomb"),
        ("KD KC KH KS QD", "bomb"),
        ("AD AC AH 2S 5D", "five_small"),
        ("AD AC 2H 2S 5D", "no_niu"),
    ],
)
def test_classic_specials(cards, key):
    assert type_key(cards) == key


@pytest.mark.parametrize(
    ("cards", "options", "key"),
    [
        ("KD KC KH KS QD", {"specials": ["bomb", "gold"]}, "gold"),
        ("KD KC KH KS QD", {"specials": []}, "niu_niu"),
        ("10D 10C JH QS KD", {"silver_tens": "any"}, "silver"),
        ("10D JC JH QS KD", {"gold_tens": True}, "gold"),
        ("AD AC AH 2S 5D", {"five_small_card": 4}, "no_niu"),
        ("AD AC AH 2S 5D", {"five_small_total": 9}, "no_niu"),
        ("AD 2C 3H 4S 5D", {"specials": ["straight"]}, "straight"),
        ("AD 10C JH QS KD", {"specials": ["straight"]}, "straight"),
        ("AD 10C JH QS KD", {"specials": ["straight"], "ace_high_straight": False}, "niu_1"),
        ("AD 2C JH QS KD", {"specials": ["straight"]}, "niu_3"),
        ("2H 4H 7H 9H KH", {"base": "crazy"}, "flush"),
        ("2H 2D 7H 7C 7S", {"base": "crazy"}, "full_house"),
        ("5H 6H 7H 8H 9H", {"base": "crazy"}, "straight_flush"),
    ],
)
def test_house_definitions(cards, options, key):
    assert type_key(cards, **options) == key


def test_the_short_deck_has_no_faces():
    with pytest.raises(RulesError, match="KD is not in the 40-card deck"):
        type_key("AD 2C 3H 4S KD", deck="no_faces")


def test_a_code_outside_the_table_is_an_unknown_type():
    assert [chinese_name(code) for code in (-1, 14, 19)] == ["异常牌型", "五小牛", "异常牌型"]


@pytest.mark.parametrize("preset", PRESETS)
def test_every_type_of_a_preset_has_an_example(preset):
    rules = RuleSet.preset(preset)
    examples = example_hands(rules)
    assert [classify(examples[hand_type].hand, rules).type for hand_type in rules.ladder] == list(
        rules.ladder
    )


def test_a_type_that_cannot_occur_has_no_example():
    assert HandType.GOLD not in example_hands(RuleSet.from_options({"deck": "no_faces"}))


@pytest.mark.parametrize(
    ("cards", "key"),
    [
        ("2D 3C 4H 5S 6D", "straight"),
        ("7D 8C 9H 10S JD", "no_niu"),
        ("8D 9C 10H JS QD", "straight"),
        ("9D 9C 9H 9S 4D", "no_niu"),
        ("9D 9C 9H 9S 2D", "bomb"),
        ("9D 9C 9H 9S BJ", "no_niu"),
        ("AH 2H 4H JH QH", "flush"),
    ],
)
def test_a_special_can_need_a_niu(cards, key):
    options = {"specials": ["straight", "flush", "bomb"], "specials_need_niu": ["bomb", "straight"]}
    assert classify(cards, RuleSet.from_options(options | {"jokers": "ten"})).type.key == key
