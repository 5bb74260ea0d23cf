"""Layouts that nobody has seen, with meaningless names.

The benchmark tries a hundred; these are one of each.
"""

from random import Random

import pytest

from benchmarks.checking import check, is_right
from benchmarks.random_layouts import SHAPES, random_log
from rounds.inference.cards import numberings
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
