"""Works out what a correction would post. Entries are hundredths by seat; the house takes the remainder."""

from collections.abc import Mapping

from rounds.core.record import RoundRecord, SettlementKind, SettlementRecord, Status
from rules import RulesError
from rules.engine.amounts import check_amount
from rules.engine.messages import Message


def entries_for(
    record: RoundRecord, kind: SettlementKind, amounts: Mapping[int, int] | None = None
) -> dict[int, int]:
    """The entries, without zeros and in seat order. Only an adjustment has `amounts`."""
    check_not_withdrawn(record)
    if record.status is Status.VOID and kind is not SettlementKind.WITHDRAW:
        raise RulesError("conflict", Message("This round is void. It can only be withdrawn."))
    match kind:
        case SettlementKind.VOID | SettlementKind.WITHDRAW:
            return {hand.seat: -hand.net for hand in record.hands if hand.net}
        case SettlementKind.RESETTLE:
            entries = {hand.seat: hand.due - hand.net for hand in record.hands}
            nothing = Message("Every net is already what is due, so there is nothing to resettle.")
        case SettlementKind.TOP_UP:
            entries = {hand.seat: max(hand.due - hand.net, 0) for hand in record.hands}
            nothing = Message("Nobody is underpaid, so there is nothing to top up.")
        case SettlementKind.ADJUST:
            entries = _named(record, amounts or {})
            nothing = Message("Give an amount for at least one player.")
        case SettlementKind.ORIGINAL:
            raise RulesError("bad_value", Message("A round has only one original settlement."), "kind")
    if not any(entries.values()):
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


def owed_corrections(record: RoundRecord) -> list[SettlementRecord]:
    """The corrections that the game has yet to apply. A round that was recorded by mistake has none."""
    return (
        []
        if record.status is Status.WITHDRAWN
        else [correction for correction in record.corrections if correction.owed]
    )


def _named(record: RoundRecord, amounts: Mapping[int, int]) -> dict[int, int]:
    if empty := amounts.keys() - {hand.seat for hand in record.hands}:
        raise RulesError("bad_value", Message("Nobody sat in seat %(seat)s.", seat=min(empty)), "amounts")
    for hand in record.hands:
        check_amount(hand.net + amounts.get(hand.seat, 0))
    return {hand.seat: amounts.get(hand.seat, 0) for hand in record.hands}
