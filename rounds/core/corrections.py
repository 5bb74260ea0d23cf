"""Works out what a correction would post. Entries are hundredths by seat; the house takes the remainder."""

from collections.abc import Mapping
from dataclasses import replace

from rounds.core.record import RoundRecord, Status
from rounds.core.settlements import SettlementKind, award_in
from rules import RulesError
from rules.engine.amounts import check_amount
from rules.engine.messages import Message


def entries_for(
    record: RoundRecord,
    kind: SettlementKind,
    amounts: Mapping[int, int] | None = None,
    only: int | None = None,
) -> dict[int, int]:
    """The entries, without zeros and in seat order.

    An adjustment posts its `amounts`. Resettling with `only` mends that one seat.
    """
    check_not_withdrawn(record)
    if record.status is Status.VOID and kind is not SettlementKind.WITHDRAW:
        raise RulesError("conflict", Message("This round is void. It can only be withdrawn."))
    match kind:
        case SettlementKind.VOID | SettlementKind.WITHDRAW:
            return {stake.seat: -stake.net for stake in record.stakes if stake.net}
        case SettlementKind.RESETTLE:
            entries = {seat: gap for seat, gap in _known_shortfalls(record).items() if only in (None, seat)}
            nothing = Message("Every net is already what is due, so there is nothing to resettle.")
        case SettlementKind.TOP_UP:
            entries = {seat: max(amount, 0) for seat, amount in _known_shortfalls(record).items()}
            nothing = Message("Nobody is underpaid, so there is nothing to top up.")
        case SettlementKind.ADJUST:
            entries = _named(record, amounts or {})
            nothing = Message("Give an amount for at least one player.")
        case _:
            raise ValueError(f"no auditor posts a settlement of the kind {kind}")
    if not any(entries.values()):
        if record.has_unknown_due and kind is not SettlementKind.ADJUST:
            nothing = Message(
                "No known due calls for this, and an unknown due moves no points. "
                "If you know the right amounts, adjust the round by them."
            )
        raise RulesError("bad_value", nothing)
    return {seat: check_amount(amount) for seat, amount in entries.items() if amount}


def check_not_withdrawn(record: RoundRecord) -> None:
    if record.status is Status.WITHDRAWN:
        raise RulesError("conflict", Message("This round has been withdrawn."))


def moved_by(entries: Mapping[int, int]) -> int:
    """The points that these entries move, which is the sum of the positive ones.

    The house's entry counts too. Otherwise, taking points from a player would never need approval.
    """
    return sum(amount for amount in (*entries.values(), -sum(entries.values())) if amount > 0)


def passes_limit(record: RoundRecord, entries: Mapping[int, int], limit: int | None) -> bool:
    """Whether these entries need approval. Earlier corrections count, so small ones add up."""
    earlier = sum(moved_by(correction.entries) for correction in record.corrections)
    return limit is not None and earlier + moved_by(entries) > limit


def leaves_error(record: RoundRecord, kind: SettlementKind, entries: Mapping[int, int]) -> bool:
    """Whether a correction keeps its round flagged, because it mends only part of the game's error.

    An overpayment that an adjustment does not touch is the auditor's choice, as it is in a top-up.
    """
    if kind is SettlementKind.RESETTLE:
        return entries != _known_shortfalls(record)
    if kind is not SettlementKind.ADJUST:
        return False
    for stake in record.stakes:
        entry = entries.get(stake.seat, 0)
        left = replace(stake, net=stake.net + entry - award_in(kind, entry, stake)).shortfall
        if left > 0 or (left and entry):
            return True
    return False


def _known_shortfalls(record: RoundRecord) -> dict[int, int]:
    """An unknown due is left alone even where its payout is wrong, because the right amount is a guess."""
    return {stake.seat: gap for stake in record.stakes if stake.due is not None and (gap := stake.shortfall)}


def _named(record: RoundRecord, amounts: Mapping[int, int]) -> dict[int, int]:
    if empty := amounts.keys() - {stake.seat for stake in record.stakes}:
        raise RulesError("bad_value", Message("Nobody sat in seat %(seat)s.", seat=min(empty)), "amounts")
    for stake in record.stakes:
        check_amount(stake.net + amounts.get(stake.seat, 0))
    return {stake.seat: amounts.get(stake.seat, 0) for stake in record.stakes}
