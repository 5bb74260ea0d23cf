from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules import Hand, RulesError, classify, parse_hand
from rules.engine.card_codes import SCHEMES

HAND = "AS 10H KC 3D 5D"
hands = st.lists(st.integers(0, 51), min_size=5, max_size=5, unique=True).map(Hand)


@pytest.mark.parametrize(
    "written",
    [
        "as 10h kc 3d 5d",
        "1S TH KC 3D 5D",
        "SA H10 CK D3 D5",
        "S1H10CKD3D5",
        "1S10HKC3D5D",
        "♠A ♥10 ♣K ♦3 ♦5",
        "A♤ 10♡ K♧ 3♢ 5♢",
        "♠\ufe0fA♥\ufe0f10♣\ufe0fK♦\ufe0f3♦\ufe0f5",
        "黑桃1红桃10梅花K方块3方块5",
        "黑桃A、紅桃10、梅花K、方塊3、方片5",
        "黑桃 A 红心 10 草花 K 方片 3 方片 5",
        "ＡＳ　１０Ｈ，ＫＣ；３Ｄ｜５Ｄ",
        "[AS, 10H, KC, 3D, 5D]",
        "(AS)(10H)(KC)(3D)(5D)",
        "【黑桃A】【红桃10】【梅花K】【方块3】【方块5】",
        "AS|10H;KC,3D\t5D\n",
        ["AS", "10H", "KC", "3D", "5D"],
    ],
)
def test_notations(written):
    assert str(parse_hand(written)) == HAND


@pytest.mark.parametrize(
    ("written", "code", "quoted"),
    [
        ("AS 10H KC 3D", "card_count", "AS 10H KC 3D"),
        ("AS 10H KC 3D 5D 6D", "card_count", "has 6"),
        ("", "card_count", "has 0"),
        ("AS 10H KC 3D AS", "duplicate_card", "AS is twice"),
        ("AS 11H KC 3D 5D", "bad_card", "11H"),
        ("S13 H10 CK D3 D5", "bad_card", "S13"),
        ("AS H10 KC 3D 5D", "bad_card", "H10"),
        ("A 10 K 3 5", "bad_card", "“A” has no suit"),
        ("AS 10H KC 3D 5D won", "bad_card", "WON"),
        ("AS 10H KC 3D \0", "bad_card", "\\x00"),
        ("2 20 6 26 44", "bad_card", "byte, byte1, hundreds, sequence, tens"),
        ("AS 10H KC 3D 王", "unsupported", "which joker"),
        ("AS 10H KC 3D joker", "unsupported", "JOKER"),
        ("AS " * 200, "bad_card", "too long"),
        (None, "bad_card", "None"),
        ([1.5] * 5, "bad_card", "1.5"),
    ],
)
def test_errors_quote_the_offending_part(written, code, quoted):
    with pytest.raises(RulesError) as caught:
        parse_hand(written)
    assert caught.value.code == code
    assert quoted in str(caught.value)


@pytest.mark.parametrize("cards", [[0, 1, 2, 3, 54], [-1, 1, 2, 3, 4], [0.0, 1, 2, 3, 4], 7])
def test_indexes_are_checked(cards):
    with pytest.raises(RulesError, match="not card indexes"):
        classify(cards)


@pytest.mark.parametrize(
    ("scheme", "club_ace", "spade_king"),
    [("byte", 17, 61), ("byte1", 33, 77), ("hundreds", 201, 413), ("sequence", 14, 52), ("tens", 13, 131)],
)
def test_card_schemes(scheme, club_ace, spade_king):
    cards = SCHEMES[scheme].cards
    assert (str(cards[club_ace]), str(cards[spade_king])) == ("AC", "KS")


def test_a_scheme_as_data_may_put_the_ace_last():
    scheme = {"first": 0, "rank_step": 1, "suit_step": 13, "suits": "SHCD", "ace": "last"}
    assert str(parse_hand([0, 11, 12, 13, 51], scheme)) == "2S KS AS 2H AD"


@pytest.mark.parametrize(
    ("written", "scheme", "quoted"),
    [
        ("2 20 6 26 AS", "byte", "“AS” is not"),
        ("2 20 6 26 14", "byte", "“14” is no card"),
        ("1 2 3 4 5", "bytes", "“bytes” is not a card scheme"),
        ("1 2 3 4 5", {"first": 1, "rank_step": 1, "suit_step": 4}, "two cards the same number"),
        ("1 2 3 4 5", {"first": 1, "rank_step": 1}, "suit_step"),
        ("1 2 3 4 5", {"start": 1}, "“start”"),
    ],
)
def test_scheme_errors(written, scheme, quoted):
    with pytest.raises(RulesError, match=quoted):
        parse_hand(written, scheme)


def test_the_classic_chinese_form_ascends():
    assert parse_hand(HAND).chinese == "黑桃1方块3方块5红桃10梅花K"


@given(hands, st.sampled_from(["", " ", ",", "、", "|", ";"]))
def test_every_notation_round_trips(hand, separator):
    for write in (
        str,
        lambda card: card.symbol,
        lambda card: card.chinese,
        lambda card: card.suit + card.rank_name,
    ):
        assert parse_hand(separator.join(map(write, hand))) == hand
    assert list(parse_hand(hand.chinese)) == sorted(hand)
    for name, scheme in SCHEMES.items():
        numbers = [scheme.number(card) for card in hand]
        assert parse_hand(numbers, name) == parse_hand(" ".join(map(hex, numbers)), name) == hand


@given(
    st.text("AKQJT0123456789SHCDx♠♡黑桃方块【】, \0\ufe0f²٣-", max_size=30) | st.text(),
    st.sampled_from([None, "byte"]),
)
def test_any_text_is_a_hand_or_our_own_error(text, scheme):
    with suppress(RulesError):
        assert len(set(parse_hand(text, scheme))) == 5
