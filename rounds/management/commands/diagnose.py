from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from rounds.checking.diagnosis.undecided import describe_undecided
from rounds.checking.faults import Cause
from rounds.checking.findings import USUAL_FAULTS, Findings
from rounds.core.schedule import Schedule
from rounds.management.reading_options import add_reading_options, audit_files, paths_of, read_reading_options
from rounds.verdicts.wording import describe_rules
from rules import RuleSet
from rules.engine.differences import describe_differences, shortest_options
from rules.engine.messages import join_sentences, quote
from rules.management.base import ProductCommand

REFS_SHOWN = 100


class Command(ProductCommand):
    help = (
        "Find the simplest rules that explain a file's claimed types and payouts. "
        "Prints TOML that --rules takes, with the reasons as comments. Nothing is recorded."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reading_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON document instead")

    def handle(self, *args: Any, **options: Any) -> None:
        _source, reading, profile = read_reading_options(options)
        reading = replace(reading, conventions=reading.conventions.lenient())
        findings = audit_files(paths_of(options), self.stderr, reading, profile, own_rules=False)
        if findings.schedule is None:
            self.stop(join_sentences(map(str, findings.failure)))
        found = _document(findings, findings.schedule)
        if not found["rounds"]:
            self.stop(_("No round in this file can be read. import_rounds --dry-run says why."))
        if found["unchecked"] == found["rounds"]:
            self.stop(
                _(
                    "No round reports a type or a payout. If a column holds them, "
                    "name it: --column coins=paid."
                )
            )
        if options["json"]:
            self.print_json(found)
        else:
            lines = "\n".join(_report(found, findings, findings.schedule)).splitlines()
            comments = "".join(f"# {line}".rstrip() + "\n" for line in lines)
            # The comments say what is open, and a single rule set should be just that.
            rules = replace(findings.schedule, open=()).text
            self.stdout.write(f"{comments}\n{rules}")
        if len(found["unexplained"]) > USUAL_FAULTS * (found["rounds"] - found["unchecked"]):
            warning = _(
                "Even these rules leave many rounds unexplained. Its cards, types or stakes may be misread: "
                "check_log says whether they are."
            )
            self.stderr.write(warning, self.style.WARNING)


def _document(findings: Findings, schedule: Schedule) -> dict[str, Any]:
    rules = schedule.default.rule_set
    options = shortest_options(rules)
    unexplained = [fault.ref for fault in findings.faults if fault.cause != Cause.IMPOSSIBLE]
    refused = findings.unread.total() + len(findings.faults) - len(unexplained)
    return {
        "options": options,
        "rounds": findings.rounds - refused,
        "unexplained": unexplained,
        "unchecked": findings.silent,
        "refused": refused,
        "differences": list(map(str, describe_differences(rules, RuleSet.preset(options["base"])))),
        "undecided": findings.undecided_options,
        "undecided_rounds": [ref for ref, _place in findings.undecided],
        "codes": {name: value for name, value in findings.learnt.items() if name != "roles"},
    }


def _report(found: dict[str, Any], findings: Findings, schedule: Schedule) -> Iterator[str]:
    checked = found["rounds"] - found["unchecked"]
    explained = checked - len(found["unexplained"]) - len(findings.undecided)
    counts = {"explained": f"{explained:,}", "rounds": f"{checked:,}"}
    yield _("Rounds that these rules explain: %(explained)s of %(rounds)s.") % counts
    if count := found["unchecked"]:
        yield _("Left out for reporting no type and no payout: %(count)s.") % {"count": count}
    if count := found["refused"]:
        yield _("Left out as refused: %(count)s. import_rounds --dry-run says why.") % {"count": count}
    if findings.learnt:
        yield from ("", _("It was read with these options, which check_log --save-profile saves:"))
        yield from (f"  {line}" for line in findings.profile_text.splitlines())
    preset, *changes = describe_rules(schedule.default.rule_set)
    for heading, items in (
        (preset, changes),
        (_("Questions that only the game's owner can answer:"), [asked.text for asked in findings.questions]),
        (_("The file cannot decide:"), describe_undecided(findings.undecided_options)),
        (_("Undecided, because only such an option makes them right or wrong:"), found["undecided_rounds"]),
        (_("Unexplained, and so probably real faults:"), found["unexplained"]),
    ):
        if items:
            yield from ("", heading)
        # TOML allows no control character in a comment.
        yield from (
            f"  - {text if text.isprintable() else quote(text)}" for text in map(str, items[:REFS_SHOWN])
        )
        if len(items) > REFS_SHOWN:
            yield _("--json lists all %(count)s.") % {"count": len(items)}
