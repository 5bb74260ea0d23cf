"""The marks: what a cheating game goes by when it hands out the cards, and how to say that it does.

In a fair round the hands could have gone to the seats in any order, so no mark that was fixed before the deal
goes with their strength. To look for another trick, write its mark and add it to `MARKS`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rounds.checking.fairness.blocks import Array, Block, less_mean, numbered
from rules.engine.amounts import POINT
from rules.engine.messages import Message

FIRST_ROUNDS = 10


class Marked(NamedTuple):
    """The rows that a mark is tested on. It is suspicious if higher marks go with greater strength."""

    # The seat that each row is about.
    seat: Array
    # Above zero for the rows that the trick would favour, and below zero for those that would pay for it.
    mark: Array
    # Within a group, a fair deal could have given the strengths to the rows in any order.
    group: Array
    # Who is tested: each player for themselves, or 0 for the game as a whole.
    suspect: Array
    strength: Array
    # These only describe a sign once it is found.
    better: Array
    result: Array


class Mark(NamedTuple):
    sign: str
    rows: Callable[[Block], Marked]
    # It is given the shares `first` and `second` of the two `sides`, and the `player`.
    sentence: Message
    sides: tuple[Message, Message]
    # Whether the first side, which the sentence is about, is the one that pays.
    first_pays: bool = False


def _within_rounds(block: Block, marks: Array, among: Array) -> Marked:
    seat = np.flatnonzero(among)
    measures = block.strength[seat], block.better[seat], block.result[seat]
    return Marked(seat, marks[seat], block.round[seat], np.zeros_like(seat), *measures)


def _house_is_behind(block: Block) -> Marked:
    return _within_rounds(block, -np.sign(block.house_lead) * block.is_house, block.is_tested)


def _player_is_behind(block: Block) -> Marked:
    # At a shared table the bettors are ranked apart from the hands, which have no past.
    group = 2 * block.round + block.is_hand
    place = numbered(group, np.unique(-block.result_before, return_inverse=True)[1])
    # Those with equal results share the mean of their ranks.
    order = (np.cumsum(counts := np.bincount(place)) - counts / 2)[place]
    ranks = less_mean(order, group) / np.bincount(group)[group]
    return _within_rounds(block, block.on_hands(ranks), block.is_tested)


def _is_new(block: Block) -> Marked:
    # Against the usual share of newcomers, so that a seat with no player of its own is neither.
    is_new = less_mean((block.rounds_before < FIRST_ROUNDS) * block.is_human, block.is_human.astype(int))
    return _within_rounds(block, block.on_hands(is_new), block.is_tested)


def _bets_little(block: Block) -> Marked:
    """Only this direction is suspicious: players who see four cards first rightly bet more on good ones."""
    among = block.is_tested & ((block.stake > 0) | block.is_box)
    rows = _within_rounds(block, -np.log1p(block.stake / POINT), among)
    return rows._replace(mark=less_mean(rows.mark, rows.group))


def _raises_against_weak_bankers(block: Block) -> Marked:
    """A player's rounds are compared at one bid, because a bid honestly tells of the banker's hand."""
    bid = block.of_round("bid")
    seat = np.flatnonzero(
        (block.player > 0) & (block.stake > 0) & (bid > 0) & (block.in_round(block.banker) > 0)
    )
    # Against the table's usual stake, or dear tables with blind bankers would look like foresight.
    table = np.unique([step.table for step in block.rounds], return_inverse=True)[1][block.round]
    player, stake = block.player[seat], less_mean(np.log(block.stake[seat]), table[seat])
    group = numbered(player, bid[seat])
    # Someone who never changes their stake cannot be using what they see.
    varies = np.bincount(group, np.abs(less_mean(block.stake[seat], group)))[group] > 0
    weakness, beaten = -block.of_banker(block.strength)[seat], 1 - block.of_banker(block.better)[seat]
    return Marked(seat, less_mean(stake, group) * varies, group, player, weakness, beaten, block.result[seat])


def _backs_strong_boxes(block: Block) -> Marked:
    """A row for each bettor and box of a round, marked by the share of their stake that they put on it."""
    bettors, boxes = np.unique(block.bettor), np.flatnonzero(block.is_box)
    counts = block.in_round(block.is_box).astype(int)[bettors]
    starts, first_box = np.cumsum(counts) - counts, np.searchsorted(block.round[boxes], block.round[bettors])
    bettor = np.repeat(bettors, counts)
    box = boxes[np.arange(len(bettor)) + np.repeat(first_box - starts, counts)]
    row_of_bet = np.searchsorted(bettor * len(block.round) + box, block.bettor * len(block.round) + block.box)
    share = np.bincount(row_of_bet, block.bet, len(box)) / block.stake[bettor]
    measures = block.strength[box], block.better[box], share * block.result[bettor]
    return Marked(bettor, less_mean(share, bettor), bettor, block.player[bettor], *measures)


MARKS = (
    Mark(
        "steering",
        _house_is_behind,
        Message(
            "The house or its robots held the better hand %(first)s of the time while they were behind, "
            "and %(second)s while they were ahead."
        ),
        (Message("While behind"), Message("While ahead")),
    ),
    Mark(
        "steering",
        _player_is_behind,
        Message(
            "The players who had won most so far held the better hand %(first)s of the time, "
            "and the others at their table %(second)s."
        ),
        (Message("Those who had won most"), Message("The others")),
        first_pays=True,
    ),
    Mark(
        "newcomers",
        _is_new,
        Message(
            "Players in their first ten rounds held the better hand %(first)s of the time, "
            "and the others at their table %(second)s."
        ),
        (Message("First ten rounds"), Message("The others")),
    ),
    Mark(
        "big_bets",
        _bets_little,
        Message(
            "A round's bigger bets got the better hand %(first)s of the time, "
            "and its smaller bets %(second)s."
        ),
        (Message("Bigger bets"), Message("Smaller bets")),
        first_pays=True,
    ),
    Mark(
        "foresight",
        _raises_against_weak_bankers,
        Message(
            "When %(player)s bet more than usual, the banker turned out to hold the worse hand %(first)s "
            "of the time, and when they bet less, %(second)s."
        ),
        (Message("Bigger bets"), Message("Smaller bets")),
    ),
    Mark(
        "foresight",
        _backs_strong_boxes,
        Message(
            "The boxes that %(player)s backed most turned out to hold the better hand %(first)s of the time, "
            "and the other boxes %(second)s."
        ),
        (Message("Boxes backed most"), Message("The others")),
    ),
)
