"""Every version of the engine that has judged a stored round.

A round is always explained and audited by the version that judged it. Before mending the engine in a way
that changes a result, keep the old behaviour here under its number, and raise `ENGINE_VERSION`.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from rules import RulesError, Seat, Settlement
from rules.engine.bettors import Bet
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.partial import settle_partly
from rules.engine.settle import settle_checked
from rules.engine.shared import SharedSettlement, settle_shared_checked
from rules.engine.table import Seated


class Terms(Protocol):
    """What a round is settled on, apart from its hands. Drafts and records both have it."""

    rules: NamedRules
    bid: int | None
    partial: bool
    hands_missing: int
    shared: bool


def _engine_1(seats: Sequence[Seated], terms: Terms) -> Settlement:
    if terms.partial or terms.bid is None:
        return settle_partly(seats, terms.rules.rule_set, terms.bid, terms.hands_missing)
    return settle_checked(seats, terms.rules.rule_set, terms.bid)


ENGINES: dict[int, Callable[[Sequence[Seated], Terms], Settlement]] = {1: _engine_1}
SHARED_ENGINES = {1: settle_shared_checked}


def settle_with(engine: int, seats: Sequence[Seated], terms: Terms) -> Settlement:
    """Settle hands that are known to have met at one table."""
    if engine not in ENGINES:
        raise _unknown(engine)
    return ENGINES[engine](seats, terms)


def settle_bets_with(
    engine: int, hands: Sequence[Seated], bets: Sequence[Sequence[Bet]], terms: Terms, *, house: bool
) -> SharedSettlement:
    """Settle each bettor's bets on shared hands."""
    if engine not in SHARED_ENGINES:
        raise _unknown(engine)
    return SHARED_ENGINES[engine](
        [Seat(hand.cards, hand.banker) for hand in hands],
        bets,
        terms.rules.rule_set,
        house=house,
        partial=terms.partial,
        hands_missing=terms.hands_missing,
    )


def _unknown(engine: int) -> RulesError:
    message = Message(
        "It was judged by version %(engine)s of the engine, which this program does not have.", engine=engine
    )
    return RulesError("unsupported", message)
