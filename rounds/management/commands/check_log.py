from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from rounds.checking.findings import Findings, Verdict
from rounds.management.reading_options import add_reading_options, audit_files, paths_of, read_reading_options
from rounds.sources.queries import held_rules
from rounds.verdicts.formats import as_json, as_lines, faults_csv
from rounds.verdicts.report import report_file
from rounds.verdicts.wording import headline
from rules.engine.messages import join_sentences
from rules.management.base import FOUND_PROBLEMS, INCOMPLETE, ProductCommand

OUTPUTS = ("output", "faults", "save_profile", "save_rules")


class Command(ProductCommand):
    help = (
        "Audit a log whose layout, codes and rules may all be unknown. Nothing is recorded. "
        "It exits 0 if the log is clean, 1 for a fault or a suspicious deal, 2 if it cannot make sense of "
        "the log, and 3 if a question is open or too much could not be checked."
    )
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reading_options(parser, source=None)
        add = parser.add_argument
        add("--output", type=Path, metavar="REPORT", help="write the report to this HTML file")
        add("--faults", type=Path, metavar="FILE", help="write each fault's players and amounts, as CSV")
        add(
            "--save-profile", type=Path, metavar="FILE", help="write the profile, for import_rounds --profile"
        )
        add("--save-rules", type=Path, metavar="FILE", help="write the rules, for import_rounds --rules")
        add("--language", choices=[code for code, _name in settings.LANGUAGES], help="of the report")
        add(
            "--no-shipped-profiles",
            action="store_true",
            help="work the layout out, even if a profile ships for it",
        )
        add("--json", action="store_true", help="print the findings as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        paths = paths_of(options)
        self._check_outputs([Path(options[name]) for name in OUTPUTS if options[name]], paths)
        source, reading, profile = read_reading_options(options)
        # Rules that are given, or that the source has, hold. Otherwise they are worked out.
        if not (options["rules"] or held_rules(source)):
            reading = replace(reading, conventions=reading.conventions.lenient())
        reading = replace(reading, recognises=not options["no_shipped_profiles"])
        findings = audit_files(paths, self.stderr, reading, profile)
        with translation.override(options["language"] or translation.get_language()):
            self._write_files(findings, options)
            if options["json"]:
                self.print_json(as_json(findings))
            elif not findings.failure:
                self.stdout.write("\n".join([*as_lines(findings), _where_to_read_on(options["output"])]))
            if findings.failure:
                steps = [f"  - {step}" for step in findings.failure]
                lead = headline(findings), _("Nobody is accused of anything. This is what was tried:")
                self.stop("\n".join([join_sentences(lead), *steps]))
            if findings.verdict is not Verdict.CLEAN:
                code = INCOMPLETE if findings.verdict is Verdict.INCOMPLETE else FOUND_PROBLEMS
                self.fail(headline(findings), code)

    def _check_outputs(self, outputs: list[Path], logs: list[Path]) -> None:
        """Before the work, so that a slip of the hand neither wastes it nor overwrites the log."""
        taken = {path.resolve() for path in logs}
        for path in outputs:
            if path.resolve() in taken:
                self.stop(_("%(name)s is named twice. Each output needs a file of its own.") % {"name": path})
            if path.is_dir() or not path.resolve().parent.is_dir():
                self.stop(
                    _("%(name)s cannot be written: it is a folder, or its folder is missing.")
                    % {"name": path}
                )
            taken.add(path.resolve())

    def _write_files(self, findings: Findings, options: dict[str, Any]) -> None:
        if options["output"]:
            Path(options["output"]).write_text(report_file(findings), encoding="utf-8")
        # A reading that explains too little is still somewhere to start from.
        if options["save_profile"] and (findings.layout or not findings.failure):
            Path(options["save_profile"]).write_text(findings.profile_text, encoding="utf-8")
        if options["faults"] and not findings.failure:
            with Path(options["faults"]).open("wb") as file:
                file.writelines(faults_csv(findings))
        if options["save_rules"] and findings.schedule and not findings.failure:
            Path(options["save_rules"]).write_text(findings.schedule.text, encoding="utf-8")


def _where_to_read_on(report: Path | None) -> str:
    if report:
        return _("The report is in %(name)s.") % {"name": report}
    return _("--output report.html writes the whole report, with the rules, examples and who lost how much.")
