"""A play: a round without cards or claims, whose hands each bring a seed.

Whatever can refuse a play is decided before any card is dealt. A refusal that depended on the cards would
tell the caller something of the deck, and leave them free to try other seeds.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from rounds.core.conventions import Conventions
from rounds.core.draft import Dealt, Draft, Flaw, Refused
from rounds.core.read_round import read_round
from rounds.core.values import LONGEST_MESSAGE
from rounds.proofs.shuffle import deal_hands
from rules import RulesError
from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.cards import HAND_SIZE, TEXTS
from rules.engine.messages import Message, quote
from rules.engine.values import check_text

LONGEST_SEED = LONGEST_MESSAGE
_OURS_TO_SAY = ("cards", "claimed_type", "paid")
# These are ignored, because we deal every hand ourselves and must know every stake.
_NOT_IN_A_PLAY = ("card_codes", "partial", "hands_dealt")
_LEAVE_OUT = Message("Leave this out: in a deal, we give the cards and the results.")


class Play(NamedTuple):
    # Its cards are stand-ins.
    draft: Draft
    # In seat order.
    client_seeds: list[str]

    def dealt(self, deal_id: int, commitment: str, server_seed: str) -> Draft:
        cards = deal_hands(server_seed, self.client_seeds, self.draft.rules.rule_set.deck_size)
        hands = [replace(hand, cards=held) for hand, held in zip(self.draft.hands, cards, strict=True)]
        dealt = Dealt(deal_id, commitment, server_seed, self.client_seeds)
        return replace(self.draft, hands=hands, dealt=dealt)


def read_play(data: object, conventions: Conventions) -> Play | Refused:
    hands = data.get("hands") if isinstance(data, dict) else None
    if not (isinstance(data, dict) and isinstance(hands, list) and all(isinstance(h, dict) for h in hands)):
        hands, stand_in = [], data
    else:
        stand_in = data | dict.fromkeys(_NOT_IN_A_PLAY) | {"hands": list(map(_stand_in, count(), hands))}
    draft = read_round(stand_in, conventions)
    faults = [fault for position, hand in enumerate(hands) for fault in _hand_faults(position, hand)]
    if isinstance(draft, Refused):
        # Stand-ins run out only when there are too many hands, which is a fault of its own.
        faults += [fault for fault in draft.faults if fault.field != "cards"]
        return replace(draft, faults=faults, raw=data)
    draft.raw = data
    if faults := faults + _bettor_faults(draft) + _stake_faults(draft):
        return Refused(faults, data, draft.ref, draft.table, draft.played_at)
    # The hands are in seat order now, and each one's stand-in cards say where it was.
    return Play(draft, [hands[hand.cards[0] // HAND_SIZE]["client_seed"] for hand in draft.hands])


def _stand_in(position: int, hand: dict[str, object]) -> dict[str, object]:
    cards = " ".join(TEXTS[position * HAND_SIZE :][:HAND_SIZE])
    return hand | dict.fromkeys(_OURS_TO_SAY) | {"cards": cards, "tax": None}


def _hand_faults(position: int, hand: dict[str, object]) -> Iterator[Flaw]:
    for name in _OURS_TO_SAY:
        if hand.get(name) not in (None, ""):
            yield Flaw("bad_value", _LEAVE_OUT, name, hand=position)
    try:
        _check_seed(hand.get("client_seed"))
    except RulesError as error:
        yield Flaw.of(error, "client_seed", position)


def _check_seed(seed: object) -> None:
    """Unlike other text, a seed is neither trimmed nor normalised: its owner will hash it as they sent it."""
    if seed is None:
        # A misspelt name must not take the players' part out of the shuffle.
        raise RulesError("missing_field", Message("This is required, though it may be empty."))
    if not isinstance(seed, str):
        raise RulesError("malformed", Message("%(value)s is not text.", value=quote(seed)))
    check_text(seed, LONGEST_SEED)


def _bettor_faults(draft: Draft) -> list[Flaw]:
    for position, bettor in enumerate(draft.bettors):
        if bettor.paid is not None or bettor.tax is not None:
            return [Flaw("bad_value", _LEAVE_OUT, "tax" if bettor.paid is None else "paid", bettor=position)]
    return []


def _stake_faults(draft: Draft) -> list[Flaw]:
    rules = draft.rules.rule_set
    stakes = sum(hand.bet or 0 for hand in draft.hands if not hand.banker)
    stakes += sum(bet.bet or 0 for bettor in draft.bettors for bet in bettor.bets)
    tables = [rules.multipliers, *(rules.bet_kinds.values() if draft.shared else ())]
    multiplier = max(table[kind] for table in tables for kind in rules.ladder)
    if stakes * (draft.bid or 1) * multiplier <= LARGEST_AMOUNT:
        return []
    cause = Message("With the best cards, these bets would pay past the limit of 10,000,000,000 points.")
    return [Flaw("bad_amount", cause, "hands")]
