"""Records rounds as `record_rounds` does, and lets a game add what a stored round lacked."""

from collections.abc import Sequence
from dataclasses import replace

from rounds.actor import Actor, require
from rounds.core.completion import changes, completion_flaw, keep_names
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import conflict, judge, judge_all
from rounds.core.record import RoundRecord
from rounds.ledger.log import open_log
from rounds.ledger.record import Recorded, Result, holders_of, record_batch
from rounds.ledger.replace import check_replaceable, replace_rounds
from rounds.ledger.sql import any_of
from rounds.models import Correction, Dispute, Proposal, Source
from rounds.proofs.rejudge import result_problem
from rules import RulesError
from rules.engine.messages import Message

# A reason is stored as it is written, so this one is not translated.
REASON = "Completed with what was missing."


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
