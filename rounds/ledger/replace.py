"""Replaces rounds: withdraws each, and records its successor under the same ref, in one transaction.

`rounds.cases` asks who may, for staff. A write key may only complete a round, by adding what it lacked.
"""

from collections.abc import Sequence
from dataclasses import replace

from rounds.actor import Actor, require
from rounds.core.completion import changes, completion_flaw, keep_names
from rounds.core.corrections import check_not_withdrawn, entries_for
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import conflict, judge, judge_all
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind
from rounds.ledger.carry import carry_into, new_correction
from rounds.ledger.derived import derive_again, derive_casework, newest_indexes, undecided_proposals
from rounds.ledger.holdings import pass_on_held
from rounds.ledger.integrity import check_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.record import Recorded, Result, holders_of, record_batch, store_rounds
from rounds.ledger.sql import any_of
from rounds.models import Correction, Dispute, Proposal, Replacement, Source
from rounds.models.disputes import Stage
from rounds.proofs.rejudge import result_problem
from rules import RulesError
from rules.engine.messages import Message

# A reason is stored as it is written, so this one is not translated.
REASON = "Completed with what was missing."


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


def complete_rounds(*, source: Source, drafts: Sequence[Draft | Refused], actor: Actor) -> list[Result]:
    """One result for each draft, in order. A completed round is `Recorded`, and its record `replaces` one."""
    require(actor.may_record)
    batch = judge_all(drafts)
    with open_log(source, actor.by) as log:
        held, _vacated = holders_of(source, batch)
        ids, in_a_case = any_of(record.id for record in held.values()), set[int]()
        for model in (Correction, Proposal, Dispute):
            in_a_case.update(model._default_manager.filter(round__in=ids).values_list("round", flat=True))
        pairs: dict[int, tuple[RoundRecord, RoundRecord]] = {}
        for position, draft in enumerate(drafts):
            if isinstance(draft, Draft) and draft.ref in held and conflict(draft, held[draft.ref]):
                # A ref is completed once in a batch. Sent again, it is held against its successor.
                old = held[draft.ref]
                batch[position] = successor = _successor(draft, old, old.id in in_a_case)
                if isinstance(successor, RoundRecord):
                    pairs[position] = held.pop(draft.ref), successor
        replace_rounds(log, list(pairs.values()), REASON)
        rest = iter(record_batch(log, [one for at, one in enumerate(batch) if at not in pairs], None))
        return [Recorded(pairs[at][1]) if at in pairs else next(rest) for at in range(len(batch))]


def _successor(draft: Draft, held: RoundRecord, in_a_case: bool) -> RoundRecord | Refused:
    try:
        check_replaceable(held)
    except RulesError as error:
        return draft.refused(Flaw.of(error, "ref"))
    if in_a_case:
        cause = Message(
            "This round has a correction, a proposal or a dispute, so only an auditor can replace it."
        )
        return draft.refused(Flaw("conflict", cause, "ref"))
    # The source's default rules may have changed since, and the round keeps its own.
    if not draft.rules_named or draft.rules.rule_set == held.rules.rule_set:
        if draft.rules.rule_set.has_banker != held.rules.rule_set.has_banker:
            return draft.refused(Flaw("conflict", changes("rules"), "ref"))
        draft = replace(draft, rules=held.rules)
    successor = judge(draft)
    if isinstance(successor, Refused):
        return successor
    if why := completion_flaw(held, successor) or result_problem(successor):
        return draft.refused(Flaw("conflict", why, "ref"))
    keep_names(held, successor)
    return successor
