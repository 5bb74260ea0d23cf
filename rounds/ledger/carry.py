"""Keeps what the game was told to book counted, when a round is withdrawn and its ref is recorded again.

The game may book a correction at any moment after it is posted, and say so only later. So the new record
counts it as paid whether or not it is marked, and what is unmarked stays owed under the id that the game
knows. Otherwise the same fault would show as unpaid, and the game would be told to pay it twice.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from django.utils import timezone

from rounds.core.corrections import leaves_error
from rounds.core.record import RoundRecord, Status
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.ledger.derived import derive_again, derive_casework, newest_indexes
from rounds.ledger.integrity import check_rounds
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log
from rounds.ledger.sql import any_of, any_text
from rounds.models import Correction, Handover, Proposal, RoundState, Source
from rounds.models.log import new_salt


def new_correction(
    record: RoundRecord,
    kind: SettlementKind | str,
    entries: Mapping[int, int],
    reason: str,
    basis: int,
    proposal: Proposal | None = None,
) -> Correction:
    """An unsaved correction of the round as it stands, to be given to `Log.add`."""
    return Correction(
        round_id=record.id,
        kind=SettlementKind(kind).value,
        entries=[list(entry) for entry in sorted(entries.items())],
        reason=reason,
        basis=basis,
        proposal=proposal,
        unfinished=leaves_error(record, SettlementKind(kind), entries),
        salt=new_salt() if record.stakes_are_private else None,
    )


class _Past(NamedTuple):
    """The earlier records of some rounds' refs."""

    # By ref, oldest first. Only those with a correction are loaded.
    records: dict[str, list[RoundRecord]]
    # The ids of their corrections that hold for the new records even where they are not marked.
    binding: set[int]


def carry_into(log: Log, records: Sequence[RoundRecord], *, new: bool = True) -> None:
    """Post to these stored rounds what earlier records of their refs leave to them, and update the records.

    Only a `new` round takes over what is not marked.
    """
    past = _past(log.source, records, new=new)
    before = [record for record in records if record.ref in past.records]
    if not before:
        return
    check_rounds([*before, *(old for line in past.records.values() for old in line)], log.source.pk, log.head)
    handovers = [
        Handover(round_id=record.id, correction_id=made.id)
        for record in before
        for old in past.records[record.ref]
        for made in old.corrections
        if new and made.unmarked and made.id and made.id in past.binding
    ]
    log.add_all(handovers)
    bases, corrections = newest_indexes(before), []
    for record in before:
        for kind, entries in _not_yet_carried(record, past).items():
            correct = partial(new_correction, record, basis=bases[record.id])
            corrections.append(correct(kind, entries, ""))
            if record.status is Status.VOID:
                # Nobody keeps anything from a void round, so the game has to take this back.
                back = {seat: -amount for seat, amount in entries.items()}
                corrections.append(correct(SettlementKind.VOID, back, record.corrections[-1].reason))
    log.add_all(corrections)
    after = derive_again(log.source, before)
    derive_casework(after)
    for record, current in zip(before, after, strict=True):
        for correction in current.corrections[len(record.corrections) :]:
            record.add_correction(correction)


def carry_forward(log: Log, records: Sequence[RoundRecord]) -> None:
    """Call this after marking corrections of these rounds.

    Release 1.1 handed nothing over, so a mark on a round that it replaced is news to the successor.
    """
    if refs := {record.ref for record in records if record.status is Status.WITHDRAWN}:
        holders = RoundState.objects.filter(source=log.source, ref__in=refs, vacated=0)
        carry_into(log, load_rounds(list(holders.values_list("round_id", flat=True))), new=False)


def as_they_would_stand(source: Source, successors: Sequence[RoundRecord]) -> list[RoundRecord]:
    """Copies of rounds that are not stored yet, each with what would be carried into it."""
    past, copies = _past(source, successors, new=True), [record.copy() for record in successors]
    for record in copies:
        for kind, entries in _not_yet_carried(record, past).items():
            record.add_correction(SettlementRecord(kind, 0, timezone.now(), "", "", entries))
    return copies


def _past(source: Source, records: Sequence[RoundRecord], *, new: bool) -> _Past:
    states = RoundState.objects.filter(source=source, ref__in=any_text({record.ref for record in records}))
    own = {record.id for record in records}
    refs = {pk: ref for pk, ref in sorted(states.values_list("round", "ref")) if pk not in own}
    corrections = Correction.objects.filter(round__in=any_of(refs))
    rounds = dict(corrections.exclude(kind=SettlementKind.WITHDRAW.value).values_list("pk", "round"))
    binding = set(Handover.objects.filter(correction__in=any_of(rounds)).values_list("correction", flat=True))
    if new:
        # Only the last record's own are added. An older one's that were never handed over lapsed under 1.1.
        last = {ref: pk for pk, ref in refs.items()}
        binding |= {pk for pk, round_id in rounds.items() if last[refs[round_id]] == round_id}
    lines = defaultdict(list)
    for old in load_rounds(sorted(set(rounds.values()))):
        lines[old.ref].append(old)
    return _Past(dict(lines), binding)


def _not_yet_carried(record: RoundRecord, past: _Past) -> dict[SettlementKind, dict[int, int]]:
    """The entries that would bring the round in line with its past. Awards are kept apart from the rest."""
    carried, awarded = Counter[int](), Counter[int]()
    for old in past.records.get(record.ref, ()):
        seats = _same_seats(old, record)
        for made in old.corrections:
            for seat, amount in made.to_book.items():
                if seat in seats and (made.id in past.binding or seat not in made.unmarked):
                    carried[seats[seat]] += amount
        # A record's awards include those that were carried into it.
        for stake in old.stakes:
            if stake.seat in seats:
                awarded[seats[stake.seat]] = stake.awarded
    carried.subtract(awarded)
    amounts = {SettlementKind.AWARDED: awarded, SettlementKind.CARRIED: carried}
    for made in record.corrections:
        if made.kind in amounts:
            amounts[made.kind].subtract(made.entries)
    return {
        kind: {seat: amount for seat, amount in entries.items() if amount}
        for kind, entries in amounts.items()
        if any(entries.values())
    }


def _same_seats(old: RoundRecord, new: RoundRecord) -> dict[int, int]:
    """For each seat of the old record whose player is in the new one, their seat there.

    A player whom the old record does not name is known by their cards, or as a bettor by their seat.
    """

    def marks(record: RoundRecord) -> dict[int, object]:
        cards = {hand.seat: frozenset(hand.cards) for hand in record.hands}
        return {stake.seat: cards.get(stake.seat, stake.seat) for stake in record.stakes}

    seats = {mark: seat for seat, mark in marks(new).items()}
    seats |= {stake.player: stake.seat for stake in new.stakes if stake.player}
    known_by = marks(old) | {stake.seat: stake.player for stake in old.stakes if stake.player}
    return {seat: seats[mark] for seat, mark in known_by.items() if mark in seats}
