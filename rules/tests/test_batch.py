import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from rules import RulesError, RuleSet, batch
from rules.batch import CHUNK

HANDS = [[9, 28, 32, 43, 50], [0, 1, 2, 3, 4]]


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", ">i4", "i8", "u8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_integer_array(dtype, order):
    types = batch.classify(np.array(HANDS, dtype, order=order))
    assert (types.tolist(), types.dtype) == ([10, 14], np.uint8)


def test_lists_views_and_nothing():
    assert batch.classify(HANDS).tolist() == [10, 14]
    assert batch.classify(np.array(HANDS)[::-1, ::-1]).tolist() == [14, 10]
    assert batch.classify([]).shape == batch.classify(np.empty((0, 5))).shape == (0,)


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ([0, 1, 2, 3, 52], "unsupported"),
        ([0, 1, 2, 3, 54], "bad_card"),
        ([-1, 1, 2, 3, 4], "bad_card"),
        ([256, 1, 2, 3, 4], "bad_card"),
        ([7, 1, 2, 3, 7], "duplicate_card"),
        ([0, 1, 2, 2, 7], "duplicate_card"),
    ],
)
def test_a_bad_row_is_named(row, code):
    cards = np.array([HANDS[0]] * (CHUNK + 3) + [row])
    with pytest.raises(RulesError, match=f"Row {CHUNK + 3}: ") as caught:
        batch.classify(cards)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("cards", "code"),
    [
        ([0, 1, 2, 3, 4], "card_count"),
        ([[0, 1, 2, 3]], "card_count"),
        ([[0, 1, 2, 3, 4], [0]], "card_count"),
        ([[0.5, 1, 2, 3, 4]], "bad_card"),
        ([["AS", "2S", "3S", "4S", "5S"]], "bad_card"),
        ([[2**70, 1, 2, 3, 4]], "bad_card"),
    ],
)
def test_what_is_no_batch(cards, code):
    with pytest.raises(RulesError) as caught:
        batch.classify(cards)
    assert caught.value.code == code


def test_the_short_deck_is_checked():
    with pytest.raises(RulesError, match="Row 0: KH is not in the 40-card deck"):
        batch.classify(HANDS, RuleSet.from_options({"deck": "no_faces"}))


def test_the_engine_needs_no_django_and_only_batches_need_numpy():
    program = """
import sys
from rules import RuleSet, classify, compare, parse_hand
assert classify(parse_hand("2 20 6 26 44", codes="byte"), RuleSet.preset("club")).type.key == "niu_2"
assert not {"django", "numpy"} & set(sys.modules)
from rules import batch
print(batch.classify([[0, 1, 2, 3, 4]]), "django" in sys.modules)
"""
    ran = subprocess.run(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert (ran.stdout.strip(), ran.stderr) == ("[14] False", "")
