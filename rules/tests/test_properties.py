"""What holds under any rule set. Each seed draws one."""

from itertools import permutations
from random import Random

import pytest

from benchmarks.random_play import deal, random_jokers, random_rules, random_table
from rules import RuleSet, batch, classify, compare, settle
from rules.pages.rule_sets import example_hands
from rules.wording import explain_amount, explain_duel, explain_hand


@pytest.fixture(params=range(12))
def random(request):
    return Random(request.param)


@pytest.fixture
def rules(random):
    return random_rules(random, **(random_jokers(random) if random.random() < 0.5 else {}))


def test_the_order_of_cards_never_matters(random, rules):
    for example in example_hands(rules).values():
        assert {classify(cards, rules).type for cards in permutations(example.hand)} == {example.type}
    for _ in range(200):
        banker, player = deal(random, rules, 2)
        shuffled = compare(random.sample(banker, 5), random.sample(player, 5), rules)
        assert shuffled[2:] == compare(banker, player, rules)[2:]


def test_comparison_is_antisymmetric_and_transitive(random, rules):
    for _ in range(25):
        hands = deal(random, rules, rules.most_hands)
        duels = {pair: compare(*pair, rules) for pair in permutations(hands, 2)}
        beats = set()
        for (first, second), duel in duels.items():
            if duel.reason in ("banker", "push"):
                assert duel.banker.type == duel.player.type
                assert duels[second, first].winner == duel.winner
            else:
                assert {duel.winner, duels[second, first].winner} == {"banker", "player"}
                beats.add((first, second) if duel.winner == "banker" else (second, first))
        assert all((a, c) in beats for a, b in beats for c in hands if (b, c) in beats)


def test_dues_and_commission_sum_to_zero(random, rules):
    for _ in range(300):
        seats, bid = random_table(random, rules)
        settlement = settle(seats, rules, bid)
        assert sum(hand.due for hand in settlement.hands) + settlement.commission == 0


@pytest.mark.parametrize("cap", ["pro_rata", "seat_order"])
def test_under_a_cap_nobody_loses_more_than_they_have_or_wins_more_than_they_are_owed(random, cap):
    rules = random_rules(random, cap=cap, remainder="seat_order")
    uncapped = RuleSet.from_options(rules.options | {"cap": "none", "commission_percent": 0})
    for _ in range(200):
        seats, bid = random_table(random, rules)
        settlement, owed = (
            settle(seats, rules, bid),
            [hand.due for hand in settle(seats, uncapped, bid).hands],
        )
        for position, (seat, hand) in enumerate(zip(seats, settlement.hands, strict=True)):
            if seat.balance is not None:
                assert (abs(hand.due) if rules.cap_wins else -hand.due) <= max(seat.balance, 0)
            if position == settlement.centre:
                assert hand.due <= -sum(due for at, due in enumerate(owed) if due < 0 and at != position)
            else:
                assert min(owed[position], 0) <= hand.due <= max(owed[position], 0)


def test_scalar_and_batch_agree(random, rules):
    hands = [hand for _ in range(300) for hand in deal(random, rules, 8)]
    hands += [random.sample(example.hand, 5) for example in example_hands(rules).values()]
    assert batch.classify(hands, rules).tolist() == [classify(hand, rules).type for hand in hands]


def test_the_normal_form_gives_the_same_rules(rules):
    assert RuleSet(rules.options) == RuleSet(rules.all_options) == rules


def test_every_result_can_be_put_into_words(random, rules):
    for _ in range(40):
        seats, bid = random_table(random, rules)
        for hand in settle(seats, rules, bid).hands:
            texts = [
                explain_hand(hand.classification, rules),
                explain_amount(hand, bid=bid, rules=rules),
            ]
            texts += [explain_duel(hand.duel, rules)] if hand.duel else []
            assert all(text.endswith(".") and "%(" not in text for text in texts)
            assert rules.has_banker or "banker" not in " ".join(texts).lower()
