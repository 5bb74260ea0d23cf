from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules import HandType, RulesError, format_amount, parse_amount
from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.claims import claim_fits, read_claim, read_type_codes
from rules.engine.exact_json import read_json


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        (20, "20.00"),
        (0.07, "0.07"),
        (Decimal("-9.50"), "-9.50"),
        ("+20", "20.00"),
        ("−20", "-20.00"),
        ("(20)", "-20.00"),
        ("¥ (1,020.00)", "-1020.00"),
        ("20-", "-20.00"),
        ("1 480", "1480.00"),
        ("1,480", "1480.00"),
        ("1,480.50", "1480.50"),
        ("1.480,50", "1480.50"),
        ("9,5", "9.50"),
        ("-¥20", "-20.00"),
        ("２０元", "20.00"),
        ("1E+3", "1000.00"),
        ("10000000000", "10000000000.00"),
    ],
)
def test_amounts(written, amount):
    assert format_amount(parse_amount(written)) == amount


@pytest.mark.parametrize(
    "written",
    [
        "",
        "ten",
        "--5",
        "1,48,0",
        "10²",
        "0.001",
        0.001,
        "1e99",
        10**10 + 1,
        float("nan"),
        True,
        None,
        [1],
        "9" * 5000,
    ],
    ids=lambda written: repr(written)[:20],
)
def test_what_is_no_amount(written):
    with pytest.raises(RulesError) as caught:
        parse_amount(written)
    assert caught.value.code == "bad_amount"


def test_an_ambiguous_amount_names_the_option_that_settles_it():
    with pytest.raises(RulesError, match=r"1\.48 or 1480\.00") as caught:
        parse_amount("1.480")
    assert caught.value.attr == "decimal_mark"
    assert (parse_amount("1.480", ","), parse_amount("1.480", ".")) == (148_000, 148)


@given(st.integers(-LARGEST_AMOUNT, LARGEST_AMOUNT))
def test_amounts_round_trip(hundredths):
    assert parse_amount(format_amount(hundredths)) == hundredths


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("no_niu", "no_niu|没牛|沒牛|无牛|無牛|NOT_NIU|0"),
        ("niu_1", "牛一|牛1|牛丁|1"),
        ("niu_7", "niu 7|Bull 7|NIU_7|牛７|7"),
        ("niu_niu", "牛牛|牛十|满牛|滿牛|10"),
        ("silver", "银牛|銀牛|四花牛|SILVER_NIU"),
        ("gold", "金牛|五花牛|GOLD_NIU"),
        ("bomb", "炸弹|炸彈牛|四炸"),
        ("five_small", "五小牛|五小|SMALL_NIU"),
        ("straight", "顺子牛|順子"),
        ("flush", "同花牛|同花"),
        ("full_house", "葫芦牛|葫蘆"),
        ("straight_flush", "同花顺|同花順牛"),
    ],
)
def test_claims(key, spellings):
    assert {read_claim(spelling) for spelling in spellings.split("|")} == {key}


def test_any_niu_fits_one_to_nine_and_unknown_text_fits_nothing():
    assert [code for code in range(19) if claim_fits(read_claim("有牛"), code)] == list(range(1, 10))
    assert read_claim("Big Win") == "Big Win"
    assert not any(claim_fits("Big Win", hand_type) for hand_type in HandType)


@pytest.mark.parametrize("number", ["11", "-1"])
def test_a_number_past_ten_needs_type_codes(number):
    with pytest.raises(RulesError, match="type_codes"):
        read_claim(number)


def test_type_codes_add_to_and_override_the_common_ones():
    codes = read_type_codes({"-1": "no_niu", "0": "niu_niu"})
    assert [read_claim(number, codes) for number in ("-1", "0", "7")] == ["no_niu", "niu_niu", "niu_7"]
    assert read_claim("11", read_type_codes("classic")) == "silver"
    with pytest.raises(RulesError, match="“dragon” is not a hand type"):
        read_type_codes({"11": "dragon"})


def test_json_fractions_stay_exact():
    assert read_json('{"bet": 0.10}') == {"bet": Decimal("0.10")}


@pytest.mark.parametrize(
    "text", ["{", '{"a": NaN}', '{"a": 1, "a": 2}', "[" * 100_000, b"\xff\xff\xff"], ids=range(5)
)
def test_bad_json_is_malformed(text):
    with pytest.raises(RulesError) as caught:
        read_json(text)
    assert caught.value.code == "malformed"
