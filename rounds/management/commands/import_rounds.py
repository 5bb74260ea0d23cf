from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rounds.actor import Actor
from rounds.imports.importer import Importer, Phase, Progress
from rounds.imports.reading.file import FileState, opened
from rounds.imports.reading.scratch import Scratch
from rounds.imports.reading.summary import Summary
from rounds.imports.wording import STAGE_LABELS, describe_reading
from rounds.ledger.sql import long_run
from rounds.management.progress import progress_bar
from rounds.management.reading_options import add_reading_options, read_reading_options
from rules.engine.messages import quote
from rules.management.base import FOUND_PROBLEMS, ProductCommand

PROBLEMS_SHOWN = 20


class Command(ProductCommand):
    help = (
        "Judge and record the rounds in a file. The whole file is checked before anything is written. "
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
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, dry_run: bool, force: bool, **options: Any) -> None:
        source, reading = read_reading_options(options)
        path, actor = Path(options["file"]), Actor.of_command("import_rounds")
        progress = Progress(FileState(path.name))
        with (
            long_run(),
            Scratch() as scratch,
            opened(path, scratch) as file,
            progress_bar(self.stderr) as show,
        ):
            importer = Importer(source=source, file=file, reading=reading, scratch=scratch, progress=progress)
            while progress.stage is not Phase.CHECKED:
                show(str(STAGE_LABELS[progress.stage]), progress.share)
                importer.check_some()
            if (doubt := progress.doubt) and not force:
                self.stop(
                    "\n".join([str(doubt), *self._advice(progress.preview), _("Nothing was recorded.")])
                )
            if not dry_run:
                importer.confirm(actor=actor, name=path.name, force=force)
            while progress.stage in (Phase.RECORDING,):
                show(str(STAGE_LABELS[progress.stage]), progress.share)
                importer.record_some(actor=actor)

        summary = progress.preview if dry_run else progress.result
        for warning in summary.warnings:
            self.stderr.write(str(warning), self.style.WARNING)
        if options["json"]:
            self.print_json(summary.document(progress.import_id))
        else:
            self._print(summary, progress.import_id)
        if summary.suggests_other_rules:
            self.stderr.write(self._offer_diagnosis(), self.style.WARNING)
        if summary.refused:
            raise CommandError(_("Some rounds are refused."), returncode=FOUND_PROBLEMS)

    def _print(self, summary: Summary, import_id: int | None) -> None:
        if import_id is None:
            self.stdout.write(_("Dry run: nothing was written. An import would give:"))
        else:
            self.stdout.write(_("Import %(id)s:") % {"id": import_id})
        for count, label in (
            (summary.recorded, pgettext("count", "recorded")),
            (summary.flagged, _("of them flagged")),
            (summary.unchecked, _("of them unchecked: payout not reported")),
            (summary.known, _("already known")),
            (summary.refused, _("refused")),
        ):
            self.stdout.write(f"{count:>10,}  {label}")
        for line in describe_reading(summary) + _problem_lines(summary, PROBLEMS_SHOWN):
            self.stdout.write(line)
        if summary.refused > PROBLEMS_SHOWN:
            self.stdout.write(_("--json lists the first 1,000 refused rounds."))
        if summary.flagged and import_id:
            address = f"{reverse('history')}?import={import_id}&status=flagged"
            self.stdout.write(_("The flagged rounds are at %(address)s") % {"address": address})

    def _advice(self, summary: Summary) -> list[str]:
        offer = [self._offer_diagnosis()] if summary.suggests_other_rules else []
        return [*describe_reading(summary), *_problem_lines(summary, 5), *offer]

    def _offer_diagnosis(self) -> str:
        return _(
            "Many rounds are flagged, so this game may play by other rules. The diagnose command, with the "
            "same file and options, works them out: save its output as rules.toml, and give that to --rules."
        )


def _problem_lines(summary: Summary, most: int) -> list[str]:
    return [
        _("Refused %(ref)s (%(code)s). %(detail)s")
        % {"ref": quote(each.ref), "code": each.code, "detail": each.detail}
        for each in summary.problems[:most]
    ]
