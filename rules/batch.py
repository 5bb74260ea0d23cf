"""Hand types for many hands at once. Unlike the rest of `rules`, this imports NumPy.

It takes one table look-up a hand: its five ranks, in dealt order, are the digits of a base-13 number. With
jokers there is one more rank, and the number is in base 14.
"""

import hashlib
from functools import cache, lru_cache
from itertools import chain, combinations
from math import comb

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rules.engine.cards import FIRST_JOKER, HAND_SIZE, JOKER_RANK, Hand
from rules.engine.classify import check_deck
from rules.engine.errors import CardError
from rules.engine.hand_types import HandType
from rules.engine.messages import Message
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.type_table import TypeRules, rank_patterns, type_of_ranks

RANK_COUNT = 13
# Hands a step: few enough that the working arrays stay in the processor's cache.
CHUNK = 16_384
_SUITED_TYPES = {HandType.FLUSH, HandType.STRAIGHT_FLUSH}


def classify(cards: ArrayLike, rules: RuleSet = CLASSIC) -> NDArray[np.uint8]:
    """The type code of each row of five card indexes, which may be in any order."""
    hands = _as_hands(cards)
    table = _table(rules.type_rules)
    base = _base(rules.type_rules)
    types = np.empty(len(hands), np.uint8)
    for start in range(0, len(hands), CHUNK):
        chunk = hands[start : start + CHUNK]
        columns = np.ascontiguousarray(chunk.astype(np.uint8).T)
        # Read as unsigned, a negative index is a huge one, so one pass checks both ends.
        if chunk.view(f"u{chunk.itemsize}").max() >= rules.deck_size or _repeats(columns):
            _refuse(chunk, start, rules)
        places = _places(columns, base, suited=len(table) > base**HAND_SIZE)
        table.take(places, out=types[start : start + CHUNK], mode="wrap")
    return types


def digest(rules: RuleSet) -> str:
    """SHA-256 of every hand's type code, in the order of `itertools.combinations` over the deck."""
    size, sha256 = rules.deck_size, hashlib.sha256()
    tails = np.fromiter(chain.from_iterable(combinations(range(size), 4)), np.uint8).reshape(-1, 4)
    for first in range(size - 4):
        above = tails[-comb(size - first - 1, 4) :]
        sha256.update(classify(np.insert(above, 0, first, axis=1), rules).tobytes())
    return sha256.hexdigest()


def _as_hands(cards: ArrayLike) -> NDArray[np.integer]:
    try:
        hands = np.asarray(cards)
    except ValueError:
        raise CardError("card_count", Message("Every hand in a batch has five cards.")) from None
    if hands.shape in ((0,), (0, HAND_SIZE)):
        return np.empty((0, HAND_SIZE), np.uint8)
    if hands.ndim != 2 or hands.shape[1] != HAND_SIZE:
        raise CardError(
            "card_count", Message("A batch has the shape (n, 5), not %(shape)s.", shape=hands.shape)
        )
    if hands.dtype.kind not in "iu":
        message = Message("A batch holds whole numbers from 0 to 53, not %(kind)s.", kind=hands.dtype)
        raise CardError("bad_card", message)
    return hands.astype(hands.dtype.newbyteorder("="), copy=False)


def _repeats(columns: NDArray[np.uint8]) -> bool:
    return any((columns[:-gap] == columns[gap:]).any() for gap in range(1, HAND_SIZE))


def _refuse(chunk: NDArray[np.integer], start: int, rules: RuleSet) -> None:
    for row, cards in enumerate(chunk.tolist(), start):
        try:
            check_deck(Hand(cards), rules)
        except CardError as error:
            message = Message("Row %(row)s: %(cause)s", row=row, cause=error.message)
            raise CardError(error.code, message) from None


def _base(rules: TypeRules) -> int:
    return RANK_COUNT if rules.jokers == "none" else JOKER_RANK


def _places(columns: NDArray[np.uint8], base: int, *, suited: bool) -> NDArray[np.uint32]:
    a, b, c, d, e = columns // 4
    # Two digits fit a byte and four fit two, and narrow numbers are much quicker to work on.
    places = ((a * base + b).astype(np.uint16) * base**2 + (c * base + d)).astype(np.uint32)
    places *= base
    places += e
    if suited:
        places[_of_one_suit(columns, with_jokers=base > RANK_COUNT)] += base**HAND_SIZE
    return places  # type: ignore[no-any-return]


def _of_one_suit(columns: NDArray[np.uint8], *, with_jokers: bool) -> NDArray[np.bool_]:
    suits = columns & 3
    if not with_jokers:
        return np.asarray((suits[1:] == suits[0]).all(axis=0))
    # A joker takes the lowest suit for the maximum and the highest for the minimum, so it sways neither.
    jokers = (columns >= FIRST_JOKER).view(np.uint8) * np.uint8(3)
    return np.asarray((suits & ~jokers).max(axis=0) == (suits | jokers).min(axis=0))


@lru_cache(maxsize=16)
def _table(rules: TypeRules) -> NDArray[np.uint8]:
    """Types by place. Where suits matter, a second half follows for hands of one suit."""
    base = _base(rules)
    patterns = list(rank_patterns(52 if rules.jokers == "none" else 54))
    places = np.ravel_multi_index(tuple(np.array(patterns).T - 1), (base,) * HAND_SIZE)
    halves = []
    for one_suit in (False, True) if _SUITED_TYPES & set(rules.specials) else (False,):
        types = np.zeros(base**HAND_SIZE, np.uint8)
        types[places] = [type_of_ranks(ranks, one_suit, rules) for ranks in patterns]
        halves.append(types[_sorted_places(base)])
    return np.concatenate(halves)


@cache
def _sorted_places(base: int) -> NDArray[np.uint32]:
    """For each place, the place of the same ranks in ascending order."""
    shape = (base,) * HAND_SIZE
    digits = np.sort(np.indices(shape, np.uint8).reshape(HAND_SIZE, -1), axis=0)
    return np.asarray(np.ravel_multi_index(tuple(digits), shape), np.uint32)
