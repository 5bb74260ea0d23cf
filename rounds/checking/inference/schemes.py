"""Lists the card schemes that could have made an alphabet of symbols. The duels then choose among them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, permutations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.inference.cards import FEWEST_CARDS, IN_ONE_DECK, Symbols
from rules import Hand, RulesError, parse_hand
from rules.engine.card_codes import SCHEMES, CardCodes, Code, read_card_codes
from rules.engine.cards import ALL_CARDS, DECK, FIRST_JOKER, JOKERS, RANKS, SUITS, Card

# A symbol that is so many times rarer than a card would be is damage, or belongs to another game.
TOO_RARE = 8
# A row or a column of a grid must show this much of itself, which a deck without faces does.
LEAST_RANKS, LEAST_SUITS = 8, 3
# Other suits must explain this share of so many ties. The best of all orders gets two in three by luck.
FEWEST_TIES, TIES_EXPLAINED = 25, 0.75
# The type of a hand that may be special, or that has a joker.
UNSURE = -1
# The lowest rank of a scheme is the ace, the two, or the three as in Dou Dizhu.
_LOWEST_RANKS = (0, 1, 2)
_LETTERS = {"A": 1, "T": 10, "J": 11, "Q": 12, "K": 13, "ACE": 1, "JACK": 11, "QUEEN": 12, "KING": 13}
# A word is cut in two at a mark, between its letters and its digits, or beside its first or last character.
_CUTS = (r"(.+)[-_:.](.+)", r"(\D+)(\d+)", r"(\d+)(\D+)", r"(.)(.+)", r"(.+)(.)", r"(.+?)(10|.)")

Option = str | dict[str, Any]
# A player's hand, the banker's, and whether the player won.
Duels = list[tuple[Symbols, Symbols, bool]]


class Scheme(NamedTuple):
    # As a profile's `card_codes` spells it. None where the log names its cards.
    option: Option | None
    cards: Mapping[Code, Card]


def schemes_of(hands: Iterable[Symbols], given: Option | None = None) -> list[Scheme]:
    """Every reading that fits these hands. Those with names come first."""
    hands = list(hands)
    if given is not None:
        return [Scheme(given, read_card_codes(given).cards)]
    counts = Counter(symbol for hand in hands for symbol in hand)
    alphabet = [symbol for symbol, count in counts.items() if count > counts.total() / len(DECK) / TOO_RARE]
    if not FEWEST_CARDS <= len(alphabet) <= len(ALL_CARDS):
        return []
    numbers = sorted(symbol for symbol in alphabet if isinstance(symbol, int))
    if len(numbers) == len(alphabet):
        return _fitting([*SCHEMES, *_grids(numbers)], alphabet)
    named: dict[Code, Card] = {}
    for hand in (hand for hand in hands if not named.keys() >= set(hand)):
        with suppress(RulesError):
            named |= zip(hand, parse_hand(hand), strict=True)
    if sum(counts[symbol] for symbol in named) >= IN_ONE_DECK * counts.total():
        return [Scheme(None, named)]
    return _fitting(_by_parts(alphabet), alphabet)


def _fitting(options: Iterable[Option], alphabet: list[Code]) -> list[Scheme]:
    """Those that leave the fewest symbols to be jokers. Two that differ only in their suits are one."""
    found: dict[tuple[int, ...], tuple[int, Scheme]] = {}
    for option in options:
        with suppress(RulesError):
            codes = read_card_codes(option)
            ranks = {codes.number(card): card.rank for card in DECK}
            jokers = sorted((symbol for symbol in alphabet if symbol not in ranks), key=str)
            if len(jokers) <= len(JOKERS):
                scheme = _with_jokers(option, codes, jokers)
                found.setdefault(tuple(ranks.get(symbol, 0) for symbol in alphabet), (len(jokers), scheme))
    fewest = min((jokers for jokers, _scheme in found.values()), default=0)
    return [scheme for jokers, scheme in found.values() if jokers == fewest]


def _with_jokers(option: Option, codes: CardCodes, jokers: list[Code]) -> Scheme:
    if not all(symbol in codes.cards for symbol in jokers):
        # Where only one joker has shown, the other is taken to follow it.
        last = jokers[0]
        both = [*jokers, last + 1 if isinstance(last, int) else f"{last}2"][: len(JOKERS)]
        if isinstance(option, dict) and "first" not in option:
            option = option | dict(zip(map(str, JOKERS), both, strict=True))
        else:
            keys = ("first", "rank_step", "suit_step", "suits", "ace")
            option = {key: getattr(codes, key) for key in keys} | {"jokers": both}
    return Scheme(option, read_card_codes(option).cards)


def _grids(numbers: list[int]) -> Iterator[Option]:
    """Schemes that start at one of the lowest numbers, with steps that the numbers show."""
    present = set(numbers)
    for first in numbers[: len(JOKERS) + 1]:
        gaps = [number - first for number in numbers if number > first]
        rank_steps, suit_steps = (
            [gap for gap in gaps if len(present & {*range(first, first + count * gap, gap)}) >= least]
            for count, least in ((len(RANKS), LEAST_RANKS), (len(SUITS), LEAST_SUITS))
        )
        for rank_step, suit_step in product(rank_steps, suit_steps):
            grid = [[first + rank_step * rank + suit_step * suit for suit in range(4)] for rank in range(13)]
            if len(covered := set(chain(*grid))) == len(DECK) and len(present - covered) <= len(JOKERS):
                for start, step in ((first, rank_step), (grid[-1][0], -rank_step)):
                    keys = {"first": start, "rank_step": step, "suit_step": suit_step}
                    yield from (keys, keys | {"ace": "last"})
                yield _table(grid, _LOWEST_RANKS[-1])


def _by_parts(alphabet: list[Code]) -> Iterator[Option]:
    """Tables for words of two parts, of which one has four values and the other counts the ranks."""
    for cut, (rank_at, suit_at) in product(_CUTS, ((1, 2), (2, 1))):
        # A word of two digits, such as hex 05, has become a number.
        found = {symbol: re.fullmatch(cut, str(symbol).zfill(2)) for symbol in alphabet}
        parts = {(match[rank_at], match[suit_at]): symbol for symbol, match in found.items() if match}
        suits = sorted(dict(Counter(suit for _rank, suit in parts).most_common(len(SUITS))))
        counts = Counter(rank for rank, suit in parts if suit in suits)
        ranks = [rank for rank, count in counts.items() if count >= LEAST_SUITS]
        for letters, base in ((_LETTERS, 10), ({}, 16)) if len(suits) == len(SUITS) else ():
            with suppress(ValueError):
                values = {rank: letters.get(rank) or int(rank, base) for rank in ranks}
                rows = [*sorted(ranks, key=values.__getitem__), *map(str, range(100, 113))][: len(RANKS)]
                # A card that never showed gets a code that nothing has.
                grid = [[parts.get((rank, suit), f"{rank}?{suit}") for suit in suits] for rank in rows]
                yield from (_table(grid, lowest) for lowest in _LOWEST_RANKS)


def _table(grid: Sequence[Sequence[Code]], lowest: int) -> dict[str, Code]:
    return {str(card): grid[(card // len(SUITS) - lowest) % len(RANKS)][card % len(SUITS)] for card in DECK}


def plain_types(hands: Sequence[Symbols], scheme: Scheme) -> NDArray[np.intp]:
    found = {}
    for hand in set(hands):
        cards = [scheme.cards.get(symbol, JOKERS[0]) for symbol in hand]
        types = possible_types(tuple.__new__(Hand, cards)) if max(cards) < FIRST_JOKER else ()
        found[hand] = types[0] if len(types) == 1 else UNSURE
    return np.array([found[hand] for hand in hands], np.intp)


def by_ties(scheme: Scheme, duels: Duels) -> Scheme:
    """The suit may instead be a number's remainder by four. Only duels of one type and top rank show that."""
    cards: dict[Code, Card] = {
        symbol: card if card.is_joker else DECK[card - card % len(SUITS) + symbol % len(SUITS)]
        for symbol, card in scheme.cards.items()
        if isinstance(symbol, int)
    }
    table = {str(card): symbol for symbol, card in sorted(cards.items(), key=lambda entry: entry[1])}
    if len(table) == len(scheme.cards):
        (right, ties), (usual, _ties) = (_ties_explained(some, duels) for some in (cards, scheme.cards))
        if ties >= FEWEST_TIES and right >= max(TIES_EXPLAINED * ties, usual + 1):
            return Scheme(table, cards)
    return scheme


def _ties_explained(cards: Mapping[Code, Card], duels: Duels) -> tuple[int, int]:
    """How many ties the best order of the suits explains, with the ace low or high, of how many."""

    def top(hand: Symbols, ace: int) -> tuple[int, list[str]]:
        own = [(ace if card.rank == 1 else card.rank, card.suit) for card in map(cards.__getitem__, hand)]
        return max(own)[0], [suit for rank, suit in own if rank == max(own)[0]]

    found = []
    for ace in (1, len(RANKS) + 1):
        tops = ((top(mine, ace), top(theirs, ace), won) for mine, theirs, won in duels)
        ties = [(mine[1], theirs[1], won) for mine, theirs, won in tops if mine[0] == theirs[0]]
        for at in (order.index for order in permutations(SUITS)):
            found.append((sum((max(map(at, a)) > max(map(at, b))) == won for a, b, won in ties), len(ties)))
    return max(found)
