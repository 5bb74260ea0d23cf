import csv
from itertools import pairwise

import pytest

from rules import RulesError, RuleSet, compare
from rules.engine.rule_set import CLASSIC
from rules.tests.support import GOLDEN


def verdict(banker, player, **options):
    duel = compare(banker, player, RuleSet.from_options(options))
    return duel.winner, duel.reason


def test_reference_duels():
    rows = list(csv.DictReader((GOLDEN / "duels.csv").read_text().splitlines()))
    assert len(rows) == 1020
    for row in rows:
        duel = compare(row["banker"], row["player"])
        found = {
            "banker_type": duel.banker.type.key,
            "player_type": duel.player.type.key,
            "winner": duel.winner,
        }
        assert row | found == row


def test_worked_example():
    assert verdict("方块1黑桃2梅花3方块5红桃K", "黑桃4黑桃5黑桃8梅花9红桃J") == ("banker", "type")


def test_the_classic_ladder_is_in_code_order():
    assert [(int(low), int(high)) for low, high in pairwise(CLASSIC.ladder)] == list(pairwise(range(15)))


def test_specials_rank_in_their_listed_order():
    gold, bomb = "JD JC QH QS KD", "2D 2C 2H 2S 9D"
    assert verdict(gold, bomb) == ("player", "type")
    assert verdict(gold, bomb, base="club") == ("banker", "type")


def test_equal_niu_and_five_small_go_to_the_banker():
    assert verdict("2D 3D 5D 4C 3C", "KS QS JS 6H AH") == ("banker", "banker")
    assert verdict("AD AC 2D 2C 3D", "AH AS 2H 2S 4D") == ("banker", "banker")


def test_the_top_card_decides_by_rank_and_then_by_suit():
    assert verdict("4S 5S 8S 9C JH", "4H 5H 8H 9D QD") == ("player", "high_card")
    duel = compare("KD KS 2C 3C 4C", "KH KC 2D 3D 4D")
    assert (duel.winner, duel.reason, str(duel.banker_card), str(duel.player_card)) == (
        "banker",
        "suit",
        "KS",
        "KH",
    )
    assert verdict("KD KS 2C 3C 4C", "KH KC 2D 3D 4D", suit_order="DCSH") == ("player", "suit")


def test_bombs_go_by_their_four():
    assert verdict("2D 2C 2H 2S KD", "3D 3C 3H 3S 4D") == ("player", "set_rank")


def test_all_ranks_looks_past_the_top_card():
    assert verdict("KS 2C 3C 4C QS", "KH KC 2D 3D 4D", ties="all_ranks") == ("player", "all_ranks")
    assert verdict("KD KS 2C 3C 4C", "KH KC 2D 3D 4D", ties="all_ranks") == ("banker", "suit")


def test_a_push():
    assert verdict("2D 3D 5D 4C 3C", "KS QS JS 6H AH", ties="push") == ("push", "push")


@pytest.mark.parametrize(
    ("ace_high", "by_set", "by_top_card"),
    [("never", "player", "player"), ("sets", "banker", "player"), ("always", "banker", "banker")],
)
def test_where_the_ace_ranks(ace_high, by_set, by_top_card):
    assert verdict("AD AC AH AS 9D", "KD KC KH KS 2D", ace_high=ace_high)[0] == by_set
    assert (
        verdict("AS 2C 4C JC QC", "KH KC 2D 3D 4D", ace_high=ace_high, specials=[], ties="high_card")[0]
        == by_top_card
    )


@pytest.mark.parametrize("ace_high", ["never", "always"])
def test_in_a_straight_the_ace_ranks_where_it_stands(ace_high):
    options = {"base": "crazy", "ace_high": ace_high}
    assert verdict("AS 2C 3C 4C 5C", "2D 3D 4D 5D 6H", **options)[0] == "player"
    assert verdict("AS 10C JC QC KC", "9D 10D JD QD KS", **options)[0] == "banker"


def test_a_card_cannot_be_in_both_hands():
    with pytest.raises(RulesError, match="KH is in both hands") as caught:
        compare("AD 2S 3C 5D KH", "4S 5S 8S 9C KH")
    assert caught.value.code == "duplicate_card"
