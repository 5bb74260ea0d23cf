"""Gaps between rounds. They have innocent causes too, such as fees or another game, so they are questions."""

from collections import Counter
from math import sqrt

import numpy as np

from rounds.checking.fairness.blocks import Block
from rounds.checking.fairness.trail import Trail
from rounds.checking.faults import Question
from rules import format_amount
from rules.engine.amounts import POINT
from rules.engine.messages import Message, listing, quote

# People top up and cash out in multiples of this, or in sums far above what a round moves.
ROUND_SUM = 50 * POINT
SMALL_GAP_IN_RESULTS = 3
# Gaps that go both ways are this many standard deviations from even about once in 30,000 logs.
ONE_SIDED = 4
# Rounds that are not in the log leave gaps too, and up to seven in ten of those are losses.
DROPS_PER_RISE = 2.5
# Refs count up one by one if at least this share of them do, among at least so many.
COUNTING_SHARE, LEAST_REFS = 0.8, 30
# A longer jump is a counter that was set anew, as after a restart or at midnight.
LONGEST_HOLE = 100
# Rounds that were still being played as the log was cut leave a hole or two, but move no balance.
LEAST_MISSING = 3
MOST_NAMED = 3
# Balances are followed across so many holes, which keeps memory flat where every ref follows one.
HOLES_FOLLOWED = 50_000


class BetweenRounds:
    def __init__(self, trail: Trail) -> None:
        self._after_holes: set[str] = set()
        self._refs = self._in_order = self._missing = self._holes_passed = 0
        for ref, step in trail.ref_steps():
            self._refs += step > 0
            self._in_order += step == 1
            if 1 < step <= LONGEST_HOLE + 1:
                self._after_holes.update([ref] if len(self._after_holes) < HOLES_FOLLOWED else [])
                self._missing += step - 1
        self._balances = self._following_on = self._drops = self._rises = self._points_dropped = 0
        # By player, the points that their balance jumped by across holes.
        self._jumps = Counter[int]()
        self._first_drop: tuple[int, str] | None = None

    def add(self, block: Block) -> None:
        left_with = np.where(block.has_result, block.balance + block.result, np.nan)
        gaps = block.balance - block.past.last("balance", block.player, left_with)
        is_known = block.is_human & ~np.isnan(gaps)
        gaps = np.where(is_known, gaps, 0)
        self._balances += int(is_known.sum())
        self._following_on += int((is_known & (gaps == 0)).sum())

        small = SMALL_GAP_IN_RESULTS * np.abs(block.result).sum() / max(block.has_result.sum(), 1)
        odd = gaps * ((np.abs(gaps) <= small) & (gaps % ROUND_SUM != 0))
        drops = np.flatnonzero(odd < 0)
        self._drops += len(drops)
        self._rises += int((odd > 0).sum())
        self._points_dropped -= int(odd[drops].sum())
        if len(drops) and not self._first_drop:
            self._first_drop = block.player[drops[0]], block.rounds[block.round[drops[0]]].ref

        passed = self._holes_passed + np.cumsum([step.ref in self._after_holes for step in block.rounds])
        self._holes_passed, passed = passed[-1], passed[block.round]
        for seat in np.flatnonzero((passed > block.past.last("holes", block.player, passed)) & (gaps != 0)):
            self._jumps[block.player[seat]] += abs(int(gaps[seat]))

    def questions(self, names: list[str], skipped: int) -> list[Question]:
        """`skipped` is how many of the log's records are not rounds of this game, and so may fill holes."""
        if 2 * self._following_on <= self._balances:
            # These are not running balances, so their gaps say nothing.
            self._first_drop, self._jumps = None, Counter()
        elif not self._jumps:
            # No player won or lost in the holes, which are then robots' rounds or numbers that went unused.
            self._missing = 0
        return [*filter(None, (self._balance_gaps(names), self._missing_rounds(names, skipped)))]

    def _balance_gaps(self, names: list[str]) -> Question | None:
        drops, rises = self._drops, self._rises
        is_one_sided = drops - rises >= ONE_SIDED * sqrt(drops + rises) and drops >= DROPS_PER_RISE * rises
        if not (self._first_drop and is_one_sided):
            return None
        player, ref = self._first_drop
        text = Message(
            "%(count)s times, a player began a round with a little less than their last round left them, "
            "%(points)s points in all. The first was %(player)s, in round %(ref)s. "
            "Is that a fee, or another game?",
            count=f"{drops:,}",
            points=format_amount(self._points_dropped),
            player=quote(names[player]),
            ref=quote(ref),
        )
        return Question("balance_gaps", text, drops, self._points_dropped, key="balance_gaps")

    def _missing_rounds(self, names: list[str], skipped: int) -> Question | None:
        counts_up = self._refs >= LEAST_REFS and self._in_order >= COUNTING_SHARE * self._refs
        if not counts_up or self._missing - skipped < (1 if self._jumps else LEAST_MISSING):
            return None
        text = Message(
            "The rounds' refs count up one by one, but skip %(count)s, as just before %(ref)s. "
            "Were those rounds played, and where are they?",
            count=f"{self._missing:,}",
            ref=quote(min(self._after_holes)),
        )
        if self._jumps:
            text = Message(
                "%(question)s Players' balances jump across those holes, most of all for %(players)s.",
                question=text,
                players=listing(quote(names[player]) for player, _sum in self._jumps.most_common(MOST_NAMED)),
            )
        # What one player won in such a round another lost, so each point shows twice.
        return Question("missing_rounds", text, self._missing, self._jumps.total() // 2, key="missing_rounds")
