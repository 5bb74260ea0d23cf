"""A check's findings for programs and for the terminal: as JSON, as CSV and as lines of text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import Any

from django.utils.translation import gettext as _

from rounds.checking.fairness.wording import deal_lines
from rounds.checking.faults import Payment, Place
from rounds.checking.findings import Findings
from rounds.core.spreadsheets import csv_file
from rounds.verdicts import faults, wording
from rules import format_amount
from rules.engine.differences import shortest_options
from rules.engine.messages import join_sentences

FAULT_COLUMNS = ("ref", "played_at", "table", "player", "cause", "paid", "due")
_NOBODY = Payment("", None, False, None, None, 0)


def as_json(findings: Findings) -> dict[str, Any]:
    rounds = findings.rounds
    if findings.failure:
        # A log that made no sense accuses nobody, and none of its rounds counts as checked.
        findings = replace(findings, faults=[], undecided=[], extents=Counter(), rule_sets=[])
    rule_sets = [
        {
            "options": shortest_options(rules),
            "when": {
                name: value.isoformat() if isinstance(value, datetime) else value
                for name, value in when.items()
            },
            "rounds": count,
        }
        for rules, when, count in findings.rule_sets
    ]
    deal = findings.fairness
    return {
        "verdict": findings.verdict,
        "layout": findings.recognised.name if findings.recognised else None,
        "profile": findings.profile_text,
        "options": rule_sets[0]["options"] if rule_sets else {},
        "rule_sets": rule_sets,
        "rounds": rounds,
        "checked": findings.checked,
        "partly_checked": findings.partly_checked,
        "unread": rounds - findings.extents.total(),
        "cancelled": findings.cancelled,
        "skipped": findings.skipped,
        "faults": [
            {"ref": fault.ref, **_place(fault.place), "cause": fault.cause} for fault in findings.faults
        ],
        "undecided": [{"ref": ref, **_place(place)} for ref, place in findings.undecided],
        "causes": [
            {
                "cause": total.cause,
                "rounds": len(total.rounds),
                "underpaid": format_amount(total.underpaid),
                "overpaid": format_amount(total.overpaid),
            }
            for total in findings.causes
        ],
        "in_common": list(faults.in_common(findings)),
        "favours": [favour.party for favour in findings.favours],
        "questions": [question.document() for question in findings.questions],
        "signs": [sign.document() for sign in deal.signs] if deal else [],
        "fairness": {"verdict": deal.verdict if deal else "too_few_rounds"},
        "not_checked": [gap._asdict() for gap in wording.unchecked(findings)],
        "warnings": [str(warning) for warning in findings.warnings.messages],
        "confidence": findings.confidence,
        "failure": [str(step) for step in findings.failure],
    }


def _place(place: Place) -> dict[str, Any]:
    """The file and the sheet are named only where there is more than one to choose from."""
    return {name: value for name, value in place.origin._asdict().items() if value} | {"line": place.line}


def faults_csv(findings: Findings) -> Iterator[bytes]:
    """A row for each seat that was misjudged or mispaid, or one for a deal that cannot have happened."""
    rows = (
        (
            fault.ref,
            faults.logged_time(fault.played_at, findings).replace(" ", "T")
            if fault.played_at and not findings.lacks_times
            else None,
            fault.table,
            payment.player,
            fault.cause.value,
            *(None if amount is None else format_amount(amount) for amount in (payment.paid, payment.due)),
        )
        for fault in findings.faults
        for payment in fault.payments or [_NOBODY]
    )
    return csv_file(chain([FAULT_COLUMNS], rows))


def as_lines(findings: Findings) -> Iterator[str]:
    """The verdict, and all that its reader has to act on."""
    yield join_sentences([wording.headline(findings), wording.extent(findings)])
    causes = [*faults.in_common(findings), *map(faults.cause_sentence, findings.causes)]
    yield from _listed(faults.outcome(findings), [*causes, *filter(None, [findings.one_change])], always=True)
    yield from _listed(
        _("Questions that only the game's owner can answer:"), [asked.text for asked in findings.questions]
    )
    yield from wording.how_to_answer(findings)
    if findings.fairness:
        verdict, *found = deal_lines(findings.fairness)
        yield from _listed(str(verdict), found, always=True)
    given, learnt = _("Judged by the given rules:"), _("Judged by the rules that the log shows:")
    yield from ("", given if findings.rules_were_given else learnt)
    for number, (rounds, when, sentences) in enumerate(wording.describe_rule_sets(findings), start=1):
        facts = {"place": f"{rounds} {when}".strip(), "cause": join_sentences(sentences)}
        yield f"  {number}. " + _("%(place)s: %(cause)s") % facts
    yield from _listed(
        _("Not checked:"), [join_sentences([gap.text, gap.remedy]) for gap in wording.unchecked(findings)]
    )
    yield from ("", wording.sureness(findings))


def _listed(heading: str, items: list[Any], *, always: bool = False) -> list[str]:
    return ["", heading, *(f"  - {item}" for item in items)] if items or always else []
