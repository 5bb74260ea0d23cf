"""What a walk along the log never meets: rows outside it, and the database's own guards.

A row that belongs to no source at all is reported by the audit of every source.
"""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet

from rounds.audit.result import AuditResult
from rounds.audit.walk import places, report_unlogged, report_unsigned
from rounds.ledger.integrity import rounds_with_stray_hands
from rounds.ledger.rows import UNREADABLE
from rounds.models import DisputeState, LogEntry, OwedCorrection, Round, RoundState, Source, WaitingProposal
from rounds.models.guards import fact_models, missing_guards
from rules import RuleSet
from rules.engine.messages import Message, listing, quote
from rules.models import RuleVersion


def check_rows_outside_log(report: AuditResult, size: int) -> None:
    of_no_source = ~Q(source__in=Source.objects.values("pk"))
    outside = Q(source=report.source) & ~Q(log_index__gte=0, log_index__lt=size) | of_no_source
    for index, round_id in LogEntry.objects.filter(outside).values_list("log_index", "round_id").iterator():
        report_unsigned(report, index, round_id)
    for model in fact_models():
        for pk, index, round_id in places(model, outside):
            report_unlogged(report, model.entry_kind, pk, index, round_id)

    its_round = Round.objects.filter(pk=OuterRef("round_id"))
    elsewhere = Exists(its_round.exclude(source=report.source))
    for round_id in rounds_with_stray_hands(~Q(elsewhere)):
        message = Message("A hand of the round with id %(id)s does not belong to it.", id=quote(round_id))
        report.add("changed", message, round_id=round_id)
    for orphans in orphaned_state():
        for pk in orphans.values_list("pk", flat=True).iterator():
            row = {"id": quote(pk), "table": orphans.model._meta.db_table}
            message = Message("Row %(id)s of %(table)s is about something that does not exist.", **row)
            report.add("state", message, round_id=pk if orphans.model is RoundState else None)


def orphaned_state() -> Iterator[QuerySet[Any]]:
    """The derived rows whose fact, which is their primary key, does not exist."""
    derived: Any
    for derived in (RoundState, DisputeState, WaitingProposal, OwedCorrection):
        facts = derived._meta.pk.related_model.objects
        yield derived.objects.exclude(Exists(facts.filter(pk=OuterRef("pk"))))


def check_rule_versions(report: AuditResult) -> None:
    """Check each rule set's fingerprint, which is the one part of it that no log entry covers."""
    for pk, name in RuleVersion.objects.values_list("pk", "name"):
        try:
            options, fingerprint = RuleVersion.objects.values_list("options", "fingerprint").get(pk=pk)
            rule_set = RuleSet.from_options(options)
            holds = (rule_set.options, rule_set.fingerprint) == (options, fingerprint)
        except UNREADABLE:
            holds = False
        if not holds:
            first = Round.objects.filter(source=report.source, rules=pk).values_list("pk", flat=True).first()
            message = Message("The rule set %(name)s does not match its fingerprint.", name=quote(name))
            report.add("rules", message, round_id=first)


def check_guards(report: AuditResult) -> None:
    if missing := missing_guards(connection):
        message = Message(
            "The database no longer refuses changes to the facts: these triggers are gone or altered: "
            "%(names)s. The migrate command puts them back.",
            names=listing(missing),
        )
        report.add("guards", message)
