from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rounds.actor import Actor
from rounds.checking.check import JudgedBatch, check_files
from rounds.core.staging import Staging
from rounds.imports.importer import Importer, digest_of
from rounds.imports.summary import Summary
from rounds.ledger.cores import on_every_core
from rounds.management.progress import progress_line
from rounds.management.reading_options import add_reading_options, paths_of, read_reading_options
from rounds.reading.files import opened
from rules.engine.messages import quote
from rules.engine.values import read_reason
from rules.management.base import ProductCommand

PROBLEMS_SHOWN = 20


class Command(ProductCommand):
    help = (
        "Judge and record the rounds in some files. Everything is checked before anything is written. "
        "Run again with the same options, it finishes the same import and doubles nothing."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reading_options(parser)
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and write nothing")
        parser.add_argument(
            "--force",
            action="store_true",
            help="go on though no payout is reported, or over 20%% of the rounds would be flagged or refused",
        )
        parser.add_argument(
            "--replace",
            action="store_true",
            help="let a round that differs from the one on record take its place",
        )
        parser.add_argument("--reason", help="why rounds are replaced; their players can read it")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, dry_run: bool, force: bool, **options: Any) -> None:
        if options["reason"] and not options["replace"]:
            self.stop(_("--reason says why rounds are replaced, and so needs --replace."))
        source, reading, _profile = read_reading_options(options)
        reason = options["replace"] and read_reason(options["reason"] or _("The round was imported again."))
        with (
            opened(paths_of(options)) as files,
            progress_line(self.stderr) as show,
            Staging[JudgedBatch]() as spool,
        ):
            findings = check_files(
                files=files,
                reading=reading,
                options=None,
                spool=spool,
                spread=on_every_core,
                show_progress=show,
            )
            outcome = Importer(source, findings, spool, Actor.of_command("import_rounds"), reason or "")
            if not dry_run:
                outcome.record(digest_of(files, reading), show, force=force)
        summary, import_id = outcome.summary, outcome.imported.pk if outcome.imported else None
        if outcome.stop:
            raise outcome.stop
        if outcome.doubt and not force:
            self.stop("\n".join([str(outcome.doubt), *self._advice(outcome), _("Nothing was recorded.")]))
        for warning in summary.warnings:
            self.stderr.write(str(warning), self.style.WARNING)
        if options["json"]:
            self.print_json(summary.document(import_id))
        else:
            self._print(summary, import_id)
        if summary.suggests_other_rules:
            self.stderr.write(self._offer_diagnosis(), self.style.WARNING)
        if summary.refused:
            self.fail(_("Some rounds are refused."))

    def _print(self, summary: Summary, import_id: int | None) -> None:
        if import_id is None:
            self.stdout.write(_("Dry run: nothing was written. An import would give:"))
        else:
            self.stdout.write(_("Import %(id)s:") % {"id": import_id})
        for count, label in (
            (summary.recorded, pgettext("count", "recorded")),
            (summary.flagged, _("of them flagged")),
            (summary.unchecked, _("of them unchecked: payout not reported")),
            (summary.partly_checked, _("of them partly checked: the log leaves something out")),
            (summary.known, _("already known")),
            (summary.refused, _("refused")),
        ):
            self.stdout.write(f"{count:>10,}  {label}")
        for count, label in (
            (summary.replaced, _("replaced")),
            (summary.proposed, _("waiting for an auditor to approve their replacement")),
        ):
            if count:
                self.stdout.write(f"{count:>10,}  {label}")
        for line in summary.reading + _problem_lines(summary, PROBLEMS_SHOWN):
            self.stdout.write(line)
        if summary.conflicts and not summary.replaced:
            self.stdout.write(
                _("If the recorded rounds are the mistaken ones, --replace puts these in their place.")
            )
        if summary.refused > PROBLEMS_SHOWN:
            self.stdout.write(_("--json lists the first 1,000 refused rounds."))
        if summary.flagged and import_id:
            # Spelt out, because `reverse` would load every page of the site.
            address = f"/rounds/?import={import_id}&status=flagged"
            self.stdout.write(_("The flagged rounds are at %(address)s") % {"address": address})

    def _advice(self, outcome: Importer) -> list[str]:
        summary = outcome.summary
        if outcome.doubt and outcome.doubt.attr != "force":
            offer = [_("If the game really paid so, --force records the rounds as they are.")]
        else:
            offer = [self._offer_diagnosis()] if summary.suggests_other_rules else []
        return [*summary.reading, *_problem_lines(summary, 5), *offer]

    def _offer_diagnosis(self) -> str:
        return _(
            "Many rounds are flagged, so this game may play by other rules. The check_log command, with the "
            "same file and options, works them out: --save-rules rules.toml saves them, for --rules."
        )


def _problem_lines(summary: Summary, most: int) -> list[str]:
    return [
        _("Refused %(ref)s (%(code)s). %(detail)s")
        % {"ref": quote(line.ref), "code": line.code, "detail": line.detail}
        for line in summary.problems[:most]
    ]
