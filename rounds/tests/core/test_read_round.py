"""What is refused, with which code, and where."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.times import read_zone
from rounds.tests.support import a_partial_round, a_round, a_shared_round
from rules import RuleSet
from rules.engine.named import NamedRules


def preset(name, fingerprint=None):
    return NamedRules.of(RuleSet.preset(name))


def read(data, zone=None):
    draft = read_round(data, Conventions(preset("classic"), preset, zone=zone and read_zone(zone)))
    return judge(draft) if isinstance(draft, Draft) else draft


def with_third(**hand):
    data = a_round()
    data["hands"].append({"player": "carol", "cards": "KS QS 7D 7C 6H", **hand})
    return data


REFUSED = [
    ("malformed", None, []),
    ("malformed", "hands", a_round(hands="AS KD")),
    ("malformed", "hands.1.player", a_round(bob={"player": ["bob"]})),
    ("too_long", "ref", a_round("R" * 101)),
    ("missing_field", "ref", a_round("  ")),
    ("missing_field", "hands.1.cards", a_round(bob={"cards": ""})),
    ("missing_field", "hands.1.bet", a_round(bob={"bet": None})),
    ("missing_field", "hands.2.bet", with_third()),
    ("unknown_rules", "rules", a_round(rules="house")),
    ("unknown_rules", "rules", a_round(rules={"tie": "push"})),
    ("bad_time", "played_at", a_round(played_at="2026-03-01T20:15:00")),
    ("bad_time", "played_at", a_round(played_at="1999-12-31T23:59:59Z")),
    ("bad_time", "played_at", a_round(played_at=(datetime.now(UTC) + timedelta(days=2)).isoformat())),
    ("bad_amount", "hands.1.bet", a_round(bob={"bet": 0})),
    ("bad_amount", "hands.1.bet", a_round(bob={"bet": True})),
    ("bad_amount", "hands.1.paid", a_round(bob={"paid": "0.001"})),
    ("bad_amount", "hands.1.balance", a_round(bob={"balance": 10**10 + 1})),
    ("bad_amount", "hands", a_round(bid=2, bob={"bet": 10**10})),
    ("bad_value", "hands.0.banker", a_round(alice={"banker": "perhaps"})),
    ("bad_value", "hands.1.seat", a_round(alice={"seat": 3}, bob={"seat": 3})),
    ("bad_value", "hands.1.seat", a_round(alice={"seat": 3})),
    ("bad_value", "bid", a_round(bid=101)),
    ("bad_value", "hands.1.claimed_type", a_round(bob={"claimed_type": 11})),
    ("bad_value", "table", a_round(table="a\0b")),
    ("bad_value", "hands.1.player", a_round(bob={"player": "\ud800"})),
    ("unsupported", "hands.1.cards", a_round(bob={"cards": "4S 5S 8S 9C 大王"})),
    ("bad_card", "hands.0.cards", a_round(rules={"deck": "no_faces"})),
    ("card_count", "hands.1.cards", a_round(bob={"cards": "4S 5S 8S 9C"})),
    ("seat_count", "hands", a_round(hands=[{"player": "a", "banker": True, "cards": "AD 2S 3C 5D KH"}])),
    ("banker_count", "hands", a_round(alice={"banker": False})),
    ("banker_count", "hands", with_third(banker=True)),
    ("banker_count", "hands", a_round(rules="showdown")),
    ("duplicate_player", "hands.1.player", a_round(bob={"player": " alice "})),
    ("duplicate_card", "hands.1.cards", a_round(bob={"cards": "KH 5S 8S 9C JH"})),
    # Of several faults, the earliest code, wherever in the round it is.
    ("bad_amount", "hands.1.paid", a_round(alice={"cards": "AD AD 3C 5D KH"}, bob={"paid": "ten"})),
    ("card_count", "hands.1.cards", a_round(alice={"cards": "AD AD 3C 5D KH"}, bob={"cards": "4S"})),
]


@pytest.mark.parametrize(("code", "attr", "data"), REFUSED)
def test_refusals(code, attr, data):
    refused = read(data)
    assert (refused.code, refused.fault.attr) == (code, attr)


@pytest.mark.parametrize("local", ["2026-03-29T02:30:00", "2025-10-26T02:30:00"])
def test_a_time_that_daylight_saving_skips_or_repeats(local):
    assert "Daylight saving" in str(read(a_round(played_at=local), "Europe/Berlin").detail)


def test_a_local_time_is_in_the_sources_zone():
    record = read(a_round(played_at="2026-03-01T20:15:00"), "Asia/Shanghai")
    assert record.played_at == datetime(2026, 3, 1, 12, 15, tzinfo=UTC)


def test_text_is_kept_but_for_outer_spaces_and_nfc():
    record = read(
        a_round(1001, alice={"player": " Zoe\u0301 "}, bob={"player": "0012", "claimed_type": "大牛"})
    )
    assert (record.ref, [hand.player for hand in record.hands]) == ("1001", ["Zoé", "0012"])
    assert (record.hands[1].claimed_type, record.hands[1].wrong_type) == ("大牛", True)


def test_hands_are_put_in_seat_order_and_keep_their_numbers():
    record = read(a_round(alice={"seat": 5}, bob={"seat": 0}))
    assert [(hand.seat, hand.player) for hand in record.hands] == [(0, "bob"), (5, "alice")]


def test_a_round_without_bets_is_only_judged():
    record = read(a_round(alice={"paid": None}, bob={"paid": None, "bet": None}))
    assert [(hand.outcome, hand.due) for hand in record.hands] == [("", 0), ("lose", 0)]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.decimals() | st.text(),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize(
    "field", ["ref", "played_at", "rules", "rules_options", "card_codes", "bid", "hands"]
)
@given(ANY_JSON)
def test_no_value_of_a_round_breaks_the_reader(field, value):
    result = read(a_round() | {field: value})
    assert (result.raw_text and result.detail.to_json()) if isinstance(result, Refused) else result.hands


@pytest.mark.parametrize("field", ["player", "seat", "banker", "cards", "bet", "claimed_type", "robot"])
@given(ANY_JSON)
def test_no_value_of_a_hand_breaks_the_reader(field, value):
    result = read(a_round(bob={field: value}))
    assert (result.raw_text and result.detail.to_json()) if isinstance(result, Refused) else result.hands


@pytest.mark.parametrize("make", [a_round, a_partial_round, a_shared_round])
def test_junk_in_any_field_of_any_kind_of_round_is_refused_or_passed_over(make):
    def objects_in(data):
        yield data
        for name in ("hands", "bettors", "bets"):
            for each in data.get(name, ()):
                yield from objects_in(each)

    names = "ref played_at table bid partial hands_dealt rules player banker robot seat cards bet bets kind"
    for at in range(len(list(objects_in(make())))):
        for name in [*names.split(), "balance", "paid", "tax", "claimed_type", "display_name"]:
            for junk in ({"a": 1}, [[]], "?", -1e300):
                list(objects_in(data := make()))[at][name] = junk
                result = read(data)
                assert not isinstance(result, Refused) or str(result.detail)
