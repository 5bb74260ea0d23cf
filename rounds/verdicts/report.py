"""The report of a check: as one HTML file that needs nothing else, or as the part that a page shows."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from rounds.checking.check import check_files, plain_reading
from rounds.checking.diagnosis.undecided import describe_undecided
from rounds.checking.fairness.wording import deal_section
from rounds.checking.faults import Place, by_player
from rounds.checking.findings import Findings
from rounds.core.record import RoundRecord
from rounds.reading.files import opened
from rounds.verdicts import faults, wording
from rules.engine.hand_types import BY_KEY
from rules.wording.rule_sets import payout_rules, tie_notes, tie_rules

STYLES = ("niuniu/colours.css", "niuniu/cards.css", "rounds/check.css", "rounds/deal.css")
# A page that is much longer cannot be read or printed, and the CSV has every round.
ROUNDS_SHOWN, UNDECIDED_SHOWN = 1000, 100
SAMPLE_LOG = Path(__file__).parent.parent / "checking" / "sample.jsonl.gz"


def report_file(findings: Findings) -> str:
    styles = "".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLES)
    context = {
        "findings": findings,
        "styles": mark_safe(styles),
        "body": report_body(findings),
        "language": get_language(),
    }
    return render_to_string("rounds/checking/file.html", context)


def report_body(findings: Findings, answer_form: str = "") -> SafeString:
    """With the id of a form, each question has two buttons that send it: `rule` or `fault`, with its key."""
    if findings.failure or not findings.fairness:
        return render_to_string("rounds/checking/not_understood.html", {"findings": findings})
    context = {
        "findings": findings,
        "headline": wording.headline(findings),
        "extent": wording.extent(findings),
        "outcome": faults.outcome(findings),
        "in_common": list(faults.in_common(findings)),
        "sureness": wording.sureness(findings),
        "underpaid": sum(fault.underpaid for fault in findings.faults),
        "answer_form": answer_form,
        "how_to_answer": list(wording.how_to_answer(findings)),
        "causes": _causes(findings),
        "players": by_player(findings.faults),
        "listed": [
            (fault, faults.cause_label(fault.cause), _where(fault.place))
            for fault in findings.faults[:ROUNDS_SHOWN]
        ],
        "undecided": [(ref, _where(place)) for ref, place in findings.undecided[:UNDECIDED_SHOWN]],
        "left_open": describe_undecided(findings.undecided_options),
        "deal": deal_section(findings.fairness),
        "unchecked": list(wording.unchecked(findings)),
        "reading": list(wording.reading_notes(findings)),
        "sources": [
            (wording.COLUMN_LABELS.get(ours, ours), theirs)
            for ours, theirs in (findings.layout.sources if findings.layout else {}).items()
        ],
        "type_codes": [(code, BY_KEY[key]) for code, key in findings.learnt.get("type_codes", {}).items()],
        **_rules(findings),
    }
    return render_to_string("rounds/checking/report.html", context)


def _where(place: Place) -> str:
    return str(place.origin.line(place.line))


def _causes(findings: Findings) -> list[dict[str, Any]]:
    totals = findings.causes
    most_rounds = max((len(total.rounds) for total in totals), default=1)
    most_points = max((max(total.underpaid, total.overpaid) for total in totals), default=1) or 1
    return [
        {
            "total": total,
            "label": faults.cause_label(total.cause),
            "sentence": faults.cause_sentence(total),
            "seats": faults.worked_example(total.example) if isinstance(total.example, RoundRecord) else None,
            "place": next(_where(fault.place) for fault in total.rounds if fault.ref == total.example.ref),
            "rounds_bar": math.ceil(100 * len(total.rounds) / most_rounds),
            "points_bar": math.ceil(100 * total.underpaid / most_points),
        }
        for total in totals
    ]


def _rules(findings: Findings) -> dict[str, Any]:
    """Each pay table is shown once. The other rules are told in full for the set of the most rounds."""
    usual, left_open = findings.rule_sets[0].rule_set, findings.undecided_options
    sets_by_pays: dict[tuple[object, ...], list[int]] = {}
    for number, (rules, _when, _rounds) in enumerate(findings.rule_sets[: wording.RULE_SETS_SHOWN], start=1):
        pays = tuple(
            (hand_type, rules.multipliers[hand_type], f"multipliers.{hand_type.key}" in left_open)
            for hand_type in reversed(rules.ladder)
        )
        sets_by_pays.setdefault(pays, []).append(number)
    return {
        "rule_sets": list(wording.describe_rule_sets(findings)),
        "pay_tables": sets_by_pays.items(),
        "has_open_pays": any(option.startswith("multipliers.") for option in left_open),
        "payout_rules": list(payout_rules(usual)),
        "ties": tie_rules(usual),
        "tie_notes": list(tie_notes(usual)),
    }


@require_safe
def sample_report(request: HttpRequest) -> HttpResponse:
    """The report on a made-up server's log that ships, to show what a check gives."""
    return render(request, "rounds/checking/sample.html", {"report": report_body(_sample_findings())})


@cache
def _sample_findings() -> Findings:
    """The check takes a few seconds, so each process makes it once."""
    with opened([SAMPLE_LOG]) as files:
        return check_files(files=files, reading=plain_reading(), options={})
