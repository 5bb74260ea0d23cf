"""The report on a made-up server's log that ships, to show what a check gives."""

from functools import cache
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rounds.checking.check import check_files, plain_reading
from rounds.checking.findings import Findings
from rounds.reading.files import opened
from rounds.verdicts.report import report_body

SAMPLE_LOG = Path(__file__).parent.parent / "checking" / "sample.jsonl.gz"


@require_safe
def sample_report(request: HttpRequest) -> HttpResponse:
    return render(request, "rounds/checking/sample.html", {"report": report_body(_sample_findings())})


@cache
def _sample_findings() -> Findings:
    """The check takes a few seconds, so each process makes it once."""
    with opened([SAMPLE_LOG]) as files:
        return check_files(files=files, reading=plain_reading(), options={})
