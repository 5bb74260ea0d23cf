"""Keeps what the game has applied counted, when a round is withdrawn and its ref is recorded again.

Without this, the new record would show the same fault as unpaid, and the game would be told to pay it twice.
Seats can differ between the records, so amounts are carried by player.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from django.utils import timezone

from rounds.core.record import RoundRecord, SettlementKind, SettlementRecord, Status
from rounds.ledger.corrections import new_correction
from rounds.ledger.derived import derive_again, derive_casework, newest_indexes
from rounds.ledger.integrity import check_rounds
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log
from rounds.models import AppliedMark, RoundState, Source

# Hundredths by ref, and then by player.
_Applied = dict[str, Counter[str]]


def carry_into(log: Log, records: Sequence[RoundRecord]) -> None:
    """Post to these stored rounds what was applied to withdrawn ones with their refs and is not yet carried.

    The records are brought up to date too.
    """
    earlier = _paid_rounds(log.source, {record.ref for record in records})
    earlier = [record for record in earlier if record.status is Status.WITHDRAWN]
    if not earlier:
        return
    applied = _applied_in(earlier)
    owing = [(record, entries) for record in records if (entries := _not_yet_carried(record, applied))]
    before = [record for record, _entries in owing]
    check_rounds([*earlier, *before], log.source.pk, log.head)
    bases, corrections = newest_indexes(before), []
    for record, entries in owing:
        corrections.append(new_correction(record, SettlementKind.CARRIED, entries, "", bases[record.id]))
        if record.status is Status.VOID:
            # Nobody keeps anything from a void round, so the game has to take this back.
            back, reason = {seat: -amount for seat, amount in entries.items()}, record.corrections[-1].reason
            corrections.append(new_correction(record, SettlementKind.VOID, back, reason, bases[record.id]))
    log.add_all(corrections)
    after = derive_again(log, before)
    derive_casework(after)
    for record, current in zip(before, after, strict=True):
        for correction in current.corrections[len(record.corrections) :]:
            record.add_correction(correction)


def carry_forward(log: Log, records: Sequence[RoundRecord]) -> None:
    """Call this after marking corrections of these rounds as applied, because some may be withdrawn."""
    if refs := {record.ref for record in records if record.status is Status.WITHDRAWN}:
        holders = RoundState.objects.filter(source=log.source, ref__in=refs, vacated=0)
        carry_into(log, load_rounds(list(holders.values_list("round_id", flat=True))))


def as_they_would_stand(source: Source, successors: Sequence[RoundRecord]) -> list[RoundRecord]:
    """Copies of rounds that are not stored yet, each with what would be carried into it."""
    applied = _applied_in(_paid_rounds(source, {record.ref for record in successors}))
    copies = [record.copy() for record in successors]
    for record in copies:
        if entries := _not_yet_carried(record, applied):
            record.add_correction(
                SettlementRecord(SettlementKind.CARRIED, 0, timezone.now(), "", "", entries)
            )
    return copies


def _paid_rounds(source: Source, refs: Collection[str]) -> list[RoundRecord]:
    """The rounds with these refs, withdrawn or not, in which the game has applied a correction."""
    with_ref = RoundState.objects.filter(source=source, ref__in=refs).values("round_id")
    marks = AppliedMark.objects.filter(round__in=with_ref)
    return load_rounds(sorted(set(marks.values_list("round_id", flat=True))))


def _applied_in(records: Sequence[RoundRecord]) -> _Applied:
    applied: _Applied = defaultdict(Counter)
    for record in records:
        players = {stake.seat: stake.player for stake in record.stakes}
        for correction in record.corrections:
            if correction.applied_at:
                for seat, amount in correction.entries.items():
                    applied[record.ref][players[seat] or _nameless(record, seat)] += amount
    return applied


def _not_yet_carried(record: RoundRecord, applied: _Applied) -> dict[int, int]:
    if record.ref not in applied:
        return {}
    amounts, carried = applied[record.ref], record.carried
    entries = {
        stake.seat: amounts[stake.player]
        + amounts[_nameless(record, stake.seat)]
        - carried.get(stake.seat, 0)
        for stake in record.stakes
    }
    return {seat: amount for seat, amount in entries.items() if amount}


def _nameless(record: RoundRecord, seat: int) -> str:
    """What stands for a player whom a partial round does not name: their cards, or a bettor's seat.

    It begins with a NUL, which no name can hold.
    """
    cards = [sorted(hand.cards) for hand in record.hands if hand.seat == seat]
    return f"\0{cards or seat}"
