"""Layouts that nobody has seen, with meaningless names.

The benchmark tries a hundred; these are one of each.
"""

import json
import re
from copy import deepcopy
from random import Random

import pytest

from benchmarks.checking import check, is_right
from benchmarks.random_layouts import SHAPES, random_log
from rounds.checking.inference.cards import numberings
from rules.engine.card_codes import CardCodes
from rules.engine.cards import DECK


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_is_read_and_only_its_mispaid_rounds_are_faults(shape):
    log = random_log(Random(shape), 130, shape=shape, rules="classic", cap="none")
    findings = check(log)
    assert is_right(log, findings), (log.traits, findings.failure)
    assert len(findings.faults) == 2


@pytest.mark.parametrize(
    "codes",
    [CardCodes(0, 4, 1), CardCodes(2, 1, 16, ace="last"), CardCodes(130, -10, 1), CardCodes(1001, 1, 1000)],
    ids=str,
)
def test_the_true_scheme_is_among_those_that_an_alphabet_suggests(codes):
    random = Random(1)
    hands = [tuple(codes.number(card) for card in random.sample(DECK, 5)) for _ in range(200)]
    ranks = {number: card.rank for number, card in codes.cards.items()}
    assert ranks in [
        {number: found.codes.cards[number].rank for number in ranks} for found in numberings(hands)
    ]


def rewritten(log, change):
    records = [change(json.loads(line)) for line in log.text.splitlines()]
    return log._replace(text="".join(json.dumps(record) + "\n" for group in records for record in group))


PLAIN = {
    "table": False,
    "in text": False,
    "shape": "nested",
    "cards": "list",
    "rules": "classic",
    "banker": "flag",
}


def test_cards_as_a_suit_and_a_number():
    log = random_log(Random(1), 130, **PLAIN, scheme=None)
    numbers = {"A": 1, "J": 11, "Q": 12, "K": 13}
    text = re.sub(
        r'"(10|[2-9AJQK])([DCHS])"',
        lambda card: f'"{card[2].lower()}{numbers.get(card[1], card[1])}"',
        log.text,
    )
    assert '"s13"' in text
    assert is_right(log, check(log._replace(text=text)))


def test_five_parallel_lists_of_one_card_each():
    log = random_log(Random(1), 130, **PLAIN | {"shape": "parallel", "cards": "five fields"})
    assert is_right(log, check(log))


def test_another_game_in_the_same_log_is_left_out():
    def with_another_game(record):
        twin = deepcopy(record)
        for hands in (value for value in twin.values() if isinstance(value, list)):
            cards = next(name for name, value in hands[0].items() if isinstance(value, list))
            hands[0][cards], hands[-1][cards] = hands[-1][cards], hands[0][cards]
        return [record | {"game": 16}, twin | {"game": 3}]

    log = rewritten(random_log(Random(1), 130, **PLAIN), with_another_game)
    findings = check(log)
    assert is_right(log, findings)
    assert (findings.rounds, findings.skipped) == (130, 130)
