"""Finds rounds in which two or more hands were dealt together before."""

from math import comb

import numpy as np

from rounds.checking.fairness.blocks import Block
from rounds.checking.fairness.tails import poisson_tail
from rounds.checking.fairness.verdict import ROUNDS_CITED, Bar, Cited, Sign
from rules.engine.cards import HAND_SIZE
from rules.engine.messages import Message

# About 50,000 rounds of five hands. Looking back no further keeps memory flat, and chance repeats rare.
PAIRS_REMEMBERED = 500_000
# Any large odd number spreads two hands' bits over one key.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Repeats:
    def __init__(self) -> None:
        self._keys, self._refs, self._ids = np.zeros(0, np.uint64), np.zeros(0, object), np.zeros(0, int)
        self.by_chance, self._found, self._points = 0.0, 0, 0
        self._cited: list[Cited] = []

    def add(self, block: Block) -> None:
        cards, in_round = block.cards[block.is_hand], block.round[block.is_hand]
        apart = range(1, np.bincount(in_round).max())
        pairs = [(at, at + gap) for gap in apart for at in np.nonzero(in_round[gap:] == in_round[:-gap])]
        if not pairs:
            return
        one, other = (np.concatenate(side) for side in zip(*pairs, strict=True))
        order = np.argsort(one, kind="stable")
        rounds, one, other = in_round[one[order]], cards[one[order]], cards[other[order]]
        low, known = np.minimum(one, other) * _MIXER, len(self._keys)
        keys = np.append(self._keys, (low ^ low >> np.uint64(32)) * _MIXER + np.maximum(one, other))
        refs = np.append(self._refs, np.array([step.ref for step in block.rounds], object)[rounds])
        ids = np.append(self._ids, np.array([step.round_id for step in block.rounds])[rounds])

        # Each pair could have matched any earlier one. The smallest deck makes that likeliest.
        deck = min(step.deck_size for step in block.rounds)
        possible = comb(deck, HAND_SIZE) * comb(deck - HAND_SIZE, HAND_SIZE) / 2
        self.by_chance += len(rounds) * (known + len(rounds) / 2) / possible

        _keys, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
        again = np.flatnonzero(firsts[same[known:]] < np.arange(known, len(keys)))
        repeated, places = np.unique(rounds[again], return_index=True)
        self._found += len(repeated)
        self._points += int(np.abs(block.result[block.is_hand & np.isin(block.round, repeated)]).sum() / 2)
        for pair in known + again[places[: ROUNDS_CITED // 2]]:
            self._cited += [Cited(refs[at], int(ids[at])) for at in (firsts[same[pair]], pair)]
        self._keys, self._refs, self._ids = (each[-PAIRS_REMEMBERED:] for each in (keys, refs, ids))

    def sign(self) -> Sign:
        found = f"{self._found:,}"
        chance = f"{self.by_chance:.2f}" if self.by_chance >= 0.01 else "<0.01"
        text = Message(
            "Rounds with two or more hands that were dealt together before: %(found)s, "
            "where chance gives %(chance)s.",
            found=found,
            chance=chance,
        )
        longest = max(self._found, self.by_chance)
        bars = (
            Bar(Message("Repeated deals"), found, self._found / longest),
            Bar(Message("By chance"), chance, self.by_chance / longest),
        )
        p_value = poisson_tail(self._found, self.by_chance)
        return Sign("repeated_deals", p_value, text, bars, self._points, self._cited[:ROUNDS_CITED])
