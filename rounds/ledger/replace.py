"""Replaces rounds: withdraws each, and records its successor under the same ref, in one transaction.

Nothing here asks who may. `rounds.cases` does that for staff, and `rounds.ledger.complete` for write keys.
"""

from collections.abc import Sequence

from rounds.core.corrections import check_not_withdrawn, entries_for
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind
from rounds.ledger.carry import carry_into
from rounds.ledger.corrections import new_correction
from rounds.ledger.derived import derive_again, derive_casework, newest_indexes, undecided_proposals
from rounds.ledger.holdings import pass_on_held
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log
from rounds.ledger.store import store_rounds
from rounds.models import Correction, Dispute, Proposal, Replacement
from rounds.models.disputes import Stage
from rules import RulesError
from rules.engine.messages import Message


def check_replaceable(record: RoundRecord) -> None:
    check_not_withdrawn(record)
    if record.dealt:
        message = Message("This round was dealt here, so its cards and rules stand. It cannot be replaced.")
        raise RulesError("conflict", message)


def replace_rounds(
    log: Log,
    pairs: Sequence[tuple[RoundRecord, RoundRecord]],
    reason: str,
    import_id: int | None = None,
    proposal: Proposal | None = None,
) -> None:
    """Replace the first round of each pair, which was loaded while holding this log, by the second.

    `proposal` is the one being approved, if there is a single pair. Without `import_id`, a successor stays in
    its predecessor's imports. Derived rows are updated here, and the successors become the stored records.
    """
    if not pairs:
        return
    olds, successors = [old for old, _new in pairs], [new for _old, new in pairs]
    for old, new in pairs:
        check_replaceable(old)
        if new.ref != old.ref:
            raise RulesError("bad_value", Message("A round's successor must have the same ref."), "ref")
    check_rounds(olds, log.source.pk, log.head)
    if any(waiting != proposal for waiting in undecided_proposals([old.id for old in olds])):
        message = Message("A correction of this round is awaiting approval. Approve or decline it first.")
        raise RulesError("conflict", message)
    bases, kind = newest_indexes(olds), SettlementKind.WITHDRAW
    withdrawals = log.add_all(
        [new_correction(old, kind, entries_for(old, kind), reason, bases[old.id], proposal) for old in olds]
    )
    undecided = close_disputes(log, withdrawals)
    # This frees the refs, so it comes before the successors are stored.
    derive_again(log.source, olds)
    for old, new in pairs:
        new.import_id, new.replaces = old.import_id, old.id
    store_rounds(log, successors, import_id)
    log.add_all([Replacement(round_id=new.id, replaced_id=old.id) for old, new in pairs])
    carry_into(log, successors)
    by_old_id = {old.id: new for old, new in pairs}
    _open_again(log, undecided, by_old_id)
    if import_id is None:
        pass_on_held(by_old_id)
    derive_casework([*olds, *successors])


def close_disputes(log: Log, withdrawals: Sequence[Correction]) -> list[Dispute]:
    """Close the withdrawn rounds' undecided disputes, and return them."""
    by_round = {withdrawal.round_id: withdrawal for withdrawal in withdrawals}
    disputes = Dispute.objects.filter(round__in=list(by_round)).prefetch_related("decisions").order_by("pk")
    undecided = [dispute for dispute in disputes if not dispute.stage.is_outcome]
    ended = [(dispute, by_round[dispute.round_id]) for dispute in undecided]
    log.add_all([dispute.step_to(Stage.CLOSED, made.reason, made.pk) for dispute, made in ended])
    return undecided


def _open_again(log: Log, disputes: Sequence[Dispute], successors: dict[int, RoundRecord]) -> None:
    """Open each dispute on its round's successor, unless its player has no stake in that."""
    again = []
    for old in disputes:
        record, first = successors[old.round_id], old.first_id or old.pk
        if any(stake.player_id == old.player_id for stake in record.stakes):
            again.append(
                Dispute(round_id=record.id, player_id=old.player_id, message=old.message, first_id=first)
            )
    log.add_all(again)


def latest_round_id(round_id: int) -> int:
    """The round that stands for this one now, after any number of replacements."""
    return _line_from(round_id)[-1]


def latest_dispute(dispute: Dispute) -> Dispute:
    """The same player's newest dispute about this round or any of its successors."""
    line = _line_from(dispute.round_id)
    if len(line) == 1:
        return dispute
    return Dispute.objects.filter(round__in=line, player=dispute.player_id).latest("log_index")


def _line_from(round_id: int) -> list[int]:
    line = [round_id]
    # A successor has a higher id, so even damaged rows cannot lead in a circle.
    while replacement := Replacement.objects.filter(replaced=line[-1], round__gt=line[-1]).first():
        line.append(replacement.round_id)
    return line
