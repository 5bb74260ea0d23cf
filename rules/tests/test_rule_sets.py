import hashlib
import pickle
from decimal import Decimal

import pytest

from rules import RulesError, RuleSet
from rules.engine.differences import describe_differences, nearest_preset
from rules.engine.presets import PRESETS


def test_the_fingerprint_is_of_the_differences_from_classic():
    rules = RuleSet.from_options({"unit": 0.01, "cap": "none", "multipliers": {"niu_1": 1, "bomb": 9}})
    assert rules.fingerprint == hashlib.sha256(b'{"multipliers":{"bomb":9},"unit":"0.01"}').hexdigest()
    assert RuleSet.preset("classic").fingerprint == hashlib.sha256(b"{}").hexdigest()


def test_presets_are_frozen():
    assert {name: RuleSet.preset(name).fingerprint[:16] for name in PRESETS} == {
        "classic": "44136fa355b3678a",
        "club": "30ccc7de9d752dc2",
        "crazy": "3c3339cb6a769284",
        "casino": "51f7ef20275ffaf2",
        "casino_equal": "16b40105006ea4ea",
        "showdown": "b29dfe532c348e45",
        "wild_jokers": "127ff38e0bf07550",
        "hundred_players": "cec5a4a1e321c267",
        "bull_bull": "8b4b862439c61c59",
    }


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"commission_percent": 5}, {"commission_percent": Decimal("5.0")}),
        ({"commission_percent": 2.5}, {"commission_percent": "2.50"}),
        ({"specials": [13, 12]}, {"specials": ["bomb", "gold"]}),
        ({"ties": "high_card"}, {"ties": {"niu": "high_card", "five_small": "high_card"}}),
        ({"base": "showdown"}, {"base": "club", "play": "best_hand"}),
        ({"base": "showdown", "play": "banker"}, {"base": "club"}),
    ],
)
def test_two_spellings_have_one_fingerprint(one, other):
    assert RuleSet.from_options(one).fingerprint == RuleSet.from_options(other).fingerprint


def test_tables_merge_with_the_base_key_by_key():
    options = RuleSet.from_options(
        {"base": "club", "multipliers": {"niu_8": 3}, "ties": {"niu": "push"}}
    ).all_options
    assert [options["multipliers"][key] for key in ("niu_7", "niu_8", "niu_9")] == [2, 3, 3]
    assert [options["ties"][key] for key in ("niu", "five_small", "bomb")] == [
        "push",
        "high_card",
        "set_rank",
    ]


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"base": "Classic"}, "base"),
        ({"comission_percent": 5}, "comission_percent"),
        ({"commission_percent": 50.01}, "commission_percent"),
        ({"commission_percent": "2.555"}, "commission_percent"),
        ({"commission_percent": True}, "commission_percent"),
        ({"five_small_total": 16}, "five_small_total"),
        ({"five_small_card": 1}, "five_small_card"),
        ({"gold_tens": "yes"}, "gold_tens"),
        ({"specials": ["niu_niu"]}, "specials"),
        ({"specials": ["gold", 12]}, "specials"),
        ({"specials": [["gold"]]}, "specials"),
        ({"suit_order": "DDHS"}, "suit_order"),
        ({"unit": 0.1}, "unit"),
        ({"ties": "set_rank"}, "ties"),
        ({"ties": {"gold": "set_rank"}}, "ties.gold"),
        ({"ties": {"niu_7": "push"}}, "ties.niu_7"),
        ({"multipliers": {"bomb": 0}}, "multipliers.bomb"),
        ({"multipliers": {"bomb": 2.5}}, "multipliers.bomb"),
        ({"multipliers": [1]}, "multipliers"),
        ({"play": "best_hand"}, "ties.niu"),
    ],
)
def test_errors_name_the_key(options, key):
    with pytest.raises(RulesError, match=key) as caught:
        RuleSet.from_options(options)
    assert (caught.value.code, caught.value.attr) == ("unknown_rules", key)


def test_a_misspelt_key_gets_a_suggestion():
    with pytest.raises(RulesError, match="Did you mean commission_percent"):
        RuleSet.from_options({"comission_percent": 5})


def test_best_hand_allows_any_tie_rule_for_a_type_not_in_use():
    assert not RuleSet.from_options(
        {"play": "best_hand", "specials": [], "ties": {"niu": "high_card"}}
    ).has_banker


def test_a_rule_set_is_a_value():
    rules = RuleSet.preset("club")
    rules.options["specials"].clear()
    assert pickle.loads(pickle.dumps(rules)).options["specials"] == ["bomb", "gold", "five_small"]
    with pytest.raises(AttributeError):
        rules.cap = "pro_rata"


def test_differences_in_words():
    options = {
        "specials": ["flush", "gold", "bomb"],
        "ties": "push",
        "multipliers": {"niu_8": 3},
        "commission_percent": 2.5,
    }
    rules = RuleSet.from_options({"base": "club", **options})
    assert nearest_preset(rules) == "club"
    assert [str(each) for each in describe_differences(rules, RuleSet.preset("club"))] == [
        "Flush is a special hand.",
        "Five-small is not a special hand.",
        "The special hands, from the lowest, are: Flush, Gold niu, Bomb.",
        "In a tie, nobody wins, for every type without a set.",
        "Niu 8 pays ×3, not ×2.",
        "Commission: 2.5% (instead of 0%).",
    ]


def test_the_defaults_of_later_options_change_no_fingerprint():
    spelled_out = {"base": "club", "tolerance": 0, "commission_bands": [], "banker_cap": "net"}
    assert RuleSet.from_options(spelled_out).fingerprint == RuleSet.preset("club").fingerprint


def test_bands_replace_the_percentage_of_the_base():
    rules = RuleSet.from_options({"base": "casino", "commission_bands": [{"over": 5, "fixed": "1.5"}]})
    assert (rules.commission_rate, rules.bands) == (0, ((500, 0, 150),))
    assert RuleSet.from_options(rules.options) == rules


BAD_COMMISSIONS = {
    "tolerance": {"tolerance": 100.01},
    "commission_bands": {"commission_bands": {"over": 1}},
    "commission_bands.0": {"commission_bands": [{"percent": 1}]},
    "commission_bands.0.percent": {"commission_bands": [{"over": 0, "percent": 51}]},
    "commission_bands.0.rate": {"commission_bands": [{"over": 0, "rate": 1}]},
    "commission_bands.1.over": {"commission_bands": [{"over": 10}, {"over": 9}]},
    "commission_percent": {"commission_percent": 5, "commission_bands": [{"over": 0}]},
}


@pytest.mark.parametrize("place", BAD_COMMISSIONS)
def test_a_bad_band_or_tolerance_names_its_place(place):
    with pytest.raises(RulesError) as caught:
        RuleSet.from_options(BAD_COMMISSIONS[place])
    assert (caught.value.attr, place in str(caught.value)) == (place, True)
