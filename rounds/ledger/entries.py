"""Writes the log entry of each kind of fact other than a round. These bytes can never change."""

from collections.abc import Callable
from typing import Any

from rounds import models
from rounds.core.reported import format_known
from rounds.models.corrections import Change
from rounds.proofs.entries_v1 import entry, sealed, timestamp
from rounds.proofs.entries_v2 import sealed_postings
from rules import format_amount

_Fields = dict[str, Any]


def fact_entry(fact: models.Fact, origin: str) -> bytes:
    fields = {"id": fact.pk, **_FIELDS[fact.entry_kind](fact)}
    if isinstance(fact, models.RoundFact):
        fields["round"] = fact.round_id
    added = _added_in_version_2(fact)
    return entry(2 if added else 1, fact.entry_kind, origin, fact, fields | added)


def _added_in_version_2(fact: models.Fact) -> _Fields:
    """Empty for a fact that version 1 can describe."""
    if isinstance(fact, models.Proposal) and fact.successor:
        return {"successor": fact.successor}
    if isinstance(fact, models.Dispute) and fact.first_id is not None:
        return {"first": fact.first_id}
    if not isinstance(fact, models.Correction):
        return {}
    if fact.salt is None:
        return {"unfinished": True, "postings": None, "private": None} if fact.unfinished else {}
    salt = bytes(fact.salt)
    return {
        "unfinished": fact.unfinished,
        "entries": [],
        "reason": "",
        "postings": sealed_postings(salt, dict(fact.entries)).commitment,
        "private": sealed(salt, [fact.reason]),
    }


def _change(change: Change) -> _Fields:
    return {
        "settlement": change.kind,
        "entries": [{"seat": seat, "amount": format_amount(amount)} for seat, amount in change.entries],
        "reason": change.reason,
        "basis": change.basis,
    }


def _refusal(refusal: models.Refusal) -> _Fields:
    played_at = refusal.played_at and timestamp(refusal.played_at)
    private = [refusal.ref, refusal.table, played_at, refusal.message, refusal.raw, refusal.digest]
    return {
        "code": refusal.code,
        "import": refusal.imported_id,
        "private": sealed(bytes(refusal.salt), private),
    }


def _decision(decision: models.DisputeDecision) -> _Fields:
    return {
        "dispute": decision.dispute_id,
        "state": decision.state,
        "correction": decision.correction_id,
        "private": sealed(bytes(decision.salt), [decision.reason]),
    }


_FIELDS: dict[str, Callable[[Any], _Fields]] = {
    "refusal": _refusal,
    "correction": lambda fact: {**_change(fact), "proposal": fact.proposal_id},
    "proposal": lambda fact: {**_change(fact), "author": fact.author_id, "dispute": fact.dispute_id},
    "decline": lambda fact: {"proposal": fact.proposal_id, "reason": fact.reason},
    "applied": lambda fact: {"correction": fact.correction_id},
    "applied_entry": lambda fact: {"correction": fact.correction_id, "seat": fact.seat},
    "handover": lambda fact: {"correction": fact.correction_id},
    "acceptance": lambda fact: {"reason": fact.reason},
    "dispute": lambda fact: {"private": sealed(bytes(fact.salt), [fact.player_id, fact.message])},
    "decision": _decision,
    "deal": lambda fact: {"commitment": fact.commitment},
    "key_change": lambda fact: {"old_key": fact.old_key, "new_key": fact.new_key, "reason": fact.reason},
    "replacement": lambda fact: {"replaced": fact.replaced_id},
    "limit_change": lambda fact: {"old": format_known(fact.old_limit), "new": format_known(fact.new_limit)},
}
