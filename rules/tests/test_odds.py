import json
from collections import Counter
from dataclasses import asdict
from itertools import combinations
from math import comb

import numpy as np
import pytest

from rules import RuleSet, batch
from rules.engine.odds import count_odds, shipped_odds
from rules.engine.presets import PRESETS
from rules.tests.support import GOLDEN

REFERENCE = {each.pop("rules"): each for each in json.loads((GOLDEN / "odds.json").read_text())}


@pytest.mark.parametrize("preset", PRESETS)
def test_counted_odds_are_the_reference_and_the_shipped_ones(preset):
    rules = RuleSet.preset(preset)
    counted = count_odds(rules)
    if preset != "wild_jokers":
        same_odds = {"showdown": "club", "hundred_players": "club", "bull_bull": "casino"}
        assert asdict(counted) == REFERENCE[same_odds.get(preset, preset)]
    assert counted == shipped_odds()[rules]


def test_the_classic_edge():
    odds = shipped_odds()[RuleSet.preset("classic")]
    assert (f"{odds.banker_wins / odds.duels:.3%}", f"{odds.banker_edge:.3%}") == ("51.929%", "5.139%")


def test_the_short_deck_and_pushes_against_a_direct_count():
    """Only straight flushes push here, and they are few enough to pair up one by one."""
    rules = RuleSet.from_options({"base": "crazy", "deck": "no_faces", "ties": {"straight_flush": "push"}})
    hands = np.array(list(combinations(range(40), 5)), np.uint8)
    types = batch.classify(hands, rules)
    best = [set(hand) for hand in hands[types == 18].tolist()]
    odds = count_odds(rules)
    by_code = Counter(types.tolist())
    assert odds.counts == {hand_type.key: by_code[hand_type] for hand_type in rules.ladder}
    assert odds.duels == comb(40, 5) * comb(35, 5)
    assert odds.pushes == sum(first.isdisjoint(second) for first in best for second in best) > 0
    assert odds.banker_wins == odds.player_wins
